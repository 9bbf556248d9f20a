"""Torque as harmonics of the crank's angle that change slowly, on top of a smooth trend.

The model is linear in its coefficients and has Gaussian priors, whose widths the ride itself chooses by
its likelihood. It is fitted to what was measured, the angle or the speed, and differentiated afterwards.
The errors that the geometry may have left are unknowns too, so they widen the band where they should.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.linalg import solveh_banded

from pedal_ros.arrays import harmonics_of, spread
from pedal_ros.posterior import Posterior, Problem, banded
from pedal_ros.settings import Bike
from pedal_ros.tracks import TURN, Motion, Torque
from sport_core.camera import Floats, Indices

USUAL_HARMONICS = np.array([0.1, 2.0, 0.04, 0.1, 0.012, 0.025])
"""One sigma of each harmonic of the torque over its mean, before the ride has been seen.

The second is left free: drawn towards 0, a poor recording would look like a smooth rider.
"""
DRIFTING = np.repeat([0.3, 1.0, 0.15, 0.2], 2)
"""How much the cosine and sine of the first harmonics change along a ride, against the second."""
TREND_STEPS = (0.002, 0.008, 0.03, 0.12, 0.5)  # of the mean torque, from one half turn to the next
DRIFTS = (0.002, 0.02, 0.05, 0.12, 0.3)  # of the mean torque
MEMORIES = (0.3, 0.9, 0.99)  # correlation from one turn to the next
SMALLEST_LEVEL_NM = 10.0
UNKNOWN_FLEX_MM_KN = 2.0
DRAWS = 64
STEP_S = 1e-3
OUTLIER_SIGMAS = 5.0
FINEST_NOISE = 2e-5


def estimate_torque(motion: Motion, bike: Bike, brake_nm: Callable[[Floats], Floats], at_s: Floats) -> Torque:
    """`motion` is of steady pedalling, for at least three turns."""
    level_nm = max(float(brake_nm(motion.time_s).mean()), SMALLEST_LEVEL_NM)
    model = _Model(motion, bike.inertia_kg_m2, level_nm)
    rad_per_nm = 1e-6 / bike.crank_length_m**2 * _leg_share(motion.angle_rad) * (motion.rate_rad_s is None)
    yielding = (bike.crank_flex_mm_kn or 0) * rad_per_nm
    design = model.design(motion.time_s, 0 if motion.rate_rad_s is None else 1)
    measured = motion.angle_rad if motion.rate_rad_s is None else motion.rate_rad_s
    if yielding.any():
        design = design + sparse.diags(yielding * bike.inertia_kg_m2) @ model.design(motion.time_s, 2)
        measured = measured - yielding * brake_nm(motion.time_s)
    posterior = model.fit(design, measured, motion.doubt_rad)

    to_torque = bike.inertia_kg_m2 * model.design(at_s, 2)
    count, torque_nm = design.shape[1], to_torque @ posterior.mean[: design.shape[1]] + brake_nm(at_s)
    flex = np.zeros(count)
    if bike.crank_flex_mm_kn is None:
        order = np.argsort(at_s)
        bent_rad = UNKNOWN_FLEX_MM_KN * rad_per_nm * np.interp(motion.time_s, at_s[order], torque_nm[order])
        flex = posterior.response(bent_rad)[:count]
    rate_rad_s = model.design(at_s, 1) @ posterior.mean[:count]
    return Torque(torque_nm, rate_rad_s, to_torque @ posterior.errors(DRAWS)[:count], to_torque @ flex)


def _leg_share(angle_rad: Floats) -> Floats:
    """How much of the torque passes through the measured crank: about all on its way down."""
    return np.asarray(0.5 + 0.5 * np.tanh(3 * np.sin(angle_rad)))


class _Model:
    """The coefficients are the trend's and the drifts', mixed in order of time, and then the harmonics'."""

    def __init__(self, motion: Motion, inertia_kg_m2: float, level_nm: float) -> None:
        time_s = motion.time_s
        turns = max(round((motion.angle_rad[-1] - motion.angle_rad[0]) / TURN), 1)
        self._turn_s = (time_s[-1] - time_s[0]) / turns
        self._level_rad_s2 = level_nm / inertia_kg_m2
        self._trend_knots = time_s[0] + self._turn_s / 2 * np.arange(-5, 2 * turns + 6)
        self._drift_knots = time_s[0] + self._turn_s * np.arange(-3, turns + 4)
        trends, drifts = 2 * turns + 5, turns + 3
        centres = np.append((np.arange(trends) - 2) / 2, np.repeat(np.arange(drifts) - 1, len(DRIFTING)))
        places = np.argsort(np.argsort(centres, kind="stable"))
        self._trend_places, self._drift_places = places[:trends], places[trends:].reshape(drifts, -1)
        self._size = len(places)
        self._jerks = sparse.diags([-1.0, 3.0, -3.0, 1.0], range(4), (trends - 3, trends)).tocsr()
        self._phase = self._smooth_phase(motion)

    def _smooth_phase(self, motion: Motion) -> BSpline:
        """The angle without its ripple. The penalty halves what changes at 0.35 of the cadence."""
        basis = BSpline.design_matrix(motion.time_s, self._trend_knots, 5, extrapolate=True)
        weight = 0.4 * basis.shape[0] / basis.shape[1]
        normal = banded(basis.T @ basis + weight * self._jerks.T @ self._jerks)
        return BSpline(self._trend_knots, solveh_banded(normal, basis.T @ motion.angle_rad), 5)

    def design(self, time_s: Floats, derivative: int) -> sparse.csr_matrix:
        """Takes the coefficients to the angle, the speed or the acceleration."""
        trend_columns = self._trend_places[_spans(time_s, self._trend_knots, 5)]
        drift_spans = _spans(time_s, self._drift_knots, 3)
        steady_columns = np.tile(self._size + np.arange(2 * len(USUAL_HARMONICS)), (len(time_s), 1))
        drift_columns = self._drift_places[drift_spans].reshape(len(time_s), -1)
        columns = np.hstack([trend_columns, drift_columns, steady_columns])
        stencil = [{0: 1.0}, {-1: -0.5, 1: 0.5}, {-1: 1.0, 0: -2.0, 1: 1.0}][derivative]
        values = sum(w / STEP_S**derivative * self._values(time_s, n * STEP_S) for n, w in stencil.items())
        starts = columns.shape[1] * np.arange(len(time_s) + 1)
        shape = len(time_s), self._size + steady_columns.shape[1]
        return sparse.csr_matrix((np.ravel(values), columns.ravel(), starts), shape)

    def _values(self, time_s: Floats, later_s: float) -> Floats:
        """A harmonic's coefficient is its torque over the mean, so its angle shrinks with speed squared."""
        orders = np.repeat(np.arange(1, len(USUAL_HARMONICS) + 1), 2)
        rate_rad_s = np.maximum(self._phase(time_s + later_s, 1), 1.0)[:, None]
        ripple = harmonics_of(self._phase(time_s + later_s), len(USUAL_HARMONICS))
        ripple *= -self._level_rad_s2 / (orders * rate_rad_s) ** 2
        drift = _weights(time_s, later_s, self._drift_knots, 3)[:, :, None] * ripple[:, None, : len(DRIFTING)]
        trend = _weights(time_s, later_s, self._trend_knots, 5)
        return np.hstack([trend, drift.reshape(len(time_s), -1), ripple])

    def fit(self, design: sparse.csr_matrix, measured: Floats, doubt_rad: Floats) -> Posterior:
        start = np.zeros(design.shape[1] + doubt_rad.shape[1])
        start[self._trend_places] = self._phase.c
        local, steady = design[:, : self._size], np.hstack([design[:, self._size :].toarray(), doubt_rad])
        sigmas = np.append(np.repeat(USUAL_HARMONICS, 2), np.ones(doubt_rad.shape[1]))
        problem = Problem(local, steady, measured, start)
        noise = max(spread(np.diff(measured - design @ start[: design.shape[1]], 3)) / 20**0.5, FINEST_NOISE)
        choice = [TREND_STEPS[3], DRIFTS[2], MEMORIES[1]]
        for _ in range(2):
            rough = Posterior(problem, noise, self._prior(*choice), sigmas)
            misses = rough.misses()
            noise = max(spread(misses) / np.sqrt(rough.unexplained_share()), FINEST_NOISE)
            if (outliers := np.abs(misses) > OUTLIER_SIGMAS * noise).any():
                problem = Problem(local, steady, measured, start, ~outliers)
        for index, options in ((0, TREND_STEPS), (1, DRIFTS), (2, MEMORIES)):
            trials = [[*choice[:index], option, *choice[index + 1 :]] for option in options]
            choice = min(trials, key=lambda t: Posterior(problem, noise, self._prior(*t), sigmas).surprise())
        posterior = Posterior(problem, noise, self._prior(*choice), sigmas)
        posterior.adapt_pairs(len(USUAL_HARMONICS))
        return posterior

    def _prior(self, trend_step: float, drift: float, memory: float) -> tuple[sparse.csr_matrix, float]:
        """Rows that make the local coefficients white, and the logarithm of their determinant."""
        jerk_sigma = trend_step * self._level_rad_s2 * (self._turn_s / 2) ** 2
        count, fresh = len(self._drift_places), np.sqrt(1 - memory**2)
        news = sparse.diags(
            [np.append(1, np.full(count - 1, 1 / fresh)), -memory / fresh], [0, -1], (count, count)
        )
        drifts = sparse.kron(news, sparse.diags(1 / (drift * DRIFTING)))
        rows = sparse.block_diag([self._jerks / jerk_sigma, drifts], "csc")
        places = np.append(self._trend_places, self._drift_places)
        scale = np.log(drifts.diagonal()).sum() - self._jerks.shape[0] * np.log(jerk_sigma)
        return rows[:, np.argsort(places)].tocsr(), float(scale)


def _spans(time_s: Floats, knots_s: Floats, degree: int) -> Indices:
    """Which B-splines are not zero at each time."""
    first = np.clip((time_s - knots_s[degree]) // (knots_s[1] - knots_s[0]), 0, len(knots_s) - 2 * degree - 2)
    return np.asarray(first.astype(np.intp)[:, None] + np.arange(degree + 1))


def _weights(time_s: Floats, later_s: float, knots_s: Floats, degree: int) -> Floats:
    """The values of those B-splines, a moment later."""
    step_s = knots_s[1] - knots_s[0]
    within = (time_s + later_s - knots_s[degree]) / step_s - _spans(time_s, knots_s, degree)[:, 0]
    return np.asarray(BSpline(np.arange(-degree, degree + 2.0), np.eye(degree + 1), degree)(within))
