"""Predicts where a rider's image will be, for the search and for the tracker."""

import math
from typing import NamedTuple

import numpy as np

from sport_core.camera import Camera, Floats
from sport_core.clock import to_s

NOMINAL_HEIGHT_M = 1.6
LONG_STEP_S = 0.3  # between frames; over a longer one a rider's place cannot be foreseen
FASTEST_M_S = np.array([6.0, 1.0, 20.0])  # sideways, vertical and along the axis


class Spot(NamedTuple):
    """The middle of something in the picture, and its height."""

    x_px: float
    y_px: float
    size_px: float

    def separation(self, other: "Spot") -> tuple[float, float]:
        """How far apart the two are, in sizes, and the logarithm of their ratio."""
        apart_px = math.hypot(self.x_px - other.x_px, self.y_px - other.y_px)
        return apart_px / max(self.size_px, other.size_px), abs(math.log(self.size_px / other.size_px))


class Motion:
    """Constant velocity in space, which in the picture speeds up as a rider nears."""

    def __init__(self, camera: Camera, stamp_ns: int, spot: Spot) -> None:
        self._camera = camera
        self._velocity_m_s = np.zeros(3)
        self.watched_s = 0.0
        self.move_to(stamp_ns, spot)

    @property
    def receding_m_s(self) -> float:
        return float(self._velocity_m_s[2])

    def move_to(self, stamp_ns: int, spot: Spot) -> None:
        """A correction of the position that says nothing about the velocity."""
        self.stamp_ns, self._place_m = stamp_ns, self.place_m(spot)

    def place_m(self, spot: Spot) -> Floats:
        camera = self._camera
        ray_px = np.array([spot.x_px - camera.cx_px, spot.y_px - camera.cy_px, camera.fy_px])
        return np.asarray(ray_px * (NOMINAL_HEIGHT_M / spot.size_px))

    def observe(self, stamp_ns: int, spot: Spot, smoothing_s: float) -> None:
        elapsed_s = to_s(stamp_ns - self.stamp_ns)
        if elapsed_s > 0:
            self.watched_s += elapsed_s
            seen_m_s = (self.place_m(spot) - self._place_m) / elapsed_s
            gain = min(elapsed_s / min(smoothing_s, self.watched_s), 1.0)
            self._velocity_m_s += gain * (seen_m_s - self._velocity_m_s)
            self._velocity_m_s = np.minimum(np.maximum(self._velocity_m_s, -FASTEST_M_S), FASTEST_M_S)
        self.move_to(stamp_ns, spot)

    def predict(self, stamp_ns: int) -> Spot:
        x_m, y_m, depth_m = (self._place_m + self._velocity_m_s * to_s(stamp_ns - self.stamp_ns)).tolist()
        px_per_m = self._camera.fy_px / max(depth_m, self._place_m[2] / 3)
        return Spot(
            self._camera.cx_px + x_m * px_per_m,
            self._camera.cy_px + y_m * px_per_m,
            NOMINAL_HEIGHT_M * px_per_m,
        )
