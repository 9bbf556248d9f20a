"""Any recording of a pedal, as a track."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from pedal_ros.brake import BrakeLog
from pedal_ros.inputs.mocap_files import read_capture
from pedal_ros.inputs.tables import read_brake_table, read_track
from pedal_ros.mocap import in_the_plane
from pedal_ros.settings import MocapSettings, Side
from pedal_ros.tracks import GyroTrack, Markers, MarkerTrack, NoCrankError, Track
from pedal_ros.vision.tracker import MarkerTracker
from sport_core.camera import Camera, Floats, load_camera
from sport_core.errors import InputError
from sport_core.footage import Footage, is_bag
from sport_core.footage_settings import FootageSettings
from sport_core.results import progress
from sport_core.sensors import ImuSample

if TYPE_CHECKING:
    from sport_core.bags import Bag

Sample = TypeVar("Sample", Markers, ImuSample)

TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}
CAPTURE_SUFFIXES = {".c3d", ".trc"}
LONGEST_RIDE_H, LONGEST_LOG_H = 12, 48


@dataclass(frozen=True)
class Recording:
    kind: str
    track: Track
    brake: BrakeLog | None = None
    side: Side | None = None
    """Where the file says."""
    markers: dict[str, list[str]] = field(default_factory=dict)


def read_recording(
    path: Path,
    footage: FootageSettings | None = None,
    mocap: MocapSettings | None = None,
    side: Side | None = None,
) -> Recording:
    """May raise `NoCrankError`."""
    recording = _read_any(path, footage or FootageSettings(), mocap, side)
    _check_span(recording.track.time_s, LONGEST_RIDE_H, path)
    return recording


def _check_span(time_s: Floats, longest_h: int, path: Path) -> None:
    if len(time_s) and (span_h := np.ptp(time_s) / 3600) > longest_h:
        cause = f"its times span {span_h:.0f} hours, and the limit is {longest_h}"
        raise InputError(path, f"{cause}; are they in seconds, and on one clock?")


def _read_any(
    path: Path, footage: FootageSettings, mocap: MocapSettings | None, side: Side | None
) -> Recording:
    camera = load_camera(footage.camera) if footage.camera else None
    if path.suffix.lower() in CAPTURE_SUFFIXES:
        chosen = in_the_plane(read_capture(path), mocap or MocapSettings(), side)
        names = {"pedal_markers": chosen.pedal, "frame_marker_names": chosen.frame}
        return Recording("motion capture", chosen.track, side=chosen.side, markers=names)
    if path.suffix.lower() in TABLE_SUFFIXES:
        track = read_track(path)
        if isinstance(track, GyroTrack):
            return Recording("gyroscope", track)
        return Recording("markers", replace(track, camera=camera))
    if is_bag(path):
        return _read_bag(path, footage, camera)
    return Recording("video", _filmed(path, footage, None)[0])


def read_brake_log(path: Path) -> BrakeLog:
    log = _read_any_brake_log(path)
    _check_span(log.time_s, LONGEST_LOG_H, path)
    return log


def _read_any_brake_log(path: Path) -> BrakeLog:
    if is_bag(path):
        from sport_core.bags import Bag

        if log := _ergometer(Bag(path), None):
            return log
        raise InputError(path, "the bag holds no ergometer readings")
    if path.suffix.lower() == ".fit":
        from pedal_ros.inputs.power_meter import read_power

        return read_power(path)[0].as_brake_log()
    return read_brake_table(path)


def _filmed(path: Path, settings: FootageSettings, own: Camera | None) -> tuple[MarkerTrack, int]:
    """Reads as far as it takes to learn the markers, and then from the start, so that no turn is lost."""
    search, footage = MarkerTracker(), Footage(path, settings)
    camera = footage.camera if settings.camera or own else None
    for frame in progress(footage, footage.frame_count, "searching"):
        search.update(frame)
        if search.target:
            break
    else:
        raise NoCrankError("no two markers go round together; the pedal needs two LEDs or coloured stickers")
    tracker = MarkerTracker(search.target)
    frames = progress(Footage(path, settings), footage.frame_count, "tracking")
    samples = [tracker.update(frame) for frame in frames]
    return MarkerTrack.of(samples, samples[0].stamp_ns, camera), samples[0].stamp_ns


def _read_bag(path: Path, footage: FootageSettings, camera: Camera | None) -> Recording:
    from pedal_ros.messages import MARKERS  # these are slow to import
    from sport_core import messages
    from sport_core.bags import Bag

    bag = Bag(path)
    images = bag.image_topic(footage.topic)
    own = bag.camera(images or "/image_raw")  # the recorder keeps the calibration without the pictures
    if images:
        kind, (track, origin_ns) = "video", _filmed(path, footage, own)
    elif topics := bag.topics_of(MARKERS.type_name):
        markers = _in_order(bag.decoded(MARKERS, topics[0]))
        kind, origin_ns = "markers", markers[0].stamp_ns
        track = MarkerTrack.of(markers, origin_ns, camera or own)
    elif topics := bag.topics_of(messages.IMU):
        samples = _in_order([sample for sample in bag.readings(topics[0]) if isinstance(sample, ImuSample)])
        if not samples:
            raise InputError(path, f"no message on {topics[0]} has both a turn rate and an acceleration")
        gyro = GyroTrack.of(samples, samples[0].stamp_ns)
        return Recording("gyroscope", gyro, _ergometer(bag, samples[0].stamp_ns))
    else:
        raise InputError(path, "the bag holds neither images, pedal markers nor an IMU")
    return Recording(kind, track, _ergometer(bag, origin_ns))


def _in_order(samples: list[Sample]) -> list[Sample]:
    return sorted(
        {sample.stamp_ns: sample for sample in samples}.values(), key=lambda sample: sample.stamp_ns
    )


def _ergometer(bag: "Bag", origin_ns: int | None) -> BrakeLog | None:
    from sport_core.ergometers.messages import ERGOMETER

    readings = bag.decoded(ERGOMETER, *bag.topics_of(ERGOMETER.type_name)[:1])
    if not readings:
        return None
    log = BrakeLog.of(readings, readings[0].stamp_ns if origin_ns is None else origin_ns)
    _check_span(log.time_s, LONGEST_LOG_H, bag.path)
    return log
