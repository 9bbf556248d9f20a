"""The layouts of Bluetooth notifications, as data. All are little-endian."""

from typing import NamedTuple

from sport_core.errors import InputError

N_PER_LBF = 4.448_221_615
ROWER, BIKE, POWER, FORCE_CURVE = "2ad1", "2ad2", "2a63", "003d"
ALWAYS = -1


class Part(NamedTuple):
    name: str
    size: int
    scale: float = 1.0
    signed: bool = False
    bit: int = ALWAYS
    """The flag that announces it."""


class Layout(NamedTuple):
    device: str
    parts: tuple[Part, ...]
    inverted_flags: int | None = None
    """None where the packet begins with no flags."""


_FTMS_END = (
    Part("energy_kcal", 2, bit=8),
    Part("hourly_kcal", 2, bit=8),
    Part("minutely_kcal", 1, bit=8),
    Part("heart_rate_bpm", 1, bit=9),
    Part("metabolic_equivalent", 1, 0.1, bit=10),
    Part("elapsed_s", 2, bit=11),
    Part("remaining_s", 2, bit=12),
)
_ROWER = (
    Part("rate_spm", 1, 0.5, bit=0),
    Part("strokes", 2, bit=0),
    Part("mean_rate_spm", 1, 0.5, bit=1),
    Part("distance_m", 3, bit=2),
    Part("pace_s", 2, bit=3),
    Part("mean_pace_s", 2, bit=4),
    Part("power_w", 2, signed=True, bit=5),
    Part("mean_power_w", 2, signed=True, bit=6),
    Part("resistance", 2, signed=True, bit=7),
)
_BIKE = (
    Part("speed_m_s", 2, 1 / 360, bit=0),
    Part("mean_speed_m_s", 2, 1 / 360, bit=1),
    Part("cadence_rpm", 2, 0.5, bit=2),
    Part("mean_cadence_rpm", 2, 0.5, bit=3),
    Part("distance_m", 3, bit=4),
    Part("resistance", 2, signed=True, bit=5),
    Part("power_w", 2, signed=True, bit=6),
    Part("mean_power_w", 2, signed=True, bit=7),
)
_POWER = (
    Part("power_w", 2, signed=True),
    Part("balance_percent", 1, 0.5, bit=0),
    Part("balance_is_left", 0, bit=1),
    Part("summed_torque_nm", 2, 1 / 32, bit=2),
    Part("wheel_turns", 4, bit=4),
    Part("wheel_ticks", 2, bit=4),
    Part("crank_turns", 2, bit=5),
    Part("crank_ticks", 2, bit=5),
)
_ELAPSED, _DISTANCE = Part("elapsed_s", 3, 0.01), Part("distance_m", 3, 0.1)
_PM5 = {
    "0031": (_ELAPSED, _DISTANCE, Part("states", 5), Part("targets", 7), Part("drag_factor", 1)),
    "0032": (_ELAPSED, Part("speed_m_s", 2, 0.001), Part("rate_spm", 1), Part("heart_rate_bpm", 1)),
    "0033": (_ELAPSED, Part("interval", 1), Part("mean_power_w", 2), Part("energy_kcal", 2)),
    "0035": (
        _ELAPSED,
        _DISTANCE,
        Part("drive_length_m", 1, 0.01),
        Part("drive_time_s", 1, 0.01),
        Part("recovery_time_s", 2, 0.01),
        Part("stroke_distance_m", 2, 0.01),
        Part("peak_force_n", 2, N_PER_LBF / 10),
        Part("mean_force_n", 2, N_PER_LBF / 10),
        Part("stroke_work_j", 2, 0.1),
        Part("strokes", 2),
    ),
    "0036": (_ELAPSED, Part("power_w", 2), Part("hourly_kcal", 2), Part("strokes", 2)),
}
LAYOUTS = {
    ROWER: Layout("ftms_rower", _ROWER + _FTMS_END, inverted_flags=1),
    BIKE: Layout("ftms_bike", _BIKE + _FTMS_END, inverted_flags=1),
    POWER: Layout("cycling_power", _POWER, inverted_flags=0),
    **{code: Layout("pm5", parts) for code, parts in _PM5.items()},
}
COUNTERS = {"summed_torque_nm", "wheel_turns", "wheel_ticks", "crank_turns", "crank_ticks"}
"""These wrap round. In other unsigned fields, all ones means that the device does not know."""


def uuid_of(code: str) -> str:
    if code in (ROWER, BIKE, POWER):
        return f"0000{code}-0000-1000-8000-00805f9b34fb"
    return f"ce06{code}-43e5-11e4-916c-0800200c9a66"


def unpacked(code: str, payload: bytes) -> dict[str, float]:
    """The fields that are present and known. Reserved flags and trailing bytes are ignored."""
    layout = LAYOUTS[code]
    flags, at, fields = 0, 0, {}
    if layout.inverted_flags is not None:
        flags, at = int.from_bytes(payload[:2], "little") ^ layout.inverted_flags, 2
    for part in layout.parts:
        if part.bit == ALWAYS or flags >> part.bit & 1:
            raw, at = payload[at : at + part.size], at + part.size
            if part.signed or part.name in COUNTERS or set(raw) != {0xFF}:
                fields[part.name] = int.from_bytes(raw, "little", signed=part.signed) * part.scale
    if at > len(payload):
        raise InputError(layout.device, f"a packet on {code} has {len(payload)} bytes and needs {at}")
    return fields
