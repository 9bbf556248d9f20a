"""What any ergometer says, in one form."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

from sport_core.errors import InputError


@dataclass(frozen=True)
class ErgometerReading:
    """One packet. None is what it did not say, which is not zero. The message file describes the fields."""

    stamp_ns: int
    device: str
    elapsed_s: float | None = None
    distance_m: float | None = None
    speed_m_s: float | None = None
    power_w: float | None = None
    heart_rate_bpm: float | None = None
    energy_kcal: float | None = None
    resistance: float | None = None
    strokes: float | None = None
    rate_spm: float | None = None
    drag_factor: float | None = None
    drive_length_m: float | None = None
    drive_time_s: float | None = None
    recovery_time_s: float | None = None
    stroke_distance_m: float | None = None
    peak_force_n: float | None = None
    mean_force_n: float | None = None
    stroke_work_j: float | None = None
    force_curve_n: tuple[float, ...] = ()
    cadence_rpm: float | None = None
    pedal_force_n: float | None = None
    development_m: float | None = None
    right_share_percent: float | None = None


class Listener(NamedTuple):
    """The side of a link that faces the program."""

    on_reading: Callable[[ErgometerReading], None]
    on_problem: Callable[[InputError], None]
    now_ns: Callable[[], int]
    stopping: Event
