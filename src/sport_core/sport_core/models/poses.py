"""People's 17 COCO keypoints from an ultralytics pose model."""

from typing import NamedTuple

import numpy as np

from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.errors import InputError
from sport_core.models.objects import ObjectDetector
from sport_core.pictures import Picture

KEYPOINTS = 17
SAME_PERSON_IOU = 0.65


class Person(NamedTuple):
    score: float
    box: Box
    keypoints: Floats
    """A row of x, y and confidence for each."""


class PoseDetector(ObjectDetector):
    def people(self, picture: Picture, region: Box, scale: float, least_score: float) -> list[Person]:
        """In the picture's pixels, best first. Each is the mean of the network's many answers for them."""
        width, height = self.input_size(region, scale)
        output = self._answer(picture.crop(region, (width, height)))
        stretch = region.width_px / width, region.height_px / height
        rows = output.T if self.card.layout == "scores" else np.delete(output, 5, axis=1)
        if rows.shape[1] != 5 + 3 * KEYPOINTS:
            raise InputError(self.name, f"not a pose model with COCO's {KEYPOINTS} keypoints")
        rows = rows[rows[:, 4] >= least_score].astype(np.float64)
        rows = rows[np.argsort(-rows[:, 4], kind="stable")]
        corner = region.rounded()[:2]
        if self.card.layout == "scores":
            rows[:, :4] = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2])
        rows[:, :4] = rows[:, :4] * (stretch * 2) + corner * 2
        people = []
        while len(rows):
            box = Box(*rows[0, :4].tolist())
            same = np.array([Box(*each).iou(box) > SAME_PERSON_IOU for each in rows[:, :4].tolist()])
            same[0] = True
            keypoints = np.average(rows[same, 5:], axis=0, weights=rows[same, 4] ** 4).reshape(-1, 3)
            keypoints[:, :2] = keypoints[:, :2] * stretch + corner
            people.append(Person(float(rows[0, 4]), box, np.asarray(keypoints, float)))
            rows = rows[~same]
        return people
