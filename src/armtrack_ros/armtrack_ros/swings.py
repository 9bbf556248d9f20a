"""Finds the moments when an arm sweeps fast over the head."""

import math
from dataclasses import dataclass

import numpy as np

from armtrack_ros import body
from sport_core.camera import Floats

LEAST_RISE_DEG, LEAST_FALL_DEG, LEAST_SWEEP_DEG, WITHIN_S = 35, 55, 165, 0.18
LEAST_REACH = 0.17
"""Of the wrist above the shoulder, in statures."""
FROM_DEG, TO_DEG, LONGEST_HALF_S = -130, 110, 0.45
APART_S = 0.8


@dataclass(frozen=True)
class Swing:
    side: int
    forward: int
    """1 towards the right of the picture."""
    top: int
    """The first picture with the arm past the vertical."""
    span: slice
    sweep_deg: float


def _swings_of(times_s: Floats, arm: Floats, side: int, stature_px: float) -> list[Swing]:
    reach_px = arm[:, 2, :2] - arm[:, 0, :2]
    turned_deg = np.degrees(np.unwrap(body.heading_rad(reach_px)))
    laps = np.floor(turned_deg / 360)
    swings = []
    for top in np.flatnonzero(np.diff(laps)) + 1:
        forward = int(laps[top] - laps[top - 1])
        past_deg = forward * (turned_deg - 360 * max(laps[top], laps[top - 1]))
        top_s = float(np.interp(0, past_deg[top - 1 : top + 1], times_s[top - 1 : top + 1]))
        before_deg, after_deg = np.interp([top_s - WITHIN_S, top_s + WITHIN_S], times_s, past_deg)
        about = slice(top - 1, top + 1)
        highest_px = -reach_px[max(top - 2, 0) : top + 2, 1].min()
        high = highest_px > LEAST_REACH * stature_px and arm[about, 2, 2].min() > 0
        wide = -before_deg > LEAST_RISE_DEG and after_deg > LEAST_FALL_DEG
        if high and wide and after_deg - before_deg > LEAST_SWEEP_DEG:
            outside = (abs(times_s - top_s) > LONGEST_HALF_S) | (past_deg < FROM_DEG) | (past_deg > TO_DEG)
            outside[about] = False
            ends = np.concatenate([[-1], np.flatnonzero(outside | (arm[:, 2, 2] == 0)), [len(times_s)]])
            span = slice(int(ends[ends < top].max()) + 1, int(ends[ends > top].min()))
            if span.stop - span.start >= 3:
                swings.append(Swing(side, forward, int(top), span, float(after_deg - before_deg)))
    return swings


def find_swings(times_s: Floats, arms: Floats, stature_px: float, sides: tuple[int, ...]) -> list[Swing]:
    """In the order of time. Of those close together, as the two arms' are, the widest is the throw."""
    found = [swing for side in sides for swing in _swings_of(times_s, arms[:, side], side, stature_px)]
    kept: list[Swing] = []
    for swing in sorted(found, key=lambda each: -each.sweep_deg):
        nearest_s = min((abs(times_s[swing.top] - times_s[other.top]) for other in kept), default=math.inf)
        if nearest_s > APART_S:
            kept.append(swing)
    return sorted(kept, key=lambda each: each.top)
