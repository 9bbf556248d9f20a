"""The path of one ball through views whose rig is known."""

from dataclasses import replace

import numpy as np

from ball3d_ros.adjustment import Estimate, fit_path
from ball3d_ros.arrays import group_means, interpolated, norm, ranges, spread
from ball3d_ros.least_squares import spline_through
from ball3d_ros.matching import at_the_table, falling, foremost, match
from ball3d_ros.motion import Flight, Smooth
from ball3d_ros.rig import Rig
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.sketch import LEAST_KICK_M_S, collisions_s, followers, gated, runs_of, sketch
from ball3d_ros.spline import Spans, Spline
from ball3d_ros.tracklets import Tracklets
from ball3d_ros.views import Mask, View
from sport_core.camera import Floats

FLIGHT_STEP_S, LONGEST_ARC_S = 0.07, 2.0
FREE_STEP_FRAMES = 4
FEWEST_ARC_SIGHTINGS, FEWEST_RUN_SIGHTINGS = 3, 10
WIDEST_JOINT_M, UNEXPLAINED_M_S2 = 0.03, 3.0
REACH_S = 0.1


def trace(
    tracklets: list[Tracklets], rig: Rig, motion: Flight | Smooth | None, settings: ReconstructionSettings
) -> Estimate | None:
    """None where no two views see one ball. Without `motion`, it is smooth to a degree yet unknown."""
    cloud, period_s = match(tracklets, rig), max(each.view.period_s for each in tracklets)
    if isinstance(motion, Flight) and len(cloud.times_s):
        cloud = at_the_table(falling(cloud, motion.gravity_m_s2), settings.reach_m)
    if len(cloud.times_s) < FEWEST_RUN_SIGHTINGS:
        return None
    guide = foremost(cloud, period_s)
    if isinstance(motion, Flight):
        runs = runs_of(guide, settings.max_gap_s)
        if not len(runs):
            return None
        return _flights(
            sketch(tracklets, rig, motion, guide, runs), motion, [each.view for each in tracklets]
        )
    runs = runs_of(guide, settings.max_gap_s, np.inf)
    if not len(runs):
        return None
    path = spline_through(
        runs, FREE_STEP_FRAMES * period_s, lambda times_s: interpolated(times_s, guide.times_s, guide.points)
    )
    sightings = [followers(*each, guide, runs, 0.0) for each in zip(tracklets, rig, strict=True)]
    smooth = motion or Smooth(max(spread(path.at(path.grid((0.5,))[0], 3).ravel()) / 3, 1e-9))
    estimate = fit_path(Estimate(rig, smooth, path, sightings), 2)
    for _ in range(2):
        smooth = smooth.learned(estimate.path, estimate.draws)
        estimate = fit_path(replace(estimate, motion=smooth), 1)
    return estimate


def _flights(sketched: Estimate, flight: Flight, views: list[View]) -> Estimate | None:
    estimate: Estimate | None = replace(sketched, motion=flight)
    arcs = _cut(sketched.path.arcs, collisions_s(sketched))
    for rounds, reach_s in ((3, REACH_S), (2, REACH_S), (2, 0.0)):
        if not estimate or not (estimate := _refitted(estimate, arcs, rounds)):
            return None
        arcs = _revised(estimate, flight)
        if reach_s:
            estimate = gated(estimate, views, reach_s)
            arcs = _widened(arcs, reach_s)
    return estimate and _refitted(estimate, arcs.only(_in_runs(estimate, arcs)), 2)


def _cut(runs: Spans, times_s: Floats) -> Spans:
    starts_s, ends_s = (np.sort(np.concatenate([each, times_s])) for each in (runs.starts_s, runs.ends_s))
    return Spans(starts_s, ends_s, np.isin(ends_s, [*times_s, *runs.ends_s[runs.joined]]))


def _widened(arcs: Spans, by_s: float) -> Spans:
    room_s = np.minimum((arcs.starts_s[1:] - arcs.ends_s[:-1]) / 2, by_s)
    return (
        Spans(arcs.starts_s - [by_s, *room_s], arcs.ends_s + [*room_s, by_s], arcs.joined)
        if len(arcs)
        else arcs
    )


def exposures_s(estimate: Estimate) -> list[Floats]:
    pairs = zip(estimate.sightings, estimate.rig, strict=True)
    return [station.exposed_s(view.times_s, view.pixels) for view, station in pairs]


def _refitted(estimate: Estimate, arcs: Spans, rounds: int) -> Estimate | None:
    """Over those of the arcs that were seen, each loose end cut back to its last sighting."""
    by_view_s = exposures_s(estimate)
    seen_s = np.sort(np.concatenate(by_view_s))
    firsts, ends = np.searchsorted(seen_s, arcs.starts_s - 1e-6), np.searchsorted(seen_s, arcs.ends_s + 1e-6)
    kept = ends - firsts >= FEWEST_ARC_SIGHTINGS
    if not kept.any():
        return None
    arcs = arcs.only(kept)
    starts_s = np.where(arcs.follows, arcs.starts_s, seen_s[firsts[kept]])
    arcs = _shortened(
        Spans(starts_s, np.where(arcs.joined, arcs.ends_s, seen_s[ends[kept] - 1]), arcs.joined)
    )
    sightings = [view.only(arcs.hold(s, 1e-6)) for view, s in zip(estimate.sightings, by_view_s, strict=True)]
    path = spline_through(arcs, FLIGHT_STEP_S, estimate.path.at)
    assert isinstance(estimate.motion, Flight)
    # From a standing start the flight's heavy tails would rather give up on the air than learn the spin.
    eased = fit_path(Estimate(estimate.rig, replace(estimate.motion, slack=8.0), path, sightings), 1)
    return fit_path(replace(eased, motion=estimate.motion), rounds)


def _shortened(arcs: Spans) -> Spans:
    """An arc's length is the width of the solver's band. No flight lasts so long, but a roll may."""
    counts = np.ceil((arcs.ends_s - arcs.starts_s) / LONGEST_ARC_S + 1e-9).astype(np.intp)
    owners, places = ranges(counts)
    steps_s = ((arcs.ends_s - arcs.starts_s) / counts)[owners]
    return _cut(arcs, (arcs.starts_s[owners] + places * steps_s)[places > 0]) if counts.max() > 1 else arcs


def _revised(estimate: Estimate, flight: Flight) -> Spans:
    """Arcs that do not meet are parted, those that meet without a kick merged, and those carried dropped."""
    path, arcs = estimate.path, estimate.path.arcs
    before = np.flatnonzero(arcs.joined)
    sides = [estimate.deviations(arcs.ends_s[before], 1, before + n) for n in (0, 1)]
    doubts = np.sqrt(((sides[1] - sides[0]) ** 2).mean(axis=2).sum(axis=1))
    meet, seamless = np.zeros((2, len(arcs)), bool)
    meet[before] = norm(path.jumps(0)) < WIDEST_JOINT_M
    seamless[before] = norm(path.jumps(1)) < np.clip(2 * doubts, LEAST_KICK_M_S / 1.5, 2 * LEAST_KICK_M_S)
    flying = _flying(path, flight)
    seamless &= meet & flying & np.roll(flying, -1)
    begins, finishes = ~np.roll(seamless, 1), ~seamless
    return Spans(arcs.starts_s[begins], arcs.ends_s[finishes], meet[finishes]).only(flying[begins])


def _flying(path: Spline, flight: Flight) -> Mask:
    times_s, arcs = path.grid((0.25, 0.75))
    plain, velocities = flight.unexplained(path, times_s, arcs)
    forced = norm(plain.residuals) > UNEXPLAINED_M_S2 + flight.drag_per_m * norm(velocities) ** 2
    return group_means(arcs, forced, len(path.arcs)) < 0.6


def _in_runs(estimate: Estimate, arcs: Spans) -> Mask:
    """The arcs of those chains of collisions that two views saw for more than a moment."""
    if not len(arcs):
        return np.zeros(0, bool)
    runs = np.cumsum(~arcs.follows) - 1
    counts = np.array(
        [
            np.bincount(runs[arcs.nearest(s[arcs.hold(s)])], minlength=runs[-1] + 1)
            for s in exposures_s(estimate)
        ]
    )
    return np.asarray(((counts.sum(axis=0) >= FEWEST_RUN_SIGHTINGS) & ((counts >= 3).sum(axis=0) >= 2))[runs])
