"""Chains of candidates that move smoothly through one picture, and where they were between frames."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ball3d_ros.arrays import norm, ranges
from ball3d_ros.views import View
from sport_core.camera import Floats, Indices

LONGEST_STEP_FRAMES = 3
LONGEST_STEP_S = 0.035  # at high rates, more frames than that may be missing
FASTEST_PICTURES_S = 12.0
NEIGHBOURS, LOOKED_AT = 6, 32
BEND = 0.14
"""How far a point may lie off the chord between its neighbours, as a share of a step."""
FALL_PICTURES_S2 = 4.0
RESTING_SHARE = 0.1
BLOCK = 20_000


class Between(NamedTuple):
    """Every tracklet that was under way at each of the times asked for."""

    asked: Indices
    tracklets: Indices
    pixels: Floats
    velocities_px_s: Floats


class Tracklets:
    def __init__(self, view: View, shortest: int = 3) -> None:
        self.view = view
        tails, heads = _links(view)
        count = len(view.times_s)
        graph = coo_array((np.ones(len(tails)), (tails, heads)), shape=(count, count))
        self.labels: Indices = connected_components(graph, directed=False)[1].astype(np.intp)
        """Of each candidate. One that is linked to nothing has a label of its own."""
        self.lengths = np.bincount(self.labels)
        kept = self.lengths[self.labels[tails]] >= shortest
        self.tails, self.heads = tails[kept], heads[kept]
        """The candidates at the two ends of each step, in order of time."""
        self.starts_s = view.times_s[self.tails]
        self.steps_s = view.times_s[self.heads] - self.starts_s
        moves = view.pixels[self.heads] - view.pixels[self.tails]
        self.velocities_px_s = moves / self.steps_s[:, None]
        self.travels_px = np.bincount(self.labels[self.tails], norm(moves), len(self.lengths)).astype(
            np.float64
        )
        speeds_px_s = norm(self.velocities_px_s[self.lengths[self.labels[self.tails]] > 6])
        brisk_px_s = np.sum(speeds_px_s**2) / max(np.sum(speeds_px_s), 1e-9)
        self.resting_px_s = RESTING_SHARE * float(brisk_px_s)
        """What moves more slowly fits any offset, and tells nothing."""
        self._bends = self._gentler_bends()

    def _gentler_bends(self) -> Floats:
        """Half of each step's acceleration, from whichever side is less likely to hold a collision."""
        leaving = np.full(len(self.labels), -1)
        leaving[self.tails] = np.arange(len(self.tails))
        earlier = np.flatnonzero(leaving[self.heads] >= 0)
        later = leaving[self.heads[earlier]]
        change = self.velocities_px_s[later] - self.velocities_px_s[earlier]
        before, after = np.full((2, len(self.tails), 2), np.inf)
        before[later] = after[earlier] = change / (self.steps_s[earlier] + self.steps_s[later])[:, None]
        return np.nan_to_num(np.where((norm(before) < norm(after))[:, None], before, after), posinf=0)

    def at(self, times_s: Floats) -> Between:
        first = np.searchsorted(self.starts_s, times_s - self.steps_s.max(initial=0))
        asked, place = ranges(np.searchsorted(self.starts_s, times_s, "right") - first)
        steps = first[asked] + place
        within = times_s[asked] < self.starts_s[steps] + self.steps_s[steps]
        asked, steps = asked[within], steps[within]
        since_s = (times_s[asked] - self.starts_s[steps])[:, None]
        left_s, bends = self.steps_s[steps, None] - since_s, self._bends[steps]
        velocities, tails = self.velocities_px_s[steps], self.tails[steps]
        pixels = self.view.pixels[tails] + since_s * (velocities - left_s * bends)
        return Between(asked, self.labels[tails], pixels, velocities + (since_s - left_s) * bends)


def _links(view: View) -> tuple[Indices, Indices]:
    """Each candidate picks the neighbours that it lies best between. A link stands if neither end objects."""
    count = len(view.times_s)
    if count < 3:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    blocks = [_best_neighbours(view, np.arange(at, min(at + BLOCK, count))) for at in range(0, count, BLOCK)]
    before, after = np.concatenate(blocks, axis=1)
    middles = np.flatnonzero(before >= 0)
    for own, other in ((after, before), (before, after)):
        ends = middles[(own[own[middles]] < 0) & (other[own[middles]] < 0)]
        other[own[ends]] = ends
    tails = np.flatnonzero((after >= 0) & (before[after] == np.arange(count)))
    return tails, after[tails]


def _best_neighbours(view: View, middles: Indices) -> Indices:
    width_px = max(view.camera.size)
    before, before_s, back = _nearest(view, middles, -1)
    after, after_s, ahead = _nearest(view, middles, 1)
    before_s, after_s, back, ahead = before_s[:, :, None], after_s[:, None], back[:, :, None], ahead[:, None]
    whole_s = before_s + after_s
    off_chord_px = np.abs(back * after_s + ahead * before_s) / whole_s
    step_px = np.abs(ahead - back) * np.minimum(before_s, after_s) / whole_s
    allowed_px = 2.5 * view.grain_px + BEND * step_px + FALL_PICTURES_S2 / 2 * width_px * before_s * after_s
    misfit = np.nan_to_num(off_chord_px / allowed_px, nan=np.inf)
    costs = np.where(misfit < 1, misfit + whole_s / view.period_s, np.inf).reshape(len(middles), -1)
    best, rows = costs.argmin(axis=1), np.arange(len(middles))
    chosen = before[rows, best // after.shape[1]], after[rows, best % after.shape[1]]
    return np.where(np.isfinite(costs[rows, best]), chosen, -1)


def _nearest(view: View, middles: Indices, way: int) -> tuple[Indices, Floats, Floats]:
    """The closest candidates of the next frames that way, the time to them and the move, as x + iy."""
    frames, places = view.frames, view.pixels[:, 0] + 1j * view.pixels[:, 1]
    longest_s = max((LONGEST_STEP_FRAMES + 0.5) * view.period_s, LONGEST_STEP_S)
    side = "right" if way > 0 else "left"
    first = np.searchsorted(frames, frames[middles], side) - (way < 0)  # type: ignore[call-overload]
    reach = np.abs(np.searchsorted(view.times_s, view.times_s[middles] + way * longest_s) - first).max()
    others = np.clip(first[:, None] + way * np.arange(np.clip(reach, 1, LOOKED_AT)), 0, len(frames) - 1)
    apart_s = way * (view.times_s[others] - view.times_s[middles, None])
    moves = places[others] - places[middles, None]
    possible = (frames[others] != frames[middles, None]) & (apart_s < longest_s)
    possible &= np.abs(moves) < FASTEST_PICTURES_S * max(view.camera.size) * apart_s
    order = np.argsort(np.where(possible, np.abs(moves), np.inf), axis=1, kind="stable")[:, :NEIGHBOURS]
    apart_s = np.where(possible, apart_s, np.nan)
    others, apart_s, moves = (np.take_along_axis(each, order, 1) for each in (others, apart_s, moves))
    return others, apart_s, moves
