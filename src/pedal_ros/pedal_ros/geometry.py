"""Fits the view and the markers' offset together, so that the pedal's path is a circle again.

A circle alone leaves two of a perspective's freedoms open, and those look exactly like one strong leg. The
distance between the two markers, which is constant on the pedal, settles them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from pedal_ros.arrays import harmonics_of, spread
from pedal_ros.ellipse import Ellipse
from pedal_ros.tracks import Mask, Points
from pedal_ros.view import Seen, View
from sport_core.camera import Floats

MOST_FITTED, MOST_ATTEMPTS = 5000, 8
OUTLIER_SIGMAS = 5.0
FINEST_NOISE = 1e-5
MISFIT_HARMONICS = 6
MISFIT_BEYOND_CHANCE = 4.0
PLAIN_SIGMAS = 5.0
HELD = 1e-9
SWAY, SEPARATION, SHUTTER = slice(10, 12), 13, slice(14, 15)
"""Places in the flat form of `View`."""
LEAST_SWAY, LEAST_SHUTTER_RAD = 0.001, 0.005


class Freedom(NamedTuple):
    """One sigma of each part of `View` before the fit. Lengths are in radii of the pedal's circle."""

    stretch: float
    perspective: float
    bend: float
    offset: float = 0.06
    sway: float = HELD
    shutter: float = HELD


UNKNOWN_LENS = Freedom(stretch=0.3, perspective=0.05, bend=4e-4)
KNOWN_LENS = Freedom(stretch=0.3, perspective=0.05, bend=HELD)
MOTION_CAPTURE = Freedom(stretch=0.01, perspective=HELD, bend=HELD, offset=0.5)


@dataclass(frozen=True)
class Geometry:
    view: View
    angle_rad: Floats
    doubt_rad: Floats
    """Coefficients of `harmonics_of` the angle: a column for each independent error, at one sigma."""
    fits: Mask
    noise: float
    misfit: float
    """What remains of the path's departure from a circle beyond noise, in radii."""


def fit_geometry(seen: Seen, first: Ellipse, freedom: Freedom, shutter: float | None) -> Geometry:
    """Sway and an unknown `shutter` cost precision, so each is fitted only where it plainly shows."""
    separation = float(np.median(np.abs(np.diff(seen.markers))))
    if separation < 1e-6:  # a single marker has no offset that could be known
        freedom = freedom._replace(offset=HELD, stretch=UNKNOWN_LENS.stretch)
    start = np.array([0, 0, first.stretch.real, first.stretch.imag, *[0] * 8, 1, separation, shutter or 0])
    moving = np.flatnonzero(np.abs(seen.speed) > 0.25)
    used = seen.only(moving[np.linspace(0, len(moving) - 1, min(len(moving), MOST_FITTED)).astype(int)])
    fit = _Fit(used, start, freedom)
    rolls = shutter is None and freedom.perspective > HELD
    wider = freedom._replace(sway=0.02, shutter=0.05 if rolls else HELD)
    trial = _Fit(used, fit.values, wider)
    sways, rolls = trial.shows(SWAY, LEAST_SWAY), rolls and trial.shows(SHUTTER, LEAST_SHUTTER_RAD)
    if sways or rolls:
        needed = freedom._replace(
            sway=wider.sway if sways else HELD, shutter=wider.shutter if rolls else HELD
        )
        fit = _Fit(used, fit.values, needed)
    view = View.of(fit.values)
    misfit, misfit_doubt = fit.misfit()
    return Geometry(
        view,
        view.angle_rad(seen),
        np.hstack([fit.doubt(), misfit_doubt]),
        (np.abs(view.misses(seen)) < OUTLIER_SIGMAS * fit.noise).all(axis=0),
        float(fit.noise[0, 0]),
        misfit,
    )


class _Fit:
    def __init__(self, seen: Seen, start: Floats, freedom: Freedom) -> None:
        self._all = self._samples = seen
        self._expected = np.concatenate([np.zeros(12), start[12:]])
        sigmas = [1, freedom.stretch, freedom.perspective, freedom.bend, freedom.offset, freedom.sway]
        apart = 1 if start[SEPARATION] > 1e-6 else HELD
        self._sigmas = np.append(np.repeat(sigmas, 2), [1, apart, freedom.shutter])
        self._free = self._sigmas > HELD
        self.values = np.where(self._free, start, self._expected)
        self._settle()

    def shows(self, part: slice, least: float) -> bool:
        sigma = np.linalg.norm(self.errors[part], ord=2)
        return bool(np.linalg.norm(self.values[part]) > max(PLAIN_SIGMAS * sigma, least))

    def _with(self, free: Floats) -> Floats:
        values = self.values.copy()
        values[self._free] = free
        return values

    def _residuals(self, free: Floats) -> Floats:
        values = self._with(free)
        misses = View.of(values).misses(self._samples) / self.noise
        return np.concatenate([misses.ravel(), ((values - self._expected) / self._sigmas)[self._free]])

    def _jacobian(self, free: Floats) -> Floats:
        here, step = self._residuals(free), 1e-7
        return (
            np.column_stack([self._residuals(free + step * unit) - here for unit in np.eye(len(free))]) / step
        )

    def _settle(self) -> None:
        self.noise = np.full((2, 1), np.inf)
        for attempt in range(MOST_ATTEMPTS):
            misses = View.of(self.values).misses(self._all)
            noise = np.array([[max(spread(row), FINEST_NOISE)] for row in misses])
            if attempt > 1 and (noise > 0.95 * self.noise).all():
                break
            # The first ellipse fits the circle already; held to that, the fit could hardly move.
            self.noise = noise if attempt else np.full((2, 1), noise.max())
            fits = (np.abs(misses) < OUTLIER_SIGMAS * self.noise).all(axis=0)
            self._samples = self._all.only(fits)
            result = least_squares(
                self._residuals, self.values[self._free], self._jacobian, ftol=0.1 / fits.sum(), max_nfev=30
            )
            self.values = self._with(result.x)
        strengths, directions = np.linalg.eigh(result.jac.T @ result.jac)
        self.errors = np.zeros((len(self.values), len(strengths)))
        self.errors[self._free] = directions / np.sqrt(np.maximum(strengths, 1.0))

    def _harmonics(self) -> Floats:
        angle_rad = View.of(self.values).angle_rad(self._samples)
        return np.column_stack([harmonics_of(angle_rad, MISFIT_HARMONICS), np.ones(len(angle_rad))])

    def _in_harmonics(self, series: Floats) -> Floats:
        terms = self._harmonics()
        ridge = np.eye(terms.shape[1]) * 1e-3 * len(terms)  # part of the turn may be hidden
        return np.asarray(np.linalg.solve(terms.T @ terms + ridge, terms.T @ series)[:-1])

    def doubt(self) -> Floats:
        """How the angle would move with each independent error of the fit."""
        seen = self._samples

        def turned(values: Floats) -> Points:
            view = View.of(values)
            return np.asarray(np.exp(1j * (view.angle_rad(seen) - seen.speed * view.delay_rad(seen))))

        here = turned(self.values)
        moves = [np.angle(turned(self.values + 0.01 * error) / here) / 0.01 for error in self.errors.T]
        return self._in_harmonics(np.column_stack(moves))

    def misfit(self) -> tuple[float, Floats]:
        """What bends the path or stretches the pair, unmodelled, also moves the pedal along the path."""
        misses = View.of(self.values).misses(self._samples).T * (1, 0.5)
        powers = (self._in_harmonics(misses).reshape(-1, 2, 2) ** 2).mean(axis=1)
        by_chance = MISFIT_BEYOND_CHANCE * 2 * misses.var(axis=0) / len(misses)
        excess = np.sqrt(np.maximum(powers - by_chance, 0)).max(axis=1)
        excess[4:] = np.maximum(excess[4:], excess[2:4] / 2)
        # The fit has absorbed the first two, which are judged by their neighbours of the same parity.
        excess[:2] = np.hypot(2.5 * excess[2], 1.25 * abs(View.of(self.values).sway)), excess[[1, 3]].max()
        return float(np.linalg.norm(excess[2:])), np.diag(np.repeat(excess, 2))
