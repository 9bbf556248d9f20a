"""Finds the front tyre's contact, and the wheel's size, more finely than a detector's box does."""

from functools import cache

import cv2
import numpy as np

from drafting_ros.motion import Spot
from drafting_ros.peaks import peak_shift
from drafting_ros.tracking.patches import Singles, patch_at
from sport_core.pictures import Pixels

CELLS = 150  # to a rider's height, so that one is about a centimetre
ROWS_ABOVE, ROWS_BELOW = 32, 44  # of the expected contact
THIN = np.ones((1, 13), np.uint8)
UPRIGHT = np.ones((11, 1), np.uint8)  # a shadow on the road is seen nearly flat
ARC_CELLS = 8
LEAST_DARKNESS = 0.17
DARKEST_ROAD = 25

WHEEL_CELLS = 64  # to the expected diameter
WHEEL_SIZES = np.exp(np.linspace(-0.2, 0.2, 21))
WHEEL_TURNS = np.radians([-70, -50, -36, -26, -18, 18, 26, 36, 50, 70])
WHEEL_SHIFTS = np.arange(-3, 4, 1.5)
RIM_POINTS = 28
EDGE_CELLS = 1.3
SHARP_EDGE, LEAST_RIM = 0.3, 0.72


def tyre_contact(gray: Pixels, expected: Spot, aspect: float) -> tuple[float, float] | None:
    """The lower end of the thin dark line that comes down towards a spot, whose size is the rider's."""
    step_px, rows = expected.size_px / CELLS, ROWS_ABOVE + ROWS_BELOW
    columns = round(CELLS * (aspect + 0.1))
    middle = expected._replace(y_px=expected.y_px + step_px * (ROWS_BELOW - ROWS_ABOVE) / 2)
    patch = patch_at(gray, middle, step_px, columns, rows)
    road = cv2.morphologyEx(patch, cv2.MORPH_CLOSE, THIN)
    darkness = cv2.morphologyEx((road - patch) / np.maximum(road, DARKEST_ROAD), cv2.MORPH_OPEN, UPRIGHT)
    lines = darkness > max(LEAST_DARKNESS, 0.55 * darkness.max())
    if not lines.any():
        return None
    end = int(np.flatnonzero(lines.any(axis=1))[-1])
    if not len(UPRIGHT) <= end < rows - ARC_CELLS - 3:
        return None

    # Seen at an angle, the tyre bends away from the upright before it meets the road.
    left = max(int(darkness[end].argmax()) - ARC_CELLS, 0)
    first = end - len(UPRIGHT) + 1
    window = patch[first : end + ARC_CELLS + 3, left : left + 2 * ARC_CELLS + 1]
    profile = window.min(axis=1)
    tyre, below = float(np.median(profile[: len(UPRIGHT)])), float(profile[-3:].mean())
    if below - tyre < LEAST_DARKNESS * max(below, 2 * DARKEST_ROAD):
        return None
    # The first step up is the tyre's end; a shadow's comes after it.
    rises, lighter = np.diff(profile).tolist(), profile > tyre + 0.15 * (below - tyre)
    last = len(UPRIGHT) - 4 + int(lighter[len(UPRIGHT) - 3 :].argmax())
    while last < len(rises) - 2 and rises[last + 1] > rises[last]:
        last += 1
    if last > len(rises) - 2 or rises[last] < max(rises[last - 1], rises[last + 1]):
        return None
    row = first + last + 0.5 + peak_shift(*rises[last - 1 : last + 2])
    weights = np.maximum(profile[last + 1] - window[last - 1 : last + 1], 0).sum(axis=0) + 1e-6
    column = left + weights @ np.arange(len(weights)) / weights.sum()
    return (
        middle.x_px + step_px * float(column - (columns - 1) / 2),
        middle.y_px + step_px * float(row - (rows - 1) / 2),
    )


@cache
def _rims(slant: float) -> tuple[Singles, Singles]:
    """Points just outside and just inside each candidate wheel: (2, sizes, turns, shifts, points)."""
    angle = np.linspace(0, 2 * np.pi, RIM_POINTS, endpoint=False)
    radius = WHEEL_CELLS / 2 * WHEEL_SIZES[:, None, None, None]
    sine, cosine = (f(WHEEL_TURNS)[:, None, None] for f in (np.sin, np.cos))
    rim = np.cos(angle) * (sine + 1j * slant * cosine) - 1j * np.sin(angle)
    tangent = -np.sin(angle) * (sine + 1j * slant * cosine) - 1j * np.cos(angle)
    outward = 1j * np.sign(sine) * tangent / np.abs(tangent)
    edge = radius * (rim - 1j) + WHEEL_SHIFTS[:, None] + (WHEEL_CELLS - 0.5) + 1j * (1.5 * WHEEL_CELLS - 0.5)
    points = np.array([edge + EDGE_CELLS * outward, edge - EDGE_CELLS * outward]).reshape(-1, RIM_POINTS)
    return points.real.astype(np.float32), points.imag.astype(np.float32)


def wheel_diameter_px(gray: Pixels, contact: Spot, slant: float) -> float | None:
    """Of the wheel that stands on a spot of about its size. None unless most of its outline shows.

    `slant` is the slope at which the camera looks down on the hub.
    """
    step_px = contact.size_px / WHEEL_CELLS
    middle = contact._replace(y_px=contact.y_px - contact.size_px / 2)
    patch = np.log(patch_at(gray, middle, step_px, 2 * WHEEL_CELLS, 2 * WHEEL_CELLS) + DARKEST_ROAD)
    outside, inside = cv2.remap(patch, *_rims(round(slant, 1)), cv2.INTER_LINEAR).reshape(2, -1, RIM_POINTS)
    edges = np.clip((outside - inside) / SHARP_EDGE, -0.5, 1).mean(axis=1)
    by_size = edges.reshape(len(WHEEL_SIZES), -1).max(axis=1)
    best = int(by_size.argmax())
    if by_size[best] < LEAST_RIM or not 0 < best < len(by_size) - 1:
        return None
    place = best + peak_shift(*by_size[best - 1 : best + 2].tolist())
    return contact.size_px * float(np.interp(place, np.arange(len(by_size)), WHEEL_SIZES))
