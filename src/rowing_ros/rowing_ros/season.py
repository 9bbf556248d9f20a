"""From paths to analysed outings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rowing_ros.gathering import files_under, gather
from rowing_ros.outing import Outing, analyse
from rowing_ros.settings import FileSettings, RigSettings, StrokeSettings
from sport_core.errors import InputError
from sport_core.results import progress


@dataclass(frozen=True)
class Season:
    """The outings that a verb works on, and the files that they came from."""

    outings: list[Outing]
    inputs: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def load(
    paths: Sequence[Path],
    files: FileSettings | None = None,
    rigging: RigSettings | None = None,
    strokes: StrokeSettings | None = None,
    ignored: Sequence[Path] = (),
) -> Season:
    found = files_under(paths, ignored)
    notes: list[str] = []
    recordings = progress(gather(found, files or FileSettings(), notes), None, "reading", "outings")
    outings = [analyse(name, recording, rigging, strokes) for name, recording in recordings]
    if not outings:
        raise InputError(paths[0], "; ".join(["holds no rowing export", *notes[:1]]))
    for outing in outings:
        notes += [
            f"{outing.name}: {note}"
            for note in outing.recording.notes + ("no stroke was found",) * outing.strokes.empty
        ]
    return Season(outings, [each.path for each in found] + list(ignored), notes)
