"""What an IMU and a GPS say of the leader, and whether the picture bears the IMU out."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from drafting_ros.observations import Leader
from sport_core.camera import Floats
from sport_core.clock import to_ns, to_s
from sport_core.sensors import GRAVITY_M_S2, Fix, ImuSample, Reading, apart_m

LONGEST_IMU_GAP_NS = to_ns(0.1)
GRAVITY_MEMORY_S = 3.0
AGREEMENT_MEMORY = 50  # steps
LEAST_SHAKE_RAD = math.radians(0.3)  # seen in all, before the two can be compared
SPEED_BASE_NS = to_ns(1.9)
STALE_FIX_NS = to_ns(3.0)
FASTEST_M_S = 40.0


class Imu:
    def __init__(self) -> None:
        self._last: ImuSample | None = None
        self._turned_rad, self._covered_ns = np.zeros(3), 0
        self._force, self._watched_s = np.zeros(3), 0.0
        self._bias_rad_s = np.zeros(3)
        self._previous: Floats | None = None
        self._shake = self._disagreement = 0.0

    def add(self, readings: Iterable[Reading]) -> None:
        for sample in readings:
            if isinstance(sample, ImuSample):
                if (
                    self._last
                    and 0 < (step_ns := sample.stamp_ns - self._last.stamp_ns) <= LONGEST_IMU_GAP_NS
                ):
                    step_s = to_s(step_ns)
                    self._turned_rad += np.add(sample.turn_rad_s, self._last.turn_rad_s) * (step_s / 2)
                    self._covered_ns += step_ns
                    self._watched_s = min(self._watched_s + step_s, GRAVITY_MEMORY_S)
                    self._force += (sample.force_m_s2 - self._force) * (step_s / self._watched_s)
                self._last = sample

    def up(self, stamp_ns: int) -> Floats | None:
        """The bike's own upright: in a bend it leans with the bike."""
        strength = float(np.linalg.norm(self._force))
        fresh = self._last is not None and stamp_ns - self._last.stamp_ns < 5 * LONGEST_IMU_GAP_NS
        return self._force / strength if fresh and abs(strength / GRAVITY_M_S2 - 1) < 0.25 else None

    def turn_rad(self, elapsed_s: float, seen_rad: Floats | None) -> Floats | None:
        """The turn since the last call, unless the picture does not shake as the gyroscope does.

        It does not where the footage is stabilised, or the IMU is not fixed to the camera.
        """
        covered_s, turned_rad = to_s(self._covered_ns), self._turned_rad
        self._turned_rad, self._covered_ns = np.zeros(3), 0
        previous, self._previous = self._previous, None
        if covered_s < 0.7 * elapsed_s:
            return None
        felt_rad = turned_rad * (elapsed_s / covered_s) - self._bias_rad_s * elapsed_s
        if seen_rad is not None:
            self._bias_rad_s += (felt_rad - seen_rad) / elapsed_s / AGREEMENT_MEMORY
            self._previous = np.array([felt_rad, seen_rad])
            if previous is not None:
                felt, seen = self._previous - previous  # a stabiliser lets steady turns through
                kept = 1 - 1 / AGREEMENT_MEMORY
                self._shake = kept * self._shake + float(felt @ felt)
                self._disagreement = kept * self._disagreement + float((felt - seen) @ (felt - seen))
        return felt_rad if self._shake > max(4 * self._disagreement, LEAST_SHAKE_RAD**2) else None


class Gps:
    def __init__(self) -> None:
        self._fixes: deque[Fix] = deque()

    def add(self, readings: Iterable[Reading]) -> None:
        fixes = self._fixes
        for fix in readings:
            if isinstance(fix, Fix) and (not fixes or fix.stamp_ns > fixes[-1].stamp_ns):
                fixes.append(fix)
                while len(fixes) > 2 and fix.stamp_ns - fixes[1].stamp_ns >= SPEED_BASE_NS:
                    fixes.popleft()

    def leader(self, stamp_ns: int) -> Leader:
        if not self._fixes or stamp_ns - self._fixes[-1].stamp_ns > STALE_FIX_NS:
            return Leader()
        first, last = self._fixes[0], self._fixes[-1]
        base_ns = last.stamp_ns - first.stamp_ns
        speed_m_s = apart_m(first[1:], last[1:]) / to_s(max(base_ns, 1))
        usable = SPEED_BASE_NS / 2 <= base_ns <= 2 * STALE_FIX_NS and speed_m_s < FASTEST_M_S
        return Leader(speed_m_s if usable else None, last.latitude_deg, last.longitude_deg)
