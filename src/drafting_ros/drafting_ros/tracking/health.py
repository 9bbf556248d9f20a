"""Notices pictures that are no evidence: a covered lens, darkness, or a stalled camera."""

import cv2

from sport_core.clock import to_ns
from sport_core.pictures import Frame, Pixels

THUMBNAIL_PX = (128, 72)
LEAST_CONTRAST_LEVELS = 4.0
LEAST_CHANGE_LEVELS = 10  # above what a codec alters when it sends the same picture afresh
FROZEN_AFTER_NS = to_ns(0.4)


class PictureHealth:
    def __init__(self) -> None:
        self._last_change: tuple[int, Pixels] | None = None

    def fault(self, frame: Frame) -> str:
        """What is wrong with the picture; empty when nothing is."""
        thumbnail = cv2.resize(frame.picture.gray, THUMBNAIL_PX, interpolation=cv2.INTER_LINEAR)
        if cv2.meanStdDev(thumbnail)[1].item() < LEAST_CONTRAST_LEVELS:
            return "dark or covered"
        if (
            self._last_change is None
            or cv2.norm(thumbnail, self._last_change[1], cv2.NORM_INF) > LEAST_CHANGE_LEVELS
        ):
            self._last_change = frame.stamp_ns, thumbnail.astype("uint8")
        return "frozen" if frame.stamp_ns - self._last_change[0] > FROZEN_AFTER_NS else ""
