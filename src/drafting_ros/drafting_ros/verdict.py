"""The probability stage: has a rider stayed in the zone for longer than the rule allows?"""

import math
from collections import deque

from drafting_ros.observations import CYCLIST, Call, Gap, Gaps, Verdict, Verdicts
from drafting_ros.rules import Rule
from sport_core.clock import to_ns, to_s

STAMP_SLACK_NS = to_ns(0.002)  # containers round their stamps to a millisecond
LONGEST_DROPOUT_NS = to_ns(1.0) + STAMP_SLACK_NS
CLEARLY_OUTSIDE = 0.05
LEFT_AFTER_NS = to_ns(1.0)
FORGET_NS = to_ns(60.0)


def normal_cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


def zone_probability(gap: Gap, rule: Rule) -> float:
    """Equation 7, times the chance of being within the zone's width."""
    half_m = rule.zone_width_m / 2
    within = normal_cdf((half_m - gap.lateral_m) / gap.lateral_sigma_m)
    within -= normal_cdf((-half_m - gap.lateral_m) / gap.lateral_sigma_m)
    return normal_cdf((rule.zone_length_m - gap.distance_m) / gap.sigma_m) * within


def run_length(allowed_s: float, period_s: float) -> int:
    """The fewest samples that span the time allowed."""
    return math.ceil(allowed_s / period_s + 1 - 1e-9)


class SuccessRun:
    """Equation 13: the chance that independent trials so far hold `length` successes in a row."""

    def __init__(self, length: int) -> None:
        self.probability = 0.0
        # A certain failure before the first trial gives the term for a run that opens the series.
        self._trials = deque([0.0] * (length + 1), maxlen=length + 1)
        self._earlier = deque([0.0] * (length + 1), maxlen=length + 1)

    def add(self, success: float) -> float:
        self._trials.append(success)
        before_run, *run = self._trials
        self.probability += (1 - self._earlier[0]) * (1 - before_run) * math.prod(run)
        self.probability = min(self.probability, 1.0)
        self._earlier.append(self.probability)
        return self.probability


class _Case:
    """One rider's stay."""

    def __init__(self, rule: Rule, period_s: float, stamp_ns: int) -> None:
        self._rule, self._period_ns = rule, to_ns(period_s)
        self._length = run_length(rule.allowed_s, period_s)
        self.seen_ns = self._inside_ns = stamp_ns
        self._entered_ns: int | None = None
        self._begin()

    def _begin(self) -> None:
        self.run = SuccessRun(self._length)
        self._sampled_ns: deque[int] = deque(maxlen=self._length)
        self.called = False

    def in_zone_s(self) -> float:
        return 0.0 if self._entered_ns is None else to_s(self.seen_ns - self._entered_ns)

    def observe(self, stamp_ns: int, gap: Gap) -> Call | None:
        inside = zone_probability(gap, self._rule)
        if stamp_ns - self.seen_ns > LONGEST_DROPOUT_NS:
            # Nobody saw the rider stay, and nobody saw them leave.
            self.run.add(0.0)
            self._entered_ns, self._inside_ns = None, stamp_ns
        self.seen_ns = stamp_ns
        if inside <= 0.5:
            self._entered_ns = None
        elif self._entered_ns is None:
            self._entered_ns = stamp_ns
        if inside > CLEARLY_OUTSIDE:
            self._inside_ns = stamp_ns
        elif self.called and stamp_ns - self._inside_ns >= LEFT_AFTER_NS:
            self._begin()

        if self._sampled_ns and stamp_ns - self._sampled_ns[-1] < self._period_ns - STAMP_SLACK_NS:
            return None
        self._sampled_ns.append(stamp_ns)
        probability = self.run.add(inside)
        if self.called or probability <= self._rule.threshold or gap.kind != CYCLIST or inside <= 0.5:
            return None
        self.called = True
        start_ns = min(self._sampled_ns[0], stamp_ns - to_ns(self.in_zone_s()))
        return Call(gap.rider, start_ns, stamp_ns, probability)


class Judge:
    def __init__(self, rule: Rule, sample_period_s: float = 1.0) -> None:
        self._rule, self._period_s = rule, sample_period_s
        self._cases: dict[int, _Case] = {}

    def update(self, gaps: Gaps) -> Verdicts:
        now_ns = gaps.stamp_ns
        self._cases = {
            rider: case for rider, case in self._cases.items() if now_ns - case.seen_ns < FORGET_NS
        }
        verdicts, calls = [], []
        for gap in gaps.gaps:
            if gap.rider not in self._cases:
                self._cases[gap.rider] = _Case(self._rule, self._period_s, now_ns)
            case = self._cases[gap.rider]
            measured = (
                math.isfinite(gap.distance_m + gap.lateral_m) and min(gap.sigma_m, gap.lateral_sigma_m) > 0
            )
            if measured and not gaps.fault and (call := case.observe(now_ns, gap)):
                calls.append(call)
            verdicts.append(Verdict(gap, case.run.probability, case.in_zone_s(), case.called))
        return Verdicts(now_ns, gaps.frame, gaps.fault, tuple(verdicts), tuple(calls))
