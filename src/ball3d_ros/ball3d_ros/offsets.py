"""Likely time offsets between two views, with no first guess and no geometry.

At the true offset the tracks obey one epipolar constraint, so the eight-point algorithm's normal matrix
is nearly singular. Its entries are cross-correlations of monomials, which an FFT gives for all offsets.
Clutter blunts that test, so a second one lines up the instants at which collisions break the tracklets.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import fftconvolve, find_peaks

from ball3d_ros.arrays import evenly, homogeneous, least_of_each, norm, vertex
from ball3d_ros.tracklets import Tracklets
from sport_core.camera import Floats, Indices

STEP_SHARE = 0.04
"""The search steps by the time in which the ball crosses this much of its range."""
WINDOWS = ((6000, 1, 5), (500, 8, 2))
"""Steps in a window, windows, and peaks taken from each. Short ones outlive clutter and clock drift."""
FEWEST_STEPS = 30
_PAIRS = np.triu_indices(3)
_MONOMIAL = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])


class Guess(NamedTuple):
    """From `from_s` to `to_s` on the first view's clock, the second's may run `offset_s` behind it."""

    offset_s: float
    from_s: float
    to_s: float


def leading(tracklets: Tracklets, times_s: Floats, least_px: float = 0.0) -> tuple[Indices, Floats]:
    """Which of the times have a moving tracklet that travels so far, and where the farthest-going is."""
    found = tracklets.at(times_s)
    best = least_of_each(found.asked, -tracklets.travels_px[found.tracklets])
    best = best[tracklets.travels_px[found.tracklets[best]] > max(least_px, 30 * tracklets.view.grain_px)]
    best = best[norm(found.velocities_px_s[best]) > tracklets.resting_px_s]
    return found.asked[best], found.pixels[best]


def search_step_s(tracklets: Tracklets) -> float:
    range_px = norm(tracklets.view.pixels[tracklets.tails].std(axis=0))
    speed_px_s = max(np.percentile(norm(tracklets.velocities_px_s), 75), 1e-3)
    return float(np.clip(STEP_SHARE * range_px / speed_px_s, 0.005, 0.25))


def guess_offsets(first: Tracklets, second: Tracklets, farthest_s: float) -> list[Guess]:
    """Within `farthest_s` of the offset that lines up the two views' first tracklets."""
    step_s = min(search_step_s(first), search_step_s(second))
    reach, guesses = round(farthest_s / step_s), []
    busy = np.unique(((first.starts_s - first.starts_s[0]) / step_s).astype(np.intp))
    length = int((second.starts_s[-1] - second.starts_s[0]) / step_s) + 1
    for size, count, peaks in WINDOWS:
        tiles, filled = np.unique(busy // size, return_counts=True)
        tiles = tiles[filled >= np.median(filled)]
        for begin in tiles[evenly(len(tiles), count)] * size:
            end = min(begin + size, busy[-1] + 1)
            here_s = first.starts_s[0] + np.arange(begin, end) * step_s
            there_s = second.starts_s[0] + np.arange(max(begin - reach, 0), min(end + reach, length)) * step_s
            if min(len(here_s), len(there_s)) >= FEWEST_STEPS:
                lags = _best_lags(_monomials(first, here_s), _monomials(second, there_s), peaks)
                if count == 1:
                    breaks = fftconvolve(
                        _breaks(second, there_s), _breaks(first, here_s)[:, ::-1], axes=1
                    ).sum(axis=0)
                    lags = np.append(lags, _summits(breaks, _highest(breaks, peaks)) - len(here_s) + 1)
                offsets_s = here_s[0] - there_s[0] - lags * step_s
                guesses += [Guess(float(offset_s), here_s[0], here_s[-1]) for offset_s in offsets_s]
    return guesses


def _monomials(tracklets: Tracklets, times_s: Floats) -> Floats:
    travels_px = tracklets.travels_px[tracklets.labels[tracklets.tails]]
    seen, pixels = leading(tracklets, times_s, 0.5 * float(np.median(travels_px)))
    monomials = np.zeros((6, len(times_s)))
    if len(seen) >= FEWEST_STEPS:
        rays = np.clip(tracklets.view.camera.rays(pixels), -3, 3)
        points = homogeneous((rays - rays.mean(axis=0)) / np.maximum(rays.std(axis=0), 1e-6))
        monomials[:, seen] = (points[:, _PAIRS[0]] * points[:, _PAIRS[1]]).T
    return monomials


def _best_lags(here: Floats, there: Floats, count: int) -> Floats:
    sums = fftconvolve(there[None], here[:, None, ::-1], axes=2).transpose(2, 0, 1)
    overlaps = sums[:, 5, 5]
    usable = np.flatnonzero(overlaps > max(FEWEST_STEPS, 0.1 * overlaps.max()))
    means = sums[usable] / overlaps[usable, None, None]
    joint = means[:, _MONOMIAL[:, None, :, None], _MONOMIAL[None, :, None, :]].reshape(-1, 9, 9)

    def log_volume(matrices: Floats, floor: float) -> Floats:
        return np.asarray(np.linalg.slogdet(matrices + floor * np.eye(matrices.shape[-1]))[1])

    # Were the views independent, the joint matrix would be the Kronecker product of their own.
    apart = 3 * (log_volume(means[:, _MONOMIAL, 5], 1e-9) + log_volume(means[:, 5, _MONOMIAL], 1e-9))
    scores = np.zeros(len(sums))
    scores[usable] = (apart - log_volume(joint, 1e-5)) * np.sqrt(overlaps[usable])
    # Smooth paths depend on each other in many loose ways. One tight one is the better sign, but costs more.
    tops = np.searchsorted(usable, find_peaks(scores, height=1e-6)[0])
    own = means[tops][:, _MONOMIAL, 5], means[tops][:, 5, _MONOMIAL]
    independent = np.einsum("nij,nkl->nikjl", *own).reshape(-1, 9, 9)
    tightness = np.trace(np.linalg.solve(joint[tops] + 1e-7 * np.eye(9), independent), axis1=1, axis2=2)
    tightest = usable[
        tops[np.argsort(-np.log(np.abs(tightness) + 1) * overlaps[usable[tops]] ** 0.25)[:count]]
    ]
    return np.asarray(_summits(scores, np.union1d(_highest(scores, count), tightest)) - (here.shape[1] - 1))


def _breaks(tracklets: Tracklets, times_s: Floats) -> Floats:
    """Bumps where long tracklets begin, and where they end."""
    view, step_s = tracklets.view, times_s[1] - times_s[0]
    weights = np.minimum(tracklets.travels_px / (0.1 * max(view.camera.size)), 1)[tracklets.labels]
    ends = np.setdiff1d(tracklets.tails, tracklets.heads), np.setdiff1d(tracklets.heads, tracklets.tails)
    bins = np.append(times_s, times_s[-1] + step_s) - step_s / 2
    # A tracklet stops half a frame short of its collision, on average.
    moments_s = [view.times_s[end] + way * view.period_s / 2 for end, way in zip(ends, (-1, 1), strict=True)]
    bumps = np.array(
        [np.histogram(s, bins, weights=weights[end])[0] for s, end in zip(moments_s, ends, strict=True)]
    )
    width = max(0.6 * view.period_s / step_s, 0.8)
    return np.asarray(gaussian_filter1d(bumps, width) - gaussian_filter1d(bumps, 8 * width))


def _highest(scores: Floats, count: int) -> Indices:
    peaks = find_peaks(scores, height=1e-6, distance=8)[0]
    return np.asarray(peaks[np.argsort(-scores[peaks])[:count]])


def _summits(scores: Floats, peaks: Indices) -> Floats:
    return np.asarray(peaks + vertex(scores[peaks[:, None] + np.arange(-1, 2)]))
