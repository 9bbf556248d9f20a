"""The paper's background subtraction: Lucas-Kanade flow, a threshold, closing and area opening."""

import cv2
import numpy as np

from armtrack_ros.foreground import Singles
from sport_core.pictures import Pixels

WINDOW_PX = (5, 5)
LEAST_FLOW_PX, LEAST_CHANGE_LEVELS, LEAST_AREA_PX = 0.3, 18, 12
FLAT = 5.0
"""Keeps the flow small where there is no texture to show it."""
DIAGONALS = (np.eye(3, dtype=np.uint8), np.eye(3, dtype=np.uint8)[::-1].copy())


def _flow_px(now: Singles, other: Singles) -> Singles:
    across, down = (cv2.Sobel(now + other, -1, dx, 1 - dx, scale=1 / 16) for dx in (1, 0))
    change = other - now
    pairs = (across, across), (across, down), (down, down), (across, change), (down, change)
    xx, xy, yy, xt, yt = (cv2.blur(np.einsum("ijk,ijk->ij", one, two), WINDOW_PX) for one, two in pairs)
    xx, yy = xx + FLAT, yy + FLAT
    length = np.hypot(yy * xt - xy * yt, xx * yt - xy * xt) / (xx * yy - xy * xy)
    # A limb that moves further than its own width changes the colour and leaves no gradient to follow.
    levels = np.sqrt(np.einsum("ijk,ijk->ij", change, change) / 3)
    return np.asarray(np.maximum(length, levels / 80) * (levels > LEAST_CHANGE_LEVELS), np.float32)


def moving(before: Pixels, now: Pixels, after: Pixels) -> Pixels:
    """1 where `now` moves. Flow both ways leaves out the places that a limb has left or will reach."""
    flows = [_flow_px(now.astype(np.float32), other.astype(np.float32)) for other in (before, after)]
    mask = (np.minimum(*flows) > LEAST_FLOW_PX).astype(np.uint8)
    for line in DIAGONALS:
        mask = np.asarray(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, line))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    return np.asarray(mask * (stats[:, cv2.CC_STAT_AREA] >= LEAST_AREA_PX)[np.asarray(labels, int)], np.uint8)
