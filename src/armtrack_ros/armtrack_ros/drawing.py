"""An arm, drawn on its picture."""

import cv2
import numpy as np

from armtrack_ros import body
from armtrack_ros.poses import ArmPose
from sport_core.camera import Floats
from sport_core.pictures import Pixels

WIDEST_PX = 960
SWING_BGR, REST_BGR, WHITE = (0, 200, 255), (230, 160, 60), (255, 255, 255)
SUBPIXELS = 4


def draw_line(bgr: Pixels, points_px: Floats, colour: tuple[int, ...], dots: bool = True) -> None:
    points = ((points_px[np.isfinite(points_px[:, 0])] - 0.5) * 2**SUBPIXELS).round().astype(np.int32)
    cv2.polylines(bgr, [points], False, colour, 1 + dots, cv2.LINE_AA, SUBPIXELS)
    for point in points.tolist() if dots else ():
        cv2.circle(bgr, point, 3 << SUBPIXELS, WHITE, -1, cv2.LINE_AA, SUBPIXELS)


def draw_pose(bgr: Pixels, pose: ArmPose, scale: float, corner_px: tuple[float, float] = (0, 0)) -> Pixels:
    """`bgr` shows the picture from `corner_px` on, resized by `scale`."""
    for side in [pose.swinging] if pose.swinging else body.SIDES:
        draw_line(
            bgr, (pose.arm(side).points_px - corner_px) * scale, SWING_BGR if pose.swinging else REST_BGR
        )
    if np.isfinite(pose.ball_x_px):
        centre = ((pose.ball_px - corner_px) * scale).round().astype(int).tolist()
        cv2.circle(bgr, centre, max(round(0.05 * pose.stature_px * scale), 4), SWING_BGR, 1, cv2.LINE_AA)
    return bgr


def caption(bgr: Pixels, text: str) -> Pixels:
    bgr[:26] //= 3
    cv2.putText(bgr, text, (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, WHITE, 1, cv2.LINE_AA)
    return bgr
