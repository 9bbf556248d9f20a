"""The small picture in which flow is measured, and points followed from one to the next."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from sport_core.boxes import Box
from sport_core.camera import Camera, Floats, Indices
from sport_core.pictures import Picture, Pixels, resized

WORKING_WIDTH_PX = 640
MARGIN_PX = 8
LEAST_TEXTURE = 5e-4  # the smaller eigenvalue of a patch's gradients


class WorkingView:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._shrink = 2 ** max(math.ceil(math.log2(camera.width_px / WORKING_WIDTH_PX)), 0)
        self.size = camera.width_px // self._shrink, camera.height_px // self._shrink
        self._scale = np.divide(camera.size, self.size)
        self.focal_px = camera.fy_px / self._shrink

    def of(self, picture: Picture) -> Pixels:
        return resized(picture.gray, self.size)

    def rays(self, points: Floats) -> Floats:
        return self._camera.rays((points + 0.5) * self._scale - 0.5) if len(points) else points

    def pixels(self, rays: Floats) -> Floats:
        return np.asarray((self._camera.pixels(rays) + 0.5) / self._scale - 0.5)

    def clear(self, points: Floats, riders: Sequence[Box]) -> Indices:
        """The indices of the points that lie inside the picture, and on no rider."""
        free = (np.minimum(points, self.size - points) > MARGIN_PX / 2).all(axis=1)
        for box in riders:
            reach = np.array([box.width_px, box.height_px]) / 2 / self._scale + MARGIN_PX
            free &= (np.abs(points - (box.x_px, box.y_px) / self._scale) > reach).any(axis=1)
        return np.flatnonzero(free)


def followed(before: Pixels, after: Pixels, points: Floats, levels: int) -> tuple[Floats, Floats]:
    """Those of the points that could be followed, and where to."""
    if not len(points):
        return points, points
    start = points.astype(np.float32)
    end, status, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        start,
        start.copy(),
        winSize=(16, 16),
        maxLevel=levels,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02),
        minEigThreshold=LEAST_TEXTURE,
    )
    found = np.asarray(status, bool).ravel()
    return points[found], np.asarray(end[found], np.float64)
