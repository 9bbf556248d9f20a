"""The proportions of a cyclist, which let any part of one stand for the whole."""

import numpy as np

from drafting_ros.motion import Spot
from drafting_ros.observations import Detection
from sport_core.boxes import Box

HEAD, FEET, BARS, GROUND = range(4)
LEVELS = np.array([-0.5, 0.39, -0.11, 0.5])
"""Each landmark's row below the cyclist's middle, in heights from the road to the helmet."""
EDGE_PX = 2.0


def rows_px(detection: Detection) -> dict[int, float]:
    rows: dict[int, float] = {}
    if detection.person:
        rows |= {HEAD: detection.person.top_px, FEET: detection.person.bottom_px}
    if detection.vehicle:
        rows |= {BARS: detection.vehicle.top_px, GROUND: detection.vehicle.bottom_px}
    return rows


def whole_spot(detection: Detection) -> Spot:
    """The middle and height of the whole cyclist, judged from the outermost landmarks."""
    rows = rows_px(detection)
    upper, lower = HEAD if HEAD in rows else BARS, GROUND if GROUND in rows else FEET
    size_px = (rows[lower] - rows[upper]) / float(LEVELS[lower] - LEVELS[upper])
    return Spot(detection.box.x_px, rows[upper] - float(LEVELS[upper]) * size_px, size_px)


def touches_side(box: Box, frame: Box, margin_px: float = EDGE_PX) -> bool:
    return box.left_px <= frame.left_px + margin_px or box.right_px >= frame.right_px - margin_px


def row_inside(row_px: float, frame: Box, margin_px: float = EDGE_PX) -> bool:
    return frame.top_px + margin_px < row_px < frame.bottom_px - margin_px
