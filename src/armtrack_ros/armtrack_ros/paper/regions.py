"""What moves in the arm region of one head: limbs that may be an arm, and a ball beyond them."""

from dataclasses import dataclass

import cv2
import numpy as np

from armtrack_ros.crops import cut
from armtrack_ros.paper.hough import released_ball
from armtrack_ros.paper.motion import moving
from armtrack_ros.paper.shapes import ShapeModel, joints_of
from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.pictures import Frame, Pixels

HEAD_PX = 28
"""Each head's surroundings are resized to this."""
REGION_HEADS, BALL_REGION_HEADS, SHOULDER_BELOW_HEADS, LEAST_REACH_HEADS = 4, 8, 0.8, 2
LOWEST_DEG, LEAST_ARM_PX = 112, 25


@dataclass(frozen=True)
class Held:
    frame: Frame
    drift_px: Floats
    heads: list[Box]


@dataclass(frozen=True)
class Limb:
    """`shoulder` and `tip` are x + iy in `mask`, which shows the picture from `corner_px` on."""

    head: Box
    mask: Pixels
    corner_px: Floats
    shoulder: complex
    tip: complex
    ball_px: Floats | None

    @property
    def heading_deg(self) -> float:
        return float(np.angle(1j * (self.tip - self.shoulder), deg=True))

    def joints_px(self, model: ShapeModel) -> Floats:
        # The shoulder lies to that side of the head on which the arm is.
        shoulder = self.shoulder + 0.6 * HEAD_PX * np.sin(np.radians(self.heading_deg))
        joints = joints_of(model.fit(self.mask.astype(np.float32), shoulder, self.tip))
        return np.asarray((joints + 0.5) * self.head.height_px / HEAD_PX + self.corner_px)


def limbs_around(head: Box, before: Held, now: Held, after: Held, ball: str) -> list[Limb]:
    scale, side_px = HEAD_PX / head.height_px, head.height_px
    wanted = Box.around(head.x_px, head.y_px - side_px, 2 * BALL_REGION_HEADS * side_px, 7 * side_px)
    if not (piece := cut(now.frame.picture, wanted, scale)):
        return []
    region, bgr = piece
    corner_px = np.array([region.left_px, region.top_px])

    def steadied(other: Held) -> Pixels:
        shift = np.column_stack([np.eye(2), (now.drift_px - other.drift_px) * scale])
        crop = other.frame.picture.crop(region, bgr.shape[1::-1])
        return np.asarray(cv2.warpAffine(crop, shift, bgr.shape[1::-1], borderMode=cv2.BORDER_REPLICATE))

    mask = moving(steadied(before), bgr, steadied(after))
    x, y = ((head.x_px, head.y_px) - corner_px) * scale
    cv2.circle(mask, (round(x), round(y)), HEAD_PX // 2, 0, -1)
    shoulder, (rows, columns) = complex(x, y + SHOULDER_BELOW_HEADS * HEAD_PX), np.nonzero(mask)
    reach = (columns + 1j * rows - shoulder) / HEAD_PX
    raised = abs(np.angle(1j * reach, deg=True)) < LOWEST_DEG
    outer = raised & (abs(reach) > LEAST_REACH_HEADS) & (abs(reach) < REGION_HEADS)

    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    loose = mask * (stats[:, 2:4].max(axis=1) < 1.2 * HEAD_PX)[labels.astype(int)]
    loose[max(round(y), 0) :] = 0
    found = released_ball(bgr, loose, ball, HEAD_PX)
    ball_px = None if found is None else (found + 0.5) / scale + corner_px
    ends = np.zeros_like(mask)
    ends[rows[outer], columns[outer]] = 1
    owners, limbs = cv2.connectedComponents(ends)[1][rows, columns].astype(int), []
    for label in np.flatnonzero(np.bincount(owners)[1:] >= LEAST_ARM_PX) + 1:
        own = reach[owners == label]
        if abs(own).min() < LEAST_REACH_HEADS + 0.3:
            limbs.append(
                Limb(head, mask, corner_px, shoulder, shoulder + HEAD_PX * own[abs(own).argmax()], ball_px)
            )
    return limbs
