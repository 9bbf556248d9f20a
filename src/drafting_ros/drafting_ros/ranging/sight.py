"""A track's landmarks as directions: lens distortion removed, then the camera's turn."""

import math
from dataclasses import dataclass

from drafting_ros.observations import Heading, Track
from sport_core.camera import Camera


@dataclass(frozen=True, slots=True)
class Sight:
    """Slopes against the road: metres up, or to the right, for each metre along it."""

    right: float
    top: float
    bottom: float
    head: float | None
    bars: float | None
    ground: float | None


def sight_of(track: Track, camera: Camera, heading: Heading) -> Sight:
    box = track.box
    rows = [box.y_px, box.top_px, box.bottom_px, track.head_px, track.bars_px, track.ground_px]
    x_px = min(max(track.x_px, 0.0), camera.width_px)
    # A box's edges are continuous coordinates; calibrations count from the middle of a pixel.
    rays = camera.rays([(x_px - 0.5, (box.y_px if row is None else row) - 0.5) for row in rows])
    tilt, yaw = math.radians(heading.tilt_deg), math.radians(heading.yaw_deg)
    slopes = []
    for across, down in rays.tolist():
        ahead, up = math.cos(tilt) - down * math.sin(tilt), -math.sin(tilt) - down * math.cos(tilt)
        along = max(ahead * math.cos(yaw) + across * math.sin(yaw), 0.05)
        slopes.append(((across * math.cos(yaw) - ahead * math.sin(yaw)) / along, up / along))
    head, bars, ground = (
        None if row is None else up for row, (_, up) in zip(rows[3:], slopes[3:], strict=True)
    )
    return Sight(slopes[0][0], slopes[1][1], slopes[2][1], head, bars, ground)
