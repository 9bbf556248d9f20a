"""An IMU and a GPS beside the camera. Their readings are joined to frames by stamp."""

import math
from collections import deque
from typing import NamedTuple

from sport_core.clock import to_ns

GRAVITY_M_S2 = 9.81
EARTH_RADIUS_M = 6_371_000.0
FIX_LAG_NS = to_ns(0.3)  # a receiver reports late, and replay must use no fix that a live run lacked
MOST_READINGS = 20_000

Vector = tuple[float, float, float]


class ImuSample(NamedTuple):
    """In the camera's optical axes. At rest the force points up."""

    stamp_ns: int
    turn_rad_s: Vector
    force_m_s2: Vector


class Fix(NamedTuple):
    stamp_ns: int
    latitude_deg: float
    longitude_deg: float


Reading = ImuSample | Fix


def apart_m(first_deg: tuple[float, float], second_deg: tuple[float, float]) -> float:
    """Between two nearby (latitude, longitude) pairs."""
    north_deg, east_deg = second_deg[0] - first_deg[0], math.remainder(second_deg[1] - first_deg[1], 360)
    east_deg *= math.cos(math.radians((first_deg[0] + second_deg[0]) / 2))
    return EARTH_RADIUS_M * math.radians(math.hypot(north_deg, east_deg))


class SensorLog:
    """Readings that wait for their frame."""

    def __init__(self) -> None:
        self._imu: deque[Reading] = deque(maxlen=MOST_READINGS)
        self._fixes: deque[Reading] = deque(maxlen=MOST_READINGS)

    def add(self, reading: Reading) -> None:
        waiting = self._fixes if isinstance(reading, Fix) else self._imu
        if waiting and reading.stamp_ns < waiting[0].stamp_ns:  # the clock has been set back
            waiting.clear()
        waiting.append(reading)

    def take(self, stamp_ns: int) -> tuple[Reading, ...]:
        """Those that are due with the frame of this stamp."""
        due = []
        for waiting, until_ns in ((self._imu, stamp_ns), (self._fixes, stamp_ns - FIX_LAG_NS)):
            while waiting and waiting[0].stamp_ns <= until_ns:
                due.append(waiting.popleft())
        return tuple(due)
