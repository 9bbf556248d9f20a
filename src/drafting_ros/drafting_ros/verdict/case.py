"""One rider's case: their stays in the zone, and whether one of them is an offence."""

from dataclasses import dataclass, replace

from scipy.special import ndtr

from drafting_ros.observations import (
    AHEAD,
    BEHIND,
    CALLED,
    CLEAR,
    CYCLIST,
    IN_ZONE,
    NEAR,
    SIDE,
    UNKNOWN,
    Call,
    Gap,
    Leader,
    Stay,
    Verdict,
)
from drafting_ros.rules import BACKING_OUT, DROP_BACK, STAYING, Rule
from drafting_ros.verdict import paper
from drafting_ros.verdict.approach import Approach
from drafting_ros.verdict.history import BIN_NS, Bin, Burst, History
from drafting_ros.verdict.margins import RESOLVED_S, window_bins
from sport_core.clock import to_ns, to_s

NEAR_BEHIND_M, NEAR_ASIDE_M = 2.0, 0.5
HYSTERESIS_M = 0.1
MOST_RIDERS_PASSED = 5
SPEED_KNOWN_SHARE = 0.7


@dataclass(frozen=True)
class Terms:
    """What all cases of a ride are judged by."""

    rule: Rule
    paper_period_s: float | None = None
    """With it the probability is the paper's, from samples that far apart."""
    zero_ns: int | None = None
    """From which exempt times count; the first frame if None."""
    period_ns: int | None = None
    """Between a sensor's samples; that of the frames if None."""
    together: bool = True
    """False for riders who are not known to share a road, and are each judged alone."""
    calls_only: bool = False
    """Saves the work on probabilities that are far from a call."""


class Case:
    def __init__(self, terms: Terms, stamp_ns: int, overtaken: bool) -> None:
        rule = terms.rule
        self._terms, self._rule, self._paper_period_s = terms, rule, terms.paper_period_s
        self.seen_ns = self._unplaced_ns = stamp_ns
        self.approach = Approach(rule, overtaken)
        self.place: Bin | None = None
        self.stay: Stay | None = None
        self.ended: list[Stay] = []
        self.riders_passed = 0
        self._history = self._new_history()
        self._run: paper.SampledRun | None = None
        self._outside = UNKNOWN
        self._probability, self._called = 0.0, False
        self._intrusion: tuple[float, int] | None = None

    def _new_history(self) -> History:
        rule = self._rule
        most_s = max(rule.allowed_s * (1 + MOST_RIDERS_PASSED), rule.drop_back_s or 0, RESOLVED_S)
        return History(rule, most_s + rule.time_margin_s, self._terms.zero_ns or 0)

    def interrupt(self, why: str = UNKNOWN) -> None:
        """Nobody saw the rider stay, and nobody saw them leave: the clock stops, and a call stands."""
        self._end_stay(AHEAD if why == UNKNOWN and self.approach.passing else why)
        self._history, self.place, self._outside, self._intrusion = self._new_history(), None, UNKNOWN, None
        if self._run:
            self._run.interrupt()
        elif not self._called:
            self._probability = 0.0

    def observe(self, stamp_ns: int, gap: Gap, leader: Leader, burst: Burst | None = None) -> Call | None:
        self.seen_ns = stamp_ns
        if leader.latitude_deg is None:
            self._unplaced_ns = stamp_ns
        call = None
        if self._history.add(stamp_ns, gap, leader.speed_m_s, burst):
            call = self._follow(gap)
            if not self._paper_period_s:
                probability = self._history.probability_inside(self._allowed_s(), self._terms.calls_only)
                self._probability = max(
                    probability, self._probability * (self.stay is not None or self._called)
                )
        if self._paper_period_s:
            if self._run is None or self._run.allowed_s != self._allowed_s():
                self._run = paper.SampledRun(self._rule, self._allowed_s(), self._paper_period_s)
            self._probability = self._run.observe(stamp_ns, gap)
        if self._probability > paper.threshold(self._rule, self._paper_period_s):
            offence = DROP_BACK if self.approach.overtaken else STAYING
            start_ns = min(self.stay.start_ns if self.stay else stamp_ns, stamp_ns - to_ns(self._allowed_s()))
            if not self._called and (call := self._call(gap, offence, start_ns, self._probability)):
                self._called, self._intrusion = True, None
        self.seen_ns = burst.last_ns if burst else stamp_ns
        return call

    def _allowed_s(self) -> float:
        rule = self._rule
        if self.approach.overtaken:
            return (rule.drop_back_s or rule.allowed_s) + rule.time_margin_s
        return rule.allowed_s * (1 + min(self.riders_passed, MOST_RIDERS_PASSED)) + rule.time_margin_s

    def _follow(self, gap: Gap) -> Call | None:
        """Once a bin: where the rider is, by which way they came or went, and whether they backed out."""
        rule, history = self._rule, self._history
        self.place = place = history.mean()
        noise_m, sigma_m = history.recent_errors_m()
        was_overtaken = self.approach.overtaken
        self.approach.observe(history.end_ns, place, noise_m)
        behind_m, aside_m = (
            place.distance_m - rule.zone_length_m,
            abs(place.lateral_m) - rule.zone_width_m / 2,
        )
        slack_m = HYSTERESIS_M * (self.stay is not None)
        if place.distance_m < 0 or behind_m > slack_m + 2.5 * noise_m * bool(slack_m) or aside_m > slack_m:
            self._outside = AHEAD if place.distance_m < 0 else BEHIND if behind_m > 0 else SIDE
            self._end_stay(self._outside)
        elif self.stay is None:
            start_ns = history.first_ns if self._outside == UNKNOWN else history.end_ns - BIN_NS
            self.stay = Stay(gap.rider, start_ns, self.seen_ns, self._outside)
        if self.stay and self.approach.overtaken:
            self.stay = replace(self.stay, entered=AHEAD)
        if place.distance_m < 0 or (was_overtaken and not self.approach.overtaken):
            self._end_stay(BEHIND)
            self._history, self._run, self._probability, self._intrusion = (
                self._new_history(),
                None,
                0.0,
                None,
            )
            self._outside = AHEAD if self.approach.overtaken else BEHIND
            self._called &= not self.approach.overtaken

        behind = float(ndtr(behind_m / sigma_m))
        if self._called and max(behind, ndtr(aside_m / place.lateral_sigma_m)) > rule.threshold:
            self._called, self._run, self._probability = False, None, 0.0
        return self._backing_out(gap, behind) if BACKING_OUT in rule.offences else None

    def _backing_out(self, gap: Gap, behind: float) -> Call | None:
        if self.stay and self.stay.entered == BEHIND and not self._called:
            inside = self._history.probability_inside(RESOLVED_S)
            self._intrusion = max(self._intrusion or (0.0, 0), (inside, self.stay.start_ns))
        elif self._intrusion and (self._outside != BEHIND or behind > 1 - 1e-4):
            (inside, start_ns), self._intrusion = self._intrusion, None
            # One scale error cannot explain both away, so the doubts add.
            if self._outside == BEHIND and inside + behind - 1 > self._rule.threshold:
                return self._call(gap, BACKING_OUT, start_ns, inside + behind - 1)
        return None

    def _end_stay(self, left: str) -> None:
        if self.stay:
            seen_leaving = left in (BEHIND, SIDE)
            end_ns = max(self._history.end_ns - BIN_NS, self.stay.start_ns) if seen_leaving else self.seen_ns
            self.ended.append(replace(self.stay, end_ns=end_ns, left=left))
        self.stay, self.riders_passed = None, 0

    def _call(self, gap: Gap, offence: str, start_ns: int, probability: float) -> Call | None:
        if gap.kind != CYCLIST or offence not in self._rule.offences or not len(self._history):
            return None
        during = self._history.mean(window_bins(to_s(self.seen_ns - start_ns)))
        speed_m_s = during.speed_m_s / during.has_speed if during.has_speed > SPEED_KNOWN_SHARE else None
        unknowns = {
            "speed unknown": speed_m_s is None,
            "place unknown": bool(self._rule.exempt_places) and self._unplaced_ns > start_ns,
        }
        caveat = ", ".join(name for name, unknown in unknowns.items() if unknown)
        entered = self.stay.entered if self.stay else self._outside
        return Call(gap.rider, start_ns, self.seen_ns, probability, offence, entered, speed_m_s, caveat)

    def verdict(self, gap: Gap) -> Verdict:
        rule, state = self._rule, CALLED if self._called else IN_ZONE
        if stay := self.stay:
            stay = Stay(stay.rider, stay.start_ns, self.seen_ns, stay.entered)
            left_s = max(self._allowed_s() - rule.time_margin_s - to_s(stay.end_ns - stay.start_ns), 0.0)
            return Verdict(gap, self._probability, state, stay, left_s)
        place = self.place or gap
        near = (
            0 <= place.distance_m < rule.zone_length_m + NEAR_BEHIND_M
            and abs(place.lateral_m) < rule.zone_width_m / 2 + NEAR_ASIDE_M
        )
        return Verdict(gap, self._probability, NEAR if near else CLEAR)
