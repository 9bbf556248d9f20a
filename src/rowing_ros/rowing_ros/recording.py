"""What a file holds, in SI units and degrees, whatever device wrote it. NaN is unknown."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sport_core.errors import InputError

if TYPE_CHECKING:  # the sensors' nodes start faster without it
    import pandas as pd

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

KGF_N = 9.80665
PORT, STARBOARD, BOTH = "port", "starboard", "both"
NO_SEAT, MOST_SEATS = 0, 16
FASTEST_M_S = 10.0
LONGEST_OUTING_S = 12 * 3600


@dataclass(frozen=True)
class Rig:
    sculling: bool
    length_m: float
    inboard_m: float
    catch_force_n: float
    finish_force_n: float

    @classmethod
    def usual(cls, sculling: bool) -> "Rig":
        """PowerLine's own settings."""
        if sculling:
            return cls(True, 2.88, 0.88, 20 * KGF_N, 10 * KGF_N)
        return cls(False, 3.76, 1.15, 30 * KGF_N, 15 * KGF_N)

    @property
    def handle_share(self) -> float:
        """Of the force at the gate, the part that the hands supply."""
        return 1 - self.inboard_m / self.length_m

    @property
    def slip_rule(self) -> str:
        return f"gate {self.catch_force_n:.0f}/{self.finish_force_n:.0f} N"


@dataclass(frozen=True)
class Oar:
    """The angle is negative at the catch. The force is the gate's, towards the bow."""

    seat: int
    side: str
    time_s: Floats
    angle_deg: Floats
    force_n: Floats


@dataclass(frozen=True)
class Motion:
    """Columns x, y and z. If `in_boat_axes`, x points to the bow and z up, and gravity is taken out."""

    time_s: Floats
    accel_m_s2: Floats
    turn_rad_s: Floats | None = None
    attitude_deg: Floats | None = None
    in_boat_axes: bool = False


@dataclass(frozen=True)
class Track:
    """Progress over the ground or through the water. Any of the three measures will do."""

    time_s: Floats
    through_water: bool = False
    speed_m_s: Floats | None = None
    distance_m: Floats | None = None
    place_deg: Floats | None = None


@dataclass(frozen=True)
class Recording:
    """Traces, or else a `log`: the device's own row for each stroke, under the names of strokes.csv."""

    path: Path
    device: str
    rows: int = 0
    oars: tuple[Oar, ...] = ()
    rig: Rig | None = None
    motion: Motion | None = None
    tracks: tuple[Track, ...] = ()
    log: "pd.DataFrame | None" = None
    curves: dict[str, Floats] = field(default_factory=dict)
    totals: dict[str, float] = field(default_factory=dict)
    indoor: bool = False
    clock: dict[str, float] | None = None
    """How a separate boat sensor was aligned."""
    notes: tuple[str, ...] = ()

    @property
    def clocks_s(self) -> list[Floats]:
        return [trace.time_s for trace in (*self.oars, self.motion, *self.tracks) if trace]


def check_duration(path: Path, duration_s: float) -> None:
    if duration_s > LONGEST_OUTING_S:
        hours = f"{duration_s / 3600:.0f} hours, and the limit is {LONGEST_OUTING_S // 3600}"
        raise InputError(path, f"its times span {hours}; are they in seconds, and on one clock?")


def side_of(word: str) -> str:
    """Empty for a word that names no side. Bowside is starboard and strokeside is port."""
    letters = "".join(filter(str.isalpha, word.lower()))
    sides = {
        PORT: ("p", "port", "strokeside"),
        STARBOARD: ("s", "stbd", "starboard", "bowside"),
        BOTH: ("both", "either"),
    }
    return next((side for side, words in sides.items() if letters in words), "")
