"""Points in space from tracklets that two views agree on, and among them the one ball to follow."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ball3d_ros.arrays import dot, group_means, least_of_each, norm, unit
from ball3d_ros.rig import Rig, Station, triangulate
from ball3d_ros.table import LENGTH_M
from ball3d_ros.tracklets import Tracklets
from ball3d_ros.views import Mask
from sport_core.camera import Floats, Indices

FEWEST_POINTS, LEAST_AGREEMENT = 2, 0.6
BASELINE_S, THROWN_M_S = 0.05, 3.5


class Rates(NamedTuple):
    known: Mask
    velocities: Floats
    accelerations: Floats


@dataclass(frozen=True)
class Cloud:
    """Points by piece, then by time. A piece is what one tracklet shares with one of another view."""

    times_s: Floats
    points: Floats
    pieces: Indices
    merits: Floats
    """How far the point's piece travels across both pictures, less where the rays are nearly parallel."""

    def only(self, kept: Mask | Indices) -> "Cloud":
        return Cloud(self.times_s[kept], self.points[kept], self.pieces[kept], self.merits[kept])

    @cached_property
    def rates(self) -> Rates:
        """Central differences within each piece, of the points that are far enough from its ends."""
        order_s = self.times_s - self.times_s.min(initial=np.inf)
        order_s += self.pieces * (order_s.max(initial=0) + 1)
        before = np.maximum(np.searchsorted(order_s, order_s - 0.9 * BASELINE_S) - 1, 0)
        after = np.minimum(np.searchsorted(order_s, order_s + 0.9 * BASELINE_S), len(order_s) - 1)
        back_s, ahead_s = self.times_s - self.times_s[before], self.times_s[after] - self.times_s
        known = (self.pieces[before] == self.pieces[after]) & (np.minimum(back_s, ahead_s) > 0.8 * BASELINE_S)
        back_s, ahead_s = back_s[known, None], ahead_s[known, None]
        arriving = (self.points - self.points[before])[known] / back_s
        leaving = (self.points[after] - self.points)[known] / ahead_s
        return Rates(known, (arriving + leaving) / 2, 2 * (leaving - arriving) / (back_s + ahead_s))


def match(tracklets: list[Tracklets], rig: Rig) -> Cloud:
    parts: list[tuple[Floats, Floats, Indices, Floats]] = []
    counted = 0
    for one, other in combinations(range(len(rig)), 2):
        part = _matched(tracklets[one], rig[one], tracklets[other], rig[other])
        parts.append((part.times_s, part.points, part.pieces + counted, part.merits))
        counted += int(part.pieces.max(initial=0)) + 1
    return Cloud(*map(np.concatenate, zip(*parts, strict=True)))


def _matched(here: Tracklets, first: Station, there: Tracklets, second: Station) -> Cloud:
    members = np.union1d(here.tails, here.heads)
    times_s = first.exposed_s(here.view.times_s[members], here.view.pixels[members])
    found = there.at(second.clock.own_s(times_s))
    members, times_s = members[found.asked], times_s[found.asked]
    seen = second.as_if_global(found.pixels, found.velocities_px_s)
    points, misses_px = triangulate(first, here.view.pixels[members], second, seen)
    speeds_px_s = norm(found.velocities_px_s)
    allowed_px = 4 * max(first.noise_px, second.noise_px) + here.view.grain_px
    agree = misses_px < allowed_px + 3 * np.hypot(first.jitter_s, second.jitter_s) * speeds_px_s
    pieces = np.unique(here.labels[members] * len(there.lengths) + found.tracklets, return_inverse=True)[1]
    sound = (np.bincount(pieces, agree) >= FEWEST_POINTS) & (group_means(pieces, agree) > LEAST_AGREEMENT)
    cosines = dot(unit(points - first.position_m), unit(points - second.position_m))
    travels = speeds_px_s * here.view.period_s / second.camera.fx_px * np.sqrt(np.abs(1 - cosines**2))
    merits = np.bincount(pieces, travels * agree).astype(np.float64)[pieces]
    kept = np.flatnonzero(agree & sound[pieces])
    return Cloud(times_s, points, pieces, merits).only(kept[np.lexsort((times_s[kept], pieces[kept]))])


def falling(cloud: Cloud, gravity_m_s2: Floats) -> Cloud:
    """Without the pieces that are evidently carried, as hands and rackets are."""
    known, velocities, accelerations = cloud.rates
    drops = accelerations @ gravity_m_s2 / (gravity_m_s2 @ gravity_m_s2) > 0.3
    drops |= norm(velocities) > THROWN_M_S
    count = int(cloud.pieces.max(initial=0)) + 1
    judged = np.bincount(cloud.pieces[known], minlength=count) >= 6
    return cloud.only((~judged | (group_means(cloud.pieces[known], drops, count) > 0.35))[cloud.pieces])


def at_the_table(cloud: Cloud, reach_m: float) -> Cloud:
    """Without the pieces that stay beside the table or far beyond its ends. Needs the table's frame."""
    return cloud.only((group_means(cloud.pieces, in_reach(cloud.points, reach_m)) > 0.5)[cloud.pieces])


def in_reach(points_m: Floats, reach_m: float) -> Mask:
    return np.asarray((np.abs(points_m[:, :2]) < (reach_m, LENGTH_M / 2 + 1.5 * reach_m)).all(axis=1))


def foremost(cloud: Cloud, period_s: float) -> Cloud:
    """In order of time, the points of whichever piece has most merit at each moment."""
    moments = np.floor((cloud.times_s - cloud.times_s.min(initial=np.inf)) / period_s).astype(np.intp)
    winners = least_of_each(moments, -cloud.merits)
    pieces, merits = cloud.pieces[winners], cloud.merits[winners]
    # A frame that the best piece missed is not another's turn.
    kept = np.ones(len(winners), bool)
    for back, ahead in ((1, 1), (1, 2), (2, 1)):
        width = back + ahead
        around = (pieces[:-width] == pieces[width:]) & (merits[back:-ahead] < merits[width:])
        kept[back:-ahead] &= ~around
    return cloud.only(winners[kept])
