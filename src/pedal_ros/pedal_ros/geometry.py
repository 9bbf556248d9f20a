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
from sport_core.camera import Floats

MOST_FITTED = 5000
OUTLIER_SIGMAS = 5.0
FINEST_NOISE = 1e-5
MISFIT_HARMONICS = 6
SHUTTER_SIGMAS, LEAST_SHUTTER_RAD = 5.0, 0.005


class Freedom(NamedTuple):
    """One sigma of each part of `View` before the fit. Lengths are in radii of the pedal's circle."""

    stretch: float
    perspective: float
    bend: float
    offset: float = 0.15
    shutter: float = 1e-9


UNKNOWN_LENS = Freedom(stretch=0.3, perspective=0.05, bend=4e-4)
KNOWN_LENS = Freedom(stretch=0.3, perspective=0.05, bend=1e-9)
MOTION_CAPTURE = Freedom(stretch=0.01, perspective=1e-9, bend=1e-9, offset=0.5)


class View(NamedTuple):
    """From the picture, centred and scaled by a first ellipse, to the unit circle."""

    shift: complex
    stretch: complex
    perspective: complex
    bend: complex
    """What an uncalibrated lens adds to a perspective, locally."""
    offset: complex
    """Of the pivot from the markers' midpoint, along and across the line between them."""
    scale: float
    separation: float
    shutter: float
    """A rolling shutter's delay over one radius, as the crank's turn in that time at its usual speed."""

    @classmethod
    def of(cls, values: Floats) -> "View":
        return cls(*np.ascontiguousarray(values[:10]).view(np.complex128), *values[10:])

    def linear(self, z: Points) -> Points:
        return self.scale * z + self.stretch * np.conj(z)

    def pivot_and_pair(self, markers: Points, speed: Floats) -> tuple[Points, Points]:
        """The pedal's pivot, and the vector between the markers. `speed` is relative to the usual one."""
        z = markers + self.bend * (markers.real**2 + markers.imag**2 - 1)
        flat = (self.linear(z) - self.shift) / (1 + (np.conj(self.perspective) * z).real)
        middle, pair = (flat[:, 0] + flat[:, 1]) / 2, flat[:, 1] - flat[:, 0]
        pair = pair - 1j * middle * speed * self.shutter * (markers[:, 1] - markers[:, 0]).imag
        return middle + self.offset * pair / max(self.separation, 1e-9), pair

    def misses(self, markers: Points, speed: Floats) -> Floats:
        """Of the radius and of the separation, scaled to equal noise: else the fit would shrink the noise."""
        pivot, pair = self.pivot_and_pair(markers, speed)
        radius, length = np.abs(pivot) + 1e-12, np.abs(pair) + 1e-12
        lever = np.sqrt(0.5 + 2 * abs(self.offset / max(self.separation, 1e-9)) ** 2)
        return np.stack(
            [
                (radius - 1) * radius / (np.abs(self.linear(pivot)) * lever + 1e-12),
                (length - self.separation) * length / (np.abs(self.linear(pair)) * np.sqrt(2) + 1e-12),
            ]
        )

    def angle_rad(self, markers: Points, speed: Floats) -> Floats:
        """Clockwise in the picture, from the top."""
        return np.angle(self.pivot_and_pair(markers, speed)[0] / self.linear(np.array([-1j])))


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


def fit_geometry(
    markers: Points, speed: Floats, first: Ellipse, freedom: Freedom, shutter: float | None
) -> Geometry:
    """`markers` are centred and scaled by `first`. An unknown `shutter` is fitted where it plainly shows."""
    separation = float(np.median(np.abs(markers[:, 1] - markers[:, 0])))
    if separation < 1e-6:  # a single marker has no offset that could be known
        freedom = freedom._replace(offset=1e-9, stretch=UNKNOWN_LENS.stretch)
    start = np.array([0, 0, first.stretch.real, first.stretch.imag, *[0] * 6, 1, separation, shutter or 0])
    moving = np.flatnonzero(np.abs(speed) > 0.25)
    used = moving[np.linspace(0, len(moving) - 1, min(len(moving), MOST_FITTED)).astype(int)]
    fit = _Fit(markers[used], speed[used], start, freedom)
    fit.settle()
    if shutter is None and freedom.perspective > 1e-6:
        rolling = _Fit(markers[used], speed[used], fit.values, freedom._replace(shutter=0.05))
        rolling.settle()
        sigma = np.linalg.norm(rolling.errors[-1])
        fit = rolling if abs(rolling.values[-1]) > max(SHUTTER_SIGMAS * sigma, LEAST_SHUTTER_RAD) else fit
    view = View.of(fit.values)
    misfit, misfit_doubt = fit.misfit()
    return Geometry(
        view,
        view.angle_rad(markers, speed),
        np.hstack([fit.doubt(), misfit_doubt]),
        (np.abs(view.misses(markers, speed)) < OUTLIER_SIGMAS * fit.noise).all(axis=0),
        float(fit.noise[0, 0]),
        misfit,
    )


class _Fit:
    def __init__(self, markers: Points, speed: Floats, start: Floats, freedom: Freedom) -> None:
        self._all = self._samples = markers, speed
        self.values = start
        self._expected = np.concatenate([np.zeros(10), start[10:]])
        sigmas = [1, freedom.stretch, freedom.perspective, freedom.bend, freedom.offset]
        self._sigmas = np.append(np.repeat(sigmas, 2), [1, 1 if start[11] > 1e-6 else 1e-9, freedom.shutter])
        self._free = self._sigmas > 1e-6
        self.values = np.where(self._free, start, self._expected)

    def _with(self, free: Floats) -> Floats:
        values = self.values.copy()
        values[self._free] = free
        return values

    def _residuals(self, free: Floats) -> Floats:
        values = self._with(free)
        misses = View.of(values).misses(*self._samples) / self.noise
        return np.concatenate([misses.ravel(), ((values - self._expected) / self._sigmas)[self._free]])

    def _jacobian(self, free: Floats) -> Floats:
        here, step = self._residuals(free), 1e-7
        return (
            np.column_stack([self._residuals(free + step * unit) - here for unit in np.eye(len(free))]) / step
        )

    def settle(self) -> None:
        for _ in range(3):
            misses = View.of(self.values).misses(*self._all)
            self.noise = np.array([[max(spread(row), FINEST_NOISE)] for row in misses])
            fits = (np.abs(misses) < OUTLIER_SIGMAS * self.noise).all(axis=0)
            self._samples = self._all[0][fits], self._all[1][fits]
            result = least_squares(
                self._residuals, self.values[self._free], self._jacobian, ftol=0.1 / fits.sum(), max_nfev=30
            )
            self.values = self._with(result.x)
        strengths, directions = np.linalg.eigh(result.jac.T @ result.jac)
        self.errors = np.zeros((len(self.values), len(strengths)))
        self.errors[self._free] = directions / np.sqrt(np.maximum(strengths, 1.0))

    def _harmonics(self) -> Floats:
        angle_rad = View.of(self.values).angle_rad(*self._samples)
        return np.column_stack([harmonics_of(angle_rad, MISFIT_HARMONICS), np.ones(len(angle_rad))])

    def _in_harmonics(self, series: Floats) -> Floats:
        terms = self._harmonics()
        ridge = np.eye(terms.shape[1]) * 1e-3 * len(terms)  # part of the turn may be hidden
        return np.asarray(np.linalg.solve(terms.T @ terms + ridge, terms.T @ series)[:-1])

    def doubt(self) -> Floats:
        """How the angle would move with each independent error of the fit."""
        markers, speed = self._samples

        def turned(values: Floats) -> Points:
            view = View.of(values)
            return np.exp(1j * (view.angle_rad(markers, speed) - view.shutter * speed * markers.mean(1).imag))

        here = turned(self.values)
        moves = [np.angle(turned(self.values + 0.01 * error) / here) / 0.01 for error in self.errors.T]
        return self._in_harmonics(np.column_stack(moves))

    def misfit(self) -> tuple[float, Floats]:
        """What bends the path sideways, and is not in the model, also moves the pedal along it."""
        markers, speed = self._samples
        radial = np.abs(View.of(self.values).pivot_and_pair(markers, speed)[0]) - 1
        powers = (self._in_harmonics(radial).reshape(-1, 2) ** 2).mean(axis=1)
        excess = np.sqrt(np.maximum(powers - 4 * 2 * radial.var() / len(radial), 0))
        excess[:2] = excess[:3].max()  # the fit has absorbed most of the first two
        return float(np.linalg.norm(excess[2:])), np.diag(np.repeat(excess, 2))
