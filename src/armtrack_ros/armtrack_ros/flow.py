"""Lucas-Kanade flow from each picture to the next: of chosen points, and of the background."""

from typing import Any

import cv2
import numpy as np

from sport_core.camera import Floats
from sport_core.pictures import Picture, Pixels, resized

LONG_SIDE_PX = 640
CORNERS, FEWEST_CORNERS = 60, 8
ROUND_TRIP_PX = 1.0


def followed(before: Pixels, after: Pixels, points_px: Floats, window_px: int = 13) -> Floats:
    """Where the points went; NaN for those that were lost."""
    start: Any = np.nan_to_num(points_px, nan=-99).astype(np.float32)
    unknown: Any = None
    end, found, _ = cv2.calcOpticalFlowPyrLK(before, after, start, unknown, winSize=(window_px,) * 2)
    return np.where(found.astype(bool), end, np.nan)


class Flow:
    def __init__(self) -> None:
        self.drift_px: Floats = np.zeros(2)
        """How far the background has moved since the first picture."""
        self.step_px: Floats = np.zeros(2)
        self.grays: list[Pixels] = []
        """The picture before and this one, reduced by `scale`."""
        self.scale = 1.0
        self._corners: Floats = np.empty((0, 2))
        self._planted = 0

    def update(self, picture: Picture) -> None:
        self.scale = min(LONG_SIDE_PX / max(picture.size), 1)
        width, height = (round(side * self.scale) for side in picture.size)
        self.grays = [*self.grays[-1:], resized(picture.gray, (width, height))]
        self.step_px = np.zeros(2)
        if len(self._corners) >= FEWEST_CORNERS:
            moved = followed(self.grays[0], self.grays[1], self._corners)
            steps = (moved - self._corners)[np.isfinite(moved[:, 0])]
            if len(steps) >= FEWEST_CORNERS:
                self.step_px = np.median(steps, axis=0) / self.scale
            still = np.linalg.norm(moved - self._corners - self.step_px * self.scale, axis=1) < 1
            self._corners = moved[still]
        self.drift_px = self.drift_px + self.step_px
        if len(self._corners) <= 0.6 * self._planted:
            found = cv2.goodFeaturesToTrack(self.grays[-1], CORNERS, 0.005, LONG_SIDE_PX / 20)
            self._corners = np.empty((0, 2)) if found is None else found.reshape(-1, 2).astype(float)
            self._planted = len(self._corners)

    def onward(self, points_px: Floats) -> Floats:
        """Points of the picture before, in this one. Those that do not flow back to their start are NaN."""
        start = points_px * self.scale
        end = followed(self.grays[0], self.grays[-1], start, 9)
        back = followed(self.grays[-1], self.grays[0], end, 9)
        sound = np.linalg.norm(back - start, axis=1, keepdims=True) < ROUND_TRIP_PX
        return np.where(sound, end / self.scale, np.nan)

    def moved_px(self, points_px: Floats) -> Floats:
        """How far points of this picture have just moved against the background; 0 where that is unknown."""
        before = followed(self.grays[-1], self.grays[0], points_px * self.scale) / self.scale
        return np.asarray(np.nan_to_num(np.linalg.norm(points_px - before - self.step_px, axis=1)))
