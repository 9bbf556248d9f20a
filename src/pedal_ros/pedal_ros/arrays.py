"""Small operations on series that several stages use."""

import numpy as np

from pedal_ros.tracks import Mask
from sport_core.camera import Floats

SIGMA_PER_MAD = 1.4826


def runs(mask: Mask) -> list[slice]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]


def spread(values: Floats) -> float:
    """The standard deviation about zero, which outliers do not move."""
    return SIGMA_PER_MAD * float(np.median(np.abs(values)))


def harmonics_of(angle_rad: Floats, count: int) -> Floats:
    """Columns cos a, sin a, cos 2a, sin 2a and so on."""
    powers = np.cumprod(np.repeat(np.exp(1j * angle_rad)[:, None], count, axis=1), axis=1)
    return powers.view(np.float64)


def ticks_of(time_s: Floats, period_s: float) -> Floats:
    """Each sample's number on a regular clock, counting the samples that are missing."""
    return np.append(0, np.cumsum(np.maximum(np.round(np.diff(time_s) / period_s), 1)))
