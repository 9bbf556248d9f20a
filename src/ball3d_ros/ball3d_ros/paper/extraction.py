"""The ball once the cameras are known: along epipolar lines, then by constant-acceleration fits."""

from itertools import islice, product

import numpy as np

from ball3d_ros.arrays import norm, ranges
from ball3d_ros.matching import in_reach
from ball3d_ros.paper.image_tracks import FASTEST_M_S, image_spline, one_a_frame, pixels_per_m, successors
from ball3d_ros.rig import Station, triangulate
from ball3d_ros.views import View
from sport_core.camera import Floats, Indices

EPIPOLAR_M, SUPPORT_M = 0.025, 0.15
WINDOW_FRAMES, MOST_SEEDS = 9, 30


def extract(first: View, here: Station, second: View, there: Station, reach_m: float) -> tuple[View, View]:
    """The true balls of both views."""
    tails, heads, _ = successors(first, np.arange(len(first.times_s)))
    times_s = there.clock.common_s(second.times_s)
    begin, end = (np.searchsorted(times_s, first.times_s[each]) for each in (tails, heads))
    steps, places = ranges(end - begin)
    tails, heads, others = tails[steps], heads[steps], begin[steps] + places
    shares = (times_s[others] - first.times_s[tails]) / (first.times_s[heads] - first.times_s[tails])
    estimated = first.pixels[tails] + shares[:, None] * (first.pixels[heads] - first.pixels[tails])
    points_m, misses_px = triangulate(here, estimated, there, second.pixels[others])
    near = np.flatnonzero(
        (np.sqrt(2) * misses_px < EPIPOLAR_M * pixels_per_m(first)) & in_reach(points_m, reach_m)
    )
    near = near[np.argsort(others[near], kind="stable")]
    true = near[_supported(times_s[others[near]], points_m[near], second.period_s)]
    return one_a_frame(first, np.concatenate([tails[true], heads[true]])), one_a_frame(second, others[true])


def locate(
    first: View, here: Station, second: View, there: Station, period_s: float
) -> tuple[Floats, Floats]:
    """The times of the second view's balls, and their points with the first view's spline."""
    times_s = there.clock.common_s(second.times_s)
    pixels = image_spline(first, period_s)(times_s)
    both = np.isfinite(pixels[:, 0])
    return times_s[both], triangulate(here, pixels[both], there, second.pixels[both])[0]


def constant_acceleration(times_s: Floats, points_m: Floats) -> tuple[Floats, Floats]:
    """The velocity at the first of three points, and the acceleration: equations 7 and 8."""
    early_s, late_s = np.diff(times_s, axis=0)[..., None]
    early_m, late_m = np.diff(points_m, axis=0)
    acceleration = 2 * (early_s * late_m - late_s * early_m) / (early_s * late_s * (early_s + late_s))
    return early_m / early_s - early_s * acceleration / 2, acceleration


def _supported(times_s: Floats, points_m: Floats, period_s: float) -> Indices:
    found = [np.empty(0, np.intp)]
    stride_s = WINDOW_FRAMES // 3 * period_s
    for start_s in np.unique(times_s // stride_s) * stride_s - stride_s:
        first, end = np.searchsorted(times_s, [start_s, start_s + 3 * stride_s])
        window_s, window_m = times_s[first:end], points_m[first:end]
        frames = np.split(np.arange(len(window_s)), np.flatnonzero(np.diff(window_s) > 0) + 1)
        middle = max(len(frames) // 2 - 1, 0)
        seeds = (
            map(np.array, islice(product(*frames[middle : middle + 3]), MOST_SEEDS))
            if len(frames) > 3
            else ()
        )
        fits = [
            _optimised(window_s, window_m, seed)
            for seed in seeds
            if (norm(np.diff(window_m[seed], axis=0)) < FASTEST_M_S * np.diff(window_s[seed])).all()
        ]
        if fits and len(inliers := min(fits, key=lambda fit: fit[0])[1]) > 3:
            found.append(first + inliers)
    return np.concatenate(found)


def _optimised(times_s: Floats, points_m: Floats, three: Indices) -> tuple[float, Indices]:
    """Refits to the earliest, middle and latest inlier for as long as the error falls."""
    best: tuple[float, Indices] = np.inf, three
    while (np.diff(times_s[three]) > 0).all():
        velocity, acceleration = constant_acceleration(times_s[three], points_m[three])
        since_s = (times_s - times_s[three[0]])[:, None]
        errors_m = norm(points_m[three[0]] + since_s * (velocity + since_s * acceleration / 2) - points_m)
        if (cost := float(np.minimum(errors_m, SUPPORT_M).sum())) >= best[0]:
            break
        best = cost, np.flatnonzero(errors_m < SUPPORT_M)
        three = best[1][[0, len(best[1]) // 2, -1]]
    return best
