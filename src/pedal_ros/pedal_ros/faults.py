"""When the method does not hold: it needs a driven flywheel, one gear and a steady, known brake."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, maximum_filter1d, median_filter

from pedal_ros.arrays import runs
from pedal_ros.brake import SHIFT, SLOWEST_RAD_S, Brake
from pedal_ros.settings import Bike
from pedal_ros.tracks import TURN, Motion
from sport_core.camera import Floats

STEPS = 12  # in a turn
LONGEST_GAP_S = 0.5
FEWEST_TURNS = 3.0
FEWEST_SAMPLES_A_TURN = 7.0
COASTING_SHARE = 0.25  # of the brake's torque
HARD_STROKE = 0.3  # of the brake's torque, added for half a turn
UNUSUAL = 5.0  # times what four in five strokes stay under
WIDEST_SHIFT_TURNS = 0.85
OPENING_TURNS = 2
BRAKE_CHANGE = 0.15  # within a second


class Fault(IntEnum):
    NONE = 0
    NOT_SEEN = 1
    COASTING = 2
    GEAR_SHIFT = 3
    CONSTANT_POWER = 4
    BRAKE_UNKNOWN = 5
    BRAKE_CHANGING = 6
    IRREGULAR = 7
    TOO_SHORT = 8
    TOO_FEW_FRAMES = 9
    GEOMETRY = 10

    @property
    def word(self) -> str:
        return self.name.lower() if self else ""


Faults = NDArray[np.int64]


def find_faults(
    time_s: Floats, motion: Motion, bike: Bike, brake: Brake, shifted_before: bool = False
) -> Faults:
    """One for each time. A leap in cadence does not tell the new gear exactly, so a shift lasts."""
    after = np.clip(np.searchsorted(motion.time_s, time_s), 1, len(motion.time_s) - 1)
    before_s, after_s = motion.time_s[after - 1], motion.time_s[after]
    unseen = (after_s - before_s > LONGEST_GAP_S) | (np.maximum(before_s - time_s, time_s - after_s) > 0.1)
    unseen |= np.append(np.diff(time_s) > LONGEST_GAP_S, False)
    slow = motion.rate_at(time_s, 0.2) < SLOWEST_RAD_S
    faults = np.select([unseen, slow], [Fault.NOT_SEEN, Fault.COASTING])

    for run in runs(faults == 0):
        beside_a_stop = [(slow & ~unseen)[np.clip(i, 0, len(slow) - 1)] for i in (run.start - 1, run.stop)]
        faults[run] = _along_turns(time_s[run], motion, bike, brake, beside_a_stop)

    other_gear = np.logical_or.accumulate(faults == Fault.GEAR_SHIFT) | shifted_before
    reading, known = brake.nearest(time_s)
    around_nm = [brake.at(time_s + later_s) for later_s in (-0.5, 0.5)]
    changing = np.abs(around_nm[1] - around_nm[0]) > BRAKE_CHANGE * np.minimum(*around_nm)
    causes = [other_gear | brake.shifted[reading], ~known, brake.regulating[reading], changing]
    names = [Fault.GEAR_SHIFT, Fault.BRAKE_UNKNOWN, Fault.CONSTANT_POWER, Fault.BRAKE_CHANGING]
    faults = np.where(faults == 0, np.select(causes, names), faults)
    for run in runs(faults == 0):
        span_s = time_s[[run.start, run.stop - 1]]
        turns = np.ptp(motion.angle_at(span_s)) / TURN
        if turns < FEWEST_TURNS:
            faults[run] = Fault.TOO_SHORT
        elif np.ptp(np.searchsorted(motion.time_s, span_s)) < FEWEST_SAMPLES_A_TURN * turns:
            faults[run] = Fault.TOO_FEW_FRAMES
    return faults


def _along_turns(
    time_s: Floats, motion: Motion, bike: Bike, brake: Brake, beside_a_stop: list[bool]
) -> Faults:
    """Judges one run by its acceleration over half turns, in which the two legs' ripple cancels."""
    angle_rad = np.maximum.accumulate(motion.angle_at(time_s))
    grid_rad = np.arange(angle_rad[0], angle_rad[-1], TURN / STEPS)
    if len(grid_rad) < FEWEST_TURNS * STEPS:
        return np.full(len(time_s), Fault.COASTING if any(beside_a_stop) else Fault.TOO_SHORT)
    half = STEPS // 2
    grid_s = np.interp(grid_rad, angle_rad, time_s)
    rate_rad_s = np.pi / (grid_s[half:] - grid_s[:-half])
    gain_rad_s2 = (rate_rad_s[half:] ** 2 - rate_rad_s[:-half] ** 2) / TURN
    grid_s, braking_rad_s2 = grid_s[half:-half], brake.at(grid_s[half:-half]) / bike.inertia_kg_m2
    rate_rad_s = (rate_rad_s[half:] + rate_rad_s[:-half]) / 2

    # Against the same phase of the neighbouring turns, whatever is periodic or lasts drops out.
    surge = gain_rad_s2 - _usual(gain_rad_s2)
    least_rad_s2 = np.fmax(SHIFT * rate_rad_s**2 / np.pi, HARD_STROKE * braking_rad_s2)
    sudden = np.abs(surge) > np.maximum(least_rad_s2, UNUSUAL * np.quantile(np.abs(surge), 0.8))
    idle = gain_rad_s2 < (COASTING_SHARE - 1) * braking_rad_s2
    idle[[0, -1]] |= beside_a_stop
    faults = np.where(maximum_filter1d(idle, STEPS + half), Fault.COASTING, Fault.NONE)
    for event in runs(binary_dilation(sudden, iterations=half)):
        relative = surge[event] / rate_rad_s[event] ** 2 * TURN / STEPS
        change, width_turns = relative.sum(), abs(relative.sum()) / np.abs(relative).max() / STEPS
        # A recording may begin in the tail of a sprint, which is as narrow as a shift.
        earliest = OPENING_TURNS * STEPS * bool(time_s[0] - motion.time_s[0] < 1)
        if event.start <= earliest or event.stop == len(sudden) or width_turns < 0.25:
            faults[event] = np.where(faults[event], faults[event], Fault.IRREGULAR)
        elif width_turns < WIDEST_SHIFT_TURNS and abs(change) > SHIFT and not bike.fixed_gear:
            faults[event] = Fault.GEAR_SHIFT
    return np.asarray(faults[np.searchsorted(grid_s[:-1], time_s)])


def _usual(values: Floats) -> Floats:
    usual = np.empty_like(values)
    for phase in range(STEPS):
        usual[phase::STEPS] = median_filter(values[phase::STEPS], 5, mode="mirror")
    return usual
