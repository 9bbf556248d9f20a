"""From a sketch to arcs of true flight that meet at their collisions."""

from dataclasses import replace

import numpy as np

from ball3d_ros.adjustment import Estimate, fit_path
from ball3d_ros.arrays import dot, group_means, norm, ranges
from ball3d_ros.least_squares import spline_through
from ball3d_ros.motion import Flight
from ball3d_ros.sketch import LEAST_KICK_M_S, collisions_s, gated
from ball3d_ros.spline import Spans, Spline
from ball3d_ros.table import MAGNUS
from ball3d_ros.views import Mask, View
from sport_core.camera import Floats

FLIGHT_STEP_S, SHORTEST_FLIGHT_S, LONGEST_ARC_S = 0.07, 0.13, 2.0
FEWEST_ARC_SIGHTINGS, LONG_LOOK, FEWEST_RUN_SIGHTINGS = 3, 6, 10
WIDEST_JOINT_M, UNEXPLAINED_M_S2, FASTEST_SPIN_RAD_S = 0.03, 3.0, 500
REACH_S = 0.1
"""How far beyond its ends an arc looks for further sightings, each round."""


def fit_flights(sketched: Estimate, flight: Flight, views: list[View], max_gap_s: float) -> Estimate | None:
    estimate: Estimate | None = replace(sketched, motion=flight)
    arcs = _cut(sketched.path.arcs, collisions_s(sketched))
    for rounds, reach_s in ((2, REACH_S), (1, REACH_S), (1, 0.0)):
        if not estimate or not (estimate := _refitted(estimate, arcs, rounds)):
            return None
        arcs = _revised(estimate, flight)
        if reach_s:
            arcs = _widened(_rejoined(estimate, arcs, max_gap_s), reach_s)
        estimate = gated(estimate, views, reach_s + 1e-3)
    return estimate and _refitted(estimate, _well_seen(estimate, _without_strays(estimate, arcs)), 2)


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
    eased = fit_path(Estimate(estimate.rig, replace(estimate.motion, settling=True), path, sightings), 2)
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
    lifts_m_s2 = norm(np.cross(path.slots[path.spin_slots[arcs]], velocities))
    forced |= lifts_m_s2 > UNEXPLAINED_M_S2 + MAGNUS * FASTEST_SPIN_RAD_S * norm(velocities)
    return group_means(arcs, forced, len(path.arcs)) < 0.6


def _rejoined(estimate: Estimate, arcs: Spans, max_gap_s: float) -> Spans:
    """Joins the neighbours that, carried on into the gap between them, run into each other."""
    before = np.flatnonzero(~arcs.joined[:-1] & (arcs.starts_s[1:] - arcs.ends_s[:-1] < max_gap_s))
    ends_s, starts_s, path = arcs.ends_s[before], arcs.starts_s[before + 1], estimate.path
    sides = path.arcs.nearest(ends_s - 1e-3), path.arcs.nearest(starts_s + 1e-3)
    times_s = (ends_s + starts_s) / 2
    for _ in range(4):
        apart, parting = (path.at(times_s, n, sides[1]) - path.at(times_s, n, sides[0]) for n in (0, 1))
        times_s = np.clip(
            times_s - dot(apart, parting) / (dot(parting, parting) + 0.1), ends_s - 0.01, starts_s + 0.01
        )
    doubts_m = np.minimum(np.hypot(*(estimate.sigmas(times_s, 0, side) for side in sides)), WIDEST_JOINT_M)
    meet = norm(path.at(times_s, 0, sides[1]) - path.at(times_s, 0, sides[0])) < WIDEST_JOINT_M + 3 * doubts_m
    meet &= (times_s > (arcs.starts_s[before] + ends_s) / 2) & (
        times_s < (starts_s + arcs.ends_s[before + 1]) / 2
    )
    joined = Spans(arcs.starts_s.copy(), arcs.ends_s.copy(), arcs.joined.copy())
    joined.ends_s[before[meet]] = joined.starts_s[before[meet] + 1] = times_s[meet]
    joined.joined[before[meet]] = True
    return joined


def _without_strays(estimate: Estimate, arcs: Spans) -> Spans:
    """One or two sightings beyond a gap do not prolong a loose end: near a player, something always fits."""
    seen_s = np.sort(np.concatenate([[-1e12, 1e12], *exposures_s(estimate)]))
    gap_s = (
        2.2 * max(view.period_s for view in estimate.sightings if len(view.times_s)) if len(seen_s) > 2 else 0
    )
    firsts, lasts = (
        np.searchsorted(seen_s, arcs.starts_s - 1e-6),
        np.searchsorted(seen_s, arcs.ends_s + 1e-6) - 1,
    )
    starts_s, ends_s, ample = arcs.starts_s, arcs.ends_s, lasts - firsts > LONG_LOOK
    for inward in (1, 2):
        inner, other = (np.clip(each, 1, len(seen_s) - 2) for each in (firsts + inward, lasts - inward))
        starts_s = np.where(
            ample & ~arcs.follows & (seen_s[inner] - seen_s[inner - 1] > gap_s), seen_s[inner], starts_s
        )
        ends_s = np.where(
            ample & ~arcs.joined & (seen_s[other + 1] - seen_s[other] > gap_s), seen_s[other], ends_s
        )
    return Spans(starts_s, ends_s, arcs.joined)


def _well_seen(estimate: Estimate, arcs: Spans) -> Spans:
    """A loose end needs two views or a long look, and a chain of arcs more than a moment in two views."""
    if not len(arcs):
        return arcs
    counts = np.array(
        [np.bincount(arcs.nearest(s[arcs.hold(s)]), minlength=len(arcs)) for s in exposures_s(estimate)]
    )
    sound = (arcs.joined & arcs.follows) | ((counts > 0).sum(axis=0) > 1) | (counts.sum(axis=0) >= LONG_LOOK)
    chains = np.cumsum(~arcs.follows) - 1
    counts = np.array([np.bincount(chains, own) for own in counts])
    # Enough kicks in a row can mimic a hand. A ball also flies undisturbed.
    sound &= np.bincount(chains, arcs.ends_s - arcs.starts_s > SHORTEST_FLIGHT_S)[chains] > 0
    return arcs.only(
        sound & ((counts.sum(axis=0) >= FEWEST_RUN_SIGHTINGS) & ((counts >= 3).sum(axis=0) >= 2))[chains]
    )
