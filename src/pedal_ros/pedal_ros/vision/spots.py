"""Everything small in a picture that is brighter or more coloured than its surroundings."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from pedal_ros.tracks import Points
from sport_core.camera import Floats
from sport_core.pictures import Picture, Pixels

LONG_SIDE_PX = 640
LARGEST_SPOT_PX = 19
LONGEST_STREAK_PX = 70
LEAST_CONTRAST = 35
MOST_SPOTS_A_CUE = 25
CUES = np.array([[0, -1, 1], [0, 1, -1], [1, -0.5, -0.5], [-1, 0.5, 0.5], [0.2, 0.2, 0.2]]) / 2
"""Red, green, blue, yellow and light, from BGR. Halved, so that either sign fits into a byte."""


class Spots(NamedTuple):
    """In the pixels of `small`."""

    small: Pixels
    places: Points
    contrasts: Floats
    colours: Floats
    lengths_px: Floats


def find_spots(picture: Picture) -> Spots:
    shrink = max(max(picture.size) / LONG_SIDE_PX, 1)
    small = picture.crop(picture.box, (round(picture.size[0] / shrink), round(picture.size[1] / shrink)))
    kernel, found = np.ones((LARGEST_SPOT_PX, LARGEST_SPOT_PX), np.uint8), []
    for cue in CUES:
        raised = cv2.morphologyEx(cv2.transform(small, np.append(cue, 127)[None]), cv2.MORPH_TOPHAT, kernel)
        mask = cv2.threshold(raised, LEAST_CONTRAST // 2, 255, cv2.THRESH_BINARY)[1]
        spots: list[tuple[Any, ...]] = []
        for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, width, height = cv2.boundingRect(outline)
            if max(width, height) <= LONGEST_STREAK_PX:
                patch = raised[top : top + height, left : left + width]
                _, peak, _, (x, y) = cv2.minMaxLoc(patch)
                place = complex(left + (width - 1) / 2, top + (height - 1) / 2)
                spots.append((2 * peak, place, max(width, height), *small[top + y, left + x]))
        found += sorted(spots, key=lambda spot: -spot[0])[:MOST_SPOTS_A_CUE]
    table = np.array(sorted(found, key=lambda spot: -spot[0]), np.complex128).reshape(-1, 6)
    same = np.abs(table[:, 1, None] - table[:, 1]) < 3
    table = table[~np.tril(same, -1).any(axis=1)]  # several cues find one spot
    return Spots(small, table[:, 1], table[:, 0].real, table[:, 3:].real, table[:, 2].real)
