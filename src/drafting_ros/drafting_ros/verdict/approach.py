"""Whether a rider is near because they were overtaken, and whether one who vanished has passed.

A rear camera sees neither event: a rider who is level with it is outside the picture.
"""

import math
from collections import deque

from drafting_ros.rules import Rule
from drafting_ros.verdict.history import Bin
from sport_core.clock import to_ns

BESIDE_WITHIN_M = 6.0
BESIDE_BEARING = 0.45  # lateral over range; farther back the picture's side is still within reach
FIRST_LOOK_NS = to_ns(10.0)
RECEDED_M, CLOSED_AGAIN_M = 0.8, 2.0
LAST_LOOK_NS, CLOSING_M = to_ns(3.0), 0.3


def _beside(place: Bin) -> bool:
    return place.distance_m < BESIDE_WITHIN_M or abs(place.lateral_m) > BESIDE_BEARING * place.range_m


class Approach:
    def __init__(self, rule: Rule, overtaken: bool) -> None:
        self._rule, self.overtaken = rule, overtaken
        self._first: tuple[int, Bin] | None = None
        self._undecided = not overtaken
        self._nearest_m, self._farthest_m = math.inf, 0.0
        self._recent: deque[tuple[int, Bin]] = deque()

    def observe(self, stamp_ns: int, place: Bin, noise_m: float) -> None:
        self._first = first_ns, first = self._first or (stamp_ns, place)
        self._recent.append((stamp_ns, place))
        while stamp_ns - self._recent[0][0] > LAST_LOOK_NS:
            self._recent.popleft()
        self._nearest_m, enough_m = min(self._nearest_m, place.distance_m), RECEDED_M + 3 * noise_m
        if place.distance_m < 0:
            self.overtaken, self._undecided, self._farthest_m = True, False, 0.0
        elif self._undecided:
            # The first readings are of a part of the rider, and may be too far.
            closed = first.distance_m - self._nearest_m > enough_m + 3 * first.shared_m
            self._undecided = _beside(first) and stamp_ns - first_ns < FIRST_LOOK_NS and not closed
            if self._undecided and place.distance_m - self._nearest_m > enough_m:
                self.overtaken, self._undecided = True, False
        if self.overtaken:
            self._farthest_m = max(self._farthest_m, place.distance_m)
            # From then on the gap is their own doing.
            closed_again = self._farthest_m - place.distance_m > CLOSED_AGAIN_M + 4 * noise_m
            self.overtaken = not closed_again and place.distance_m < self._rule.zone_length_m + 3 * noise_m

    @property
    def passing(self) -> bool:
        if not self._recent:
            return False
        earlier, last = self._recent[0][1], self._recent[-1][1]
        return _beside(last) and earlier.distance_m - last.distance_m > CLOSING_M
