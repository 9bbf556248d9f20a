"""Plain CSV from any IMU, GPS or oarlock logger: under our column names, or with a map to them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from rowing_ros.columns import ACCEL, GYRO, OAR_COLUMN, PLACE
from rowing_ros.features.crew import BOAT, OAR
from rowing_ros.files.layouts import Export, Layout
from rowing_ros.recording import MOST_SEATS, Floats, Motion, Oar, Recording, Track, side_of
from sport_core.errors import InputError
from sport_core.settings import validated
from sport_core.sheet import Sheet
from sport_core.yaml_files import read_guarded, with_our_keys

MOST_MAP_BYTES = 100_000
TRACE_NAMES = {"time_s", "seat", "side", "speed_m_s", "water_speed_m_s", "distance_m", *ACCEL, *GYRO, *PLACE}
LOG_NAMES = {"count", "interval", "water_distance_m", "heart_rate_bpm", *BOAT, *OAR}


def is_trace_name(name: str) -> bool:
    return name in TRACE_NAMES or bool(OAR_COLUMN.fullmatch(name))


def mapped_layouts(path: Path) -> list[Layout]:
    """One map, or several under names of their own. One with `rate_spm` has a row for each stroke."""
    if not isinstance(listed := read_guarded(path, MOST_MAP_BYTES), dict):
        raise InputError(path, "expected YAML of the form 'ours: theirs'")
    maps = listed if all(isinstance(value, dict) for value in listed.values()) else {"mapped CSV": listed}
    layouts = [
        validated(Layout, {"device": str(name), "needs": with_our_keys(needs, path)}, path)
        for name, needs in maps.items()
    ]
    for layout in layouts:
        if strange := [name for name in layout.needs if not is_trace_name(name) and name not in LOG_NAMES]:
            raise InputError(path, f"{strange[0]} is none of our column names; write 'ours: theirs'")
        if "time_s" not in layout.needs:
            raise InputError(path, f"{layout.device} does not say which column is time_s")
    return layouts


def plain_export(sheet: Sheet) -> Export | None:
    """Of a file whose columns have our names already."""
    headers = (sheet.renamed(header, is_trace_name) for header in sheet.headers)
    header = next((header for header in headers if "time_s" in header.names), None)
    names = [name for name in header.names if is_trace_name(name)] if header else []
    if (
        not header
        or {"stroke", "segment", "rate_spm"} & set(header.names)
        or set(names) <= {"time_s", "seat", "side", "distance_m"}
    ):
        return None
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(sheet.path, f"has two columns named {repeated[0]}")
    return Export(sheet, Layout(device="plain CSV", needs={name: name for name in names}), header)


def read_traces(export: Export) -> Recording:
    path, table = export.sheet.path, export.table()
    rows, table = len(table), table[table["time_s"].notna()].sort_values("time_s", kind="stable")
    if table.empty:
        raise InputError(path, "no row has a time")

    def group(names: list[str]) -> Floats | None:
        if (there := [name for name in names if name in table]) and there != names:
            raise InputError(path, f"has {there[0]}, so it needs all of {', '.join(names)}")
        return table[names].to_numpy(float) if there else None

    def column(name: str) -> Floats | None:
        return table[name].to_numpy(float) if name in table else None

    time_s, accel, place = table["time_s"].to_numpy(float), group(ACCEL), group(PLACE)
    if place is not None:
        place = np.where((place == 0).all(axis=1, keepdims=True), np.nan, place)  # no fix yet
    tracks = (
        Track(time_s, False, column("speed_m_s"), column("distance_m"), place),
        Track(time_s, True, column("water_speed_m_s")),
    )
    return Recording(
        path,
        export.layout.device,
        rows,
        oars=tuple(_oars(table, path)),
        motion=None if accel is None else Motion(time_s, accel, group(GYRO)),
        tracks=tuple(
            t for t in tracks if any(v is not None for v in (t.speed_m_s, t.distance_m, t.place_deg))
        ),
    )


def _oars(table: pd.DataFrame, path: Path) -> Iterator[Oar]:
    """A seat and a side stand in a column's name, or else in columns of their own."""
    sides = table["side"] if "side" in table else pd.Series("", table.index)
    seats = table["seat"] if "seat" in table else pd.Series(1, table.index)
    if strange := [word for word in sides.unique() if word and side_of(word) not in ("port", "starboard")]:
        raise InputError(path, f"the side '{strange[0][:40]}' is neither port nor starboard")
    if not seats.isin(range(1, MOST_SEATS + 1)).all():
        raise InputError(path, f"every row needs a seat, from 1 in the bow to at most {MOST_SEATS}")
    for name in table:
        if (named := OAR_COLUMN.fullmatch(name)) and named[3] == "angle_deg":
            if named[1] and not 1 <= int(named[1]) <= MOST_SEATS:
                raise InputError(
                    path, f"has {name}, but seats count from 1 in the bow to at most {MOST_SEATS}"
                )
            force = name.removesuffix("angle_deg") + "force_n"
            for (seat, side), rows in table.groupby(
                [seats, sides.map({s: side_of(s) for s in sides.unique()})]
            ):
                force_n = rows[force].to_numpy(float) if force in rows else np.full(len(rows), np.nan)
                traces = rows["time_s"].to_numpy(float), rows[name].to_numpy(float), force_n
                yield Oar(int(named[1] or seat), named[2] or side, *traces)
