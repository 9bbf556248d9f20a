"""Tapered capsules, from which the renderers build people.

In space a capsule is a row of: both ends (3 each), both radii, and a BGR colour.
"""

import colorsys
import math
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from sport_core.camera import Floats
from sport_core.pictures import Pixels

Colour = tuple[float, float, float]

SKINS: list[Colour] = [(150, 178, 226), (118, 152, 205), (88, 122, 172), (56, 78, 118)]


class Capsules:
    def __init__(self) -> None:
        self.rows: list[tuple[float, ...]] = []

    def add(
        self, start: ArrayLike, end: ArrayLike, radius_m: float, colour: Colour, taper: float = 1
    ) -> None:
        self.rows.append((*np.ravel(start), *np.ravel(end), radius_m, radius_m * taper, *colour))

    def chain(self, points: ArrayLike, radius_m: float, colour: Colour) -> None:
        corners = np.asarray(points)
        for start, end in pairwise(corners):
            self.add(start, end, radius_m, colour)


def vivid(random: np.random.Generator) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(
        random.random(), random.uniform(0.1, 0.95), random.uniform(0.25, 0.95)
    )
    return 255 * blue, 255 * green, 255 * red


@njit(cache=True, fastmath=True)
def draw_capsules(bgr: Pixels, owners: Pixels, owner: int, capsules: Floats) -> None:
    """Paint rows of (x0, y0, x1, y1, r0, r1, B, G, R), in pixels, in the order given."""
    for x0, y0, x1, y1, r0, r1, blue, green, red in capsules:
        margin = max(r0, r1) + 1
        length_squared = max((x1 - x0) ** 2 + (y1 - y0) ** 2, 1e-9)
        top, bottom = max(int(min(y0, y1) - margin), 0), min(int(max(y0, y1) + margin) + 1, bgr.shape[0])
        left, right = max(int(min(x0, x1) - margin), 0), min(int(max(x0, x1) + margin) + 1, bgr.shape[1])
        for row in range(top, bottom):
            for column in range(left, right):
                along = ((column - x0) * (x1 - x0) + (row - y0) * (y1 - y0)) / length_squared
                along = min(max(along, 0.0), 1.0)
                radius = r0 + (r1 - r0) * along
                dx, dy = column - x0 - along * (x1 - x0), row - y0 - along * (y1 - y0)
                apart = math.sqrt(dx * dx + dy * dy)
                cover = min(radius + 0.5 - apart, 1.0, 2 * radius)
                if cover <= 0:
                    continue
                bulge = max(radius, apart, 1e-6)
                facing = math.sqrt(max(1 - (apart / bulge) ** 2, 0.0))
                light = 0.55 + 0.55 * max(0.7 * facing - (0.35 * dx + 0.6 * dy) / bulge, 0.0)
                for channel, value in enumerate((blue, green, red)):
                    before = float(bgr[row, column, channel])
                    bgr[row, column, channel] = before + cover * (min(value * light, 255.0) - before)
                if cover > 0.5:
                    owners[row, column] = owner
