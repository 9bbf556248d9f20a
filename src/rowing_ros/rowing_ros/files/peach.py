"""Peach PowerLine: a whole export in sections, or its table of traces alone."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rowing_ros.files.block import Block
from rowing_ros.recording import KGF_N, MOST_SEATS, Floats, Motion, Oar, Recording, Rig, Track, side_of
from rowing_ros.signals import LONGEST_GAP_S
from sport_core.errors import InputError
from sport_core.notation import number_or_nan
from sport_core.sensors import EARTH_RADIUS_M
from sport_core.sheet import SEPARATORS, Header, Sheet
from sport_core.text import column_name

SECTION = "====="
GATE = re.compile(r"(?:([ps])_)?gate(angle|forcex)")
ATTITUDE = ["roll_angle", "pitch_angle", "yaw_angle"]
PARAMETERS = {
    "length_m": ("oar_length", 0.01),
    "inboard_m": ("oar_inboard", 0.01),
    "catch_force_n": ("drive_start", KGF_N),
    "finish_force_n": ("recovery", KGF_N),
}


def _plain_number(cell: str) -> str:
    """A spreadsheet may have made ``1.0`` of a seat."""
    number = number_or_nan(cell)
    return f"{number:.10g}" if np.isfinite(number) else cell


class PeachExport:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._openings = [n for n, text in enumerate(sheet.lines) if SECTION in text[:8]]
        if self._openings:
            separator = max(SEPARATORS, key="".join(sheet.lines[n] for n in self._openings).count)
            self._headers = [sheet.header(sheet.after(line), separator) for line in self._openings]
        else:
            self._headers = sheet.headers
        self._traces = next(
            (h for h in self._headers if "time" in h.names and any(map(GATE.fullmatch, h.names))), None
        )

    @property
    def recognised(self) -> bool:
        return bool(self._traces or any("peachtime" in header.names for header in self._headers))

    def _lines(self, header: Header) -> list[int]:
        end = next((line for line in self._openings if line > header.line), self._sheet.end(header))
        return list(self._sheet.filled(header.line + 1, end))

    def table(self, *names: str, wanted: "re.Pattern[str] | None" = None) -> pd.DataFrame:
        """The data section with these channels, in order of time, with columns (channel, seat).

        It holds those channels alone, and any that match `wanted`.
        """
        header = next((h for h in self._headers if {"time", *names} <= set(h.names)), None)
        if header is None or len(lines := self._lines(header)) < 2:
            return pd.DataFrame()
        seats = dict(enumerate(map(_plain_number, self._sheet.cells(lines[0], header.separator))))
        places = [
            p for p, n in enumerate(header.names) if n in ("time", *names) or (wanted and wanted.fullmatch(n))
        ]
        block = Block(self._sheet, header, lines[1:], places)
        table = pd.DataFrame({(header.names[p], seats.get(p, "")): block.numbers(p) for p in places})
        table.index = (
            table["time"].iloc[:, 0].to_numpy() / 1000 if table["time"].ndim > 1 else table["time"] / 1000
        )
        return table[table.index.notna()].sort_index(kind="stable")

    def _settings(self, title: str) -> Iterator[list[str]]:
        for opening, header in zip(self._openings, self._headers, strict=False):
            if column_name(self._sheet.lines[opening]).startswith(title):
                yield from (
                    [*self._sheet.cells(line, header.separator), "", ""] for line in self._lines(header)
                )

    def _rig(self, sculling: bool) -> Rig:
        given = {column_name(row[0]): row[1] for row in self._settings("parameter_info")}
        values: dict[str, Any] = {}
        for name, (key, factor) in PARAMETERS.items():
            if cell := given.get(("scull_" if sculling else "sweep_") + key):
                values[name] = factor * number_or_nan(cell)
                if not values[name] > 0:
                    raise InputError(self._sheet.path, f"Parameter Info gives '{cell[:40]}' for {key}")
        return replace(Rig.usual(sculling), **values)

    def _ground(self) -> Iterator[Track]:
        """Its `lat` and `long` are metres east and north of a place that stands in the second header row."""
        fixes = self.table("lat", "long")
        if len(fixes) > 2:
            fixes = fixes[~fixes.index.duplicated()]
            place_m = np.column_stack([fixes["long"], fixes["lat"]])
            # The filler row repeats a fix under another time.
            fresh = ~pd.DataFrame(place_m).duplicated(keep="first").to_numpy() | (
                fixes.index % 1 == np.median(fixes.index % 1)
            )
            origin = [number_or_nan(s) for n, s in fixes if n != "time"]
            origin_deg = np.nan_to_num(origin[:2])
            place_deg = origin_deg + np.degrees(place_m / EARTH_RADIUS_M) / [
                1,
                np.cos(np.radians(origin_deg[0])),
            ]
            yield Track(fixes.index.to_numpy(float)[fresh], place_deg=place_deg[fresh])

    def recording(self) -> Recording:
        path = self._sheet.path
        if self._traces is None:
            raise InputError(path, "a PowerLine export without its Periodic section; export the traces too")
        first_gate = next(filter(GATE.fullmatch, self._traces.names))
        table = self.table(
            first_gate, wanted=re.compile(f"{GATE.pattern}|speed|distance|accel|{'|'.join(ATTITUDE)}")
        )
        if len(table) < 2:
            raise InputError(path, "a PowerLine export with no rows of traces")
        time_s = table.index.to_numpy(float)
        if not 0.001 <= np.median(np.diff(time_s)) <= LONGEST_GAP_S:
            raise InputError(path, "Time must count milliseconds, without separators between the thousands")

        def channel(name: str, seat: str | None = None) -> Floats:
            key = next((key for key in table if key[0] == name and seat in (None, key[1])), None)
            return np.full(len(table), np.nan) if key is None else table[key].to_numpy(float)

        sides = {_plain_number(row[0]): side_of(row[1]) for row in self._settings("rig_info")}
        oars = []
        for name, seat in table:
            if (gate := GATE.fullmatch(name)) and gate[2] == "angle":
                if number_or_nan(seat) not in range(1, MOST_SEATS + 1):
                    raise InputError(
                        path, f"the row below GateAngle must give each column's seat, from 1 to {MOST_SEATS}"
                    )
                force_n = KGF_N * channel(name.replace("angle", "forcex"), seat)
                side = side_of(gate[1]) if gate[1] else sides.get(seat, "")
                oars.append(Oar(int(seat), side, time_s, channel(name, seat), force_n))
        oars.sort(key=lambda oar: (oar.seat, oar.side))
        sculling = any(name.startswith(("p_gate", "s_gate")) for name, _ in table)
        unknown, distance_m, speed_m_s = channel(""), channel("distance"), channel("speed")
        accel = np.column_stack([channel("accel"), unknown, unknown])
        motion = Motion(
            time_s, accel, attitude_deg=np.column_stack(list(map(channel, ATTITUDE))), in_boat_axes=True
        )
        # Without an impeller, Speed swings about zero and Distance stands still.
        moved = pd.Series(distance_m).diff().sum() > 1
        tracks = [Track(time_s, True, speed_m_s, distance_m)] * bool(moved) + list(self._ground())
        return Recording(
            path, "Peach PowerLine", len(table), tuple(oars), self._rig(sculling), motion, tuple(tracks)
        )
