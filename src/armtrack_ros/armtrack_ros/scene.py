"""What RViz shows: the arms in an upright plane, with x along the picture's width and z up."""

from collections.abc import Sequence

import numpy as np

from armtrack_ros import body
from armtrack_ros.poses import ArmPose
from sport_core.camera import Floats
from sport_core.markers import LINE_STRIP, SPHERE_LIST, TEXT, Shape

FRAME = "athlete"
USUAL_HEIGHT_M, SHOULDER_HEIGHT = 1.75, 0.82
SWING_RGBA, REST_RGBA, WHITE = (1, 0.78, 0, 1), (0.24, 0.63, 0.9, 1), (1, 1, 1, 1)


def arm_shapes(pose: ArmPose, swing: Sequence[ArmPose], text: str, height_m: float | None) -> list[Shape]:
    """The view follows the shoulders. `swing` is the latest one, whose wrist leaves a trail."""
    height_m = height_m or USUAL_HEIGHT_M

    def in_space(points_px: Floats, of: ArmPose) -> list[list[float]]:
        shoulders_px = np.array([of.left.points_px[0], of.right.points_px[0]])
        seen = shoulders_px[np.isfinite(shoulders_px[:, 0])]
        places = (points_px - (seen.mean(axis=0) if len(seen) else np.nan)) / of.stature_px
        return [[x * height_m, 0, (SHOULDER_HEIGHT - y) * height_m] for x, y in places if np.isfinite(x)]

    shapes = [Shape("action", TEXT, WHITE, (0, 0, 0.08), (0, 0, 1.4 * height_m), text=text)] * bool(text)
    for side in body.SIDES:
        if len(joints_m := in_space(pose.arm(side).points_px, pose)) > 1:
            colour = SWING_RGBA if side == pose.swinging else REST_RGBA
            shapes.append(Shape("arms", LINE_STRIP, colour, (0.04, 0, 0), points_m=joints_m))
            shapes.append(Shape("joints", SPHERE_LIST, WHITE, (0.06,) * 3, points_m=joints_m))
    trail_m = [point for each in swing for point in in_space(each.arm(each.swinging).points_px[2:], each)]
    return shapes + [Shape("wrist", LINE_STRIP, SWING_RGBA, (0.01, 0, 0), points_m=trail_m)] * (
        len(trail_m) > 1
    )
