"""The renderer's inner loops, compiled by numba."""

import math

import cv2
import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from drafting_ros.simulation.road import BACK_M, STEP_M, UNDER_THE_CAMERA, Line
from drafting_ros.simulation.shadows import CELL_M
from sport_core.camera import Floats
from sport_core.pictures import Pixels

Singles = NDArray[np.float32]

TEXTURE_PX = 512
TEXTURE_LEVELS = 8
ROAD_HALF_WIDTH_M = 4.2
TREES_AT_M = 8.0
SHADE_DARKNESS = 0.6
STEEPEST, SLOPE_STEP = 4.0, 0.001
SLOPES = np.linspace(-STEEPEST, STEEPEST, round(2 * STEEPEST / SLOPE_STEP) + 1)


def noise_texture(random: np.random.Generator) -> Singles:
    """Tileable 1/f noise, each level twice as smooth as the last so that distance does not alias."""
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(TEXTURE_PX), np.fft.fftfreq(TEXTURE_PX)))
    spectrum = np.fft.fft2(random.normal(size=frequency.shape)) / np.maximum(frequency, 0.006)
    levels = np.array(
        [np.fft.ifft2(spectrum * np.exp(-((2 * frequency * 2**n) ** 2))).real for n in range(TEXTURE_LEVELS)]
    )
    return np.asarray((levels - levels.mean()) / levels[0].std(), np.float32)


def develop(bgr: Pixels, blur_px: float, gain: float, grain: NDArray[np.int8]) -> Pixels:
    """What lens and sensor add."""
    if blur_px:
        bgr = np.asarray(cv2.GaussianBlur(bgr, (0, 0), blur_px))
    return np.asarray(cv2.addWeighted(bgr, gain, grain, 1, 0, dtype=cv2.CV_8U))


@njit(cache=True, fastmath=True, error_model="numpy")
def _noise(texture: Singles, u: float, v: float, texels_per_px: float) -> float:
    level = 0
    while texels_per_px > 1.5 and level < TEXTURE_LEVELS - 1:
        texels_per_px *= 0.5
        level += 1
    column, row = math.floor(u), math.floor(v)
    across, down = u - column, v - row
    wrap = TEXTURE_PX - 1
    x0, x1, y0, y1 = column & wrap, (column + 1) & wrap, row & wrap, (row + 1) & wrap
    upper = texture[level, y0, x0] * (1 - across) + texture[level, y0, x1] * across
    lower = texture[level, y1, x0] * (1 - across) + texture[level, y1, x1] * across
    return float(upper * (1 - down) + lower * down)


@njit(cache=True, fastmath=True, error_model="numpy")
def _read(table: Floats | Pixels, row: int, place: float) -> float:
    place = min(max(place, 0.0), table.shape[1] - 1.001)
    index = int(place)
    before, after = float(table[row, index]), float(table[row, index + 1])
    return before + (place - index) * (after - before)


def _nearness(slopes: Floats, x_m: Floats) -> Floats:
    """For each of `SLOPES`, one over the x at which a ray first passes below a curve; 0 if it never does."""
    ahead = x_m > 0.1
    return np.asarray(np.interp(SLOPES, np.maximum.accumulate(slopes[ahead]), 1 / x_m[ahead], right=0))


def sight_tables(line: Line, camera_m: Floats) -> tuple[Floats, Floats]:
    """What `draw_scenery` needs of a road: how near rays meet ground and trees, and the line by x."""
    sine, cosine = np.sin(line.heading_rad), np.cos(line.heading_rad)
    ground = _nearness((line.z_m - camera_m[2]) / np.maximum(line.x_m, 0.1), line.x_m)
    rows = []
    for side in (-1, 1):
        x_m, y_m = line.x_m - side * TREES_AT_M * sine, line.y_m + side * TREES_AT_M * cosine
        rows.append(_nearness(-side * (y_m - camera_m[1]) / np.maximum(x_m, 0.1), x_m)[::-side])
    by_x = [np.interp(BACK_M, line.x_m, v) for v in (line.y_m, line.z_m, sine, cosine, BACK_M)]
    return np.array([ground, np.maximum(*rows)]), np.array(by_x)


@njit(cache=True, fastmath=True, parallel=True, error_model="numpy")
def draw_scenery(
    bgr: Pixels,
    rays: Singles,
    to_road: Floats,
    camera_m: Floats,
    nearness: Floats,
    line: Floats,
    travelled_m: float,
    turned_rad: tuple[float, float],
    pixel_rad: float,
    texture: Singles,
    shade: Pixels,
) -> None:
    """Cast each pixel's ray at the road, its verges, two rows of trees and the sky."""
    for row in prange(bgr.shape[0]):
        for column in range(bgr.shape[1]):
            u, v = rays[row, column, 0], rays[row, column, 1]
            back = max(to_road[0, 0] * u + to_road[0, 1] * v + to_road[0, 2], 1e-3)
            side = (to_road[1, 0] * u + to_road[1, 1] * v + to_road[1, 2]) / back
            rise = (to_road[2, 0] * u + to_road[2, 1] * v + to_road[2, 2]) / back
            ground = _read(nearness, 0, (rise + STEEPEST) / SLOPE_STEP)
            trees = _read(nearness, 1, (side + STEEPEST) / SLOPE_STEP)
            reach_m = 1 / max(ground, trees, 1 / 380)
            place = reach_m / STEP_M + UNDER_THE_CAMERA
            beside_m = camera_m[1] + side * reach_m - _read(line, 0, place)
            across_m = beside_m * _read(line, 3, place)
            behind_m = _read(line, 4, place) + beside_m * _read(line, 2, place)
            along_m = behind_m - travelled_m
            if ground > trees:
                pixel_m = reach_m * pixel_rad
                grit = _noise(
                    texture, along_m * 12, across_m * 40, pixel_m * max(40, 12 * reach_m / camera_m[2])
                )
                if abs(across_m) > ROAD_HALF_WIDTH_M:
                    blue, green, red = 62 + 8 * grit, 122 + 16 * grit, 96 + 15 * grit
                else:
                    line_m = abs(abs(across_m) - ROAD_HALF_WIDTH_M + 0.3)
                    if along_m % 9 < 3:
                        line_m = min(line_m, abs(across_m + 1.1))
                    paint = min(max((0.06 - line_m) / pixel_m + 0.5, 0.0), 1.0)
                    green = 122 + 7 * grit + 95 * paint
                    cell, lane = behind_m / CELL_M, across_m / CELL_M + shade.shape[1] / 2
                    if 0 <= cell < len(shade):
                        green *= 1 - SHADE_DARKNESS / 255 * _read(shade, int(cell), lane)
                    blue, red = green * 1.03, green * 0.98
            else:
                along_m += 997.0 if across_m > 0 else 0.0
                height_m = camera_m[2] + rise * reach_m - _read(line, 1, place) if trees else 99.0
                leaves = 0.0
                if height_m < 14:
                    texels = 14 * pixel_rad * reach_m * max(1.0, reach_m / TREES_AT_M / 2)
                    leaves = _noise(texture, along_m * 14, height_m * 14, texels)
                if height_m < 14 and height_m < 5 + 0.7 * leaves + 1.6 * _noise(
                    texture, along_m * 2.5, 0.0, 8.0
                ):
                    blue, green, red = 52 + 10 * leaves, 92 + 20 * leaves, 68 + 17 * leaves
                else:
                    rise = (rise + turned_rad[1]) / math.sqrt(1 + side * side)
                    cloud = 9 * _noise(texture, (math.atan(side) - turned_rad[0]) * 90, rise * 260, 3.0)
                    blue, green, red = 238 + cloud / 3, 218 - 40 * rise + cloud, 198 - 70 * rise + 1.5 * cloud
                    reach_m = 0.0
            haze = reach_m / (reach_m + 350)
            bgr[row, column, 0] = min(max(blue + (225 - blue) * haze, 0), 255)
            bgr[row, column, 1] = min(max(green + (212 - green) * haze, 0), 255)
            bgr[row, column, 2] = min(max(red + (200 - red) * haze, 0), 255)
