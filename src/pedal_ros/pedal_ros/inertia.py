"""The flywheel's inertia from coast-downs: K dw/dt = -(brake + friction + drag w), at the crank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_closing, gaussian_filter1d

from pedal_ros.arrays import runs
from pedal_ros.tracks import NoCrankError
from sport_core.camera import Floats

SMOOTHING_S = 0.15
SLOWEST_SHARE = 0.1
LEAST_LOSS = 0.3  # of the speed
FEWEST_SAMPLES = 4
TWO_BRAKES = 1.25


class Coast(NamedTuple):
    """Speed and brake are as the crank would feel them."""

    time_s: Floats
    rate_rad_s: Floats
    brake_nm: Floats


class Inertia(NamedTuple):
    inertia_kg_m2: float
    sigma_kg_m2: float
    friction_nm: float | None
    """None where a single brake torque cannot tell it from the inertia, and it is taken as 0."""
    drag_nm_s: float
    fitted_rad_s: list[Floats]


def find_coasts(log: Coast) -> list[Coast]:
    """The stretches in which the speed falls steadily and far, less their ends."""
    known = np.isfinite(log.rate_rad_s + log.brake_nm)
    time_s, rate_rad_s, brake_nm = (each[known] for each in log)
    if len(time_s) < FEWEST_SAMPLES:
        return []
    samples = SMOOTHING_S / np.median(np.diff(time_s))
    slowing = -np.gradient(gaussian_filter1d(rate_rad_s, samples, mode="nearest"), time_s)
    falling = (slowing > 0) & (rate_rad_s > SLOWEST_SHARE * rate_rad_s.max())
    coasts, trim = [], int(2 * samples) + 1
    for fall in runs(falling | binary_closing(falling, iterations=trim)):
        steep = slowing[fall] > 0.5 * np.quantile(slowing[fall], 0.75)
        for run in runs(steep | binary_closing(steep, iterations=trim)):
            part = slice(fall.start + run.start + trim, max(fall.start + run.stop - trim, 0))
            rates = rate_rad_s[part]
            if len(rates) >= FEWEST_SAMPLES and rates[-1] < (1 - LEAST_LOSS) * rates[0]:
                coasts.append(Coast(time_s[part], rates, brake_nm[part]))
    return coasts


def fit_inertia(coasts: Sequence[Coast]) -> Inertia:
    """Fitted in integral form, so that no measurement is differentiated."""
    if not coasts:
        raise NoCrankError("no coast-down: the speed never falls steadily by a third; log it more often")
    brakes_nm = [coast.brake_nm.mean() for coast in coasts]
    if max(brakes_nm) <= 0:
        raise NoCrankError("the brake's torque is never above 0")
    tells_friction = bool(max(brakes_nm) > TWO_BRAKES * min(brakes_nm))
    blocks = []
    for number, (time_s, rate_rad_s, brake_nm) in enumerate(coasts):
        losses = np.column_stack([brake_nm, rate_rad_s, *[np.ones(len(time_s))] * tells_friction])
        summed = np.cumsum((losses[1:] + losses[:-1]) / 2 * np.diff(time_s)[:, None], axis=0)
        own_start = np.tile(np.eye(len(coasts))[number], (len(time_s), 1))
        blocks.append(np.hstack([-np.vstack([np.zeros(losses.shape[1]), summed]), own_start]))
    design, measured = np.vstack(blocks), np.concatenate([coast.rate_rad_s for coast in coasts])
    values = np.linalg.lstsq(design, measured, rcond=None)[0]
    variance = ((design @ values - measured) ** 2).sum() / max(len(measured) - len(values), 1)
    sigma = np.sqrt(variance * np.linalg.pinv(design.T @ design)[0, 0])
    if values[0] <= 2 * sigma:
        raise NoCrankError("the coast-downs do not slow with the brake's torque; coast for longer")
    friction_nm = float(values[2] / values[0]) if tells_friction else None
    fitted = [block @ values for block in blocks]
    return Inertia(1 / values[0], sigma / values[0] ** 2, friction_nm, values[1] / values[0], fitted)
