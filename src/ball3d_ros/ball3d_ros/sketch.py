"""Finds the ball's sightings and its collisions, with a path that may be kicked at any instant."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from ball3d_ros.adjustment import Estimate, fit_path
from ball3d_ros.arrays import group_means, interpolated, least_of_each, norm, ranges
from ball3d_ros.least_squares import spline_through
from ball3d_ros.matching import Cloud
from ball3d_ros.motion import Flight, Kicked
from ball3d_ros.rig import Rig, Station
from ball3d_ros.spline import Spans
from ball3d_ros.tracklets import Tracklets
from ball3d_ros.views import Mask, View
from sport_core.camera import Floats

MARGIN_S = 0.2
"""Beyond the points that two views share, one view alone is followed for this long."""
ANNEALING = ((30, 8), (10, 4), (4, 2), (2, 1.5), (1, 1), (1, 1))
"""Factors on the sightings' noise and on the accelerations that pass as smooth, round by round."""
GATE_SIGMAS, WIDEST_GATE_M = 4.0, 0.1
LEAST_KICK_M_S, CLOSEST_COLLISIONS_S = 0.6, 0.04


def runs_of(guide: Cloud, max_gap_s: float, fastest: float) -> Spans:
    """The stretches of the guide without a long gap or a leap."""
    steps_s = np.diff(guide.times_s)
    leaps = norm(np.diff(guide.points, axis=0)) > fastest * (steps_s + 0.005)
    firsts = np.flatnonzero(np.concatenate([[True], (steps_s > max_gap_s) | leaps]))
    lasts = np.append(firsts[1:], len(guide.times_s)) - 1
    firsts, lasts = (each[lasts - firsts >= 3] for each in (firsts, lasts))
    return Spans.apart(guide.times_s[firsts], guide.times_s[lasts])


def followers(tracklets: Tracklets, station: Station, guide: Cloud, runs: Spans, margin_s: float) -> View:
    """The candidates of the tracklets that run along the guide, one a frame."""
    view = tracklets.view
    times_s = station.exposed_s(view.times_s, view.pixels)
    after = np.clip(np.searchsorted(guide.times_s, times_s), 1, len(guide.times_s) - 1)
    guided = np.abs(guide.times_s[[after - 1, after]] - times_s).min(axis=0) < view.period_s
    expected = station.project(interpolated(times_s[guided], guide.times_s, guide.points))
    close = norm(expected - view.pixels[guided]) < 6 * station.noise_px + 6 * view.grain_px
    labels, count = tracklets.labels[guided], len(tracklets.lengths)
    shares = group_means(labels, close, count) * (np.bincount(labels, close, count) >= 2)
    if margin_s:
        shares = np.maximum(shares, 0.45 * _rebounding(tracklets, shares > 0.4))
    kept = np.flatnonzero((shares[tracklets.labels] > 0.4) & runs.hold(times_s, margin_s))
    return view.only(kept[least_of_each(view.frames[kept], -shares[tracklets.labels[kept]])])


def _rebounding(tracklets: Tracklets, known: Mask) -> Mask:
    """The tracklets that begin where a known one ends, or end where one begins."""
    view, labels = tracklets.view, tracklets.labels
    firsts, lasts = (
        np.flatnonzero(~np.isin(tracklets.tails, tracklets.heads)),
        np.flatnonzero(~np.isin(tracklets.heads, tracklets.tails)),
    )
    lasts = lasts[np.argsort(tracklets.heads[lasts])]
    begun, ended = tracklets.tails[firsts], tracklets.heads[lasts]
    earliest, latest = (
        np.searchsorted(view.times_s[ended], view.times_s[begun] - n * view.period_s) for n in (3.5, -0.5)
    )
    later, places = ranges(latest - earliest)
    earlier = earliest[later] + places
    apart_s = np.maximum(view.times_s[begun[later]] - view.times_s[ended[earlier]], view.period_s)
    speeds = norm(tracklets.velocities_px_s[firsts[later]]), norm(tracklets.velocities_px_s[lasts[earlier]])
    meet = norm(view.pixels[begun[later]] - view.pixels[ended[earlier]]) < 1.2 * apart_s * np.maximum(*speeds)
    meet &= np.minimum(*speeds) > 0.2 * np.maximum(*speeds)
    one, other = labels[begun[later[meet]]], labels[ended[earlier[meet]]]
    return np.isin(np.arange(len(known)), np.concatenate([one[known[other]], other[known[one]]]))


def gated(estimate: Estimate, views: list[View], margin_s: float) -> Estimate:
    """With, from each frame, the candidate nearest to the path, if it is near enough."""
    sightings = []
    for view, station in zip(views, estimate.rig, strict=True):
        times_s = station.exposed_s(view.times_s, view.pixels)
        held = np.flatnonzero(estimate.path.arcs.hold(times_s, margin_s))
        times_s = times_s[held]
        points = estimate.path.at(times_s)
        doubts = np.minimum(estimate.sigmas(times_s), WIDEST_GATE_M / GATE_SIGMAS)
        doubts = np.hypot(doubts, station.jitter_s * norm(estimate.path.at(times_s, 1)))
        doubts_px = doubts * station.camera.fx_px / norm(points - station.position_m)
        errors_px = norm(station.project(points) - view.pixels[held])
        near = errors_px < GATE_SIGMAS * np.hypot(station.noise_px, doubts_px) + view.grain_px
        sightings.append(view.only(held[near][least_of_each(view.frames[held[near]], errors_px[near])]))
    return replace(estimate, sightings=sightings)


def sketch(tracklets: list[Tracklets], rig: Rig, flight: Flight, guide: Cloud, runs: Spans) -> Estimate:
    views = [each.view for each in tracklets]
    sightings = [followers(*each, guide, runs, MARGIN_S) for each in zip(tracklets, rig, strict=True)]
    margins_s = np.minimum(MARGIN_S, (runs.starts_s[1:] - runs.ends_s[:-1]) / 2)
    padded = Spans.apart(runs.starts_s - [MARGIN_S, *margins_s], runs.ends_s + [*margins_s, MARGIN_S])
    step_s = float(np.clip(1 / sum(1 / view.period_s for view in views), 0.012, 0.02))

    def along_guide(times_s: Floats) -> Floats:
        run = padded.nearest(times_s)
        return interpolated(
            np.clip(times_s, runs.starts_s[run], runs.ends_s[run]), guide.times_s, guide.points
        )

    estimate = Estimate(rig, Kicked(flight), spline_through(padded, step_s, along_guide), sightings)
    for blur, leniency in ANNEALING:
        blurred = [replace(station, noise_px=blur * station.noise_px) for station in rig]
        estimate = fit_path(replace(estimate, rig=blurred, motion=Kicked(flight, leniency)), 1)
    return fit_path(gated(estimate, views, 0.0), 3)


def collisions_s(sketched: Estimate) -> Floats:
    assert isinstance(sketched.motion, Kicked)
    path = sketched.path
    times_s, runs = path.grid((0.0,))
    kicks = sketched.motion.flight.unexplained(path, times_s, runs)[0].residuals * path.steps_s[runs, None]
    strengths = norm(3 * uniform_filter1d(kicks, 3, axis=0))
    apart = max(round(CLOSEST_COLLISIONS_S / path.steps_s.max()), 3)
    peaks = find_peaks(strengths, LEAST_KICK_M_S, distance=apart)[0]
    around = peaks[:, None] + np.arange(-1, 2)
    weights = norm(kicks)[around] * (runs[around] == runs[peaks, None])
    return np.asarray(np.sum(weights * times_s[around], axis=1) / np.maximum(weights.sum(axis=1), 1e-9))
