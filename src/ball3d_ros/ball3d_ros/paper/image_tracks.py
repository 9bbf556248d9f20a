"""The ball in one picture: the five-point motion filter, and splines through consecutive frames."""

import numpy as np
from scipy.interpolate import CubicSpline, PPoly

from ball3d_ros.arrays import dot, least_of_each, norm, ranges, unit
from ball3d_ros.views import View
from sport_core.camera import Floats, Indices

SLOWEST_M_S, FASTEST_M_S, MOST_SPEED_CHANGE, MOST_TURN_RAD = 1.0, 25.0, 0.3, 0.524
PICTURE_WIDTH_M = 4.7
"""At the table, in the paper's views. It turns the thresholds into pixels."""
CHAIN = 5


def pixels_per_m(view: View) -> float:
    return max(view.camera.size) / PICTURE_WIDTH_M


def angles_rad(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.arccos(np.clip(dot(unit(first), unit(second)), -1, 1)))


def successors(view: View, candidates: Indices) -> tuple[Indices, Indices, Floats]:
    """Each of these with each candidate of the next frame that a ball could reach, and the velocity."""
    times_s = view.times_s[candidates]
    first, end = (np.searchsorted(view.times_s, times_s + frames * view.period_s) for frames in (0.5, 1.5))
    owners, places = ranges(end - first)
    following = first[owners] + places
    moves_px = view.pixels[following] - view.pixels[candidates[owners]]
    velocities = moves_px / (view.times_s[following] - times_s[owners])[:, None] / pixels_per_m(view)
    reachable = norm(velocities) < FASTEST_M_S
    return owners[reachable], following[reachable], velocities[reachable]


def moving_like_a_ball(view: View) -> View:
    chains, before = np.arange(len(view.times_s))[:, None], None
    for _ in range(CHAIN - 1):
        owners, following, velocities = successors(view, chains[:, -1])
        kept = norm(velocities) > SLOWEST_M_S
        if before is not None:
            kept &= np.abs(norm(velocities) / norm(before[owners]) - 1) < MOST_SPEED_CHANGE
            kept &= angles_rad(before[owners], velocities) < MOST_TURN_RAD
        chains, before = np.column_stack([chains[owners], following])[kept], velocities[kept]
    return one_a_frame(view, chains.ravel())


def one_a_frame(view: View, votes: Indices) -> View:
    """Of each frame, the candidate that is named most often."""
    named, counts = np.unique(votes, return_counts=True)
    return view.only(named[least_of_each(view.frames[named], -counts.astype(float))])


def image_spline(balls: View, period_s: float) -> PPoly:
    """Pixels by own time; NaN wherever the ball was not seen in consecutive frames."""
    if len(balls.times_s) < 2:
        return PPoly(np.full((4, 1, 2), np.nan), [0, 1])
    coefficients = np.full((4, len(balls.times_s) - 1, 2), np.nan)
    for run in np.split(
        np.arange(len(balls.times_s)), np.flatnonzero(np.diff(balls.times_s) > 1.5 * period_s) + 1
    ):
        if len(run) > 1:
            coefficients[:, run[:-1]] = CubicSpline(balls.times_s[run], balls.pixels[run]).c
    return PPoly(coefficients, balls.times_s, extrapolate=False)
