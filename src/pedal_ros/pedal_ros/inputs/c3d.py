"""The markers of a C3D file. The usual library for it crashes the process on a damaged one."""

import math
import struct
from pathlib import Path
from typing import Any

import numpy as np

from sport_core.camera import Floats
from sport_core.errors import InputError

MOST_BYTES = 500_000_000
KEY, BLOCK = 0x50, 512
INTEL, DEC, MIPS = 84, 85, 86
TEXT, WORD, REAL = -1, 2, 4  # a value's type is its size in bytes
LAST_COUNTABLE_FRAME = 65_535


class _File:
    def __init__(self, data: bytes) -> None:
        self.data, start = data, BLOCK * (data[0] - 1)
        if start <= 0 or (processor := data[start + 3]) not in (INTEL, DEC, MIPS):
            raise ValueError("its parameters are missing")
        self._order, self._is_dec = ">" if processor == MIPS else "<", processor == DEC
        self._places = self._parameter_places(start + 4)

    def words(self, at: int, count: int, kind: str = "u2") -> Any:
        return np.frombuffer(self.data, self._order + kind, count, at)

    def reals(self, at: int, count: int) -> Any:
        if self._is_dec:  # IEEE's with the halves swapped and another bias
            return (
                np.ascontiguousarray(self.words(at, 2 * count).reshape(-1, 2)[:, ::-1]).view("<f4")[:, 0] / 4
            )
        return self.words(at, count, "f4")

    def _parameter_places(self, at: int) -> dict[str, int]:
        groups, places = {}, {}
        end = min(len(self.data) - 4, at + 255 * BLOCK)
        while at < end and self.data[at]:
            length, group = struct.unpack_from("bb", self.data, at)
            link = at + 2 + abs(length)  # a negative length marks it as locked
            name = self.data[at + 2 : link].decode("latin-1").upper()
            if group < 0:
                groups[-group] = name
            else:
                places[group, name] = link + 2
            step = int(self.words(link, 1)[0])
            at = link + step if step else end
        return {f"{groups.get(group)}:{name}": place for (group, name), place in places.items()}

    def _parameter(self, name: str) -> tuple[int, list[int], int]:
        """Its type, its dimensions, and where its values begin."""
        if (at := self._places.get(name)) is None:
            return 0, [], 0
        kind, count = struct.unpack_from("bB", self.data, at)
        return kind, list(self.data[at + 2 : at + 2 + count]), at + 2 + count

    def numbers(self, name: str) -> list[float]:
        kind, shape, at = self._parameter(name)
        read = self.reals if kind == REAL else self.words
        return list(read(at, min(math.prod(shape), 2)).tolist()) if kind in (WORD, REAL) else []

    def texts(self, name: str) -> list[str]:
        kind, shape, at = self._parameter(name)
        length, count = (*shape, 1, 1)[:2]
        cells = (self.data[at + n * length : at + (n + 1) * length] for n in range(count * (kind == TEXT)))
        return [cell.decode(errors="replace").strip(" \0") for cell in cells]


def read_c3d(path: Path) -> tuple[Floats, list[str], Floats, str]:
    """Times, names, points by time, marker and axis, and their unit."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(path, f"larger than {MOST_BYTES // 10**6} MB, the limit for a C3D file")
    data = path.read_bytes()
    if len(data) < BLOCK or data[1] != KEY:
        raise InputError(path, "not a C3D file")
    try:
        with np.errstate(all="ignore"):
            file = _File(data)
            points = _points(file, path)
            rates_hz = [*file.numbers("POINT:RATE"), float(file.reals(20, 1)[0])]
            names = [name for part in ("", "2", "3", "4") for name in file.texts(f"POINT:LABELS{part}")]
            unit = next(filter(None, file.texts("POINT:UNITS")), "mm")
    except (ValueError, IndexError, struct.error):
        raise InputError(path, "the C3D file is damaged or cut short") from None
    if (rate_hz := next((rate for rate in rates_hz if 0.1 <= rate <= 100_000), None)) is None:
        raise InputError(path, "the C3D file states no frame rate")
    return np.arange(len(points)) / rate_hz, (names + [""] * points.shape[1])[: points.shape[1]], points, unit


def _points(file: _File, path: Path) -> Floats:
    _, markers, analogs, first, last, _, _, _, block = file.words(0, 9).tolist()
    scale, start, row = float(file.reals(12, 1)[0]), BLOCK * (block - 1), 4 * markers + analogs
    if not markers:
        raise InputError(path, "the C3D file holds no markers")
    held = max(len(file.data) - start, 0) // (row * (REAL if scale < 0 else WORD))
    begun, ended = (file.numbers(f"TRIAL:ACTUAL_{end}_FIELD") for end in ("START", "END"))
    if len(begun) == len(ended) == 2 and ended[1]:  # a long trial's numbers, in two words each
        frames = int(np.nan_to_num(np.subtract(ended, begun) @ (1, 2**16))) + 1
    else:
        frames = held if last == LAST_COUNTABLE_FRAME else last - first + 1
    if held < frames:
        raise InputError(path, f"the C3D file is cut short: it has {held} of {frames:.9g} frames")
    count = max(frames, 0) * row
    values = file.reals(start, count) if scale < 0 else file.words(start, count, "i2")
    values = values.reshape(-1, row)[:, : 4 * markers].reshape(-1, markers, 4)
    points: Floats = values[..., :3].astype(float) * (1 if scale < 0 else scale)
    points[(values[..., 3] < 0) | ~np.isfinite(points).all(axis=2)] = np.nan  # a negative residual: unseen
    return points
