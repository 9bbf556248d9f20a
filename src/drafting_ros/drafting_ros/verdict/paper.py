"""The verdict of Allebosch et al. (2020), which takes its samples to be independent."""

import math
from collections import deque
from typing import Any

import numpy as np
from scipy.special import ndtr

from drafting_ros.observations import Gap
from drafting_ros.rules import Rule
from sport_core.clock import to_ns

THRESHOLD = 0.5
STAMP_SLACK_NS = to_ns(0.002)  # containers round their stamps to a millisecond
NEVER = 1e-20


def threshold(rule: Rule, period_s: float | None) -> float:
    """The paper's own where its verdict is used, which is where samples have a period."""
    return THRESHOLD if period_s else rule.threshold


def zone_probability(gap: Gap, rule: Rule) -> float:
    """Equation 7, times the chance of being within the zone's width."""
    sides = np.array([1, -1]) * rule.zone_width_m / 2
    right, left = ndtr((sides - gap.lateral_m) / gap.lateral_sigma_m)
    limit_m = rule.zone_length_m - rule.distance_margin_m
    return float(ndtr((limit_m - gap.distance_m) / gap.sigma_m) * (right - left))


def run_length(allowed_s: float, period_s: float) -> int:
    """The fewest samples that span the time allowed."""
    return math.ceil(allowed_s / period_s + 1 - 1e-9)


class SuccessRun:
    """Equation 13: the chance that independent trials so far hold `length` successes in a row.

    The chances are numbers, or arrays for many series at once.
    """

    def __init__(self, length: int) -> None:
        self.probability: Any = 0.0
        # A certain failure before the first trial gives the term for a run that opens the series.
        self._logs: deque[Any] = deque([math.log(NEVER)] * length)
        self._log_run: Any = length * math.log(NEVER)
        self._earlier: deque[Any] = deque([0.0] * (length + 1), maxlen=length + 1)

    def add(self, success: Any) -> Any:
        self._logs.append(np.log(np.maximum(success, NEVER)))
        before_run = self._logs.popleft()
        self._log_run = self._log_run + (self._logs[-1] - before_run)
        ends_here = (1 - self._earlier[0]) * -np.expm1(before_run) * np.exp(self._log_run)
        self.probability = np.minimum(self.probability + ends_here, 1.0)
        self._earlier.append(self.probability)
        return self.probability


class SampledRun:
    """One rider's recursion, fed one of their gaps in each period."""

    def __init__(self, rule: Rule, allowed_s: float, period_s: float) -> None:
        self.allowed_s, self._rule, self._period_ns = allowed_s, rule, to_ns(period_s)
        self._run = SuccessRun(run_length(allowed_s, period_s))
        self._due_ns: int | None = None

    def interrupt(self) -> None:
        self._run.add(0.0)

    def observe(self, stamp_ns: int, gap: Gap) -> float:
        if self._due_ns is None or stamp_ns >= self._due_ns:
            self._due_ns = stamp_ns + self._period_ns - STAMP_SLACK_NS
            self._run.add(zone_probability(gap, self._rule))
        return float(self._run.probability)
