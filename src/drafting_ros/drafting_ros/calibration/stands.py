"""Finds a rider who stands still at one mark after another."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from drafting_ros.detection.detector import Detector, load_network
from drafting_ros.observations import Track
from drafting_ros.pipeline import Setup
from drafting_ros.tracking.tracker import Tracker
from sport_core.camera import Camera
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError
from sport_core.footage import VIDEO_SUFFIXES, Footage, images_in, is_photo_folder
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import Frame
from sport_core.results import progress

STEP_NS = to_ns(0.19)
SHORTEST_STAND_S = 1.5
LOOKS_AT_A_PHOTO = 12
STILL, SAME_MARK = 0.025, 0.05  # relative changes of height


class Stand(NamedTuple):
    track: Track
    seconds: float


def find_stands(source: Path, settings: FootageSettings, setup: Setup) -> tuple[Camera, list[Stand]]:
    """In a video, or in a folder with a photo or a clip for each mark. The longest come first."""
    files = [source]
    if source.is_dir() and (clips := [f for f in source.iterdir() if f.suffix.lower() in VIDEO_SUFFIXES]):
        files = sorted(clip for clip in clips if not clip.name.startswith("."))
    elif is_photo_folder(source):
        files = images_in(source)
    network, stands = load_network(setup.detector), list[Stand]()
    camera = Footage(files[0], settings).camera
    for file in files:
        footage = Footage(file, settings)
        if footage.size != camera.size:
            raise InputError(file, f"has another size than {files[0].name}")
        detector, tracker = (
            Detector(network, camera, setup.mount, setup.detector),
            Tracker(camera, setup.mount),
        )
        frames = enumerate(progress(_thinned(footage), None, file.name))
        seen = ((f.stamp_ns, tracker.update(f, detector.search(f, number)).tracks) for number, f in frames)
        found = list(_stands(seen))
        if len(files) > 1 and not found:
            raise InputError(file, "shows no whole rider standing still on a bicycle")
        stands += found if len(files) == 1 else [max(found, key=lambda stand: stand.seconds)]
    distinct: list[Stand] = []
    for stand in sorted(stands, key=lambda stand: -stand.seconds):
        if all(
            abs(stand.track.box.height_px / other.track.box.height_px - 1) > SAME_MARK for other in distinct
        ):
            distinct.append(stand)
    return camera, distinct


def _thinned(footage: Footage) -> Iterator[Frame]:
    due_ns = None
    for frame in footage:
        if footage.frame_count == 1:
            yield from (replace(frame, stamp_ns=look * STEP_NS) for look in range(LOOKS_AT_A_PHOTO))
        elif due_ns is None or frame.stamp_ns >= due_ns:
            due_ns = frame.stamp_ns + STEP_NS
            yield frame


def _stands(seen: Iterable[tuple[int, tuple[Track, ...]]]) -> Iterator[Stand]:
    runs: list[list[tuple[int, Track]]] = []
    for stamp_ns, tracks in seen:
        whole = [t for t in tracks if t.bars_px is not None and t.ground_px is not None and not t.cut]
        if nearest := max(whole, key=lambda track: track.box.bottom_px, default=None):
            usual_px = median(track.box.height_px for _, track in runs[-1][:20]) if runs else 0
            if abs(usual_px / nearest.box.height_px - 1) > STILL:
                runs.append([])
            runs[-1].append((stamp_ns, nearest))
    for run in runs:
        if (seconds := to_s(run[-1][0] - run[0][0])) >= SHORTEST_STAND_S:
            settled = sorted(
                (track for _, track in run[len(run) // 3 :]), key=lambda track: track.ground_px or 0
            )
            yield Stand(settled[len(settled) // 2], seconds)
