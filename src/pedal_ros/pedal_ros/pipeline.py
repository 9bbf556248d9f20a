"""The stages in order: from a track to the torque, and to each revolution's curve."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from pedal_ros.arrays import runs
from pedal_ros.brake import Brake, BrakeLog
from pedal_ros.cleaning import with_streak_heads
from pedal_ros.crank import find_orbit, motion_of_markers
from pedal_ros.faults import LONGEST_GAP_S, Fault, find_faults
from pedal_ros.gyro import motion_of_gyro
from pedal_ros.harmonic import estimate_torque
from pedal_ros.ride import Ride
from pedal_ros.settings import Bike, MethodSettings, PaperSettings
from pedal_ros.tracks import TURN, GyroTrack, MarkerTrack, Motion, NoCrankError, Torque, Track
from sport_core.camera import Floats

MOST_TURNS_A_FIT = 240
MARGIN_S = 3.0
MOST_SAMPLES_A_TURN = 60


@dataclass(frozen=True)
class Setup:
    bike: Bike
    method: MethodSettings = field(default_factory=MethodSettings)
    paper: PaperSettings = field(default_factory=PaperSettings)


@dataclass(frozen=True)
class Gear:
    """What is known of the gear from before the track begins."""

    shifted: bool = False
    development_m: float | None = None


def measure(track: Track, brake: float | BrakeLog, setup: Setup, gear: Gear | None = None) -> Ride:
    """`brake` is a constant torque in N m, or a log on the track's clock."""
    gear = gear or Gear()
    track = with_streak_heads(track) if isinstance(track, MarkerTrack) else track
    motion = motion_of(track, setup.bike.crank_length_m, setup.method.row_time_s)
    braking = _braking(brake, motion, setup.bike, gear)
    faults = find_faults(track.time_s, motion, setup.bike, braking, gear.shifted)
    ride = Ride(track, motion, braking, faults, _side(motion, setup.method))
    estimate = _estimator(ride, setup)
    for part in _parts(ride):
        ride.fill(part, estimate)
    return ride


def motion_of(track: Track, crank_length_m: float, row_time_s: float | None = None) -> Motion:
    if len(track.time_s) > 1 and (step_s := np.median(np.diff(track.time_s))) > LONGEST_GAP_S:
        raise NoCrankError(f"its samples are {step_s:.3g} s apart, too far to follow a crank")
    if isinstance(track, GyroTrack):
        return motion_of_gyro(track)
    return motion_of_markers(track, crank_length_m, row_time_s)


def _braking(brake: float | BrakeLog, motion: Motion, bike: Bike, gear: Gear) -> Brake:
    if not isinstance(brake, BrakeLog):
        return Brake.constant(brake)
    reported_m = brake.development_m[(brake.time_s >= motion.time_s[0]) & (brake.development_m > 0)]
    return Brake.logged(
        brake, motion, bike.crank_length_m, gear.development_m or next(iter(reported_m), np.nan)
    )


def _side(motion: Motion, settings: MethodSettings) -> str:
    if not motion.top_is_known:
        return ""
    return settings.side or ("left" if motion.clockwise is False else "right")


def _parts(ride: Ride) -> Iterator[slice]:
    """Stretches without a fault. A long one is cut at the crank's top, so that memory stays bounded."""
    for run in runs(ride.faults == Fault.NONE):
        turns = np.floor(ride.angle_rad[run] / TURN)
        cuts = np.linspace(turns[0], turns[-1], int(np.ceil(np.ptp(turns) / MOST_TURNS_A_FIT)) + 1)[1:-1]
        edges = [
            run.start,
            *run.start + np.searchsorted(np.maximum.accumulate(turns), cuts.round()),
            run.stop,
        ]
        yield from (slice(start, stop) for start, stop in pairwise(edges))


def _estimator(ride: Ride, setup: Setup) -> Callable[[Floats], Torque]:
    if setup.method.method == "paper":
        from pedal_ros.paper import PaperMethod  # slow to import

        if not isinstance(ride.track, MarkerTrack):
            raise NoCrankError("the paper's method needs markers, and this is a gyroscope")
        paper = PaperMethod(find_orbit(ride.track), setup.paper, setup.bike.inertia_kg_m2)
        return lambda at_s: paper.estimate(setup.paper, ride.brake.at, at_s)

    def harmonic(at_s: Floats) -> Torque:
        motion = _thinned(ride.motion, *ride.steady_span(at_s.min(), at_s.max(), MARGIN_S))
        return estimate_torque(motion, setup.bike, ride.brake.at, at_s)

    return harmonic


def _thinned(motion: Motion, start_s: float, end_s: float) -> Motion:
    """The samples of that time. Where they are dense, their means in small groups say as much."""
    first, stop = np.searchsorted(motion.time_s, [start_s - 1e-3, end_s + 1e-3])
    turns = (motion.angle_rad[stop - 1] - motion.angle_rad[first]) / TURN
    group = max(int((stop - first) / turns / MOST_SAMPLES_A_TURN), 1)
    count = (stop - first) // group

    def means(values: Floats) -> Floats:
        return np.asarray(
            values[first : first + count * group].reshape(count, group, *values.shape[1:]).mean(1)
        )

    return replace(
        motion,
        time_s=means(motion.time_s),
        angle_rad=means(motion.angle_rad),
        doubt_rad=means(motion.doubt_rad),
        rate_rad_s=None if motion.rate_rad_s is None else means(motion.rate_rad_s),
    )
