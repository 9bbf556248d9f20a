"""The shape of a scenario's road, as it lies behind the leader.

Road axes start on the road under the upright camera: x back, y to the right in the picture, z up.
"""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid

from drafting_ros.simulation.scenario import Scenario, Stretch
from sport_core.camera import Floats
from sport_core.sensors import GRAVITY_M_S2

EASING_M = 12.0  # over which a curve begins and ends
STEP_M = 0.5
BACK_M = np.arange(-10, 400, STEP_M)
UNDER_THE_CAMERA = int(np.flatnonzero(BACK_M == 0)[0])
WIDEST_TURN_RAD = 1.2  # beyond it the road is behind the trees


def _from_the_camera(rate: Floats) -> Floats:
    total = cumulative_trapezoid(rate, dx=STEP_M, initial=0)
    return np.asarray(total - total[UNDER_THE_CAMERA])


@dataclass(frozen=True)
class Line:
    """The leader's line, at each of `BACK_M` along it."""

    x_m: Floats
    y_m: Floats
    z_m: Floats
    heading_rad: Floats

    def place(self, back_m: float, aside_m: float) -> tuple[Floats, float]:
        """A point of the road, and the road's heading there."""
        x_m, y_m, heading = (np.interp(back_m, BACK_M, v) for v in (self.x_m, self.y_m, self.heading_rad))
        x_m, y_m = x_m - aside_m * np.sin(heading), y_m + aside_m * np.cos(heading)
        return np.array([x_m, y_m, np.interp(x_m, self.x_m, self.z_m)]), float(heading)


class Road:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._speed_m_s = scenario, scenario.speed_m_s

    def _curvature(self, stretches: list[Stretch], along_m: Floats | float) -> Floats:
        total = np.zeros_like(along_m, float)
        for start_s, end_s, radius_m in stretches:
            begun, ended = (
                np.clip((along_m - s * self._speed_m_s) / EASING_M, 0, 1) for s in (start_s, end_s)
            )
            total += (begun - ended) / radius_m
        return total

    def turned_rad(self, time_s: float) -> tuple[float, float]:
        """How far the leader has turned since the start, through bends and over crests."""

        def turned(stretches: list[Stretch]) -> float:
            total = 0.0
            for start_s, end_s, radius_m in stretches:
                past_m = np.maximum((time_s - np.array([start_s, end_s])) * self._speed_m_s, 0)
                eased_m = np.where(past_m < EASING_M, past_m**2 / (2 * EASING_M), past_m - EASING_M / 2)
                total += float(eased_m[0] - eased_m[1]) / radius_m
            return total

        return turned(self._scenario.bends), turned(self._scenario.crests)

    def lean_rad(self, time_s: float, back_m: float = 0.0) -> float:
        """Of a rider at the leader's speed, towards the right of the picture."""
        curvature = self._curvature(self._scenario.bends, self._speed_m_s * time_s - back_m)
        return float(np.arctan(self._speed_m_s**2 * curvature / GRAVITY_M_S2))

    def line(self, time_s: float) -> Line:
        along_m = self._speed_m_s * time_s - BACK_M
        heading, fall = (
            _from_the_camera(self._curvature(stretches, along_m))
            for stretches in (self._scenario.bends, self._scenario.crests)
        )
        heading = np.clip(heading, -WIDEST_TURN_RAD, WIDEST_TURN_RAD)
        x_m, y_m, z_m = map(_from_the_camera, (np.cos(heading), np.sin(heading), -fall))
        return Line(x_m, y_m, z_m, heading)
