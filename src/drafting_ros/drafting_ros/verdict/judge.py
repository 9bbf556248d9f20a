"""Every rider's case, the exemptions that stop them all, and what riders do to each other."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace

from drafting_ros.observations import CYCLIST, EXEMPT, UNKNOWN, Gap, Gaps, Stay, Verdict, Verdicts
from drafting_ros.rules import Rule
from drafting_ros.verdict.case import Case, Terms
from drafting_ros.verdict.history import BIN_NS, Burst
from drafting_ros.verdict.paper import STAMP_SLACK_NS
from sport_core.clock import to_ns, to_s
from sport_core.sensors import apart_m

LONGEST_DROPOUT_NS = to_ns(1.0)
FORGET_NS = to_ns(60.0)
MISSED_NS = to_ns(3.0)
SAME_RIDER_NS, SAME_RIDER_M = to_ns(6.0), 3.0
CLEARLY_BEHIND_M, CLEARLY_AHEAD_M, OWN_EFFORT_M = 1.0, 0.7, 1.0
SLOW = "below the minimum speed"


def exemption(rule: Rule, time_s: float, gaps: Gaps) -> str:
    """Why nobody is judged now; empty if they are."""
    leader = gaps.leader
    if leader.speed_m_s is not None and leader.speed_m_s < rule.minimum_speed_m_s:
        return SLOW
    names = [time.name for time in rule.exempt_times if time.start_s <= time_s <= time.end_s]
    if leader.latitude_deg is not None and leader.longitude_deg is not None:
        here = leader.latitude_deg, leader.longitude_deg
        names += [
            p.name
            for p in rule.exempt_places
            if apart_m(here, (p.latitude_deg, p.longitude_deg)) <= p.radius_m
        ]
    return names[0] if names else ""


def _measured(gap: Gap) -> bool:
    sigmas_m = gap.sigma_m, gap.lateral_sigma_m
    return math.isfinite(gap.distance_m + gap.lateral_m + sum(sigmas_m)) and min(sigmas_m) > 0


class Judge:
    def __init__(self, terms: Terms) -> None:
        self._terms, self._reviewed_ns = terms, 0
        self._last: Gaps | None = None
        self._periods_ns: deque[int] = deque(maxlen=5)
        self._patience_ns = LONGEST_DROPOUT_NS
        self._cases: dict[int, Case] = {}
        self._lost_overtaken: dict[int, tuple[int, float]] = {}
        self._in_zone_ns: dict[int, int] = {}
        self._behind: dict[tuple[int, int], float] = {}

    def update(self, gaps: Gaps, bursts: Mapping[int, Burst] | None = None) -> Verdicts:
        """`bursts`, by rider, go with gaps that have been averaged already."""
        now_ns = gaps.stamp_ns
        if self._terms.zero_ns is None:
            self._terms, self._reviewed_ns = replace(self._terms, zero_ns=now_ns), now_ns
        self._keep_time(gaps)
        exempt = exemption(self._terms.rule, to_s(now_ns - (self._terms.zero_ns or 0)), gaps)
        verdicts, calls, ended = [], [], []
        for gap in gaps.gaps:
            if gaps.fault or exempt or not _measured(gap):
                verdicts.append(Verdict(gap, 0.0, EXEMPT if exempt and not gaps.fault else UNKNOWN))
                continue
            case = self._cases.get(gap.rider) or self._open(now_ns, gap)
            if now_ns - case.seen_ns >= self._patience_ns:
                case.interrupt()
            if call := case.observe(now_ns, gap, gaps.leader, bursts[gap.rider] if bursts else None):
                calls.append(call)
            verdicts.append(case.verdict(gap))
            if case.stay and gap.kind == CYCLIST and not case.approach.passing:
                self._in_zone_ns[gap.rider] = now_ns
            else:
                self._in_zone_ns.pop(gap.rider, None)
        if exempt or abs(now_ns - self._reviewed_ns) >= BIN_NS // 2:
            self._reviewed_ns, ended = now_ns, self._review(now_ns, bool(exempt))
            if self._terms.together:
                self._count_passes({gap.rider for gap in gaps.gaps if gap.kind == CYCLIST})
        missing = self._terms.together and any(
            0 < now_ns - ns < MISSED_NS for ns in self._in_zone_ns.values()
        )
        findings = tuple(verdicts), tuple(calls), tuple(ended)
        return Verdicts(now_ns, gaps.frame, gaps.fault, *findings, exempt, missing)

    def _keep_time(self, gaps: Gaps) -> None:
        """A rider is lost once a second's worth of the sensor's samples is missing."""
        terms, last, self._last = self._terms, self._last, gaps
        if last and terms.period_ns is None:
            self._periods_ns.append((gaps.stamp_ns - last.stamp_ns) // max(gaps.frame - last.frame, 1))
        period_ns = terms.period_ns or min(self._periods_ns, default=0)
        slowest_ns = max(LONGEST_DROPOUT_NS, to_ns(terms.paper_period_s or 0))
        self._patience_ns = LONGEST_DROPOUT_NS + min(period_ns, slowest_ns) - STAMP_SLACK_NS

    def _open(self, now_ns: int, gap: Gap) -> Case:
        """A new track where an overtaken rider has just been lost may be that rider."""
        overtaken = self._terms.together and any(
            0 < now_ns - seen_ns < SAME_RIDER_NS and abs(gap.distance_m - distance_m) < SAME_RIDER_M
            for seen_ns, distance_m in self._lost_overtaken.values()
        )
        self._cases[gap.rider] = Case(self._terms, now_ns, overtaken)
        return self._cases[gap.rider]

    def _review(self, now_ns: int, exempt: bool) -> list[Stay]:
        ended = []
        for rider, case in list(self._cases.items()):
            if case.place and case.approach.overtaken:
                self._lost_overtaken[rider] = case.seen_ns, case.place.distance_m
            if case.place and (exempt or now_ns - case.seen_ns >= self._patience_ns):
                case.interrupt(EXEMPT if exempt else UNKNOWN)
            ended += case.ended
            case.ended.clear()
            if now_ns - case.seen_ns > FORGET_NS:
                del self._cases[rider]
                self._lost_overtaken.pop(rider, None)
                self._in_zone_ns.pop(rider, None)
        return ended

    def _count_passes(self, cyclists: set[int]) -> None:
        """A rider who passes a line has the allowance once more for each rider passed."""
        places = {rider: case.place for rider, case in self._cases.items() if case.place}
        staying = {rider for rider in places if self._cases[rider].stay}
        self._behind = {
            pair: m for pair, m in self._behind.items() if pair[0] in staying and pair[1] in self._cases
        }
        half_width_m = self._terms.rule.zone_width_m / 2
        in_line = [rider for rider in cyclists & places.keys() if abs(places[rider].lateral_m) < half_width_m]
        for rider in staying:
            distance_m = places[rider].distance_m
            for other in in_line:
                pair, lag_m = (rider, other), distance_m - places[other].distance_m
                if lag_m > CLEARLY_BEHIND_M:
                    self._behind.setdefault(pair, distance_m)
                elif (
                    lag_m < -CLEARLY_AHEAD_M and self._behind.get(pair, -math.inf) - distance_m > OWN_EFFORT_M
                ):
                    self._behind[pair] = -math.inf  # once is all that one rider can be passed
                    self._cases[rider].riders_passed += 1
