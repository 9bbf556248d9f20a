"""One rider's unbroken run of gaps, averaged into bins of time."""

import math
from collections import deque
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from drafting_ros.observations import Gap
from drafting_ros.rules import Rule
from drafting_ros.verdict.margins import (
    BIN_S,
    NOISE_BINS,
    Series,
    averaged_sigma_m,
    least_sigmas,
    noise_of,
    range_margin_m,
    window_bins,
)
from drafting_ros.verdict.paper import STAMP_SLACK_NS
from sport_core.clock import to_ns, to_s

BIN_NS = to_ns(BIN_S)
RECENT_BINS = 2
HOPELESS_SIGMAS = 4.5


class Bin(NamedTuple):
    distance_m: float
    range_m: float
    shared_m: float
    own_m2: float
    jump_m: float
    period_s: float
    lateral_m: float
    lateral_sigma_m: float
    lateral_jump_m: float
    speed_m_s: float
    """Zero for a sample without one."""
    has_speed: float


class Burst(NamedTuple):
    """Goes with a gap that is the mean of all of a bin's samples, and is stamped as the first of them."""

    last_ns: int
    period_s: float
    jump_m: float
    lateral_jump_m: float


def bin_of(elapsed_ns: Any) -> Any:
    return (elapsed_ns + STAMP_SLACK_NS) // BIN_NS


def _mean(bins: list[Bin] | list[tuple[float, ...]]) -> Bin:
    count = len(bins)
    return Bin(*[total / count for total in map(sum, zip(*bins, strict=True))])


class History:
    def __init__(self, rule: Rule, most_s: float, zero_ns: int) -> None:
        self._rule, self._zero_ns = rule, zero_ns
        self._bins: deque[Bin] = deque(maxlen=window_bins(most_s))
        self._samples: list[tuple[float, ...]] = []
        self._last: tuple[int, Gap] | None = None
        self.first_ns = self.end_ns = 0
        """Of the first sample, and the end of the last whole bin."""

    def __len__(self) -> int:
        return len(self._bins)

    def add(self, stamp_ns: int, gap: Gap, speed_m_s: float | None, burst: Burst | None) -> bool:
        """True if the sample has closed a bin."""
        if self._last is None:
            self.first_ns, self._last = stamp_ns, (stamp_ns, gap)
            self.end_ns = self._zero_ns + bin_of(stamp_ns - self._zero_ns) * BIN_NS
        (last_ns, last), self._last = self._last, (stamp_ns, gap)
        if burst:
            _, period_s, jump_m, lateral_jump_m = burst
        else:
            period_s = to_s(stamp_ns - last_ns)
            jump_m, lateral_jump_m = (
                abs(gap.distance_m - last.distance_m),
                abs(gap.lateral_m - last.lateral_m),
            )
        own_m2 = max(gap.sigma_m**2 - gap.shared_sigma_m**2, 0.0)
        sample = (
            *(gap.distance_m, gap.range_m, gap.shared_sigma_m, own_m2, jump_m, period_s),
            *(gap.lateral_m, gap.lateral_sigma_m, lateral_jump_m, speed_m_s or 0.0, speed_m_s is not None),
        )
        if closed := bin_of(stamp_ns - self.end_ns):
            before = _mean(self._samples)
            self._bins.append(before)
            for empty in range(1, closed):  # a short dropout is bridged by a straight line
                self._bins.append(
                    Bin(*(a + (b - a) * empty / closed for a, b in zip(before, sample, strict=True)))
                )
            self.end_ns += closed * BIN_NS
            self._samples = []
        self._samples.append(sample)
        return bool(closed)

    def _latest(self, count: int) -> list[Bin]:
        return list(islice(reversed(self._bins), count))[::-1]

    def mean(self, count: int = RECENT_BINS) -> Bin:
        return _mean(self._latest(count))

    def recent_errors_m(self) -> tuple[float, float]:
        """Of the recent mean distance: its noise, and all of its error."""
        usual: Any = self.mean(NOISE_BINS)
        lasting_m2, *noise = noise_of(usual.own_m2, usual.jump_m, usual.period_s)
        noise_m = float(averaged_sigma_m(noise[0], noise[1], min(RECENT_BINS, len(self)) * BIN_S))
        return noise_m, math.sqrt(self._bins[-1].shared_m ** 2 + lasting_m2 + noise_m**2)

    def probability_inside(self, duration_s: float, rough: bool = False) -> float:
        """That the rider has been in the zone for all of this time, up to the last whole bin.

        With `rough`, one that is plainly below a half is given as 0.
        """
        window, rule = window_bins(duration_s), self._rule
        if len(self) < window:
            return 0.0
        limit_m = rule.zone_length_m - rule.distance_margin_m
        for end in (self._bins[-1], self._bins[-window]):
            if end.distance_m > limit_m + HOPELESS_SIGMAS * math.sqrt(end.shared_m**2 + end.own_m2):
                return 0.0
        bins = self._latest(window)
        if rough and sum(each[0] for each in bins) > window * limit_m:
            return 0.0
        columns = np.fromiter(chain.from_iterable(bins), float).reshape(window, -1).T
        distance_m, range_m, shared_m, own_m2, jump_m, period_s, lateral_m, sigma_m, lateral_jump_m = columns[
            :9
        ]
        along = range_margin_m(distance_m, range_m, limit_m), shared_m, own_m2, jump_m, period_s
        across = rule.zone_width_m / 2 - np.abs(lateral_m), sigma_m, 0 * own_m2, lateral_jump_m, period_s
        both = Series(*np.array([along, across]).transpose(1, 0, 2))
        return float(ndtr(least_sigmas(both, window)).prod())
