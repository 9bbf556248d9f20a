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
from sport_core.boxes import Box
from sport_core.camera import Floats, Indices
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
STANDING_CELLS, STANDING_SHARE = 2, 0.5
LEAST_MATCH, STANDING_MATCH = 0.3, 0.6
FEWEST_POINTS, TOGETHER_CELLS = 10, 0.7
WIDEST_RAY, RAY_STEP = 2.0, 0.02


@dataclass(frozen=True)
class Slide:
    length_m: float
    matches: Matches
    roll_deg: float = 0.0
    roll_sigma_deg: float = math.inf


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
        columns, rows = POINTS.astype(int).T
        points = POINTS[self._view.clear(near_px[rows, columns], riders)]
        # Shadows keep pace with the bike, so only a road that is still nearly everywhere is a standstill.
        if scenery_still and max(likeness[0] for likeness in sides) > STANDING_MATCH:
            start, end = followed(near, strip[:NEAR_ROWS], points, 1)
            if np.count_nonzero(np.hypot(*(end - start).T) < STANDING_CELLS) > STANDING_SHARE * len(POINTS):
                return Slide(0.0, Matches(POINTS[:0], POINTS[:0], np.empty(0)))
        # They can also mislead the patch on one side, and then its points do not slide together.
        sides.sort(key=lambda likeness: -likeness[STANDING_CELLS + 3 :].max())
        for shift in dict.fromkeys(filter(None, map(_peak, sides))):
            start, end = followed(near, strip[shift : shift + NEAR_ROWS], points, 1)
            if fit := _even_slide(start, end + (0, shift)):
                break
        else:
            return None
        together, cells, per_column, per_column_sigma = fit
        pairs = zip((start[together], end[together] + (0, shift)), to_rays, strict=True)
        first, second = (cell @ to_ray[:, :2].T + to_ray[:, 2] for cell, to_ray in pairs)
        sigma = np.full(len(first), POINT_SIGMA_PX / self._view.focal_px)
        matches = Matches(first[:, :2] / first[:, 2:], second[:, :2] / second[:, 2:], sigma)
        to_deg = math.degrees(height_m / ACROSS_M / cells)
        assumed_deg = roll_deg(axes[1][2], *tilt_and_yaw_deg(axes[1][0]))
        return Slide(cells * ALONG_M, matches, assumed_deg + per_column * to_deg, per_column_sigma * to_deg)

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


def _peak(likeness: Floats) -> int | None:
    best = STANDING_CELLS + int(likeness[STANDING_CELLS:].argmax())
    if best == STANDING_CELLS:  # the flank of what stands still: look beyond it
        foot = STANDING_CELLS + int((np.diff(likeness[STANDING_CELLS:]) > 0).argmax())
        best = foot + int(likeness[foot:].argmax())
    return best if likeness[best] > LEAST_MATCH else None


def _even_slide(start: Floats, end: Floats) -> tuple[Indices, float, float, float] | None:
    """The points that slid together, the slide in cells, and its growth for each column with its error."""
    if len(start) < FEWEST_POINTS:
        return None
    slid, terms = end - start, np.column_stack([np.ones(len(start)), start - (COLUMNS / 2, PATCH_CELLS / 2)])
    errors = np.hypot(*(slid - np.median(slid, axis=0)).T)
    for scale_cells in (3.0, 1.2, TOGETHER_CELLS):
        weighted = terms / (1 + (errors[:, None] / scale_cells) ** 2) ** 2
        inverse = np.linalg.inv(weighted.T @ terms + 1e-6 * np.eye(3))
        plane = inverse @ weighted.T @ slid
        errors = np.hypot(*(slid - terms @ plane).T)
    together = np.flatnonzero(errors < TOGETHER_CELLS)
    if len(together) < max(FEWEST_POINTS, 0.3 * len(start)) or plane[0, 1] < STANDING_CELLS:
        return None
    return together, float(plane[0, 1]), float(plane[1, 1]), TOGETHER_CELLS * math.sqrt(inverse[1, 1])
