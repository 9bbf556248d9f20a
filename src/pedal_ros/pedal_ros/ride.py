"""A measured ride: the torque at each time, each revolution's curve, and the mean curve with its errors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pedal_ros.arrays import runs
from pedal_ros.brake import Brake
from pedal_ros.faults import Fault, Faults
from pedal_ros.revolutions import CURVE_DEG, CURVE_POINTS, Revolution, features
from pedal_ros.tracks import RPM_PER_RAD_S, TURN, Motion, Torque, Track
from sport_core.camera import Floats
from sport_core.clock import to_ns

WIDEST_SIGMA = 0.3
"""Of the mean torque. Beyond it the curve says no more than the brake's torque does, and is withheld."""


class Ride:
    """Arrays by time follow the track's times, and those by revolution `tops_s`. NaN is unknown."""

    def __init__(self, track: Track, motion: Motion, brake: Brake, faults: Faults, side: str) -> None:
        self.track, self.motion, self.brake, self.side = track, motion, brake, side
        self.faults, self.time_s = faults, track.time_s
        self.angle_rad = motion.angle_at(self.time_s)
        rate_rad_s = motion.rate_at(self.time_s, 0.4)
        self.cadence_rpm = np.where(faults == Fault.NOT_SEEN, np.nan, rate_rad_s * RPM_PER_RAD_S)
        self.torque_nm, self.sigma_nm = np.full((2, len(faults)), np.nan)

        self._onward_rad = np.maximum.accumulate(motion.angle_rad)
        self._tops_rad = TURN * np.arange(np.ceil(self._onward_rad[0] / TURN), self._onward_rad[-1] / TURN)
        self.tops_s = np.interp(self._tops_rad, self._onward_rad, motion.time_s)
        self.curves_nm, self.curve_sigmas_nm = np.full(
            (2, max(len(self.tops_s) - 1, 0), CURVE_POINTS), np.nan
        )
        self._summed_errors_nm: Floats = np.zeros((CURVE_POINTS, 1))
        self._summed_flex_nm = np.zeros(CURVE_POINTS)
        self._steady_s = np.array([self.time_s[[r.start, r.stop - 1]] for r in runs(faults == Fault.NONE)])

    def steady_span(self, start_s: float, end_s: float, margin_s: float) -> tuple[float, float]:
        """That time, widened as far as the steady pedalling around it allows."""
        first_s, last_s = self._steady_s[np.searchsorted(self._steady_s[:, 1], (start_s + end_s) / 2)]
        return max(start_s - margin_s, first_s), min(end_s + margin_s, last_s)

    def fill(self, part: slice, estimate: Callable[[Floats], Torque]) -> None:
        """Asks for the torque at the times of this part and along its whole revolutions."""
        time_s = self.time_s[part]
        first_s, last_s = self.steady_span(time_s[0], time_s[-1], 0.2)
        whole = np.flatnonzero((self.tops_s[:-1] >= first_s) & (self.tops_s[1:] <= last_s))
        grid_rad = (self._tops_rad[whole, None] + np.radians(CURVE_DEG)).ravel()
        torque = estimate(np.append(time_s, np.interp(grid_rad, self._onward_rad, self.motion.time_s)))
        count, draws = len(time_s), torque.errors_nm.shape[1]
        variance_nm2 = (torque.errors_nm**2).mean(axis=1) if draws else np.full(len(torque.torque_nm), np.nan)
        if np.sqrt(np.median(variance_nm2)) > WIDEST_SIGMA * max(torque.torque_nm.mean(), 10):
            self.faults[part] = Fault.GEOMETRY
            return
        sigma_nm = np.sqrt(variance_nm2 + torque.flex_errors_nm**2)
        self.torque_nm[part], self.sigma_nm[part] = torque.torque_nm[:count], sigma_nm[:count]
        if draws:  # the paper's filter reads the speed a third too low
            self.cadence_rpm[part] = torque.rate_rad_s[:count] * RPM_PER_RAD_S
        shape = len(whole), CURVE_POINTS
        curves_nm = torque.torque_nm[count:].reshape(shape)
        self.curves_nm[whole] = np.where(np.isnan(curves_nm).any(axis=1, keepdims=True), np.nan, curves_nm)
        self.curve_sigmas_nm[whole] = sigma_nm[count:].reshape(shape)
        self._summed_errors_nm = self._summed_errors_nm + torque.errors_nm[count:].reshape(*shape, draws).sum(
            0
        )
        self._summed_flex_nm += torque.flex_errors_nm[count:].reshape(shape).sum(0)

    def mean_curve(self) -> tuple[Floats, Floats, Floats] | None:
        """The torque at `CURVE_DEG`, rows of its possible errors, and what unknown flex adds at one sigma."""
        if not (count := np.isfinite(self.curves_nm[:, 0]).sum()):
            return None
        return (
            np.nanmean(self.curves_nm, axis=0),
            self._summed_errors_nm.T / count,
            self._summed_flex_nm / count,
        )

    def revolutions(self, origin_ns: int = 0) -> list[Revolution]:
        measured = np.flatnonzero(np.isfinite(self.curves_nm[:, 0]))
        columns = features(self.curves_nm[measured], self.side)
        found = {
            int(turn): {k: float(v[row]) for k, v in columns.items()} for row, turn in enumerate(measured)
        }
        edges, revolutions = np.searchsorted(self.time_s, self.tops_s), []
        for turn, duration_s in enumerate(np.diff(self.tops_s).tolist()):
            faults = self.faults[max(edges[turn] - 1, 0) : edges[turn + 1] + 1]
            fault = Fault.NONE if turn in found else Fault(min(faults[faults > 0], default=Fault.TOO_SHORT))
            cadence_rpm = None if fault == Fault.NOT_SEEN else 60 / duration_s
            stamp_ns = origin_ns + to_ns(float(self.tops_s[turn + 1]))
            values: dict[str, Any] = found.get(turn, {})
            if values:
                values["power_w"] = values["mean_torque_nm"] * TURN / duration_s
                for name, curves_nm in (("torque_nm", self.curves_nm), ("sigma_nm", self.curve_sigmas_nm)):
                    values[name] = tuple(curves_nm[turn, np.isfinite(curves_nm[turn])].tolist())
            revolutions.append(
                Revolution(stamp_ns, turn + 1, self.side, fault.word, duration_s, cadence_rpm, **values)
            )
        return revolutions
