"""From a sensor's axes to the boat's, however it is mounted."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from rowing_ros.recording import Floats, Ints, Motion
from rowing_ros.signals import RATE_HZ, BoatSignals, Grid, integral, per_second, samples, smoothed

MOVED_DEG = 20.0
SHORTEST_MOUNT_S = 6.0
HALF_GRAVITY_M_S2 = 4.9
DRIFT_S = 5.0
CLEAR_SKEW = 0.7


def boat_signals(motion: Motion | None, grid: Grid, catches: Sequence[int] = ()) -> BoatSignals:
    """`catches` are the oars', as indices of the grid."""
    accel, attitude = np.full((2, grid.size, 3), np.nan)
    if motion is None:
        return BoatSignals(*accel.T, *attitude.T)
    measured = grid.take(motion.time_s, motion.accel_m_s2)
    if motion.in_boat_axes:
        if motion.attitude_deg is not None:
            attitude = grid.take(motion.time_s, _unwrapped(motion.attitude_deg))
        return BoatSignals(*measured.T.copy(), *attitude.T.copy())
    turn = None if motion.turn_rad_s is None else grid.take(motion.time_s, motion.turn_rad_s)
    for mount in _mounts(measured):
        gravity = np.nanmean(measured[mount], axis=0)
        within = np.array([n - mount.start for n in catches if mount.start <= n < mount.stop], np.intp)
        axes = _boat_axes(measured[mount] - gravity, gravity, within)
        accel[mount] = (measured[mount] - gravity) @ axes.T
        if turn is not None:
            attitude[mount] = _attitude_deg(turn[mount] @ axes.T, accel[mount, 1], gravity)
    return BoatSignals(*accel.T.copy(), *attitude.T.copy())


def _unwrapped(attitude_deg: Floats) -> Floats:
    unwrapped = attitude_deg.copy()
    for column in unwrapped.T:
        known = np.isfinite(column)
        column[known] = np.unwrap(column[known], period=360)
    return unwrapped


def _mounts(accel_m_s2: Floats) -> Iterator[slice]:
    """The stretches in which the sensor stayed put. A phone is often started first and stowed after."""
    known = np.flatnonzero(np.isfinite(accel_m_s2).all(axis=1))
    if len(known) < samples(2):
        return
    seconds = known[::RATE_HZ]
    gravity = smoothed(accel_m_s2, 1.5)[seconds]
    cuts, first = [known[0]], 0
    if np.median(np.linalg.norm(gravity, axis=1)) > HALF_GRAVITY_M_S2:
        up = gravity / np.linalg.norm(gravity, axis=1, keepdims=True).clip(1e-9)
        for second in range(len(up)):
            if up[second] @ up[first] < np.cos(np.radians(MOVED_DEG)):
                cuts.append(seconds[first := second])
    settling = samples(2)
    for start, end in pairwise([*cuts, known[-1] + 1]):
        start, end = start + settling * (start > known[0]), end - settling * (end <= known[-1])
        heard = np.searchsorted(known, end) - np.searchsorted(known, start)
        if heard >= min(samples(SHORTEST_MOUNT_S), len(known)):
            yield slice(start, end)


def _boat_axes(accel_m_s2: Floats, gravity_m_s2: Floats, catches: Ints) -> Floats:
    """Rows: to the bow, to port and up. The last two are NaN if the sensor has taken gravity out."""
    rhythm = smoothed(accel_m_s2, 0.06) - smoothed(accel_m_s2, 2.0)
    has_gravity = np.linalg.norm(gravity_m_s2) > HALF_GRAVITY_M_S2
    up = gravity_m_s2 / np.linalg.norm(gravity_m_s2) if has_gravity else np.zeros(3)
    level = np.nan_to_num(rhythm - np.outer(rhythm @ up, up))
    bow = np.linalg.eigh(level.T @ level)[1][:, -1]
    if _points_astern(level @ bow, catches):
        bow = -bow
    return np.array([bow, np.cross(up, bow), up] if has_gravity else [bow, *np.full((2, 3), np.nan)])


def _points_astern(surge_m_s2: Floats, catches: Ints) -> bool:
    """A boat is checked at the catch. Without oars: its steepest change is a rise, or its extreme a check."""
    if len(catches):
        return bool(surge_m_s2[catches].mean() > 0)
    steepest, deepest = _skew(per_second(surge_m_s2)), _skew(surge_m_s2)
    return steepest < (0 if abs(steepest) > CLEAR_SKEW else deepest)


def _skew(values: Floats) -> float:
    values = values.clip(*np.quantile(values, [0.002, 0.998]))  # a knock must not decide
    return float(np.mean(values**3) / max(np.mean(values**2) ** 1.5, 1e-12))


def _attitude_deg(turn_rad_s: Floats, sway_m_s2: Floats, gravity_m_s2: Floats) -> Floats:
    """The gyroscope for what is quick. Roll's slow part is gravity's; pitch has none, as surge hides it."""
    known = np.isfinite(turn_rad_s)
    if not known.any():
        return turn_rad_s
    bias = np.median(np.nan_to_num(smoothed(turn_rad_s, 2.0))[known.any(axis=1)], axis=0)
    angles = np.where(known, integral(turn_rad_s - bias), np.nan)
    angles[:, :2] -= smoothed(angles[:, :2], DRIFT_S)
    angles[:, 0] += smoothed(sway_m_s2, DRIFT_S) / np.linalg.norm(gravity_m_s2)
    return np.degrees(angles)
