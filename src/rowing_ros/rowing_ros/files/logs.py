"""A device's own rows, made one row for each stroke, with running totals that never restart."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rowing_ros.files.layouts import Export
from rowing_ros.phases import course_turns, phases
from rowing_ros.progress import GROUND, WATER, impeller_worked, metres_of
from rowing_ros.recording import BOTH, FASTEST_M_S, MOST_SEATS, NO_SEAT, Floats, Recording, side_of
from rowing_ros.strokes import LONGEST_CYCLE_S
from sport_core.errors import InputError
from sport_core.notation import number_or_nan

NEVER_ZERO = [
    "rate_spm",
    "heart_rate_bpm",
    "power_w",
    "work_j",
    "drag_factor",
    "drive_s",
    "recovery_s",
    "handle_distance_m",
    "mean_force_n",
    "peak_force_n",
    "peak_force_share",
    "speed_m_s",
    "arc_deg",
]
WORKING = [
    "order",
    "count",
    "interval",
    "water_distance_m",
    "water_speed_m_s",
    "latitude_deg",
    "longitude_deg",
    "duty_share",
]
EPOCH_S = 1e8
MOST_ROWS, LONGEST_DAYS = 200_000, 30
HIGHEST_RATE_SPM = 80
LONGEST_SCULL_CM = 330
CURVE_POINTS, FEWEST_CURVE_POINTS = 101, 16


def read_log(export: Export) -> Recording:
    if len(export.lines) > MOST_ROWS:
        raise InputError(export.sheet.path, f"has more than {MOST_ROWS:,} rows, the limit for a device's log")
    layout, facts, table = export.layout, export.facts(), export.table()
    length_cm = number_or_nan(facts.get("oar_length_cm", ""))
    sculling = length_cm < LONGEST_SCULL_CM
    if (seat := number_or_nan(facts.get("seat", ""))) in range(MOST_SEATS + 1):
        table = table.assign(seat=int(seat), side=BOTH if sculling else side_of(facts.get("side", "")))
    if layout.slips:
        table["slip_rule"] = layout.slips + (
            "" if np.isnan(length_cm) else " 100 N" if sculling else " 200 N"
        )
    return logged(
        export.sheet.path,
        layout.device,
        table,
        layout.indoor,
        export.totals(),
        export.curves(),
        export.seats(),
    )


def logged(
    path: Path,
    device: str,
    table: pd.DataFrame,
    indoor: bool,
    stated: Mapping[str, float] | None = None,
    curves: Mapping[str, Sequence[Floats]] | None = None,
    seats: pd.DataFrame | None = None,
) -> Recording:
    """`stated` are the file's own totals. `seats` holds further columns, by the index of `table`."""
    rows = _running(_in_order(table))
    if rows["time_s"].isna().all():
        raise InputError(path, "no row has a time")
    if rows["time_s"].max() - rows["time_s"].min() > LONGEST_DAYS * 86_400:
        raise InputError(path, f"its times span more than {LONGEST_DAYS} days; are they in seconds?")
    totals, notes = _totals(rows, dict(stated or {}))
    if "distance_m" in table and not rows["restart"].any():
        shown_m = table["distance_m"].reindex(rows.index).dropna()
        if len(shown_m) and 0 < shown_m.iloc[-1] < rows["distance_m"].max() - 1:
            totals["last_distance_m"] = shown_m.iloc[-1]
            notes += (f"its distance restarts, so the total exceeds the last row's {shown_m.iloc[-1]:.1f} m",)
    strokes = _strokes(rows, indoor)
    if seats is not None and len(seats):
        strokes = strokes.drop(columns="seat").join(seats)
        strokes["seat"] = strokes["seat"].fillna(seats["seat"].min()).fillna(NO_SEAT).astype(int)
    means = {title: mean for title, each in (curves or {}).items() if (mean := mean_curve(each)) is not None}
    return Recording(
        path,
        device,
        len(table),
        log=_completed(strokes),
        curves=means,
        totals=totals,
        indoor=indoor,
        notes=notes,
    )


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    if "count" not in table or table["count"].isna().all():
        table = table[table["time_s"].notna()]
        table = table.assign(count=np.arange(1.0, len(table) + 1))
    table = table.assign(
        **{name: np.nan for name in [*WORKING, "distance_m", "speed_m_s", "rate_spm"] if name not in table}
    )
    if table["order"].notna().any():
        # A marker that shares a stroke's instant must not stand for the stroke.
        table = (
            table.assign(marker=table["rate_spm"] <= 0)
            .sort_values(["order", "marker"], kind="stable")
            .drop(columns="marker")
        )
    count = table["count"]
    # An oarlock reports half-strokes of its own, without a time, under a number that is taken.
    return table[table["time_s"].notna() | ((count != count.shift(1)) & (count != count.shift(-1)))]


def _running(rows: pd.DataFrame) -> pd.DataFrame:
    """Time, distance and count start again with each interval, or count down, or end on a row of zeros."""
    new_interval = rows["interval"].ffill().diff().fillna(0).ne(0)
    running = {}
    for name in ("time_s", "distance_m", "water_distance_m", "count"):
        values = rows[name].ffill()
        before = values.shift()
        restarts = (values < before / 2) | (new_interval & (values < before))
        counting_down = np.sign(values.diff()).rolling(9, center=True, min_periods=1).sum() < -2
        if name == "time_s":
            running["restart"] = restarts & ~counting_down
        elif name == "count":
            restarts |= new_interval & running["restart"] & (values == 1)
        steps = values.diff().fillna(values).mask(restarts, values)
        steps = steps.mask(counting_down, (before - values).clip(lower=0).fillna(0))
        running[name] = steps.cumsum().where(rows[name].notna())
    return rows.assign(**running)


def _uses_impeller(rows: pd.DataFrame) -> np.ndarray:
    """For each row. A few strokes are taken together, as a GPS is metres off on any one."""
    time_s, water_m, ground_m = (
        rows[name].ffill().diff().rolling(5, center=True, min_periods=1).sum().to_numpy()
        for name in ("time_s", "water_distance_m", "distance_m")
    )
    spans_s = np.where(time_s > 0, time_s, np.nan)
    return impeller_worked(water_m / spans_s, ground_m / spans_s)


def _distance_m(rows: pd.DataFrame) -> pd.Series:
    water_m, ground_m = (rows[name].ffill().fillna(0) for name in ("water_distance_m", "distance_m"))
    steps_m = np.where(_uses_impeller(rows), np.diff(water_m, prepend=0), np.diff(ground_m, prepend=0))
    return pd.Series(steps_m.cumsum(), rows.index).where(
        rows[["water_distance_m", "distance_m"]].notna().any(axis=1)
    )


def _totals(rows: pd.DataFrame, stated: dict[str, float]) -> tuple[dict[str, float], tuple[str, ...]]:
    time_s, count = rows["time_s"], rows["count"]
    counted = {
        "strokes": count.max() - max(count.min() - 1, 0),
        "duration_s": time_s.max() - (time_s.min() if time_s.min() > EPOCH_S else 0),
        "distance_m": _distance_m(rows).max(),
    }
    if (by_impeller := _uses_impeller(rows).mean()) > 0:
        ground_m = stated.pop("distance_m", rows["distance_m"].max())
        counted |= {"ground_distance_m": ground_m}
        if by_impeller > 0.95 and "water_distance_m" in stated:
            stated["distance_m"] = stated["water_distance_m"]
    stated.pop("water_distance_m", None)
    notes = []
    if counted["distance_m"] < 0.9 * stated.get("distance_m", np.nan):
        notes.append(
            f"its rows end at {counted['distance_m']:.0f} m of the {stated['distance_m']:.0f} m it states"
        )
    return counted | stated, tuple(notes)


def _strokes(rows: pd.DataFrame, indoor: bool) -> pd.DataFrame:
    water = _uses_impeller(rows)
    speed_m_s = rows["speed_m_s"].mask(water, rows["water_speed_m_s"])
    rows = rows.assign(
        distance_m=_distance_m(rows),
        speed_m_s=speed_m_s.where(speed_m_s < FASTEST_M_S),
        rate_spm=rows["rate_spm"].where(rows["rate_spm"] < HIGHEST_RATE_SPM),
        speed_source="" if indoor else np.where(water, WATER, GROUND),
        restart=rows["restart"].cumsum(),
    )
    strokes = rows[rows["count"] > rows["count"].ffill().cummax().shift().fillna(0)]
    steps = strokes["count"].diff()  # some apps miss strokes
    restarted = strokes["restart"].diff().ne(0)
    after_rest = restarted | (strokes["time_s"].diff() / steps > LONGEST_CYCLE_S)
    stroke_m = (strokes["distance_m"].diff() / steps).mask(after_rest)
    place_deg = strokes[["latitude_deg", "longitude_deg"]].to_numpy(float, copy=True)
    place_deg[place_deg[:, 0] == place_deg[:, 1]] = np.nan  # older Quiske files repeat the latitude
    if strokes["speed_m_s"].isna().all():
        strokes = strokes.assign(speed_m_s=stroke_m * steps / strokes["time_s"].diff())
    return strokes.assign(
        stroke=strokes["count"].astype(int),
        seat=strokes["seat"].fillna(NO_SEAT).astype(int) if "seat" in strokes else NO_SEAT,
        stroke_distance_m=stroke_m,
        **phases(after_rest.to_numpy(), course_turns(metres_of(place_deg)), began_at_rest=True),
    ).drop(columns=[*WORKING, "restart"])


def _completed(strokes: pd.DataFrame) -> pd.DataFrame:
    """Zeros that stand for nothing are dropped, and what follows from other columns is added."""
    strokes = strokes.assign(
        **{name: strokes[name].where(strokes[name] > 0) for name in NEVER_ZERO if name in strokes}
    )
    formulas = {
        "arc_deg": "finish_deg - catch_deg",
        "effective_arc_deg": "arc_deg - catch_slip_deg - finish_slip_deg",
        "peak_force_share": "(peak_force_deg - catch_deg) / arc_deg",
        "fullness_share": "mean_force_n / peak_force_n",
        "handle_drive_m_s": "handle_distance_m / drive_s",
        "drive_share": "drive_s * rate_spm / 60",
    }
    if {"peak_force_deg", "catch_deg", "finish_deg"} <= set(
        strokes
    ):  # early oarlocks wrote other angles here
        inside = strokes["peak_force_deg"].between(strokes["catch_deg"], strokes["finish_deg"])
        strokes["peak_force_deg"] = strokes["peak_force_deg"].where(inside)
    for name, formula in formulas.items():
        if name not in strokes and all(word in strokes for word in re.findall(r"[a-z_]+", formula)):
            strokes[name] = strokes.eval(formula).replace([np.inf, -np.inf], np.nan)
    return strokes.reset_index(drop=True)


def mean_curve(curves: Sequence[Floats]) -> Floats | None:
    """Curves that were cut short are left out: those shorter than a length that most of them share."""
    sizes = np.array([len(curve) for curve in curves], int)
    counts = np.bincount(sizes, minlength=1)
    least = max(counts.argmax() if counts.max() > len(sizes) / 2 else 0, FEWEST_CURVE_POINTS)
    shares = np.linspace(0, 1, CURVE_POINTS)
    whole = [
        np.interp(shares, np.linspace(0, 1, len(curve)), curve) for curve in curves if len(curve) >= least
    ]
    return np.mean(whole, axis=0) if whole else None
