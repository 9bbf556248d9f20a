"""The road's axes as a turned camera sees them."""

import math

import numpy as np

from sport_core.camera import Floats


def road_axes(tilt_deg: float, yaw_deg: float, roll_deg: float) -> Floats:
    """Rows: back along the road, right in the picture, and up; in optical coordinates."""
    (st, ct), (sy, cy), (sr, cr) = (
        (math.sin(angle), math.cos(angle)) for angle in map(math.radians, (tilt_deg, yaw_deg, roll_deg))
    )
    right, up = np.array([cy, sy * st, -sy * ct]), np.array([0, -ct, -st])
    return np.array([(sy, -cy * st, cy * ct), cr * right + sr * up, cr * up - sr * right])


def tilt_and_yaw_deg(back: Floats) -> Floats:
    """Of a camera that sees the road run along this unit ray."""
    return np.degrees([math.atan2(-back[1], back[2]), math.asin(back[0])])


def roll_deg(up: Floats, tilt_deg: float, yaw_deg: float) -> float:
    """Of a camera that sees this direction as up. Positive lowers the picture's right side."""
    _, across, along = road_axes(tilt_deg, yaw_deg, 0) @ up
    return math.degrees(math.atan2(-across, along))
