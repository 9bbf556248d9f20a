"""The shadows on the road, as a map of metres back along it and across it."""

import math
from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np

from sport_core.camera import Floats
from sport_core.pictures import Pixels

CELL_M = 0.025
ROWS, COLUMNS = 1400, 400
SUBCELL_BITS = 4


def shade_map(
    casters: Iterable[tuple[tuple[float, float], Floats]], sun_deg: tuple[float, float] | None
) -> Pixels:
    """From each figure's place and capsules; 255 is full shade. Without a sun each has a soft patch."""
    shade = np.zeros((ROWS, COLUMNS), np.uint8)

    def cells(points_m: Floats) -> list[Any]:
        places = (points_m[..., ::-1] / CELL_M + (COLUMNS / 2, 0)) * 2**SUBCELL_BITS
        return list(places.round().astype(int).tolist())

    for place_m, capsules in casters:
        if not -5 < place_m[0] < ROWS * CELL_M + 5:
            continue
        if sun_deg is None:
            for spread in np.linspace(1, 0.6, 6):
                middle, half_axes = cells(np.add(place_m, (0.9, 0.1))), cells(spread * np.array([0.9, 0.35]))
                half_axes[0] -= COLUMNS // 2 * 2**SUBCELL_BITS
                cv2.ellipse(
                    shade, middle, half_axes, 0, 0, 360, 40 + 400 * (1 - spread), -1, shift=SUBCELL_BITS
                )
            continue
        azimuth, elevation = map(math.radians, sun_deg)
        ends = capsules[:, :6].reshape(-1, 2, 3)
        away = -np.array([math.cos(azimuth), math.sin(azimuth)]) / math.tan(elevation)
        widths = np.maximum((capsules[:, 6:8].sum(axis=1) / CELL_M).round(), 1).astype(int).tolist()
        for (start, end), width in zip(
            cells(ends[..., :2] + ends[..., 2:] * away + place_m), widths, strict=True
        ):
            cv2.line(shade, start, end, 255, width, cv2.LINE_AA, SUBCELL_BITS)
    return shade
