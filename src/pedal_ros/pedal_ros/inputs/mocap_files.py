"""C3D and TRC files."""

import csv
import re
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sport_core.camera import Floats
from sport_core.errors import InputError
from sport_core.tables import MAX_TABLE_BYTES, read_text

METRES = {"mm": 1e-3, "cm": 1e-2, "m": 1.0}
C3D_KEY, C3D_BLOCK = 0x50, 512


class Capture(NamedTuple):
    time_s: Floats
    names: list[str]
    points_m: Floats
    """By time, marker and axis; NaN where a marker was hidden."""
    up_axis: int
    """By the format's custom."""


def read_capture(path: Path) -> Capture:
    capture = _read_c3d(path) if path.suffix.lower() == ".c3d" else _read_trc(path)
    capture.points_m[~capture.points_m.any(axis=2)] = np.nan  # many systems write a hidden marker as 0, 0, 0
    if len(capture.time_s) < 2 or not (np.diff(capture.time_s) > 0).all():
        raise InputError(path, "its times do not increase" if len(capture.time_s) > 1 else "holds no frames")
    return capture


def _metres(unit: str, path: Path) -> float:
    if (scale := METRES.get(unit.strip().lower())) is None:
        raise InputError(path, f"its unit is '{unit[:20]}'; known: {', '.join(METRES)}")
    return scale


def _read_c3d(path: Path) -> Capture:
    import ezc3d

    with path.open("rb") as file:
        head = file.read(C3D_BLOCK)
    if len(head) < C3D_BLOCK or head[1] != C3D_KEY:
        raise InputError(path, "not a C3D file")
    if (size := path.stat().st_size) > MAX_TABLE_BYTES:
        raise InputError(path, f"larger than {MAX_TABLE_BYTES // 10**6} MB")
    # ezc3d does not notice that a file is cut short.
    words = min((struct.unpack_from(f"{order}9H", head) for order in "<>"), key=lambda words: words[8])
    if size < C3D_BLOCK * words[8]:
        raise InputError(path, "the C3D file is cut short")
    try:
        c3d = ezc3d.c3d(str(path))
    except (OSError, ValueError, RuntimeError, IndexError, MemoryError) as error:
        raise InputError(path, f"the C3D file is damaged: {error}") from None
    point = c3d["parameters"]["POINT"]
    points = c3d["data"]["points"][:3].transpose(2, 1, 0) * _metres([*point["UNITS"]["value"], "mm"][0], path)
    if len(points) < (promised := words[4] - words[3] + 1):
        raise InputError(path, f"the C3D file is cut short: it has {len(points)} of {promised} frames")
    if not (rate_hz := c3d["header"]["points"]["frame_rate"]) > 0:
        raise InputError(path, "the C3D file states no frame rate")
    names = [*point["LABELS"]["value"], *[""] * points.shape[1]][: points.shape[1]]
    return Capture(np.arange(len(points)) / rate_hz, names, points, 2)


def _read_trc(path: Path) -> Capture:
    """The time column is believed: the header's rate is sometimes that of the force plates."""
    lines = [line for line in read_text(path).splitlines() if line.strip(' \t,;"')]
    starts = [line.lstrip('" \t').lower()[:6] for line in lines[:30]]
    try:
        keys, header = starts.index("datara"), starts.index("frame#")
        separator = next(mark for mark in "\t;," if mark in lines[header])
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
        unit = rows[keys + 1][[key.lower() for key in rows[keys]].index("units")]
    except (StopIteration, ValueError, IndexError, csv.Error):
        raise InputError(path, "not a TRC file: it lacks the lines DataRate and Frame#") from None
    names = [name for name in rows[header][2:] if name]
    data = [row for row in rows[header + 1 :] if re.match(r"\d", row[0])]
    values = np.full((len(data), 2 + 3 * len(names)), np.nan)
    for number, row in enumerate(data):
        try:
            cells = [float(cell.replace(",", ".") or "nan") for cell in row[: values.shape[1]]]
        except ValueError as error:
            raise InputError(path, f"frame {row[0][:20]}: {str(error)[:80]}") from None
        values[number, : len(cells)] = cells
    values[np.isinf(values)] = np.nan
    return Capture(
        values[:, 1], names, values[:, 2:].reshape(len(data), len(names), 3) * _metres(unit, path), 1
    )
