"""The offset between two sensors' clocks, from how the gap that both measure changes."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize_scalar
from scipy.signal import correlate, correlation_lags, find_peaks

from drafting_ros.lidar.survey import Series
from sport_core.camera import Floats

STEP_S, LONGEST_HOLE_S = 0.1, 0.35
SHORTEST_OVERLAP_S = 8.0
LEAST_SPEED_SPREAD_M_S = 0.1
LEAST_CORRELATION, RIVAL_MISFIT = 0.7, 2.5
REACH_S, USUAL_ERROR = 0.5, 0.01


class Curve(NamedTuple):
    """One rider's distance and lateral place at each time."""

    times_s: Floats
    places_m: Floats

    def at(self, times_s: Floats) -> Floats:
        """NaN where the sensor did not see the rider."""
        after = np.searchsorted(self.times_s, times_s).clip(1, len(self.times_s) - 1)
        before_s, after_s = self.times_s[after - 1], self.times_s[after]
        seen = (after_s - before_s < LONGEST_HOLE_S) & (before_s <= times_s) & (times_s <= after_s)
        places_m = np.array([np.interp(times_s, self.times_s, axis) for axis in self.places_m.T])
        return np.where(seen, places_m, np.nan)


def curve_of(samples: np.ndarray) -> Curve:
    return Curve(samples["time_s"], np.column_stack([samples["distance_m"], samples["lateral_m"]]))


def _nearest(series: Series) -> Curve:
    """Whoever is nearest in line, which both sensors agree on whatever they name their riders."""
    samples = series.samples[np.lexsort((series.samples["distance_m"], series.samples["time_s"]))]
    samples = samples[np.abs(samples["lateral_m"]) < 2]
    return curve_of(samples[np.unique(samples["time_s"], return_index=True)[1]])


def _smoothed(values: Floats, sigma: float) -> Floats:
    known = np.isfinite(values)
    total, weight = (
        gaussian_filter1d(v, sigma, mode="constant") for v in (np.where(known, values, 0), 1.0 * known)
    )
    return np.where(weight > 0.9, total / np.maximum(weight, 0.9), np.nan)


def _speeds(curve: Curve) -> Floats:
    distances_m = curve.at(np.arange(0, curve.times_s[-1] + STEP_S, STEP_S))[0]
    return np.gradient(_smoothed(distances_m, 0.3 / STEP_S), STEP_S).clip(-4, 4)


def _coarse_offset_s(camera: Curve, lidar: Curve) -> float | None:
    """Correlates closing speeds at every overlap, and gives none if a second offset fits nearly as well."""
    speeds = _speeds(camera), _speeds(lidar)
    (first, first_known), (second, second_known) = ((np.nan_to_num(s), 1.0 * np.isfinite(s)) for s in speeds)
    count = np.maximum(correlate(first_known, second_known), 1)
    means = correlate(first, second_known) / count, correlate(first_known, second) / count
    variances = (
        correlate(first**2, second_known) / count - means[0] ** 2,
        correlate(first_known, second**2) / count - means[1] ** 2,
    )
    usable = count > max(SHORTEST_OVERLAP_S / STEP_S, count.max() / 2)
    usable &= np.minimum(*variances) > LEAST_SPEED_SPREAD_M_S**2
    covariance = correlate(first, second) / count - means[0] * means[1]
    agreement = np.where(usable, 2 * covariance / np.maximum(variances[0] + variances[1], 1e-9), -1)
    best, *rivals = [*sorted(find_peaks(agreement, distance=2 / STEP_S)[0], key=lambda i: -agreement[i]), 0]
    if agreement[best] < LEAST_CORRELATION or 1 - agreement[rivals[0]] < RIVAL_MISFIT * (1 - agreement[best]):
        return None
    return float(correlation_lags(len(first), len(second))[best] * STEP_S)


def clock_offset_s(camera: Series, lidar: Series) -> float | None:
    """Add it to the LiDAR's times. None where the gap does not change enough, or changes alike twice."""
    curves = _nearest(camera), _nearest(lidar)
    if min(len(curve.times_s) for curve in curves) < 10 or (coarse_s := _coarse_offset_s(*curves)) is None:
        return None
    times_s = curves[1].times_s
    times_s = times_s[
        np.isfinite(sum(curves[0].at(times_s + coarse_s + s)[0] for s in (-REACH_S, 0, REACH_S)))
    ]
    true_m = curves[1].at(times_s)[0]
    terms = np.column_stack([1 / true_m, np.ones(len(true_m))])  # the camera's bias and scale

    def misfit(offset_s: float) -> float:
        """Large errors count for little: where the camera is wrong, it is so for seconds together."""
        shares, weights = (
            np.nan_to_num(curves[0].at(times_s + offset_s)[0] / true_m, nan=1),
            np.ones(len(true_m)),
        )
        for _ in range(8):
            errors = np.abs(
                shares - terms @ np.linalg.lstsq(terms * weights[:, None], shares * weights, rcond=None)[0]
            )
            weights = 1 / np.sqrt(errors + USUAL_ERROR)
        return float(np.log1p(errors / USUAL_ERROR).mean())

    bounds = coarse_s - REACH_S, coarse_s + REACH_S
    return float(minimize_scalar(misfit, bounds=bounds, method="bounded", options={"xatol": 1e-3}).x)
