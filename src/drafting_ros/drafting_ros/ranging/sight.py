"""A track's landmarks as directions: lens distortion removed, then the camera's turn."""

from dataclasses import dataclass

from drafting_ros.observations import Track
from sport_core.camera import Camera, Floats


@dataclass(frozen=True, slots=True)
class Sight:
    """Slopes against the road: metres up, or to the right, for each metre along it."""

    right: float
    top: float
    bottom: float
    head: float | None
    bars: float | None
    ground: float | None
    wheel_top: float | None
    per_px: float


def sight_of(track: Track, camera: Camera, axes: Floats) -> Sight:
    """`axes` are the road's, as `road_axes` gives them."""
    box = track.box
    x_px = min(max(track.x_px, 0.0), camera.width_px)
    tyre_x_px = x_px if track.tyre_x_px is None else track.tyre_x_px
    ground_px = box.bottom_px if track.ground_px is None else track.ground_px
    rows_px = [box.top_px, box.bottom_px, track.head_px, track.bars_px]
    points = [(x_px, box.y_px if row is None else row) for row in rows_px]
    points += [(tyre_x_px, ground_px - lift_px) for lift_px in (0, track.wheel_px or 0, 1)]
    # A box's edges are continuous coordinates; calibrations count from the middle of a pixel.
    rays = camera.rays([(x - 0.5, y - 0.5) for x, y in points])
    back, right, up = axes[:, :2] @ rays.T + axes[:, 2:]
    back = back.clip(min=0.05)
    top, bottom, head, bars, ground, wheel_top, above = (up / back).tolist()
    return Sight(
        float(right[4] / back[4]),
        top,
        bottom,
        None if track.head_px is None else head,
        None if track.bars_px is None else bars,
        None if track.ground_px is None else ground,
        wheel_top if track.wheel_px and track.ground_px else None,
        above - ground,
    )
