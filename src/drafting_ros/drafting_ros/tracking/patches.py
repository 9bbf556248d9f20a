"""Small pictures around a spot, at a scale of the caller's choice."""

import cv2
import numpy as np
from numpy.typing import NDArray

from drafting_ros.motion import Spot
from sport_core.pictures import Pixels

Singles = NDArray[np.float32]


def patch_at(gray: Pixels, spot: Spot, step_px: float, columns: int, rows: int) -> Singles:
    """A patch around the spot. Reading it twice as fine and halving it holds aliasing down."""
    fine = 2 if step_px > 1.3 else 1
    step_px, columns, rows = step_px / fine, columns * fine, rows * fine
    left_px = spot.x_px - 0.5 - step_px * (columns - 1) / 2
    top_px = spot.y_px - 0.5 - step_px * (rows - 1) / 2
    patch = cv2.warpAffine(
        gray,
        np.array([[step_px, 0, left_px], [0, step_px, top_px]]),
        (columns, rows),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    if fine > 1:
        patch = cv2.resize(patch, (columns // fine, rows // fine), interpolation=cv2.INTER_AREA)
    return patch.astype(np.float32)
