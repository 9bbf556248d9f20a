"""The released ball, by its colour and a circle Hough transform."""

import cv2
import numpy as np

from sport_core.camera import Floats
from sport_core.pictures import Pixels

# Weights of blue, green and red; the least sum; and the radius in head heights.
BALLS = {
    "red": ((-0.114, -0.587, 0.701), 22, 0.16),
    "yellow": ((-1.0, 0.5, 0.5), 90, 0.15),
    "white": ((1 / 3, 1 / 3, 1 / 3), 215, 0.16),
    "volleyball": ((0.0, 0.5, 0.5), 170, 0.45),
}


def released_ball(bgr: Pixels, loose: Pixels, kind: str, head_px: float) -> Floats | None:
    """`loose` marks what moves and is not joined to the athlete."""
    weights, least, radius_heads = BALLS[kind]
    coloured = (cv2.transform(bgr, np.array([weights])) > least) & loose.astype(bool)
    if not coloured.any():
        return None
    # Enlarged, since the transform needs more edge than a ball of a few pixels has.
    segmented = cv2.GaussianBlur(cv2.resize(coloured.astype(np.uint8) * 255, None, fx=2, fy=2), (0, 0), 1.5)
    smallest, largest = (round(2 * share * radius_heads * head_px) for share in (0.6, 1.4))
    circles = cv2.HoughCircles(
        segmented, cv2.HOUGH_GRADIENT, 1, head_px, param1=100, param2=9, minRadius=smallest, maxRadius=largest
    )
    return None if circles is None else np.asarray(circles.reshape(-1, 3)[0, :2] / 2 - 0.5, float)
