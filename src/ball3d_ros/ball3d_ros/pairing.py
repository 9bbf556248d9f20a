"""The relative pose and clock of two views: each guessed offset is tried, and the best are refined."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ball3d_ros.arrays import crossing, dot, evenly, homogeneous, least_of_each, norm, spread, unit
from ball3d_ros.offsets import Guess, guess_offsets, leading
from ball3d_ros.rig import Clock, Station, triangulate
from ball3d_ros.tracklets import Tracklets
from sport_core.camera import Camera, Floats, Indices

SAMPLES, SAMPLES_FOR_RANSAC, FEWEST_MATCHES = 700, 150, 30
LOOSE_GRAINS, TIGHT_GRAINS = 6.0, 2.0
REFINED_GUESSES, SAME_POSE = 4, 0.05
FOCAL_SIGMA, DRIFT_SIGMA = 0.25, 2e-3
CONVINCING = (0.55, 1.3), (0.2, 2.3)
"""A share of the motion, with a lead over any other offset. One rally is much like the next."""


@dataclass(frozen=True)
class Pair:
    """The first station is at the origin with the common clock, and the second a unit away."""

    first: Station
    second: Station
    support: float = 0.0
    """The share of the first view's motion that the second confirms."""
    share: float = 0.0
    """The same, of the time in which both saw something."""
    parallax_px: float = 0.0
    """How far the two pictures of the motion differ beyond a turn of the camera."""


class _Matches(NamedTuple):
    here: Floats
    there: Floats
    there_px_s: Floats
    since_pivot_s: Floats


def pair_up(first: Tracklets, second: Tracklets, farthest_s: float, known: Pair | None = None) -> Pair | None:
    """None where the views share no motion. A `known` pose is only refined."""
    if min(len(first.tails), len(second.tails)) < FEWEST_MATCHES:
        return None
    search = _Search(first, second, known)
    tried = [
        (pair, guess) for guess in guess_offsets(first, second, farthest_s) if (pair := search.rough(guess))
    ]
    tried.sort(key=lambda each: -each[0].support)
    distinct: list[tuple[Pair, Guess]] = []
    for pair, guess in tried:
        if len(distinct) < REFINED_GUESSES and all(search.differ(pair, other) for other, _ in distinct):
            distinct.append((pair, guess))
    refined = [search.refined(pair, guess) for pair, guess in distinct]
    if not refined:
        return None
    for index in () if known else {0, int(np.argmax([pair.support for pair in refined]))}:
        guess, settled = distinct[index][1], refined[index].second
        for pair in search.second_opinions(guess, settled.clock):
            if norm(pair.second.position_m - settled.position_m) > SAME_POSE:
                refined[index] = max(
                    refined[index], search.refined(pair, guess), key=lambda pair: pair.support
                )
    best = max(refined, key=lambda pair: pair.support)
    rival = max((pair.support for pair in refined if search.differ(pair, best)), default=0.0)
    convincing = any(best.share > share and best.support > lead * rival for share, lead in CONVINCING)
    return best if convincing and best.support * len(search.samples) >= FEWEST_MATCHES else None


def pose_from(essential: Floats, here: Floats, there: Floats) -> tuple[Floats, Floats]:
    """The second camera's rotation and position that put most of these rays' points in front."""
    _, rotation, shift, _ = cv2.recoverPose(essential, here, there, np.eye(3))
    return np.asarray(rotation, float), np.asarray(-rotation.T @ shift[:, 0], float)


class _Search:
    def __init__(self, first: Tracklets, second: Tracklets, known: Pair | None) -> None:
        self._first, self._second, self._known = first, second, known
        self._grain_px = max(first.view.grain_px, second.view.grain_px)
        speeds_px_s, long = norm(first.velocities_px_s), first.lengths[first.labels[first.tails]] > 4
        self._weights = np.sqrt(speeds_px_s) * (long & (speeds_px_s > first.resting_px_s))
        self.samples = self._sampled(-np.inf, np.inf)

    def _sampled(self, from_s: float, to_s: float) -> Indices:
        """Candidates of the first view, more of them where it is fast: a still point fits any offset."""
        steps = slice(*np.searchsorted(self._first.starts_s, [from_s, to_s]))
        travelled = np.cumsum(self._weights[steps])
        if not len(travelled):
            return np.empty(0, np.intp)
        chosen = np.searchsorted(travelled, np.linspace(0, travelled[-1], SAMPLES, endpoint=False))
        return np.asarray(self._first.tails[steps][np.unique(chosen)])

    def differ(self, one: Pair, other: Pair) -> bool:
        pivot_s = np.array(one.second.clock.pivot_s)
        apart_s = abs(one.second.clock.common_s(pivot_s) - other.second.clock.common_s(pivot_s))
        return bool(apart_s > 0.1 + DRIFT_SIGMA * abs(pivot_s - other.second.clock.pivot_s))

    def _rays(self, guess: Guess, clock: Clock) -> tuple[Floats, Floats]:
        """Of the leading tracklets of both views, at the same instants."""
        views = self._first.view, self._second.view
        times_s = views[0].times_s[self._sampled(guess.from_s, guess.to_s)]
        seen, here = leading(self._first, times_s)
        both, there = leading(self._second, clock.own_s(times_s[seen]))
        if len(both) < FEWEST_MATCHES:
            return np.empty((0, 2)), np.empty((0, 2))
        drawn = evenly(len(both), SAMPLES_FOR_RANSAC)
        return views[0].camera.rays(here[both][drawn]), views[1].camera.rays(there[drawn])

    def _posed(self, essential: Floats, here: Floats, there: Floats, clock: Clock) -> Pair:
        second = Station(self._second.view.camera, *pose_from(essential, here, there), clock)
        return self._scored(Pair(Station(self._first.view.camera), second), LOOSE_GRAINS)

    def _by_ransac(self, here: Floats, there: Floats, clock: Clock, grains: float, tries: int) -> Pair | None:
        if not len(here):
            return None
        tolerance = grains * self._grain_px / self._first.view.camera.fx_px
        essential, agree = cv2.findEssentialMat(
            here, there, np.eye(3), cv2.USAC_DEFAULT, 0.9999, tolerance, tries
        )
        if essential is None or agree.sum() < 8:
            return None
        return self._posed(
            np.asarray(essential[:3], float), here[agree[:, 0] > 0], there[agree[:, 0] > 0], clock
        )

    def rough(self, guess: Guess) -> Pair | None:
        clock = Clock(guess.offset_s, 0.0, (guess.from_s + guess.to_s) / 2 - guess.offset_s)
        if known := self._known:
            return self._scored(Pair(known.first, replace(known.second, clock=clock)), LOOSE_GRAINS)
        return self._by_ransac(*self._rays(guess, clock), clock, LOOSE_GRAINS, 100)

    def second_opinions(self, guess: Guess, clock: Clock) -> list[Pair]:
        """Nearly flat motion has two poses, and RANSAC may well settle on the wrong one."""
        here, there = self._rays(guess, clock)
        strict = self._by_ransac(here, there, clock, TIGHT_GRAINS, 500)
        if not strict or (homography := cv2.findHomography(here, there, cv2.LMEDS)[0]) is None:
            return []
        _, turns, shifts, _ = cv2.decomposeHomographyMat(homography, np.eye(3))
        flat = [crossing(np.ravel(shift)) @ turn for turn, shift in zip(turns[::2], shifts[::2], strict=True)]
        return [
            strict,
            *(
                self._posed(each, here, there, clock)
                for each in flat
                if np.isfinite(each).all() and each.any()
            ),
        ]

    def _matches(self, pair: Pair, samples: Indices) -> tuple[_Matches, Floats]:
        """For each sample the second view's tracklet that fits it best, and the rays' miss."""
        own_s = pair.second.clock.own_s(self._first.view.times_s[samples])
        found = self._second.at(own_s)
        here = self._first.view.pixels[samples[found.asked]]
        misses_px = triangulate(pair.first, here, pair.second, found.pixels)[1]
        best = least_of_each(found.asked, misses_px)
        since_s = own_s[found.asked] - pair.second.clock.pivot_s
        return _Matches(
            here[best], found.pixels[best], found.velocities_px_s[best], since_s[best]
        ), misses_px[best]

    def _scored(self, pair: Pair, grains: float) -> Pair:
        misses_px = self._matches(pair, self.samples)[1] / (grains * self._grain_px)
        support = float(np.sum(1 / (1 + misses_px**2))) / len(self.samples)
        return replace(pair, support=support, share=float(np.sum(misses_px < 2)) / max(len(misses_px), 1))

    def refined(self, pair: Pair, guess: Guess) -> Pair:
        """From the guess's window outward, so that the clocks' drift is known before it matters."""
        middle_s, half_s = (guess.from_s + guess.to_s) / 2, (guess.to_s - guess.from_s) / 2
        farthest_s = np.abs(self._first.starts_s[[0, -1]] - middle_s).max()
        halves_s = [half_s] * 4
        while halves_s[-2] < farthest_s:
            halves_s += [3 * halves_s[-1]] * 2
        for number, half_s in enumerate([*halves_s, halves_s[-1]]):
            matches = self._matches(pair, self._sampled(middle_s - half_s, middle_s + half_s))[0]
            if len(matches.here) >= FEWEST_MATCHES:
                grains = LOOSE_GRAINS if number < 2 else TIGHT_GRAINS
                pair = self._improved(pair, matches, grains * self._grain_px)
        matches, misses_px = self._matches(pair, self.samples)
        close = misses_px < LOOSE_GRAINS * self._grain_px
        if close.sum() < FEWEST_MATCHES:
            return replace(pair, support=0.0, share=0.0)
        noise_px = max(spread(misses_px[close]), 0.05)
        first, second = (replace(each, noise_px=noise_px) for each in (pair.first, pair.second))
        here, there = first.directions(matches.here[close]), second.directions(matches.there[close])
        turned = Rotation.align_vectors(here, there)[0].apply(there)
        parallax_px = float(np.median(norm(turned - here))) * first.camera.fx_px
        return self._scored(Pair(first, second, parallax_px=parallax_px), TIGHT_GRAINS)

    def _improved(self, pair: Pair, matches: _Matches, tolerance_px: float) -> Pair:
        """Reweighted Gauss-Newton on the Sampson distance: turn, position, offset, drift and two zooms."""
        first, second = pair.first, pair.second
        here, there = first.camera.rays(matches.here), second.camera.rays(matches.there)
        there_s = (second.camera.rays(matches.there + 1e-3 * matches.there_px_s) - there) / 1e-3
        focals_px = first.camera.fx_px, second.camera.fx_px

        def distances_px(change: Floats) -> Floats:
            turn = cv2.Rodrigues(change[:3])[0] @ second.rotation
            essential = turn @ crossing(unit(second.position_m + change[3:6]))
            later_s = change[6] + change[7] * matches.since_pivot_s
            zooms = np.exp(change[8:])
            one = homogeneous(here / zooms[0])
            other = homogeneous((there - later_s[:, None] * there_s) / zooms[1])
            lines_there, lines_here = one @ essential.T, other @ essential
            slopes = [norm(lines[:, :2]) for lines in (lines_here, lines_there)]
            steepness = np.hypot(*(slopes[n] / (focals_px[n] * zooms[n]) for n in (0, 1)))
            return np.asarray(dot(other, lines_there) / np.maximum(steepness, 1e-12))

        given = self._first.view.camera, self._second.view.camera
        zoom_sigmas = [1e-6 if camera.calibrated else FOCAL_SIGMA for camera in given]
        stiffness = np.array([0.005 if self._known else 1.0] * 6 + [0.3, DRIFT_SIGMA, *zoom_sigmas]) ** -2
        zoomed_by = np.log(
            [focal_px / camera.fx_px for focal_px, camera in zip(focals_px, given, strict=True)]
        )
        departed, change = np.array([0.0] * 7 + [second.clock.drift, *zoomed_by]), np.zeros(10)
        stiffness[7:] *= max(len(here) / 50, 1)  # neighbouring matches share their errors
        for _ in range(2):
            residuals = distances_px(change)
            jacobian = (
                np.array([distances_px(change + nudge) - residuals for nudge in 1e-7 * np.eye(10)]) / 1e-7
            )
            weighted = (
                jacobian / (tolerance_px**2 + residuals**2) / (1 + (residuals / (3 * tolerance_px)) ** 2)
            )
            pull = weighted @ residuals + stiffness * (departed + change)
            change -= np.linalg.solve(weighted @ jacobian.T + np.diag(stiffness), pull)
        clock = Clock(second.clock.offset_s + change[6], second.clock.drift + change[7], second.clock.pivot_s)
        return Pair(
            Station(zoomed(first.camera, change[8])),
            Station(
                zoomed(second.camera, change[9]),
                cv2.Rodrigues(change[:3])[0] @ second.rotation,
                unit(second.position_m + change[3:6]),
                clock,
            ),
        )


def zoomed(camera: Camera, log_factor: float) -> Camera:
    factor = float(np.exp(np.clip(log_factor, -0.5, 0.5)))
    return replace(camera, fx_px=camera.fx_px * factor, fy_px=camera.fy_px * factor)
