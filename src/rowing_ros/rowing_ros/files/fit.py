"""Rowing in a FIT file: from a SpeedCoach, a watch, or a watch that listened to a PM5."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rowing_ros.files.logs import logged
from rowing_ros.recording import Recording
from rowing_ros.strokes import LONGEST_CYCLE_S
from sport_core.errors import InputError
from sport_core.fit import read_fit

# A developer's field, where there is one, holds the monitor's value, and the standard one the watch's guess.
RECORD = {
    "distance_m": ("Distance", "distance"),
    "speed_m_s": ("Speed", "enhanced_speed", "speed"),
    "rate_spm": ("Stroke Rate", "cadence"),
    "power_w": ("Power", "power"),
    "heart_rate_bpm": ("Heart Rate", "heart_rate"),
    "count": ("total_cycles",),
    "latitude_deg": ("position_lat",),
    "longitude_deg": ("position_long",),
}
SESSION = {
    "distance_m": ("Distance", "total_distance"),
    "strokes": ("Stroke Count", "total_strokes", "total_cycles"),
    "power_w": ("Avg Power", "avg_power"),
    "drag_factor": ("Drag Factor",),
    "elapsed_s": ("total_elapsed_time",),
    "timer_s": ("total_timer_time",),
}
SEMICIRCLE_DEG = 180 / 2**31


def _columns(messages: Sequence[dict[str, Any]], fields: dict[str, tuple[str, ...]]) -> pd.DataFrame:
    table, columns = pd.DataFrame(messages), {}
    for name, sources in fields.items():
        candidates = (pd.to_numeric(table[source], errors="coerce") for source in sources if source in table)
        columns[name] = next((values for values in candidates if values.fillna(0).any()), np.nan)
    return pd.DataFrame(columns, table.index, dtype=float)


def read_rowing_fit(path: Path) -> Recording:
    messages = read_fit(path)
    about = {k: v for m in (*messages.get("sport", ()), *messages.get("session", ())) for k, v in m.items()}
    sport, kind = about.get("sport", "generic"), about.get("sub_sport", "generic")
    if "rowing" not in f"{sport} {kind}" and sport not in ("generic", "fitness_equipment", "training"):
        raise InputError(path, f"a FIT file of {sport}, not of rowing")
    records = [m for m in messages.get("record", ()) if isinstance(m.get("timestamp"), datetime)]
    if not records:
        raise InputError(path, "a FIT file without records")
    table = _columns(records, RECORD).assign(time_s=[m["timestamp"].timestamp() for m in records])
    table[["latitude_deg", "longitude_deg"]] *= SEMICIRCLE_DEG
    notes: tuple[str, ...] = ()
    if table["count"].isna().all():
        moving = ~(table["distance_m"].diff().rolling(3, min_periods=1).sum() <= 0)
        steps_s = table["time_s"].diff().clip(0, 2 * LONGEST_CYCLE_S)
        table["count"] = np.ceil((steps_s * table["rate_spm"].where(moving) / 60).fillna(0).cumsum())
        notes = ("it does not mark strokes, so their rows are placed by its stroke rate",)
    sessions = _columns(messages.get("session", ()), SESSION)
    # A SpeedCoach swaps the two times. The shorter is the time spent rowing.
    stated = {"duration_s": sessions[["elapsed_s", "timer_s"]].min(axis=1).sum()}
    stated |= (
        sessions[["distance_m", "strokes"]].sum().to_dict()
        | sessions[["power_w", "drag_factor"]].mean().to_dict()
    )
    indoor = "indoor" in str(kind) or sport == "fitness_equipment"
    recording = logged(
        path, "FIT", table, indoor, {name: value for name, value in stated.items() if value > 0}
    )
    return replace(recording, notes=recording.notes + notes)
