"""The ellipse that a pedal draws."""

import math
from dataclasses import dataclass

import numpy as np

from pedal_ros.arrays import spread
from pedal_ros.tracks import Points
from sport_core.camera import Floats

FEWEST_POINTS = 8
TRIMS = 3


@dataclass(frozen=True)
class Ellipse:
    """``w + stretch * conj(w)`` lies on the unit circle, where ``w = (z - centre) / radius``."""

    centre: complex
    radius: float
    stretch: complex

    @classmethod
    def fitted(cls, points: Points) -> "Ellipse | None":
        """Least squares on the conic with its trace fixed, which no rotation or shift alters."""
        if len(points) < FEWEST_POINTS or not (size := points.std()) > 0:
            return None
        z = (points - points.mean()) / size
        columns = np.column_stack([(z**2).real, (z**2).imag, z.real, z.imag, np.ones(len(z))])
        a, b, d, e, f = np.linalg.lstsq(columns, -(np.abs(z) ** 2), rcond=None)[0]
        if (shape := np.hypot(a, b)) >= 0.99:
            return None
        x, y = np.linalg.solve([[1 + a, b], [b, 1 - a]], [-d / 2, -e / 2])
        stretch = complex(a, b) / (1 + np.sqrt(1 - shape**2))
        square = -(f + (d * x + e * y) / 2) * (1 + abs(stretch) ** 2)
        return (
            cls(points.mean() + size * complex(x, y), size * np.sqrt(square), stretch) if square > 0 else None
        )

    @classmethod
    def through_most(cls, points: Points) -> "Ellipse | None":
        """Despite strays, and despite a crank that stands still for most of the time."""
        steps = np.abs(np.diff(points))
        points = points[1:][steps > 0.2 * np.quantile(steps, 0.9)] if len(steps) else points
        if len(points) < FEWEST_POINTS:
            return None
        reach = np.abs(points - complex(np.median(points.real), np.median(points.imag)))
        ellipse = cls.fitted(points[reach < 2 * np.median(reach)])
        for _ in range(TRIMS):
            if ellipse:
                misses = ellipse.misses(points)
                ellipse = cls.fitted(points[np.abs(misses) <= 2.5 * spread(misses)])
        return ellipse

    def to_circle(self, points: Points) -> Points:
        w = (points - self.centre) / self.radius
        return np.asarray(w + self.stretch * np.conj(w))

    def misses(self, points: Points) -> Floats:
        """The distance from the ellipse along its normal, to first order, in radii."""
        on_circle = self.to_circle(points)
        size = np.maximum(np.abs(on_circle), 1e-9)
        return np.asarray((size - 1) * size / np.abs(on_circle + self.stretch * np.conj(on_circle) + 1e-12))

    @property
    def eccentricity(self) -> float:
        return 2 * math.sqrt(abs(self.stretch)) / (1 + abs(self.stretch))
