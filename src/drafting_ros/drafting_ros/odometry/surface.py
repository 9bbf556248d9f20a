"""How the road's surface slid between two pictures. Seen from above it slides without deforming.

The slide gives the speed. Its difference between left and right gives the roll, because the side
to which the camera leans is nearer and seems to slide farther.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from drafting_ros.axes import roll_deg, tilt_and_yaw_deg
from drafting_ros.odometry.epipolar import Matches
from drafting_ros.odometry.points import WorkingView, followed
from drafting_ros.peaks import peak_shift
from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.pictures import Pixels

ALONG_M, ACROSS_M = 0.04, 0.025  # a cell of the view from above
COLUMNS, NEAR_ROWS, SEARCH_ROWS = 176, 72, 95
PATCH_CELLS, SIDEWAYS_CELLS = 30, 6
PATCH_ASIDE_CELLS = 30  # clear of the leader's own wheel, and of one who sits on it
POINTS = np.stack(
    np.meshgrid(np.linspace(10, COLUMNS - 11, 12), np.linspace(10, NEAR_ROWS - 10, 4)), -1
).reshape(-1, 2)
POINT_SIGMA_PX = 0.3
NEAREST_M = 1.5
STANDING_CELLS = 2  # the bike's own shadow stands still
LEAST_MATCH, LEAST_LEAD, STANDING_MATCH = 0.4, 0.1, 0.6
WIDEST_RAY, RAY_STEP = 2.0, 0.02


@dataclass(frozen=True)
class Slide:
    length_m: float
    matches: Matches
    roll_deg: float | None = None


class Surface:
    def __init__(self, view: WorkingView) -> None:
        self._view = view
        axis = np.arange(-WIDEST_RAY, WIDEST_RAY + RAY_STEP / 2, RAY_STEP)
        pixels = view.pixels(np.stack(np.meshgrid(axis, axis), axis=-1))
        self._pixel_of_ray = pixels.reshape(len(axis), -1, 2).astype(np.float32)
        self._ray_to_cell = np.array([[1, 0, WIDEST_RAY], [0, 1, WIDEST_RAY], [0, 0, RAY_STEP]])
        self._lowest_ray = np.append(view.rays(np.array([view.size]) * (0.5, 0.97))[0], 1)

    def slide(
        self,
        before: Pixels,
        after: Pixels,
        axes: tuple[Floats, Floats],
        height_m: float,
        riders: Sequence[Box],
        scenery_still: bool,
    ) -> Slide | None:
        """`axes` are the road's in each picture. None where the road shows nothing to follow."""
        back, _, up = axes[0] @ self._lowest_ray
        if up > -0.15 * back:
            return None
        corner_m = max(height_m * back / -up, NEAREST_M), -ACROSS_M * (COLUMNS - 1) / 2, -height_m
        to_rays = [a.T @ np.column_stack([(0, ACROSS_M, 0), (ALONG_M, 0, 0), corner_m]) for a in axes]
        near, near_px = self._from_above(before, to_rays[0], NEAR_ROWS)
        strip, _ = self._from_above(after, to_rays[1], NEAR_ROWS + SEARCH_ROWS)

        sides = [_likeness(near, strip, side) for side in (-1, 1)]
        if scenery_still and max(likeness[0] for likeness in sides) > STANDING_MATCH:
            return Slide(0.0, Matches(POINTS[:0], POINTS[:0], np.empty(0)))
        left, right = (_peak(likeness[STANDING_CELLS:]) for likeness in sides)
        found = [cells + STANDING_CELLS for cells in (left, right) if cells is not None]
        if not found or max(found) > 1.5 * min(found):
            return None
        cells = sum(found) / len(found)
        roll = None
        if len(found) == 2:
            unevenness = (found[1] - found[0]) / (2 * cells)
            roll = roll_deg(axes[1][2], *tilt_and_yaw_deg(axes[1][0]))
            roll += math.degrees(unevenness * height_m / (PATCH_ASIDE_CELLS * ACROSS_M))

        columns, rows = POINTS.astype(int).T
        points = POINTS[self._view.clear(near_px[rows, columns], riders)]
        shift = min(round(cells), SEARCH_ROWS)
        start, end = followed(near, strip[shift : shift + NEAR_ROWS], points, 1)
        first, second = [
            p @ m[:, :2].T + m[:, 2] for p, m in zip((start, end + (0, shift)), to_rays, strict=True)
        ]
        sigma = np.full(len(start), POINT_SIGMA_PX / self._view.focal_px)
        return Slide(
            cells * ALONG_M, Matches(first[:, :2] / first[:, 2:], second[:, :2] / second[:, 2:], sigma), roll
        )

    def _from_above(self, picture: Pixels, to_ray: Floats, rows: int) -> tuple[Pixels, Floats]:
        """The view, and the pixel of each of its cells."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        pixels = cv2.warpPerspective(
            self._pixel_of_ray, self._ray_to_cell @ to_ray, (COLUMNS, rows), flags=flags
        )
        seen = cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        view = seen.astype(np.float32)
        # Without what does not change along the road: lines, wheel tracks and shading.
        detail = cv2.addWeighted(
            cv2.GaussianBlur(view, (5, 5), 1.0), 8, cv2.blur(view, (3, 15)), -8, 128, dtype=cv2.CV_8U
        )
        return np.asarray(detail), np.asarray(pixels)


def _likeness(near: Pixels, strip: Pixels, side: int) -> Floats:
    """Of one patch to the strip, for each number of rows that it may have slid."""
    left = COLUMNS // 2 + side * PATCH_ASIDE_CELLS - PATCH_CELLS // 2
    patch = near[:PATCH_CELLS, left : left + PATCH_CELLS]
    lane = strip[: PATCH_CELLS + SEARCH_ROWS, left - SIDEWAYS_CELLS : left + PATCH_CELLS + SIDEWAYS_CELLS]
    return np.asarray(cv2.matchTemplate(lane, patch, cv2.TM_CCOEFF_NORMED).max(axis=1) * (patch.std() > 2))


def _peak(likeness: Floats) -> float | None:
    best = int(likeness.argmax())
    rivals = likeness[np.abs(np.arange(len(likeness)) - best) > 5]
    if not 0 < best < len(likeness) - 1 or likeness[best] < max(LEAST_MATCH, rivals.max() + LEAST_LEAD):
        return None
    return best + peak_shift(*likeness[best - 1 : best + 2].tolist())
