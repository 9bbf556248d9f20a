"""Where each camera stands, and how its clock runs against the first one's."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ball3d_ros.arrays import dot, homogeneous, norm, unit
from sport_core.camera import Camera, Floats


@dataclass(frozen=True)
class Similarity:
    scale: float = 1.0
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    shift: Floats = field(default_factory=lambda: np.zeros(3))

    def __call__(self, points: Floats) -> Floats:
        return self.turn(points) + self.shift

    def turn(self, vectors: Floats) -> Floats:
        return self.scale * vectors @ self.rotation.T

    def then(self, onward: "Similarity") -> "Similarity":
        return Similarity(self.scale * onward.scale, onward.rotation @ self.rotation, onward(self.shift))

    @classmethod
    def about(cls, origin: Floats, rotation: Floats, scale: float = 1.0) -> "Similarity":
        return cls(scale, rotation, -scale * rotation @ origin)

    @classmethod
    def between(cls, source: Floats, target: Floats) -> "Similarity":
        """The one that takes `source` closest to `target`."""
        here, there = source - source.mean(axis=0), target - target.mean(axis=0)
        rotation = Rotation.align_vectors(there, here)[0].as_matrix()
        scale = float(np.sum(there * (here @ rotation.T)) / np.sum(here**2))
        return cls(scale, rotation, target.mean(axis=0) - scale * rotation @ source.mean(axis=0))


@dataclass(frozen=True)
class Clock:
    """Takes a camera's own time to the first camera's."""

    offset_s: float = 0.0
    """At `pivot_s`, a time on its own clock near the middle of what was seen."""
    drift: float = 0.0
    pivot_s: float = 0.0
    slips_s: Floats = field(default_factory=lambda: np.zeros((2, 1)))
    """Own times, and how far the clock is off its straight line then."""

    @classmethod
    def through(cls, own_s: Floats, common_s: Floats) -> "Clock":
        pivot_s = float(own_s.mean())
        drift, offset_s = np.polyfit(own_s - pivot_s, common_s - own_s, 1)
        line = cls(float(offset_s), float(drift), pivot_s)
        return replace(line, slips_s=np.array([own_s, common_s - line.common_s(own_s)]))

    def common_s(self, own_s: Floats) -> Floats:
        return own_s + self.offset_s + self.drift * (own_s - self.pivot_s) + self._slip_s(own_s)

    def own_s(self, common_s: Floats) -> Floats:
        straight_s = self.pivot_s + (common_s - self.offset_s - self.pivot_s) / (1 + self.drift)
        return straight_s - self._slip_s(straight_s)

    def _slip_s(self, own_s: Floats) -> Floats:
        return np.asarray(np.interp(own_s, self.slips_s[0], self.slips_s[1]))

    def then(self, onward: "Clock") -> "Clock":
        at_pivot_s = float(onward.common_s(np.array(self.pivot_s + self.offset_s)))
        return Clock(at_pivot_s - self.pivot_s, (1 + self.drift) * (1 + onward.drift) - 1, self.pivot_s)

    @property
    def worst_slip_s(self) -> float:
        return float(np.abs(self.slips_s[1]).max())

    @property
    def offset_at_zero_s(self) -> float:
        return self.offset_s - self.drift * self.pivot_s


@dataclass(frozen=True)
class Station:
    camera: Camera
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    """From the world to the optical frame."""
    position_m: Floats = field(default_factory=lambda: np.zeros(3))
    clock: Clock = field(default_factory=Clock)
    readout_s: float = 0.0
    """Of a rolling shutter, from the first line to the last. A stamp is the middle line's."""
    noise_px: float = 1.0
    jitter_s: float = 0.0
    """The noise of the stamps."""

    def lines(self, pixels: Floats) -> Floats:
        """From -0.5 to 0.5 as the sensor is read, which is across its shorter side."""
        axis = int(self.camera.height_px <= self.camera.width_px)
        return pixels[:, axis] / self.camera.size[axis] - 0.5

    def exposed_s(self, own_s: Floats, pixels: Floats) -> Floats:
        return self.clock.common_s(own_s) + self.readout_s * self.lines(pixels)

    def as_if_global(self, pixels: Floats, velocities_px_s: Floats) -> Floats:
        """Where moving points were when the middle line was read."""
        return pixels - self.readout_s * self.lines(pixels)[:, None] * velocities_px_s

    def local(self, points_m: Floats) -> Floats:
        return (points_m - self.position_m) @ self.rotation.T

    def project(self, points_m: Floats) -> Floats:
        """What lies behind the camera lands far outside the picture."""
        local = self.local(points_m)
        if not len(local):
            return np.empty((0, 2))
        pixels = self.camera.pixels(local[:, :2] / np.maximum(local[:, 2:], 1e-6))
        return np.where(local[:, 2:] > 0, np.clip(pixels, -1e5, 1e5), -1e5)

    def directions(self, pixels: Floats) -> Floats:
        return (
            unit(homogeneous(self.camera.rays(pixels))) @ self.rotation if len(pixels) else np.empty((0, 3))
        )

    def moved(self, change: Similarity) -> "Station":
        return replace(self, rotation=self.rotation @ change.rotation.T, position_m=change(self.position_m))


Rig = list[Station]


def triangulate(first: Station, here: Floats, second: Station, there: Floats) -> tuple[Floats, Floats]:
    """The points that two stations saw at these pixels, and by how many pixels the rays miss each other."""
    one, other = first.directions(here), second.directions(there)
    baseline, cosine = second.position_m - first.position_m, dot(one, other)
    sine_squared = np.maximum(1 - cosine**2, 1e-9)
    near = (one @ baseline - cosine * (other @ baseline)) / sine_squared
    far = (cosine * (one @ baseline) - other @ baseline) / sine_squared
    on_one, on_other = first.position_m + near[:, None] * one, second.position_m + far[:, None] * other
    pixel_m = np.maximum(np.hypot(near / first.camera.fx_px, far / second.camera.fx_px), 1e-12)
    miss_px = np.where((near > 0) & (far > 0), norm(on_one - on_other) / pixel_m, np.inf)
    return (on_one + on_other) / 2, miss_px
