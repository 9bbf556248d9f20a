"""CSV files of markers, of a gyroscope and of the brake."""

import math
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from pedal_ros.brake import BrakeLog
from pedal_ros.tracks import GyroTrack, MarkerTrack
from sport_core.camera import Floats
from sport_core.errors import InputError
from sport_core.tables import Table

MOST_MARKERS = 8
MOST_ROWS = 3_000_000
LARGEST_VALUE = 1e12
MARKER_COLUMNS = [f"{axis}{n}_px" for n in range(1, MOST_MARKERS + 1) for axis in "xy"]
GYRO_UNITS = {"rad_s": 1.0, "deg_s": np.pi / 180}
GYRO_COLUMNS = {f"gyro_{axis}_{unit}": scale for unit, scale in GYRO_UNITS.items() for axis in "xyz"}
FORCE_COLUMNS = [f"accel_{axis}_m_s2" for axis in "xyz"]
BRAKE_COLUMNS = ["brake_torque_nm", "force_n", "power_w", "cadence_rpm", "development_m"]


def read_series(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, Floats]:
    """`time_s` and those of the other columns that the file has, in the order of time."""
    table = Table(path, ["time_s", *required], optional)
    timed = (row for row in table.numbers() if not math.isnan(row[0]))
    values = np.fromiter(chain.from_iterable(islice(timed, MOST_ROWS + 1)), float).reshape(
        -1, len(table.columns)
    )
    if not 0 < len(values) <= MOST_ROWS:
        raise InputError(path, f"has over {MOST_ROWS:,} rows" if len(values) else "has no rows with a time")
    if (np.abs(values) > LARGEST_VALUE).any():
        raise InputError(path, f"holds a number beyond {LARGEST_VALUE:g}")
    values = values[np.argsort(values[:, 0], kind="stable")]
    repeated = np.flatnonzero(np.diff(values[:, 0]) == 0)
    for row in repeated:
        if not np.array_equal(values[row], values[row + 1], equal_nan=True):
            raise InputError(path, f"has two different rows for the time {values[row, 0]:g} s")
    return dict(zip(table.columns, np.delete(values, repeated, axis=0).T, strict=True))


def read_track(path: Path) -> MarkerTrack | GyroTrack:
    series = read_series(path, [], [*MARKER_COLUMNS, *GYRO_COLUMNS, *FORCE_COLUMNS])
    time_s = series["time_s"]
    if gyro := {name[5]: series[name] * scale for name, scale in GYRO_COLUMNS.items() if name in series}:
        force = [series.get(name, np.full(len(time_s), np.nan)) for name in FORCE_COLUMNS]
        turn = [gyro.get(axis, np.zeros(len(time_s))) for axis in "xyz"]
        return GyroTrack(time_s, np.column_stack(turn), np.column_stack(force))
    if missing := [name for name in MARKER_COLUMNS[:4] if name not in series]:
        raise InputError(
            path, f"has neither a gyroscope (gyro_z_rad_s) nor the markers' {', '.join(missing)}"
        )
    pairs = zip(MARKER_COLUMNS[::2], MARKER_COLUMNS[1::2], strict=True)
    points = np.column_stack([series[x] + 1j * series[y] for x, y in pairs if x in series and y in series])
    return MarkerTrack(time_s, points[:, :2], points[:, 2:])


def read_brake_table(path: Path) -> BrakeLog:
    series = read_series(path, [], BRAKE_COLUMNS)
    if not series.keys() & BRAKE_COLUMNS[:3]:
        raise InputError(path, f"has none of the columns {', '.join(BRAKE_COLUMNS[:3])}")
    unknown = np.full(len(series["time_s"]), np.nan)
    return BrakeLog(series["time_s"], *(series.get(name, unknown) for name in BRAKE_COLUMNS))
