"""Training pictures like those that the planner will cut: small, and at the scales that it uses."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sport_core.boxes import Box
from sport_core.pictures import BgrPicture, Picture

SIDE_PX = 192
BICYCLE_PX = (30, 130)  # from the farthest of a sweep to a close-up that has grown
LEAST_SHARE_SHOWN = 0.4
BACKGROUND_SHARE = 0.5  # of the frames


def crops_of(
    picture: Picture, boxes: Sequence[Box], others: Sequence[Box], random: np.random.Generator
) -> Iterator[tuple[Picture, list[Box]]]:
    """One about each bicycle and each of `others`, and now and then one from anywhere, with their boxes."""
    widest_px = min(picture.size)
    for box in (*boxes, *others):
        if box.area:
            wanted_px = math.exp(random.uniform(*np.log(BICYCLE_PX)))
            side_px = min(SIDE_PX * box.height_px / wanted_px, widest_px)
            slack_px = np.maximum(side_px - np.array([box.width_px, 1.6 * box.height_px]), 0) / 2
            middle_px = (box.x_px, box.y_px - 0.3 * box.height_px) + random.uniform(-slack_px, slack_px)
            yield _cut(picture, boxes, middle_px.tolist(), side_px)
    if random.random() < BACKGROUND_SHARE:
        middle_px = random.uniform((0, 0.25), (1, 0.75)) * picture.size
        yield _cut(picture, boxes, middle_px.tolist(), widest_px * random.uniform(0.15, 0.8))


def _cut(
    picture: Picture, boxes: Sequence[Box], middle_px: list[float], side_px: float
) -> tuple[Picture, list[Box]]:
    side = max(round(side_px), 8)
    left, top = (
        round(min(max(at_px - side / 2, 0), limit_px - side))
        for at_px, limit_px in zip(middle_px, picture.size, strict=True)
    )
    region, scale = Box(left, top, left + side, top + side), SIDE_PX / side
    shown = [box & region for box in boxes if box.share_inside(region) >= LEAST_SHARE_SHOWN]
    return BgrPicture(picture.crop(region, (SIDE_PX, SIDE_PX))), [
        Box.around((b.x_px - left) * scale, (b.y_px - top) * scale, b.width_px * scale, b.height_px * scale)
        for b in shown
    ]
