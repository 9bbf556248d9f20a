"""How a camera sees the pedal, as a map from the picture back to the unit circle."""

from typing import NamedTuple

import numpy as np

from pedal_ros.arrays import harmonics_of
from pedal_ros.tracks import Mask, Points
from sport_core.camera import Floats, Indices

ANKLE_HARMONICS = 4
TINY = 1e-12


class Seen(NamedTuple):
    """The pedal's two markers, centred and scaled by a first ellipse."""

    markers: Points
    speed: Floats
    """Relative to the crank's usual one, and positive clockwise."""
    jitter: Points
    """The part of the vector between the markers that is probably noise."""

    @classmethod
    def of(cls, markers: Points, speed: Floats) -> "Seen":
        """Noise in the pedal's tilt would let a fit of the offset chase the noise in the midpoint.

        The tilt is what repeats with each turn, and as much of the rest as exceeds the noise, which the
        markers' changing distance shows.
        """
        pair, angle_rad = markers[:, 1] - markers[:, 0], np.angle(markers.mean(axis=1))
        terms = np.column_stack([harmonics_of(angle_rad, ANKLE_HARMONICS), np.ones(len(pair))])
        usual = terms @ np.linalg.lstsq(terms, pair, rcond=1e-3)[0]
        turned = np.exp(1j * np.angle(usual + pair))
        rest = (pair - usual) / turned
        noise, all_told = (np.quantile(np.abs(part), 0.8) ** 2 for part in (rest.real, rest.imag))
        noisy_share = min((1 + 4 / np.sqrt(len(pair))) * noise / (all_told + TINY), 1)
        return cls(markers, speed, (rest.real + 1j * noisy_share * rest.imag) * turned)

    def only(self, chosen: Mask | Indices) -> "Seen":
        return Seen(self.markers[chosen], self.speed[chosen], self.jitter[chosen])


class View(NamedTuple):
    shift: complex
    stretch: complex
    perspective: complex
    bend: complex
    """What an uncalibrated lens adds to a perspective, locally."""
    offset: complex
    """Of the pivot from the markers' midpoint, along and across the line between them."""
    sway: complex
    """The half of a rocking, twice a turn, that shows in the path. The other half looks like a strong leg."""
    scale: float
    separation: float
    shutter: float
    """A rolling shutter's delay over one radius, as the crank's turn in that time at its usual speed."""

    @classmethod
    def of(cls, values: Floats) -> "View":
        return cls(*np.ascontiguousarray(values[:12]).view(np.complex128), *values[12:])

    def linear(self, z: Points) -> Points:
        return self.scale * z + self.stretch * np.conj(z)

    def pivot_and_pair(self, seen: Seen) -> tuple[Points, Points]:
        """The pedal's pivot, and the vector between the markers, in the crank's plane."""
        markers = seen.markers
        z = markers + self.bend * (markers.real**2 + markers.imag**2 - 1)
        flat = (self.linear(z) - self.shift) / (1 + (np.conj(self.perspective) * z).real)
        middle, pair = (flat[:, 0] + flat[:, 1]) / 2, flat[:, 1] - flat[:, 0]
        pair = pair - 1j * middle * seen.speed * self.shutter * (markers[:, 1] - markers[:, 0]).imag
        pivot = middle + self.offset * (pair - self.linear(seen.jitter)) / max(self.separation, TINY)
        return pivot - self.sway * np.conj(pivot) / (pivot + TINY), pair

    def misses(self, seen: Seen) -> Floats:
        """Of the radius and of the separation, as they are in the picture, where the noise is even."""
        both = np.stack(self.pivot_and_pair(seen))
        sizes = np.abs(both)
        return np.asarray((sizes - [[1], [self.separation]]) * sizes / (np.abs(self.linear(both)) + TINY))

    def angle_rad(self, seen: Seen) -> Floats:
        """Clockwise in the picture, from the top."""
        return np.angle(self.pivot_and_pair(seen)[0] / self.linear(np.array([-1j])))

    def delay_rad(self, seen: Seen) -> Floats:
        """How much later than its frame's stamp the pedal was seen, as a turn at the usual speed."""
        return np.asarray(self.shutter * seen.markers.mean(axis=1).imag)
