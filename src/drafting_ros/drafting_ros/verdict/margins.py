"""How sure it is that a rider was within a limit for the whole of a window of time.

The shared error moves a whole window alike, so the window is as doubtful as its worst moment.
That moment is sought in averages of several lengths: long ones see through the noise, and short
ones catch a quick exit. Each is forgiven the peak that its noise alone would reach.

Series are in bins of `BIN_S` along the last axis, so the frame rate changes only their noise.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter1d

from sport_core.camera import Floats

BIN_S = 0.5
PEAK_SIGMAS = {1: 3.2, 2: 2.6, 4: 2.0, 8: 1.4}  # by the length of the average, in bins
RESOLVED_S = 2.0  # riders change their gap no faster than this, so noise over it is doubt
NOISE_BINS = 10
LASTING_S = 8.0  # noise that is remembered this long acts like a shared error
NEAREST_RANGE_M = 0.5


class Series(NamedTuple):
    """Means over each bin."""

    margin_m: Floats
    """Positive inside the limit."""
    shared_m: Floats
    own_m2: Floats
    jump_m: Floats
    """The size of the change from one sample to the next."""
    period_s: Floats


def window_bins(duration_s: float) -> int:
    """One more than fill the time, since a stay may begin and end within a bin."""
    return math.ceil(duration_s / BIN_S - 1e-9) + 1


def range_margin_m(distance_m: Floats, range_m: Floats, limit_m: float) -> Floats:
    """To the zone's end, for an error that is a factor on the range."""
    range_m = np.maximum(range_m, NEAREST_RANGE_M)
    return np.asarray(range_m * np.log(np.maximum(1 + (limit_m - distance_m) / range_m, 0.01)))


def noise_of(own_m2: Floats, jump_m: Floats, period_s: Floats) -> tuple[Floats, Floats, Floats]:
    """The variance that lasts, the variance that fluctuates, and the time over which that is one error.

    Noise that jumps less than its sigma would have it is correlated in time.
    """
    white_m2 = math.pi / 4 * jump_m**2
    variance = np.maximum(np.maximum(own_m2, white_m2), 1e-6)
    memory_s = period_s * (2 * variance / (white_m2 + 1e-12) - 1)
    fluctuating = variance / (1 + (memory_s / LASTING_S) ** 2)
    return variance - fluctuating, fluctuating, memory_s


def averaged_sigma_m(variance_m2: Floats, memory_s: Floats, over_s: float) -> Floats:
    return np.asarray(np.sqrt(variance_m2 * memory_s / np.hypot(memory_s, over_s)))


def least_sigmas(series: Series, window: int) -> Floats:
    """The worst moment's margin in its standard errors, for each whole window of the series."""
    count = series.margin_m.shape[-1]
    totals = np.zeros((len(series), *series.margin_m.shape[:-1], count + 1))
    np.cumsum(series, axis=-1, out=totals[..., 1:])

    reach = min(NOISE_BINS, count)
    starts = np.maximum(np.arange(1 - reach, count + 1 - reach), 0)
    lasting_m2, *noise = noise_of(*(totals[2:, ..., starts + reach] - totals[2:, ..., starts]) / reach)
    doubt_m2 = lasting_m2 + averaged_sigma_m(noise[0], noise[1], RESOLVED_S) ** 2

    least = np.full((*series.margin_m.shape[:-1], count - window + 1), np.inf)
    for bins, peak_sigmas in (*(scale for scale in PEAK_SIGMAS.items() if scale[0] < window), (window, 0.0)):
        margin_m, shared_m = (totals[:2, ..., bins:] - totals[:2, ..., :-bins]) / bins
        variance_m2, memory_s, other_m2 = (each[..., bins - 1 :] for each in (*noise, doubt_m2))
        margin_m += peak_sigmas * averaged_sigma_m(variance_m2, memory_s, bins * BIN_S)
        sigmas, size = margin_m / np.sqrt(shared_m**2 + other_m2), window - bins + 1
        if count == window:
            worst = sigmas.min(axis=-1, keepdims=True)
        else:
            worst = minimum_filter1d(sigmas, size, origin=-(size // 2))[..., : least.shape[-1]]
        np.minimum(least, worst, out=least)
    return least
