"""The lines of text that live sensors send."""

import math
import re
from collections.abc import Callable
from functools import reduce
from operator import xor

import numpy as np

from rowing_ros.files.units import converted
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError

SKIP = "-"
MOST_DRIFT = 2e-4
RESTART_S = 2.0
KNOT_M_S = 1852 / 3600


class LineFormat:
    """Numbers in a fixed order, between commas, semicolons or spaces."""

    def __init__(self, fields: str, is_known: Callable[[str], object]) -> None:
        specs = [field.strip().partition(":") for field in fields.split(",")]
        self.names = [name for name, _, _ in specs]
        if strange := [name for name in self.names if name not in (SKIP, "time_s") and not is_known(name)]:
            raise InputError("fields", f"'{strange[0]}' is not a value of this sensor")
        try:
            self._factors = [float(converted(np.ones(1), unit, name)[0]) for name, _, unit in specs]
        except ValueError as error:
            raise InputError("fields", error) from None
        self._offset_s: float | None = None
        self._last_s = 0.0

    def parse(self, line: str, arrived_ns: int) -> tuple[int, dict[str, float]]:
        """The stamp, and the values. An empty cell is NaN."""
        cells = re.split(r"\s*[,;]\s*|\s+", line.strip())
        try:
            values = {
                name: float(cell or "nan") * factor
                for name, factor, cell in zip(self.names, self._factors, cells, strict=True)
                if name != SKIP
            }
        except ValueError:
            raise InputError(
                f"'{line[:60]}'", f"not the {len(self.names)} values that fields lists"
            ) from None
        time_s = values.get("time_s", math.nan)
        return self._stamp_ns(time_s, arrived_ns) if math.isfinite(time_s) else arrived_ns, values

    def _stamp_ns(self, time_s: float, arrived_ns: int) -> int:
        """The device's time on our clock. Lines come late and in bursts, but never early."""
        offset_s, step_s = to_s(arrived_ns) - time_s, time_s - self._last_s
        if self._offset_s is not None and step_s >= 0 and offset_s - self._offset_s < RESTART_S:
            # Slewed, not stepped, so that stamps keep their order while a burst is caught up with.
            offset_s = min(max(offset_s, self._offset_s - step_s / 2), self._offset_s + MOST_DRIFT * step_s)
        self._offset_s, self._last_s = offset_s, time_s
        return to_ns(time_s + offset_s)


def parse_nmea(line: str) -> tuple[float, float, float] | None:
    """Latitude, longitude and speed from an RMC sentence. None for other sentences, and without a fix."""
    sentence = re.search(r"\$(\w\wRMC,[^*$]*)\*([0-9A-Fa-f]{2})", line)
    if not sentence:
        return None
    cells = sentence[1].split(",")
    try:
        if reduce(xor, sentence[1].encode()) != int(sentence[2], 16):
            raise ValueError
        if cells[2] != "A":
            return None
        latitude_deg, longitude_deg = (
            (float(value) // 100 + float(value) % 100 / 60) * (-1 if half in ("S", "W") else 1)
            for value, half in (cells[3:5], cells[5:7])
        )
        return latitude_deg, longitude_deg, float(cells[7] or "nan") * KNOT_M_S
    except (ValueError, IndexError):
        raise InputError(f"'{line[:60]}'", "a damaged NMEA sentence") from None
