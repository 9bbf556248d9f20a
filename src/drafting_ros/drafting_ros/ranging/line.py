"""The leader's line at a follower's range: known where the odometer followed it, else taken as straight."""

import math
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

from drafting_ros.observations import Heading

UNSEEN_BEND_RADIUS_M, UNSEEN_CREST_RADIUS_M = 250.0, 1500.0  # at one sigma
UNKNOWN_YAW_SIGMA_RAD = math.radians(1.5)
LENGTH_SIGMA = 0.06  # of the line, which comes from a speed
FLOW_BIAS_RAD = math.radians(0.04)


@dataclass(frozen=True, slots=True)
class Station:
    """A point of the line, from the camera. Of its elevation's error, one part lasts and one passes."""

    along_m: float
    right_m: float
    up_m: float
    bearing_rad: float
    right_sigma_m: float
    lasting_sigma_rad: float
    passing_sigma_rad: float


def station_at(back_m: float, heading: Heading, camera_height_m: float, yaw_known: bool) -> Station:
    path = heading.path
    if not path:
        sigma_rad = math.radians(heading.sigma_deg)
        yaw_sigma_rad = min(sigma_rad, UNKNOWN_YAW_SIGMA_RAD) if yaw_known else UNKNOWN_YAW_SIGMA_RAD
        right_sigma_m = back_m * math.hypot(yaw_sigma_rad, back_m / (2 * UNSEEN_BEND_RADIUS_M))
        crest_rad = back_m / (2 * UNSEEN_CREST_RADIUS_M)
        return Station(back_m, 0.0, -camera_height_m, 0.0, right_sigma_m, sigma_rad, crest_rad)

    index = min(max(bisect(path, back_m, key=lambda point: point.back_m), 1), len(path) - 1)
    near, far = path[index - 1], path[index]
    share = (back_m - near.back_m) / (far.back_m - near.back_m)
    bearing_rad = math.atan2(far.right_m - near.right_m, far.back_m - near.back_m)
    right_m, up_m = (
        near.right_m + share * (far.right_m - near.right_m),
        near.up_m + share * (far.up_m - near.up_m),
    )
    along_m = (back_m - near.back_m) / math.cos(bearing_rad) + near.back_m
    for a, b in pairwise(path[:index]):
        along_m += math.hypot(b.back_m - a.back_m, b.right_m - a.right_m) - (b.back_m - a.back_m)

    unseen_m2 = max(back_m - far.back_m, 0) ** 2 / 2
    sigma_rad = math.radians(far.sigma_deg)
    right_sigma_m = math.hypot(sigma_rad * back_m, unseen_m2 / UNSEEN_BEND_RADIUS_M, LENGTH_SIGMA * right_m)
    height_sigma_m = math.hypot(unseen_m2 / UNSEEN_CREST_RADIUS_M, LENGTH_SIGMA * (up_m - path[0].up_m))
    passing_rad = math.hypot(sigma_rad, height_sigma_m / back_m)
    return Station(along_m, right_m, up_m, bearing_rad, right_sigma_m, FLOW_BIAS_RAD, passing_rad)
