"""Finds the table in each view: seen from above, on the plane of the bounces, its lines make a rectangle."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, map_coordinates, maximum_filter1d

from ball3d_ros.arrays import homogeneous, unit
from ball3d_ros.rig import Rig, Station
from ball3d_ros.table import CORNERS_M, LENGTH_M, LINE_M, WIDTH_M
from ball3d_ros.views import View
from sport_core.camera import Floats
from sport_core.pictures import Pixels

CELL_M, HALF_CELLS = 0.0125, 190
TURNS_DEG = np.arange(-33, 34, 1.5)
SIZE_TOLERANCE, LEAST_LINE_CONTRAST, LEAST_SUPPORT = 0.15, 15, 0.45
ACROSS_M = np.arange(-0.09, 0.09, 0.002)


def find_corners(views: list[View], rig: Rig) -> dict[int, Floats]:
    """By view, where all four sides show. The rig's frame is roughly the table's."""
    found = {}
    for number, (view, station) in enumerate(zip(views, rig, strict=True)):
        if view.still is None or (outline := _outline(view.still, station)) is None:
            continue
        sides = [_side(view.still, station, outline[n - 1], outline[n]) for n in range(4)]
        if len(lines := [side for side in sides if side is not None]) == 4:
            corners = np.cross(lines, np.roll(lines, -1, axis=0))
            found[number] = station.project(corners / corners[:, 2:] * (1, 1, 0))
    return found


def _sampled(still: Pixels, station: Station, places_m: Floats) -> Floats:
    pixels = station.project(homogeneous(places_m.reshape(-1, 2)) * (1, 1, 0))
    return np.asarray(
        map_coordinates(still, pixels.T[::-1], np.float32, order=1).reshape(places_m.shape[:-1])
    )


def _outline(still: Pixels, station: Station) -> Floats | None:
    steps_m = np.arange(-HALF_CELLS, HALF_CELLS + 1) * CELL_M
    above = _sampled(still, station, np.stack(np.meshgrid(steps_m, steps_m), axis=-1))
    ridges = (cv2.morphologyEx(above, cv2.MORPH_TOPHAT, np.ones((11, 11))) > LEAST_LINE_CONTRAST).astype(
        np.float32
    )
    best, outline = 2 * LEAST_SUPPORT, None
    for turn_deg in TURNS_DEG:
        turn = cv2.getRotationMatrix2D((HALF_CELLS, HALF_CELLS), turn_deg, 1)
        turned = cv2.warpAffine(ridges, turn, ridges.shape)
        sides, left, right = _two_lines(turned[np.abs(steps_m) < 0.35 * LENGTH_M].mean(axis=0), WIDTH_M)
        ends, near, far = _two_lines(turned[:, np.abs(steps_m) < 0.3 * WIDTH_M].mean(axis=1), LENGTH_M)
        if sides + ends > best:
            cells = np.where(CORNERS_M[:, :2] < 0, (left, near), (right, far)) - HALF_CELLS
            best, outline = sides + ends, cells * CELL_M @ turn[:, :2]
    return outline


def _two_lines(profile: np.ndarray, apart_m: float) -> tuple[float, int, int]:
    """The best pair about so far apart, one on each side of the middle, and the weaker one's support."""
    profile = maximum_filter1d(profile, 3) + 0.1 * gaussian_filter1d(profile, 2)
    cells = np.arange(HALF_CELLS)
    fits = np.abs((HALF_CELLS + cells - cells[:, None]) * CELL_M / apart_m - 1) < SIZE_TOLERANCE
    scores = fits * np.sqrt(profile[cells, None] * profile[HALF_CELLS + cells])
    low, high = divmod(int(scores.argmax()), HALF_CELLS)
    return float(scores.max()), low, HALF_CELLS + high


def _side(still: Pixels, station: Station, start_m: Floats, end_m: Floats) -> Floats | None:
    """The table's edge as a homogeneous line on its plane: half a line's width outside the white."""
    outward = unit(end_m - start_m)[::-1] * (1, -1)
    shares = np.linspace(0.04, 0.96, 60)
    along_m = start_m + shares[:, None] * (end_m - start_m)
    slopes = gaussian_filter1d(
        _sampled(still, station, along_m[:, None] + ACROSS_M[:, None] * outward), 2, order=1
    )
    rises, falls = slopes.argmax(axis=1), slopes.argmin(axis=1)
    middles_m = (ACROSS_M[rises] + ACROSS_M[falls]) / 2
    on = plausible = (falls > rises) & (ACROSS_M[falls] - ACROSS_M[rises] < 4 * LINE_M)
    if plausible.mean() < LEAST_SUPPORT:
        return None
    line = np.array([0, np.median(middles_m[on])])
    for tolerance_m in (0.04, 0.02, 0.01, 0.007):
        on = plausible & (np.abs(middles_m - np.polyval(line, shares)) < tolerance_m)
        if on.mean() < LEAST_SUPPORT:
            return None
        line = np.polyfit(shares[on], middles_m[on], 1)
    ends_m = np.array([start_m, end_m]) + (np.polyval(line, [[0], [1]]) + LINE_M / 2) * outward
    return np.asarray(np.cross(*homogeneous(ends_m)))
