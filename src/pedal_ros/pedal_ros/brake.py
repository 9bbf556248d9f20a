"""The brake's torque at the crank: a constant, or a log of torque, force or power."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import median_filter

from pedal_ros.arrays import runs
from pedal_ros.tracks import RPM_PER_RAD_S, Mask, Motion
from sport_core.camera import Floats, Indices
from sport_core.clock import to_s
from sport_core.ergometers.reading import ErgometerReading

LASTS_S = 3.0
"""A reading speaks for no time farther from it than this."""
SLOWEST_RAD_S = 2.0
REGULATION_WINDOW_S = 20.0
TELLING_CADENCE_SPREAD = 0.015
SHIFT = 0.04


@dataclass(frozen=True)
class BrakeLog:
    """A row for each reading, with NaN for what it did not say."""

    time_s: Floats
    torque_nm: Floats
    force_n: Floats
    power_w: Floats
    cadence_rpm: Floats
    development_m: Floats

    @classmethod
    def of(cls, readings: Sequence[ErgometerReading], origin_ns: int) -> "BrakeLog":
        rows = [
            (to_s(r.stamp_ns - origin_ns), None, r.pedal_force_n, r.power_w, r.cadence_rpm, r.development_m)
            for r in readings
        ]
        return cls(*np.array(sorted(rows, key=lambda row: row[0]), np.float64).reshape(-1, 6).T)


@dataclass(frozen=True)
class Brake:
    time_s: Floats
    torque_nm: Floats
    regulating: Mask = field(default_factory=lambda: np.zeros(1, bool))
    shifted: Mask = field(default_factory=lambda: np.zeros(1, bool))
    lasts_s: float = LASTS_S

    @classmethod
    def constant(cls, torque_nm: float) -> "Brake":
        return cls(np.zeros(1), np.array([torque_nm]), lasts_s=np.inf)

    @classmethod
    def logged(cls, log: BrakeLog, motion: Motion, crank_length_m: float, development_m: float) -> "Brake":
        """`development_m` is the ergometer's at the ride's start, where it reports one."""
        seen_rad_s = motion.rate_at(log.time_s, 1.5)
        rate_rad_s = np.where(np.isnan(log.cadence_rpm), seen_rad_s, log.cadence_rpm / RPM_PER_RAD_S)
        rate_rad_s[rate_rad_s < SLOWEST_RAD_S] = np.nan
        sources = [log.torque_nm, log.force_n * crank_length_m, log.power_w / rate_rad_s]
        torque_nm = next((source for source in sources if np.isfinite(source).any()), sources[0])
        known = torque_nm > 0
        if not known.any():
            return cls(np.zeros(1), np.full(1, np.nan), lasts_s=-1)
        time_s, torque_nm = log.time_s[known], torque_nm[known]
        shifted = np.abs(log.development_m[known] / development_m - 1) > SHIFT
        if len(time_s) > 1 and np.median(np.diff(time_s)) <= LASTS_S:
            regulating = _holds_power(time_s, torque_nm, rate_rad_s[known])
            return cls(time_s, median_filter(torque_nm, 5, mode="nearest"), regulating, shifted)
        if not np.isfinite([log.torque_nm, log.force_n]).any():  # watts that were set, not measured
            return cls(np.zeros(1), torque_nm[:1], regulating=np.ones(1, bool), lasts_s=np.inf)
        # A list of settings, each of which holds until the next.
        time_s = np.column_stack([time_s, np.append(time_s[1:] - 1e-3, np.inf)]).ravel()
        return cls(
            time_s, np.repeat(torque_nm, 2), np.zeros(len(time_s), bool), np.repeat(shifted, 2), np.inf
        )

    def at(self, time_s: Floats) -> Floats:
        return np.asarray(np.interp(time_s, self.time_s, self.torque_nm))

    def nearest(self, time_s: Floats) -> tuple[Indices, Mask]:
        """The reading nearest to each time, and whether it is near enough."""
        index = np.searchsorted((self.time_s[1:] + self.time_s[:-1]) / 2, time_s)
        return index, np.abs(self.time_s[index] - time_s) <= self.lasts_s


def _holds_power(time_s: Floats, torque_nm: Floats, rate_rad_s: Floats) -> Mask:
    """Where the torque falls as the cadence rises, so that their product stays put."""
    regulating, known = np.zeros(len(time_s), bool), np.isfinite(rate_rad_s)
    verdicts = np.full(len(time_s), np.nan)
    step_s = REGULATION_WINDOW_S / 4
    # Only the windows that hold a reading: a clock that was set leaves a gap of years.
    steps = np.unique((time_s[:, None] - time_s[0]) // step_s - np.arange(4))
    for start_s in time_s[0] + step_s * steps[steps >= 0]:
        window = slice(*np.searchsorted(time_s, [start_s, start_s + REGULATION_WINDOW_S]))
        rate, torque = (np.log(each[window][known[window]]) for each in (rate_rad_s, torque_nm))
        if len(rate) >= 8 and rate.std() > TELLING_CADENCE_SPREAD:
            holds = np.corrcoef(rate, torque)[0, 1] < -0.6 if torque.std() > 1e-6 else False
            holds = holds and (rate + torque).std() < 0.8 * torque.std() and torque.std() > 0.5 * rate.std()
            verdicts[window] = np.fmax(verdicts[window], holds)
    regulating[verdicts == 1] = True
    for run in runs(np.isnan(verdicts)):  # an even cadence tells nothing, and the mode stays what it was
        regulating[run] = verdicts[max(run.start - 1, 0) : run.stop + 1].tolist().count(1) > 0
    return regulating
