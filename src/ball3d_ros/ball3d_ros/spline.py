"""A path through space as arcs, each a uniform cubic B-spline."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ball3d_ros.arrays import dot, ranges
from ball3d_ros.views import Mask
from sport_core.camera import Floats, Indices

_BASIS = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
_DERIVATIVES = [np.polynomial.polynomial.polyder(_BASIS, order) for order in range(4)]
FARTHEST_JOINT_STEP_S = 0.01


@dataclass(frozen=True)
class Spans:
    """Stretches of time, in order and not overlapping."""

    starts_s: Floats
    ends_s: Floats
    joined: Mask
    """Whether each ends in a collision from which the next begins."""

    def __len__(self) -> int:
        return len(self.starts_s)

    @classmethod
    def apart(cls, starts_s: Floats, ends_s: Floats) -> "Spans":
        return cls(starts_s, ends_s, np.zeros(len(starts_s), bool))

    def nearest(self, times_s: Floats) -> Indices:
        return np.searchsorted((self.ends_s[:-1] + self.starts_s[1:]) / 2, times_s)

    def hold(self, times_s: Floats, margin_s: float = 0.0) -> Mask:
        if not len(self):
            return np.zeros(len(times_s), bool)
        nearest = self.nearest(times_s)
        return (times_s >= self.starts_s[nearest] - margin_s) & (times_s <= self.ends_s[nearest] + margin_s)

    @property
    def follows(self) -> Mask:
        """Whether each begins in a collision."""
        return np.roll(self.joined, 1)

    def only(self, kept: Mask) -> "Spans":
        return Spans(self.starts_s[kept], self.ends_s[kept], (self.joined & np.roll(kept, -1))[kept])


@dataclass(frozen=True)
class Spline:
    """Each arc has three more slots than intervals for its control points, and then one for its spin.

    The knots stay where they are when a collision moves, and an arc continues beyond them.
    """

    arcs: Spans
    first_knots_s: Floats
    steps_s: Floats
    intervals: Indices
    slots: Floats

    @classmethod
    def over(cls, arcs: Spans, step_s: float) -> "Spline":
        durations_s = np.maximum(arcs.ends_s - arcs.starts_s, step_s / 2)
        intervals = np.ceil(durations_s / step_s).astype(np.intp)
        return cls(arcs, arcs.starts_s, durations_s / intervals, intervals, np.zeros((sum(intervals + 4), 3)))

    @cached_property
    def spin_slots(self) -> Indices:
        return np.cumsum(self.intervals + 4) - 1

    def basis(self, times_s: Floats, arcs: Indices, order: int = 0) -> tuple[Indices, Floats]:
        """The four slots that make a derivative at each time, and their weights."""
        steps_s, intervals = self.steps_s[arcs], self.intervals[arcs]
        along = (times_s - self.first_knots_s[arcs]) / steps_s
        interval = np.clip(np.floor(along), 0, intervals - 1).astype(np.intp)
        weights = np.vander(along - interval, 4 - order, increasing=True) @ _DERIVATIVES[order]
        first = self.spin_slots[arcs] - intervals - 3 + interval
        return first[:, None] + np.arange(4), weights / steps_s[:, None] ** order

    def combined(self, slots: Indices, weights: Floats) -> Floats:
        return np.asarray((weights[:, None] @ self.slots.take(slots, axis=0))[:, 0])

    def at(self, times_s: Floats, order: int = 0, arcs: Indices | None = None) -> Floats:
        return self.combined(
            *self.basis(times_s, self.arcs.nearest(times_s) if arcs is None else arcs, order)
        )

    def grid(self, within: tuple[float, ...]) -> tuple[Floats, Indices]:
        """The times at these shares of every interval, and their arcs."""
        arcs, interval = (np.repeat(each, len(within)) for each in ranges(self.intervals))
        along = interval + np.tile(within, sum(self.intervals))
        return self.first_knots_s[arcs] + along * self.steps_s[arcs], arcs

    def jumps(self, order: int) -> Floats:
        """By how much a derivative changes at each collision."""
        before = np.flatnonzero(self.arcs.joined)
        times_s = self.arcs.ends_s[before]
        return self.at(times_s, order, before + 1) - self.at(times_s, order, before)

    def retimed(self) -> "Spline":
        """With each collision moved toward the instant at which its two arcs come closest."""
        arcs, kicks = self.arcs, self.jumps(1)
        before, room_s = np.flatnonzero(arcs.joined), np.minimum((arcs.ends_s - arcs.starts_s) / 3, 1.0)
        later_s = -dot(self.jumps(0), kicks) / np.maximum(dot(kicks, kicks), 0.1)
        later_s = np.clip(later_s, -FARTHEST_JOINT_STEP_S, FARTHEST_JOINT_STEP_S)
        starts_s, ends_s = arcs.starts_s.copy(), arcs.ends_s.copy()
        ends_s[before] += np.clip(later_s, -room_s[before], room_s[before + 1])
        starts_s[before + 1] = ends_s[before]
        return replace(self, arcs=Spans(starts_s, ends_s, arcs.joined))
