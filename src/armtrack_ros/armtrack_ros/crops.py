"""A close look at one person, turned so that the trunk is upright, as the network knows people best."""

import math

import cv2
import numpy as np

from armtrack_ros import body
from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.models.poses import Person, PoseDetector
from sport_core.pictures import BgrPicture, Picture, Pixels

SIZE_PX = (256, 288)
CROP_STATURES = 1.5
LEAST_SCORE = 0.1
OTHER_SIDE = [0, *(np.arange(16) ^ 1) + 1]


def cut(picture: Picture, wanted: Box, scale: float) -> tuple[Box, Pixels] | None:
    """What the picture has of a box, resized; None if that is next to nothing."""
    # Even edges keep a video's half-size colour planes in register.
    region = Box(*(edge // 2 * 2 for edge in (wanted & picture.box).rounded()))
    size = round(region.width_px * scale), round(region.height_px * scale)
    return (region, picture.crop(region, size)) if min(size) >= 8 else None


def _bounds(points: Floats) -> Box:
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def look_again(
    detector: PoseDetector, picture: Picture, last: Person, stature_px: float, mirrored: bool
) -> Person | None:
    """The person who was `last` seen a moment ago. Errors differ in a mirror, so looks should alternate."""
    shoulders, hips = (last.keypoints[pair, :2].mean(axis=0) for pair in (body.SHOULDERS, body.HIPS))
    lean = float(body.heading_rad(shoulders - hips)) * (last.keypoints[body.HIPS, 2].min() > body.SEEN)
    turn = np.array([[math.cos(lean), -math.sin(lean)], [math.sin(lean), math.cos(lean)]])
    upright = _bounds(
        last.keypoints[last.keypoints[:, 2] >= min(body.SEEN, last.keypoints[:, 2].max()), :2] @ turn
    )
    centre = turn @ (upright.x_px, upright.y_px - 0.05 * stature_px)
    pixel_px = max(CROP_STATURES * stature_px, 1.25 * upright.height_px) / SIZE_PX[1]
    axes = turn * (-pixel_px if mirrored else pixel_px, pixel_px)
    origin = centre - axes @ SIZE_PX / 2
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * SIZE_PX @ axes.T + origin
    if not (piece := cut(picture, _bounds(corners), 1 / pixel_px)):
        return None
    region, bgr = piece
    shrink = bgr.shape[1::-1] / np.array([region.width_px, region.height_px])
    first = (origin + axes @ (0.5, 0.5) - (region.left_px, region.top_px)) * shrink - 0.5
    matrix, flags = np.column_stack([shrink[:, None] * axes, first]), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    crop = BgrPicture(np.asarray(cv2.warpAffine(bgr, matrix, SIZE_PX, flags=flags, borderValue=(114,) * 3)))
    people = []
    for person in detector.people(crop, crop.box, 1, LEAST_SCORE):
        keypoints = person.keypoints[OTHER_SIDE] if mirrored else person.keypoints
        keypoints[:, :2] = keypoints[:, :2] @ axes.T + origin
        keypoints[:, 2] *= ((keypoints[:, :2] >= 0) & (keypoints[:, :2] <= picture.size)).all(axis=1)
        people.append(Person(person.score, _bounds(keypoints[:, :2]), keypoints))
    return same_person(people, last, stature_px)


def same_person(people: list[Person], last: Person, stature_px: float) -> Person | None:
    trunk = body.SHOULDERS + body.HIPS

    def apart(person: Person) -> float:
        moves = (person.keypoints - last.keypoints)[trunk, :2].reshape(2, 2, 2).mean(axis=1)
        return float(np.linalg.norm(moves, axis=1).mean() / stature_px)

    near = [person for person in people if apart(person) < 0.3]
    return max(near, key=lambda person: person.score / (0.05 + apart(person)), default=None)
