"""What passes between the stages. A point in a plane is a complex number, and NaN is not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sport_core.camera import Camera, Floats
from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.sensors import ImuSample

Points = NDArray[np.complex128]
Mask = NDArray[np.bool_]

TURN = 2 * np.pi
RPM_PER_RAD_S = 60 / TURN
NOWHERE = complex(np.nan, np.nan)


class NoCrankError(InputError):
    """The samples show no turning crank. The stages do not know the file, so whoever does names it."""

    def __init__(self, cause: str) -> None:
        super().__init__("the recording", cause)


class Markers(NamedTuple):
    """One picture's. The message file describes the fields."""

    stamp_ns: int
    x1_px: float = np.nan
    y1_px: float = np.nan
    x2_px: float = np.nan
    y2_px: float = np.nan
    streak_x_px: float = 0.0
    streak_y_px: float = 0.0
    frame_px: tuple[float, ...] = ()


@dataclass(frozen=True)
class MarkerTrack:
    """Two markers on the pedal, a row for each time. As in a picture, the imaginary axis points down."""

    time_s: Floats
    pedal: Points
    frame: Points
    """Any number of markers on the bike's frame."""
    streak: Points | None = None
    """Where it is given, the markers are the centres of streaks, which end at `time_s`."""
    camera: Camera | None = None
    in_perspective: bool = True

    @classmethod
    def of(cls, samples: Sequence[Markers], origin_ns: int, camera: Camera | None) -> "MarkerTrack":
        points = np.array([sample[1:7] for sample in samples], np.float64).view(np.complex128)
        count = Counter(len(s.frame_px) for s in samples if s.x1_px == s.x1_px).most_common(1) or [(0, 0)]
        width = count[0][0] // 2 * 2
        frame = [s.frame_px if len(s.frame_px) == width else (np.nan,) * width for s in samples]
        time_s = np.array([to_s(sample.stamp_ns - origin_ns) for sample in samples])
        return cls(
            time_s, points[:, :2], np.array(frame, np.float64).view(np.complex128), points[:, 2], camera
        )


@dataclass(frozen=True)
class GyroTrack:
    """An IMU on the crank, mounted anyhow: three columns each."""

    time_s: Floats
    turn_rad_s: Floats
    force_m_s2: Floats

    @classmethod
    def of(cls, samples: Sequence[ImuSample], origin_ns: int) -> "GyroTrack":
        time_s = np.array([to_s(sample.stamp_ns - origin_ns) for sample in samples])
        return cls(
            time_s, np.array([s.turn_rad_s for s in samples]), np.array([s.force_m_s2 for s in samples])
        )


Track = MarkerTrack | GyroTrack


@dataclass(frozen=True)
class Motion:
    """The crank's angle, from its top and growing as it turns, at the times when it was measured."""

    time_s: Floats
    angle_rad: Floats
    doubt_rad: Floats
    """Columns of errors that the geometry may have left in the angle, each at one sigma and independent."""
    rate_rad_s: Floats | None = None
    """Where this is what the sensor measures."""
    clockwise: bool | None = None
    top_is_known: bool = True
    found: dict[str, float | None] = field(default_factory=dict)
    """What was learnt of the set-up, for the summary."""

    def angle_at(self, time_s: Floats) -> Floats:
        """Beyond either end the crank is taken to keep its speed."""
        rates_rad_s = [
            np.ptp(self.angle_rad[end]) / np.ptp(self.time_s[end]) for end in (np.s_[:3], np.s_[-3:])
        ]
        early_s, late_s = np.minimum(time_s - self.time_s[0], 0), np.maximum(time_s - self.time_s[-1], 0)
        within_rad = np.interp(time_s, self.time_s, self.angle_rad)
        return np.asarray(within_rad + rates_rad_s[0] * early_s + rates_rad_s[1] * late_s)

    def rate_at(self, time_s: Floats, span_s: float) -> Floats:
        return (self.angle_at(time_s + span_s / 2) - self.angle_at(time_s - span_s / 2)) / span_s


class Torque(NamedTuple):
    """An estimate at some times."""

    torque_nm: Floats
    rate_rad_s: Floats
    errors_nm: Floats
    """Columns of errors that the estimate may have: draws from noise and geometry. Empty if unknown."""
    flex_errors_nm: Floats
    """What an unknown flex of the crank adds, at one sigma."""
