"""C3D and TRC files."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pedal_ros.inputs.c3d import read_c3d
from pedal_ros.inputs.trc import read_trc
from sport_core.camera import Floats
from sport_core.errors import InputError

METRES = {"mm": 1e-3, "cm": 1e-2, "m": 1.0}


class Capture(NamedTuple):
    time_s: Floats
    names: list[str]
    points_m: Floats
    """By time, marker and axis; NaN where a marker was hidden."""
    up_axis: int
    """By the format's custom."""


def read_capture(path: Path) -> Capture:
    read, up_axis = (read_c3d, 2) if path.suffix.lower() == ".c3d" else (read_trc, 1)
    time_s, names, points, unit = read(path)
    capture = Capture(time_s, names, points * _metres(unit, path), up_axis)
    capture.points_m[~capture.points_m.any(axis=2)] = np.nan  # many systems write a hidden marker as 0, 0, 0
    if len(capture.time_s) < 2 or not (np.diff(capture.time_s) > 0).all():
        raise InputError(path, "its times do not increase" if len(capture.time_s) > 1 else "holds no frames")
    return capture


def _metres(unit: str, path: Path) -> float:
    if (scale := METRES.get(unit.strip().lower())) is None:
        raise InputError(path, f"its unit is '{unit[:20]}'; known: {', '.join(METRES)}")
    return scale
