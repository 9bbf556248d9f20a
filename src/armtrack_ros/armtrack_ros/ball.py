"""The ball after it has left the hand: a small blob of foreground, alone, that flies forward."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from armtrack_ros.foreground import Singles
from sport_core.camera import Floats

DIAMETERS = (0.018, 0.16)
"""In statures: from a distant cricket ball to a volleyball."""
SPEEDS_S = (2.5, 32)
"""In statures a second."""
STEEPEST = math.tan(math.radians(40))
LONE_SIGHTING_S = 1 / 45
"""Between slower pictures than this, a ball may be in view only once."""


def _blobs(mask: Singles, stature_px: float) -> Floats:
    solid = (cv2.blur(mask, (2, 2)) > 0.6).astype(np.uint8)
    _, _, stats, centres = cv2.connectedComponentsWithStats(solid)
    sides, area = stats[1:, 2:4], stats[1:, 4]
    short, long = sides.min(axis=1), sides.max(axis=1)
    sized = (short >= max(DIAMETERS[0] * stature_px, 3)) & (short <= DIAMETERS[1] * stature_px)
    return np.asarray(centres[1:][sized & (long < 3 * short) & (area > 0.55 * short * long)] - 0.5)


def _ahead(steps: Floats, forward: int, least: float, most: float, slack: float = 0) -> NDArray[np.bool_]:
    run = forward * steps[:, 0]
    return np.asarray((run > least) & (run < most) & (abs(steps[:, 1]) < STEEPEST * abs(run) + slack))


def flight(
    times_s: Floats, masks: Sequence[Singles], arms_px: Floats, top: int, forward: int, stature_px: float
) -> Floats:
    """The ball's place in each picture, from the first in which it is clear of the hand; else NaN."""
    places = np.full((len(masks), 2), np.nan)
    blobs = {index: _blobs(masks[index], stature_px) / stature_px for index in range(top - 1, len(masks))}
    shoulders, _, wrists = np.moveaxis(arms_px / stature_px, 1, 0)
    reaches = np.linalg.norm(wrists - shoulders, axis=1)
    overhead = shoulders[top] - (0, reaches[top] + 0.08)
    blobs[len(masks)] = np.empty((0, 2))
    for first in range(top, len(masks)):
        step_s = times_s[first] - times_s[first - 1]
        least, most = np.multiply(SPEEDS_S, step_s)
        furthest = SPEEDS_S[1] * (times_s[first] - times_s[top - 1]) + 0.1
        for start in blobs[first][_ahead(blobs[first] - overhead, forward, -0.05, furthest, 0.1)]:
            others = np.vstack([blobs[first - 1], blobs[first + 1]])
            lingers = (np.linalg.norm(others - start, axis=1) < least).any()  # clutter, or a serve's toss
            if lingers or np.linalg.norm(start - shoulders[first]) < reaches[first]:
                continue
            path = [start]
            for index in range(first + 1, len(masks)):
                onward = blobs[index][_ahead(blobs[index] - path[-1], forward, least, most)]
                if len(path) > 1:
                    onward = onward[np.linalg.norm(onward - 2 * path[-1] + path[-2], axis=1) < 0.04]
                if not len(onward):
                    break
                path.append(onward[abs(onward[:, 1] - path[-1][1]).argmin()])
            if len(path) > 2 or step_s > LONE_SIGHTING_S:
                places[first : first + len(path)] = np.array(path) * stature_px
                return places
    return places
