"""Reads a table of distances from any sensor."""

import math
from array import array
from pathlib import Path

import numpy as np

from sport_core.camera import Floats
from sport_core.errors import InputError
from sport_core.notation import unit_of
from sport_core.tables import Table
from sport_core.text import tidy

REQUIRED = ("rider", "time_s", "distance_m", "sigma_m")
OPTIONAL = ("lateral_m", "lateral_sigma_m", "shared_sigma_m", "speed_m_s")
LATERAL_OTHERWISE = {"lateral", "lateral_cm", "lateral_mm", "lateral_ft"}
"""Were these skipped like other columns, a rider alongside would be judged as in line."""
MOST_RIDERS = 100_000
LARGEST = {"time_s": 4e9, "distance_m": 1e5, "sigma_m": 1e5, "lateral_m": 1e5, "speed_m_s": 100}


def read_distances(path: Path) -> tuple[dict[str, Floats], list[object]]:
    """Columns sorted by rider and time, and the riders' names. A row without a distance is no sample."""
    table = Table(path, REQUIRED, OPTIONAL)
    if "lateral_m" not in table.columns and (near := LATERAL_OTHERWISE.intersection(table.header)):
        raise InputError(path, f"has the column {min(near)}; give it in metres, as lateral_m")
    values, riders, number = array("d"), dict[str, int](), table.number
    units = [unit_of(name) for name in table.columns[1:]]
    for rider, *cells in table:
        row = [*map(number, cells, units)]
        if not math.isnan(row[1]):
            if not (rider := tidy(rider)) or math.isnan(row[0]) or not row[2] >= 0:
                raise table.error("a distance needs its rider, its time and a sigma of 0 or more")
            values.append(riders.setdefault(rider, len(riders)))
            values.extend(row)
            if len(riders) > MOST_RIDERS:
                raise table.error(f"more than {MOST_RIDERS:,} riders")
    if not values:
        raise InputError(path, "holds no distances")
    rows = np.frombuffer(values).reshape(-1, len(table.columns))
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    repeats = np.flatnonzero((rows[1:, :2] == rows[:-1, :2]).all(axis=1))
    if len(clashes := repeats[rows[repeats, 2] != rows[repeats + 1, 2]]):
        rider, time_s = list(riders)[int(rows[clashes[0], 0])], rows[clashes[0], 1]
        raise InputError(path, f"rider {rider} has two distances at {time_s:.10g} s")
    columns = dict(zip(table.columns, np.delete(rows, repeats, axis=0).T, strict=True))
    for name, column in columns.items():
        if (np.abs(column) > LARGEST.get(name, 1e9)).any():
            raise InputError(
                path, f"{name} reaches {np.nanmax(np.abs(column)):g}; is it in the unit of its name?"
            )
    return columns, _names(list(riders))


def _names(texts: list[str]) -> list[object]:
    """Numbers where all are, unless that would make two riders one."""
    whole = [text.removesuffix(".0") for text in texts]
    if all(text.isascii() and text.isdigit() and len(text) < 16 for text in whole):
        numbers: list[object] = [int(text) for text in whole]
        if len(set(numbers)) == len(texts):
            return numbers
    return list(texts)
