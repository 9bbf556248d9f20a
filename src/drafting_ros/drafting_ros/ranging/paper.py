"""The geometry of Allebosch et al. (2020). Image y points up from the principal point.

The paper's (A3) has a wrong sign and its (14) and (15) lack their squares; these are corrected.
"""

import math
from collections.abc import Callable

# The standard errors of the paper's Table 2.
CAMERA_HEIGHT_SIGMA_M = 0.005
HANDLEBAR_SIGMA_M = 0.025
FOCAL_SIGMA = 0.025
TILT_SIGMA_RAD = math.radians(1)
IGNORED_TILT_SIGMA_RAD = math.radians(5)
EDGE_SIGMA_OF_FOCAL = 0.005  # 5 px at a focal length of 1000 px


def wheel_position_m(focal_px: float, camera_height_m: float, tilt_rad: float, bottom_px: float) -> float:
    """Equation 4. A wheel at or above the horizon is infinitely far."""
    slope = math.tan(tilt_rad)
    below_horizon_px = focal_px * slope - bottom_px
    return (
        camera_height_m * (focal_px + bottom_px * slope) / below_horizon_px
        if below_horizon_px > 0
        else math.inf
    )


def handlebar_height_m(focal_px: float, camera_height_m: float, height_px: float) -> float:
    """Equation 6, which takes the camera to be level and as high as the handlebars."""
    return focal_px * camera_height_m / height_px


def exact_m(
    focal_px: float, camera_height_m: float, object_height_m: float, tilt_rad: float, height_px: float
) -> float:
    """The larger root of equation A3."""
    slope = math.tan(tilt_rad)
    linear = (2 * camera_height_m - object_height_m) * slope - focal_px * object_height_m * (
        1 + slope**2
    ) / height_px
    constant = camera_height_m * (camera_height_m - object_height_m) * slope**2
    return (-linear + math.sqrt(max(linear**2 - 4 * constant, 0.0))) / 2


def propagate(function: Callable[..., float], *arguments: tuple[float, float]) -> float:
    """The first-order error of a function of independent (value, sigma) arguments."""
    values = [value for value, _ in arguments]
    centre, variance = function(*values), 0.0
    for index, (value, sigma) in enumerate(arguments):
        nudged = [*values[:index], value + 1e-5 * sigma, *values[index + 1 :]]
        variance += ((function(*nudged) - centre) / 1e-5) ** 2
    return math.sqrt(variance)


def wheel_position_sigma_m(
    focal_px: float,
    camera_height_m: float,
    tilt_rad: float,
    bottom_px: float,
    camera_height_sigma_m: float = CAMERA_HEIGHT_SIGMA_M,
    tilt_sigma_rad: float = TILT_SIGMA_RAD,
) -> float:
    """Equation 14."""
    return propagate(
        wheel_position_m,
        (focal_px, FOCAL_SIGMA * focal_px),
        (camera_height_m, camera_height_sigma_m),
        (tilt_rad, tilt_sigma_rad),
        (bottom_px, EDGE_SIGMA_OF_FOCAL * focal_px),
    )


def handlebar_sigma_m(
    focal_px: float,
    camera_height_m: float,
    handlebar_m: float,
    tilt_rad: float,
    height_px: float,
    handlebar_sigma_m: float = HANDLEBAR_SIGMA_M,
    tilt_sigma_rad: float = IGNORED_TILT_SIGMA_RAD,
) -> float:
    """Equation 15."""
    return propagate(
        exact_m,
        (focal_px, FOCAL_SIGMA * focal_px),
        (camera_height_m, CAMERA_HEIGHT_SIGMA_M),
        (handlebar_m, handlebar_sigma_m),
        (tilt_rad, tilt_sigma_rad),
        (height_px, math.sqrt(2) * EDGE_SIGMA_OF_FOCAL * focal_px),
    )
