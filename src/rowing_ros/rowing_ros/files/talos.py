"""The log of Talos Rowing, a phone app: ``wall_clock_ms TYPE sensor_time values@@`` on each line."""

import re

import numpy as np

from rowing_ros.recording import Floats, Motion, Recording, Track
from sport_core.errors import InputError
from sport_core.sheet import Sheet

LINE = re.compile(r"\s*\d+ [A-Z_]+ -?\d+ .*@@\s*")


def is_talos(sheet: Sheet) -> bool:
    return any(LINE.fullmatch(line[:1000]) for line in sheet.lines[:20])


def _rows(sheet: Sheet, kind: str, values: int) -> Floats:
    """The wall clock, the sensor's clock and the first values. A line that was cut off has no ``@@``."""
    rows = []
    for number, line in enumerate(sheet.lines, 1):
        words = line.replace(",", " ").split()
        if words[1:2] == [kind] and words[-1].endswith("@@"):
            try:
                rows.append([float(words[place].rstrip("@")) for place in (0, *range(2, 3 + values))])
            except (ValueError, IndexError):
                raise InputError(sheet.path, f"line {number}: {kind} needs {values} numbers") from None
    table = np.array(rows).reshape(-1, 2 + values)
    return np.asarray(table[np.isfinite(table).all(axis=1)])


def read_talos(sheet: Sheet) -> Recording:
    accel, fixes = _rows(sheet, "ACCEL", 3), _rows(sheet, "GPS", 4)
    if len(accel) < 2:
        raise InputError(sheet.path, "a Talos log without ACCEL lines")
    accel = accel[np.argsort(accel[:, 1], kind="stable")]
    time_s = accel[:, 1] / 1e9
    # A fix carries the satellites' time, so it is placed by when the phone heard it.
    fix_time_s = fixes[:, 0] / 1e3 + np.median(time_s - accel[:, 0] / 1e3)
    tracks = (Track(fix_time_s, speed_m_s=fixes[:, 5], place_deg=fixes[:, 2:4]),) * (len(fixes) > 1)
    return Recording(
        sheet.path, "Talos Rowing", len(accel), motion=Motion(time_s, accel[:, 2:]), tracks=tracks
    )
