"""Where heads are: by the user's cascade, or by the pose model."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from armtrack_ros import body
from armtrack_ros.following import SEARCH_SIDE_PX
from sport_core.boxes import Box
from sport_core.errors import InputError
from sport_core.models.poses import PoseDetector
from sport_core.pictures import Frame

Heads = Callable[[Frame], list[Box]]


def cascade_heads(path: Path) -> Heads | None:
    """None where OpenCV has no cascades, as its main wheel has none from version 5 on."""
    if not path.is_file():
        raise InputError(path, "No such file or directory")
    kind = getattr(cv2, "CascadeClassifier", None)
    if kind is None:
        return None
    try:
        cascade = kind(str(path))
    except (cv2.error, SystemError):
        cascade = kind()
    if cascade.empty():
        raise InputError(path, "not a cascade that OpenCV can read")
    return lambda frame: [
        Box(x, y, x + w, y + h) for x, y, w, h in cascade.detectMultiScale(frame.picture.gray)
    ]


def pose_heads(detector: PoseDetector) -> Heads:
    def heads(frame: Frame) -> list[Box]:
        picture, boxes = frame.picture, []
        for person in detector.people(picture, picture.box, SEARCH_SIDE_PX / max(picture.size), 0.3):
            head, side_px = person.keypoints[body.HEAD], body.HEAD_HEIGHT * body.stature_px(person.keypoints)
            if side_px > 4:
                x_px, y_px = np.average(head[:, :2], axis=0, weights=head[:, 2] + 1e-6)
                boxes.append(Box.around(x_px, y_px, side_px, side_px))
        return boxes

    return heads
