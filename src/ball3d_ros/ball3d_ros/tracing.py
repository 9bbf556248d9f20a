"""The path of one ball through views whose rig is known."""

from dataclasses import replace

import numpy as np

from ball3d_ros.adjustment import Estimate, fit_path
from ball3d_ros.arcs import FEWEST_RUN_SIGHTINGS, fit_flights
from ball3d_ros.arrays import interpolated, spread
from ball3d_ros.least_squares import spline_through
from ball3d_ros.matching import Cloud, at_the_table, falling, foremost, match
from ball3d_ros.motion import Flight, Smooth
from ball3d_ros.offsets import search_step_s
from ball3d_ros.rig import Rig
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.sketch import followers, runs_of, sketch
from ball3d_ros.spline import Spans
from ball3d_ros.table import FASTEST_M_S
from ball3d_ros.tracklets import Tracklets

FREE_STEP_FRAMES = 1.5, 4.0
"""Between the knots of free motion, from the fastest to the slowest."""


def trace(
    tracklets: list[Tracklets], rig: Rig, motion: Flight | Smooth | None, settings: ReconstructionSettings
) -> Estimate | None:
    """None where no two views see one ball. Without `motion`, it is smooth to a degree yet unknown."""
    views, cloud = [each.view for each in tracklets], match(tracklets, rig)
    if isinstance(motion, Flight) and len(cloud.times_s):
        cloud = at_the_table(falling(cloud, motion.gravity_m_s2), settings.reach_m)
    if len(cloud.times_s) < FEWEST_RUN_SIGHTINGS / 2:
        return None
    guide = foremost(cloud, max(each.view.period_s for each in tracklets if len(each.tails)))
    runs = runs_of(guide, settings.max_gap_s, FASTEST_M_S if isinstance(motion, Flight) else np.inf)
    if not len(runs):
        return None
    if isinstance(motion, Flight):
        return fit_flights(sketch(tracklets, rig, motion, guide, runs), motion, views, settings.max_gap_s)
    return _fit_free(tracklets, rig, motion, guide, runs)


def _fit_free(
    tracklets: list[Tracklets], rig: Rig, motion: Smooth | None, guide: Cloud, runs: Spans
) -> Estimate:
    busy = [each for each in tracklets if len(each.tails)]
    limits_s = np.multiply(FREE_STEP_FRAMES, max(each.view.period_s for each in busy))
    step_s = float(np.clip(2 * np.median([search_step_s(each) for each in busy]), *limits_s))
    path = spline_through(runs, step_s, lambda times_s: interpolated(times_s, guide.times_s, guide.points))
    sightings = [followers(*each, guide, runs, 0.0) for each in zip(tracklets, rig, strict=True)]
    smooth = motion or Smooth(max(spread(path.at(path.grid((0.5,))[0], 3).ravel()) / 3, 1e-9))
    estimate = fit_path(Estimate(rig, smooth, path, sightings), 2)
    for _ in range(2):
        smooth = smooth.learned(estimate.path, estimate.draws)
        estimate = fit_path(replace(estimate, motion=smooth), 1)
    return estimate
