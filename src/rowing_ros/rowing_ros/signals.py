"""Every trace of an outing on one 50 Hz grid."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from rowing_ros.recording import Flags, Floats, Ints

RATE_HZ = 50
STEP_S = 1 / RATE_HZ
LONGEST_GAP_S = 0.25


def samples(duration_s: float) -> int:
    return round(duration_s * RATE_HZ)


@dataclass(frozen=True)
class Grid:
    start_s: float
    size: int

    @classmethod
    def over(cls, *times_s: Floats) -> "Grid":
        start_s, end_s = min(t[0] for t in times_s), max(t[-1] for t in times_s)
        return cls(float(start_s), samples(end_s - start_s) + 1)

    @property
    def time_s(self) -> Floats:
        return self.start_s + STEP_S * np.arange(self.size)

    def unknown(self) -> Floats:
        return np.full(self.size, np.nan)

    def take(self, time_s: Floats, values: Floats, longest_gap_s: float = LONGEST_GAP_S) -> Floats:
        """NaN beyond the readings and within their gaps. A faster sensor is averaged first."""
        if values.ndim > 1:
            return np.column_stack([self.take(time_s, column, longest_gap_s) for column in values.T])
        known = np.isfinite(values)
        # Whole microseconds, so that an epoch's rounding does not move a sample off the grid.
        given_s, values = np.round(time_s[known] - self.start_s, 6), values[known]
        if len(values) < 2:
            return self.unknown()
        steps_s = np.diff(given_s)
        if (width := int(STEP_S / max(np.median(steps_s), 1e-5)) | 1) > 1:
            values = uniform_filter1d(values, width)
        wanted_s = np.round(STEP_S * np.arange(self.size), 6)
        taken = np.interp(wanted_s, given_s, values, left=np.nan, right=np.nan)
        for gap in np.flatnonzero(steps_s > longest_gap_s):
            taken[int(given_s[gap] * RATE_HZ) + 1 : max(samples(given_s[gap + 1]), 0)] = np.nan
        return taken


@dataclass(frozen=True)
class OarSignals:
    seat: int
    side: str
    angle_deg: Floats
    force_n: Floats


@dataclass(frozen=True)
class BoatSignals:
    """Along the boat, to port and upwards; roll, pitch and yaw turn about those axes."""

    surge_m_s2: Floats
    sway_m_s2: Floats
    heave_m_s2: Floats
    roll_deg: Floats
    pitch_deg: Floats
    yaw_deg: Floats


def smoothed(values: Floats, sigma_s: float) -> Floats:
    """A Gaussian mean over time of what is known. What is unknown stays so."""
    known = np.isfinite(values)
    if not known.any():
        return values

    def blur(series: Floats) -> Floats:
        blurred: Floats = series
        if sigma_s < 0.2:
            blurred = gaussian_filter1d(series, sigma_s * RATE_HZ, axis=0, mode="constant")
        else:  # three boxes are near enough, and cost the same at any width
            for _ in range(3):
                blurred = uniform_filter1d(blurred, samples(2 * sigma_s) | 1, axis=0, mode="constant")
        return blurred

    weight = np.where(known, blur(known.astype(float)), np.nan)
    return blur(np.where(known, values, 0.0)) / weight


def per_second(values: Floats) -> Floats:
    return np.gradient(values, STEP_S, axis=0) if len(values) > 1 else values * np.nan


def integral(values: Floats) -> Floats:
    """From the first sample, by trapezia. What is unknown adds nothing."""
    known = np.nan_to_num(values)
    return np.asarray((np.cumsum(known, axis=0) - (known + known[0]) / 2) * STEP_S)


def runs(flags: Flags) -> tuple[Ints, Ints]:
    """The first and the last index of each run of true values."""
    edges = np.diff(flags.astype(np.int8), prepend=0, append=0)
    return np.flatnonzero(edges > 0), np.flatnonzero(edges < 0) - 1
