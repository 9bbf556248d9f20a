"""From the files and folders that a coach names to outings. Sensors that shared a boat are joined."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rowing_ros.alignment import AlignmentError, align
from rowing_ros.files.recognise import UnknownLayoutError, is_bag, read_recording
from rowing_ros.mounting import boat_signals
from rowing_ros.recording import Recording, Track
from rowing_ros.settings import FileSettings
from rowing_ros.signals import Grid
from rowing_ros.traces import oar_signals
from sport_core.errors import InputError

MOST_FILES = 2000
NEVER_EXPORTS = {".md", ".yaml", ".yml", ".json", ".html", ".pdf", ".jpg", ".jpeg", ".png", ".mp4", ".mov"}


@dataclass(frozen=True)
class Found:
    path: Path
    named: bool
    """By the user, as opposed to lying in a folder that they named."""


def files_under(paths: Sequence[Path], ignored: Sequence[Path] = ()) -> list[Found]:
    seen = {path.resolve() for path in ignored}

    def walk(path: Path, named: bool) -> Iterator[Found]:
        if path.resolve() in seen:
            return
        seen.add(path.resolve())
        if len(seen) > MOST_FILES:
            raise InputError(path, f"one of more than {MOST_FILES} files and folders, which is the limit")
        if not path.is_dir() or is_bag(path):
            if named or path.suffix.lower() not in NEVER_EXPORTS:
                yield Found(path, named)
        elif named or not (path / "summary.json").exists():  # an earlier result
            for inner in sorted(path.iterdir()):
                if not inner.name.startswith(".") and (inner.is_file() or inner.is_dir()):
                    yield from walk(inner, False)

    # What is named twice, or named and also in a named folder, is read once.
    return [found for path in sorted(paths, key=Path.is_dir) for found in walk(path, True)]


def gather(
    files: Sequence[Found], settings: FileSettings, notes: list[str]
) -> Iterator[tuple[str, Recording]]:
    """Each outing's name and recording, a folder at a time. What was passed over is added to `notes`."""
    folders = defaultdict(list)
    for found in files:
        folders[found.path.resolve().parent].append(found)
    stems = Counter(found.path.stem for found in files)
    used: Counter[str] = Counter()
    for folder, inside in folders.items():
        for parts, recording in _joined(list(_read(inside, settings, notes)), notes):
            stem = recording.path.stem
            name = (
                folder.name
                if parts > 1
                else stem
                if stems[stem] == 1
                else f"{folder.name}/{recording.path.name}"
            )
            used[name] += 1
            yield name if used[name] == 1 else f"{name} ({used[name]})", recording


def one_outing(paths: Sequence[Path], settings: FileSettings) -> Recording:
    notes: list[str] = []
    outings = list(gather(files_under(paths), settings, notes))
    if len(outings) != 1:
        raise InputError(
            paths[0], "; ".join([f"holds {len(outings)} outings, where one is needed", *notes[:1]])
        )
    return outings[0][1]


def _read(files: Sequence[Found], settings: FileSettings, notes: list[str]) -> Iterator[Recording]:
    for found in files:
        try:
            yield read_recording(found.path, settings)
        except UnknownLayoutError as error:
            if found.named:
                raise
            notes.append(f"left out {error}")


def _joined(recordings: list[Recording], notes: list[str]) -> list[tuple[int, Recording]]:
    """The outings of one folder, each with its number of files."""
    crews = [r for r in recordings if r.oars]
    boats = [r for r in recordings if r.motion and not r.oars]
    tracks = [r for r in recordings if r.tracks and not r.oars and not r.motion]
    oars = [(oar.seat, oar.side) for crew in crews for oar in crew.oars]
    outings = [(1, r) for r in crews + boats]
    if len(crews) > 1 and len(set(oars)) == len(oars) and all(_overlap(crews[0], crew) for crew in crews):
        whole = replace(
            crews[0],
            oars=tuple(oar for crew in crews for oar in crew.oars),
            motion=next((crew.motion for crew in crews if crew.motion), None),
            tracks=tuple(track for crew in crews for track in crew.tracks),
            rows=sum(crew.rows for crew in crews),
        )
        outings, crews = [(len(crews), whole), *outings[len(crews) :]], [whole]
    for track in tracks:
        # A GPS shares its clock with the boat's sensor sooner than with the oarlocks.
        fitting = [n for n, (_, outing) in enumerate(outings) if _overlap(outing, track)]
        if not outings and len(recordings) == 1:
            return [(1, track)]
        if not fitting or (len(fitting) > 1 and (len(crews) > 1 or len(boats) > 1)):
            which = "several" if fitting else "none"
            notes.append(f"left out {track.path}: its times fit {which} of the files beside it")
            continue
        parts, outing = outings[fitting[-1]]
        outings[fitting[-1]] = parts + 1, replace(outing, tracks=track.tracks + outing.tracks)
    if len(crews) == len(boats) == 1:
        (crew_parts, crew), (boat_parts, boat) = outings
        try:
            outings = [(crew_parts + boat_parts, with_boat_sensor(crew, boat))]
        except AlignmentError as error:
            notes.append(
                f"{boat.path} and {crew.path} stay apart, as their clocks cannot be aligned: {error}"
            )
    return outings + [(1, r) for r in recordings if r.log is not None]


def _overlap(first: Recording, second: Recording) -> bool:
    one, other = first.clocks_s[0], second.clocks_s[0]
    return bool(one[0] < other[-1] and other[0] < one[-1])


def with_boat_sensor(crew: Recording, boat: Recording) -> Recording:
    """The boat sensor's traces, moved to the oarlocks' clock."""
    assert boat.motion is not None
    oar_grid, boat_grid = Grid.over(*(oar.time_s for oar in crew.oars)), Grid.over(boat.motion.time_s)
    oars = [oar_signals(oar, oar_grid) for oar in crew.oars]
    clock = align(oars, oar_grid, boat_signals(boat.motion, boat_grid).surge_m_s2, boat_grid)
    moved: list[Track] = [replace(track, time_s=clock.oar_time_s(track.time_s)) for track in boat.tracks]
    return replace(
        crew,
        device=" + ".join(dict.fromkeys([crew.device, boat.device])),
        motion=replace(boat.motion, time_s=clock.oar_time_s(boat.motion.time_s)),
        tracks=(*moved, *crew.tracks),
        clock=vars(clock),
    )
