"""Finding strokes, in an oar's angle or in the boat's acceleration.

A stroke is a recovery and the drive that follows it, so all of it is known at its finish.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from rowing_ros.recording import Flags, Floats, Ints
from rowing_ros.signals import STEP_S, OarSignals, per_second, runs, samples, smoothed
from rowing_ros.windows import Windows

LONGEST_CYCLE_S = 6.0
LONGEST_DRIVE_S = 3.0
LEAST_SWEEP_DEG_S = 12.0
LEAST_ARC_DEG = 20.0
LEAST_PULL_N = 40.0
TURNING_S = 0.3
SAME_STROKE_S = 0.7
LEAST_SURGE_M_S2 = 0.4
LEAST_GAIN_M_S = 0.2


@dataclass(frozen=True)
class Drives:
    """Indices of the grid. `beat` is a fractional one: the sharpest instant, from which cycles are timed."""

    catch: Ints
    finish: Ints
    beat: Floats
    unbroken: Flags
    """Whether it is certain that no stroke was missed since the one before."""

    @classmethod
    def of(cls, catch: Ints, finish: Ints, beat: Floats, series: Floats) -> "Drives":
        """Found in `series`, a gap in which may hide others."""
        gaps = np.cumsum(np.isnan(series))[beat.astype(int)]
        return cls(catch, finish, beat, np.diff(gaps, prepend=0) == 0)

    def __len__(self) -> int:
        return len(self.catch)

    def __getitem__(self, chosen: Ints | Flags) -> "Drives":
        return Drives(self.catch[chosen], self.finish[chosen], self.beat[chosen], self.unbroken[chosen])

    @property
    def after_rest(self) -> Flags:
        return np.diff(self.beat, prepend=-np.inf) > samples(LONGEST_CYCLE_S)

    @property
    def follows(self) -> Flags:
        """Whether each stroke came straight after the one before."""
        return ~self.after_rest & self.unbroken

    @property
    def cycle_s(self) -> Floats:
        """Since the stroke before. The first after a rest takes the time to the next."""
        before_s = np.where(self.follows, np.diff(self.beat, prepend=np.nan) * STEP_S, np.nan)
        return np.where(self.follows, before_s, np.roll(before_s, -1))

    @property
    def recovery_start(self) -> Ints:
        """The finish before. After a rest it lies past the catch, which leaves the recovery empty."""
        return np.where(self.follows, np.roll(self.finish, 1), self.catch + 1)


def oar_drives(oar: OarSignals) -> Drives:
    """The whole drives. An oar that is held, backed down or swung through the air makes none."""
    first, last = runs(per_second(smoothed(oar.angle_deg, 0.06)) > LEAST_SWEEP_DEG_S)
    brief = last - first <= samples(LONGEST_DRIVE_S)
    first, last, margin = first[brief], last[brief], samples(TURNING_S)
    catch = Windows(oar.angle_deg, first - margin, first + margin).lowest_at()
    finish = Windows(oar.angle_deg, last - margin, last + margin).highest_at()
    whole = Windows(oar.angle_deg, catch - 1, finish + 1).whole
    angles = Windows(oar.angle_deg, catch, finish)
    beat = angles.rises_through(angles.min() + angles.range() / 2, finish)
    unloaded = Windows(oar.force_n, catch, finish).max() < LEAST_PULL_N
    kept = np.flatnonzero(whole & (angles.range() >= LEAST_ARC_DEG) & ~unloaded & np.isfinite(beat))
    kept = kept[np.diff(beat[kept], prepend=-np.inf) > samples(SAME_STROKE_S)]
    return Drives.of(catch[kept], finish[kept], beat[kept], oar.angle_deg)


def crew_drives(oars: Sequence[Drives]) -> tuple[Drives, list[Ints]]:
    """The crew's strokes, each at the mean of the oars that rowed it, and each oar's strokes among them."""
    beats = np.concatenate([oar.beat for oar in oars])
    openings: list[float] = []
    for beat in np.sort(beats).tolist():
        if not openings or beat - openings[-1] > samples(SAME_STROKE_S):
            openings.append(beat)
    numbers = [np.searchsorted(openings, oar.beat, side="right") - 1 for oar in oars]
    number = np.concatenate(numbers)

    def mean(values: Sequence[Floats | Ints | Flags]) -> Floats:
        return np.bincount(number, np.concatenate(values)) / np.bincount(number)

    catch, finish = mean([oar.catch for oar in oars]), mean([oar.finish for oar in oars])
    unbroken = mean([oar.unbroken for oar in oars]) > 0
    return Drives(catch.round().astype(int), finish.round().astype(int), mean([beats]), unbroken), numbers


def boat_drives(surge_m_s2: Floats) -> Drives:
    """A drive is a surge that gains speed, and that follows a check or a rest.

    Thresholds follow the strokes nearby, so paddling counts beside racing, and the surge of the crew
    sliding forward does not.
    """
    slow = smoothed(surge_m_s2, 0.1) - smoothed(surge_m_s2, 3.0)
    level, near = np.nan_to_num(slow), samples(4.0)
    pushing = level > np.maximum(0.4 * maximum_filter1d(level, near), LEAST_SURGE_M_S2)
    checks = np.cumsum(level < 0.4 * minimum_filter1d(level, near))
    pushes: list[list[int]] = []
    for first, last in zip(*runs(pushing), strict=True):
        since = pushes[-1][1] if pushes else 0
        if not pushes or checks[first] > checks[since] or first - since > samples(2.0):
            pushes.append([first, last])
        elif first - since < samples(0.3):  # the second hump of one drive
            pushes[-1][1] = last
    first, last = np.array(pushes, np.intp).reshape(-1, 2).T
    last = np.minimum(last, first + samples(LONGEST_DRIVE_S))

    check = Windows(slow, first - samples(0.8), first)
    push = Windows(slow, first, last)
    beat = Windows(slow, first - samples(1.5), last).rises_through(0.0, first)
    beat = np.where(np.isfinite(beat), beat, first)
    # From a standstill there is no check, and the catch is where the surge begins.
    deepest = check.lowest_at()
    checked = slow[deepest.clip(0)] < -LEAST_SURGE_M_S2
    catch = np.where(checked, deepest, beat.astype(int))
    sliding_up = ~checked & (np.diff(beat, append=np.inf) < samples(1.2))
    finish = _finishes(slow, push.highest_at(), push.max())
    whole = Windows(surge_m_s2, catch - 1, finish + 1).whole
    kept = np.flatnonzero(whole & ~sliding_up & (push.integral() >= LEAST_GAIN_M_S))
    kept = kept[np.diff(beat[kept], prepend=-np.inf) > samples(1.0)]
    drives = Drives.of(catch[kept], finish[kept], beat[kept], surge_m_s2)
    return drives[~(drives.after_rest & np.roll(drives.after_rest, -1))]  # a knock or a wave comes alone


def _finishes(surge_m_s2: Floats, peak: Ints, peak_m_s2: Floats) -> Ints:
    """Where the surge has faded, or at race pace, where it dips before the crew's slide renews it."""
    after = Windows(surge_m_s2, peak, peak + samples(1.5)).values
    turning = np.diff(after, axis=1, append=np.nan) > 0
    over = (after < 0.1 * peak_m_s2[:, None]) | (turning & (after < 0.6 * peak_m_s2[:, None]))
    return np.asarray(peak + (over | np.isnan(after)).argmax(axis=1))
