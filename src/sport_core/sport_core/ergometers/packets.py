"""Bluetooth notifications to readings: FTMS rowers and bikes, power meters and the Concept2 PM5."""

import dataclasses
import struct
from typing import Any

from sport_core.clock import to_ns
from sport_core.ergometers.layouts import FORCE_CURVE, LAYOUTS, N_PER_LBF, POWER, ROWER, unpacked
from sport_core.ergometers.reading import ErgometerReading

KEPT = {field.name for field in dataclasses.fields(ErgometerReading)}
PACE_DISTANCE_M = 500
CRANK_TICKS_PER_S, COUNTER_SIZE = 1024, 2**16
STOPPED_AFTER_NS = to_ns(3.0)
FASTEST_RPM = 300
IMPLAUSIBLE_RISE = 1.5


class PacketDecoder:
    """One for each connection: cadence and force curves span several packets."""

    def __init__(self) -> None:
        self._last_turn: tuple[float, float, int] | None = None
        self._last_rate = self._last_strokes = 0.0
        self._curve_parts: list[tuple[int, ...]] = []

    def decode(self, characteristic: str, payload: bytes, stamp_ns: int) -> ErgometerReading | None:
        """`characteristic` is a UUID, or the four digits that tell it from its kin."""
        code = characteristic[:8][-4:].lower()
        if code == FORCE_CURVE:
            curve_n = self._force_curve(payload)
            return ErgometerReading(stamp_ns, "pm5", force_curve_n=curve_n) if curve_n else None
        if code not in LAYOUTS:
            return None
        fields: dict[str, Any] = unpacked(code, payload)
        if code == ROWER:
            self._complete_rower(fields)
        elif code == POWER:
            self._complete_power(fields, stamp_ns)
        elif code == "0035":
            self._complete_stroke(fields)
        for name in ("heart_rate_bpm", "drag_factor"):  # 0 stands for no belt, and for no stroke yet
            fields[name] = fields.get(name) or None
        return ErgometerReading(stamp_ns, LAYOUTS[code].device, **{k: fields[k] for k in KEPT & set(fields)})

    def _complete_rower(self, fields: dict[str, Any]) -> None:
        if pace_s := fields.get("pace_s"):
            fields["speed_m_s"] = PACE_DISTANCE_M / pace_s
        if "rate_spm" in fields and "strokes" in fields:
            leapt = 0 < IMPLAUSIBLE_RISE * self._last_rate < fields["rate_spm"]
            if leapt and fields["strokes"] == self._last_strokes:  # some rowers do this between strokes
                del fields["rate_spm"]
            else:
                self._last_rate, self._last_strokes = fields["rate_spm"], fields["strokes"]

    def _complete_stroke(self, fields: dict[str, Any]) -> None:
        """A stroke's first packet leaves before its recovery, and holds that of the stroke before."""
        if fields.get("strokes") != self._last_strokes:
            fields.pop("recovery_time_s", None)
        self._last_strokes = fields.get("strokes", 0.0)

    def _complete_power(self, fields: dict[str, Any], stamp_ns: int) -> None:
        if (
            "balance_is_left" in fields
            and fields.get("balance_percent", 101) <= 100
            and fields["power_w"] > 0
        ):
            fields["right_share_percent"] = 100 - fields["balance_percent"]
        if "crank_turns" not in fields:
            return
        last, turns, ticks = self._last_turn, fields["crank_turns"], fields["crank_ticks"]
        if last and ticks == last[1]:
            fields["cadence_rpm"] = 0.0 if stamp_ns - last[2] > STOPPED_AFTER_NS else None
            return
        if last and stamp_ns - last[2] <= STOPPED_AFTER_NS:
            rpm = (
                60
                * CRANK_TICKS_PER_S
                * ((turns - last[0]) % COUNTER_SIZE)
                / ((ticks - last[1]) % COUNTER_SIZE)
            )
            fields["cadence_rpm"] = rpm if rpm <= FASTEST_RPM else None  # else the meter has restarted
        self._last_turn = turns, ticks, stamp_ns

    def _force_curve(self, payload: bytes) -> tuple[float, ...]:
        """Empty until a curve is whole. One that has lost a packet is dropped, never joined to the next."""
        if len(payload) < 2 or payload[1] == 0:
            self._curve_parts = []
        packets, values = divmod(payload[0], 16) if payload else (0, 0)
        if len(payload) < 2 + 2 * values or payload[1] != len(self._curve_parts):
            self._curve_parts = []
            return ()
        self._curve_parts.append(struct.unpack_from(f"<{values}H", payload, 2))
        if len(self._curve_parts) != packets:
            return ()
        return tuple(lbf * N_PER_LBF for part in self._curve_parts for lbf in part)
