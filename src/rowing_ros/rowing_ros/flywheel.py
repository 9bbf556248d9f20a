"""Strokes, power and distance from the gaps between a flywheel's magnets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter
from scipy.signal import find_peaks

from rowing_ros.recording import Floats, Ints
from rowing_ros.signals import Grid, per_second, samples, smoothed
from rowing_ros.strokes import LONGEST_CYCLE_S, LONGEST_DRIVE_S, Drives
from rowing_ros.windows import Windows, at

BOAT_DRAG = 2.8  # W per (m/s)^3, which every monitor takes from Concept2
LEAST_WORK_J = 15.0
LEAST_SPEED_UP = 0.03
SHORTEST_CYCLE_S = 0.9


@dataclass(frozen=True)
class Rowed:
    strokes: pd.DataFrame
    totals: dict[str, float]
    force_curves_n: Floats | None


def row_flywheel(
    gaps_s: Floats, per_turn: int, inertia_kg_m2: float, drag: float | None, sprocket_m: float | None
) -> Rowed | None:
    """`drag` is in N m s^2. None if nobody rowed, or the wheel never coasted to show its drag."""
    time_s = np.concatenate([[0], np.cumsum(gaps_s)])
    if len(gaps_s) < 4 * per_turn + 4:
        return None
    grid = Grid.over(time_s)
    angle_rad = np.interp(grid.time_s, time_s, np.arange(len(time_s)) * 2 * np.pi / per_turn)
    spin_rad_s = _spin_rad_s(time_s, per_turn, grid)
    slowest, fastest = _speed_ups(spin_rad_s, inertia_kg_m2)
    if not len(fastest) or not (drag := drag or _drag(spin_rad_s, slowest, fastest, inertia_kg_m2)):
        return None

    torque_nm = inertia_kg_m2 * per_second(spin_rad_s) + drag * spin_rad_s**2
    pull = Windows(torque_nm, slowest - samples(0.3), fastest + samples(0.6))
    peak = Windows(torque_nm, slowest, fastest).highest_at()
    catch = np.fmin(pull.rises_through(0.1 * torque_nm[peak], peak), slowest).astype(int)
    finish = np.ceil(np.fmax(pull.falls_through(0.1 * torque_nm[peak], peak), fastest)).astype(int)
    drives = Drives.of(catch, finish, catch.astype(float), spin_rad_s)

    distance_m = (drag / BOAT_DRAG) ** (1 / 3) * (angle_rad - angle_rad[catch[0]])
    # Nobody is rowing once the wheel has been left for longer than a stroke.
    ends = np.minimum(np.append(catch[1:], grid.size - 1), catch + samples(LONGEST_CYCLE_S))
    ends[-1] = min(ends[-1], catch[-1] + samples(np.nan_to_num(drives.cycle_s[-1], nan=LONGEST_CYCLE_S)))
    steps_m, spans_s = distance_m[ends] - distance_m[catch], grid.time_s[ends] - grid.time_s[catch]
    work_j = Windows(torque_nm * spin_rad_s, catch, finish).integral()
    strokes = pd.DataFrame(
        {
            "time_s": grid.time_s[catch],
            "distance_m": np.cumsum(steps_m) - steps_m,
            "rate_spm": 60 / drives.cycle_s,
            "speed_m_s": steps_m / spans_s,
            "stroke_distance_m": steps_m,
            "drive_s": grid.time_s[finish] - grid.time_s[catch],
            "recovery_s": np.where(
                drives.follows, grid.time_s[catch] - grid.time_s[np.roll(finish, 1)], np.nan
            ),
            "work_j": work_j,
            "power_w": work_j / drives.cycle_s,
            "drag_factor": 1e6 * drag,
        }
    )
    curves_n = None
    if sprocket_m:
        force = Windows(torque_nm / sprocket_m, catch, finish)
        travel_m = (angle_rad[finish] - angle_rad[catch]) * sprocket_m
        strokes = strokes.assign(
            peak_force_n=force.max(), mean_force_n=force.mean(), handle_distance_m=travel_m
        )
        curves_n = at(torque_nm / sprocket_m, np.linspace(catch, finish, 50, axis=1))
    totals = {"strokes": len(catch), "distance_m": steps_m.sum(), "duration_s": spans_s.sum()}
    return Rowed(strokes, totals, curves_n)


def _spin_rad_s(time_s: Floats, per_turn: int, grid: Grid) -> Floats:
    """Over whole turns, which cancels the magnets' uneven spacing."""
    turn_s = time_s[per_turn:] - time_s[:-per_turn]
    middle_s = time_s[per_turn:] - turn_s / 2
    if np.median(turn_s) < 0.15:  # enough turns to a drive to outvote a missed or a doubled impulse
        turn_s = median_filter(turn_s, 2 * per_turn + 1, mode="nearest")
    spin_rad_s = np.where(turn_s < LONGEST_CYCLE_S, 2 * np.pi / turn_s, 0)
    return smoothed(np.interp(grid.time_s, middle_s, spin_rad_s), 0.03)


def _speed_ups(spin_rad_s: Floats, inertia_kg_m2: float) -> tuple[Ints, Ints]:
    """Where each drive's gain begins and ends. A nudge, or a ripple in the coasting, is too small."""
    longest = samples(LONGEST_DRIVE_S)
    peaks = find_peaks(np.append(spin_rad_s, 0), distance=samples(SHORTEST_CYCLE_S))[0]
    since = np.maximum(np.append(0, peaks[:-1]), peaks - longest)
    troughs = Windows(spin_rad_s, since, peaks).lowest_at()
    low, high = spin_rad_s[troughs], spin_rad_s[peaks]
    gains_j, real = inertia_kg_m2 * (high**2 - low**2) / 2, high - low > LEAST_SPEED_UP * high
    if real.any():  # on a slow wheel even a whole drive stores little
        real &= gains_j > min(LEAST_WORK_J, 0.3 * np.quantile(gains_j[real], 0.75))
    return troughs[real], peaks[real]


def _drag(spin_rad_s: Floats, slowest: Ints, fastest: Ints, inertia_kg_m2: float) -> float | None:
    """While the wheel coasts, the inverse of its speed grows at drag over inertia."""
    length = np.minimum(np.append(slowest[1:], len(spin_rad_s) - 1) - fastest, samples(LONGEST_DRIVE_S))
    coasts = length > samples(0.4)
    first, last = (fastest[coasts] + share * length[coasts] for share in (0.25, 0.8))
    inverse = 1 / spin_rad_s.clip(1e-3)
    slopes = (at(inverse, last) - at(inverse, first)) / (last - first) * samples(1)
    return float(inertia_kg_m2 * np.median(slopes)) if len(slopes) and np.median(slopes) > 0 else None
