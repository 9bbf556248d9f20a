"""Ergometers without an export: their Bluetooth packets, and a flywheel's bare impulses."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from rowing_ros.files.layouts import Export
from rowing_ros.files.logs import logged, mean_curve
from rowing_ros.phases import phases
from rowing_ros.recording import NO_SEAT, Recording, check_duration
from rowing_ros.settings import FileSettings
from rowing_ros.strokes import LONGEST_CYCLE_S
from sport_core.clock import to_ns, to_s
from sport_core.ergometers.packets import PacketDecoder
from sport_core.ergometers.reading import ErgometerReading
from sport_core.errors import InputError
from sport_core.notation import number_or_nan
from sport_core.sheet import SEPARATORS, Sheet

OF_A_STROKE = {
    "rate_spm": "rate_spm",
    "speed_m_s": "speed_m_s",
    "power_w": "power_w",
    "heart_rate_bpm": "heart_rate_bpm",
    "drag_factor": "drag_factor",
    "handle_distance_m": "drive_length_m",
    "drive_s": "drive_time_s",
    "recovery_s": "recovery_time_s",
    "peak_force_n": "peak_force_n",
    "mean_force_n": "mean_force_n",
    "work_j": "stroke_work_j",
}
SHORTEST_GAP_S, MOST_PACKETS = 1e-9, 1_000_000
FORCE_CURVE = "handle force (N)"


def from_readings(path: Path, readings: Sequence[ErgometerReading]) -> Recording:
    """A stroke takes its time from the first packet that counts it, and its values from the last."""
    packets = pd.DataFrame(map(vars, readings))
    if packets.empty or packets["strokes"].isna().all():
        raise InputError(path, "no packet of the ergometer counts rowing strokes")
    numbers = packets[["strokes", "elapsed_s", "distance_m", *OF_A_STROKE.values()]].astype(float)
    count = numbers["strokes"].ffill().fillna(0)
    values = numbers[list(OF_A_STROKE.values())].groupby(count.diff().ne(0).cumsum()).transform("last")
    table = values.set_axis(list(OF_A_STROKE), axis=1).assign(
        time_s=packets["stamp_ns"].map(to_s), count=count, distance_m=numbers["distance_m"].ffill()
    )
    curves = {FORCE_CURVE: [np.array(r.force_curve_n) for r in readings if r.force_curve_n]}
    elapsed_s = numbers["elapsed_s"].dropna()
    finished_s = elapsed_s[~(elapsed_s.shift(-1) >= elapsed_s / 2)].sum()  # it restarts with each interval
    return logged(
        path, readings[0].device, table, True, {"duration_s": finished_s} if finished_s else {}, curves
    )


def read_capture(export: Export) -> Recording:
    decoder, readings, path = PacketDecoder(), [], export.sheet.path
    if len(export.lines) > MOST_PACKETS:
        raise InputError(path, f"has more than {MOST_PACKETS:,} packets")
    for line, row in zip(export.lines, export.table().itertuples(), strict=True):
        try:
            readings.append(
                decoder.decode(row.characteristic.zfill(4), bytes.fromhex(row.payload), to_ns(row.time_s))
            )
        except (ValueError, OverflowError, InputError) as error:
            raise InputError(path, f"line {line + 1}: {error}") from None
    recording = from_readings(path, [reading for reading in readings if reading])
    return replace(recording, device=export.layout.device, rows=len(export.lines))


def _gap_s(text: str) -> float:
    """NaN for a line that holds none."""
    gap_s = number_or_nan(text.rstrip(SEPARATORS + " ").strip('" '))
    return gap_s if gap_s >= 0 else np.nan


def is_impulses(sheet: Sheet) -> bool:
    """One small number on each line, below at most a title."""
    gaps_s = [_gap_s(sheet.lines[line]) for line in islice(sheet.filled(0), 3, 60)]
    return len(gaps_s) > 10 and bool(np.median(gaps_s) < 3)


def read_impulses(sheet: Sheet, settings: FileSettings) -> Recording:
    from rowing_ros.flywheel import row_flywheel

    if not settings.impulses_per_turn or not settings.inertia_kg_m2:
        raise InputError(sheet.path, "flywheel impulses need --impulses-per-turn and --inertia")
    gaps = []
    for line in sheet.filled(0):
        if (gap_s := _gap_s(sheet.lines[line])) >= 0:
            gaps.append(gap_s)
        elif gaps:
            raise InputError(
                sheet.path, f"line {line + 1}: '{sheet.lines[line][:40]}' is not a time between impulses"
            )
    gaps_s = np.array([gap for gap in gaps if gap > SHORTEST_GAP_S])
    check_duration(sheet.path, gaps_s.sum())
    drag = settings.drag_factor and settings.drag_factor / 1e6
    rowed = row_flywheel(
        gaps_s, settings.impulses_per_turn, settings.inertia_kg_m2, drag, settings.sprocket_radius_m
    )
    if rowed is None:
        raise InputError(sheet.path, "the flywheel shows no stroke with a coast after it")
    after_rest = ~(rowed.strokes["time_s"].diff() <= LONGEST_CYCLE_S).to_numpy()
    strokes = rowed.strokes.assign(
        stroke=rowed.strokes.index + 1, seat=NO_SEAT, **phases(after_rest, np.zeros_like(after_rest), True)
    )
    mean = None if rowed.force_curves_n is None else mean_curve(list(rowed.force_curves_n))
    curves = {} if mean is None else {FORCE_CURVE: mean}
    return Recording(
        sheet.path, "flywheel", len(gaps), log=strokes, curves=curves, totals=rowed.totals, indoor=True
    )
