"""A power meter's FIT file: a mean for each second, and no curve."""

import math
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pedal_ros.brake import BrakeLog
from sport_core.camera import Floats
from sport_core.errors import InputError
from sport_core.fit import read_fit

RIGHT_BIT = 0x80  # without it, the file does not say whose share it gives


class PowerRecords(NamedTuple):
    time_s: Floats
    power_w: Floats
    cadence_rpm: Floats
    right_share_percent: Floats

    def as_brake_log(self) -> BrakeLog:
        unknown = np.full(len(self.time_s), np.nan)
        return BrakeLog(self.time_s, unknown, unknown, self.power_w, self.cadence_rpm, unknown)


def read_power(path: Path) -> tuple[PowerRecords, float | None]:
    """Also the mean cadence that the device states: some count coasting and some do not."""
    messages = read_fit(path)
    sessions, records = ([_single(each) for each in messages.get(name, [])] for name in ("session", "record"))
    records = [record for record in records if "timestamp" in record]
    if not any("power" in record or "cadence" in record for record in records):
        raise InputError(path, "holds no records of power or cadence")
    rows = []
    for record in records:
        balance = record.get("left_right_balance", 0)
        share = (
            balance - RIGHT_BIT if RIGHT_BIT <= balance <= RIGHT_BIT + 100 and record.get("power") else None
        )
        cadence_rpm = record["cadence"] + record.get("fractional_cadence", 0) if "cadence" in record else None
        rows.append((record["timestamp"], record.get("power"), cadence_rpm, share))
    time_s, *columns = np.array(sorted(rows, key=lambda row: row[0]), np.float64).T
    stated_rpm = sessions[0].get("avg_cadence") if len(sessions) == 1 else None
    return PowerRecords(time_s - time_s[0], *columns), stated_rpm


def _single(message: dict[str, Any]) -> dict[str, float]:
    """Its numbers. A file may declare any field as text or as an array."""
    values = {name: v.timestamp() if isinstance(v, datetime) else v for name, v in message.items()}
    return {name: v for name, v in values.items() if isinstance(v, int | float) and math.isfinite(v)}
