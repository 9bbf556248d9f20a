"""What moves during one swing: each picture against the ground that the pictures around it show."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from armtrack_ros import body
from armtrack_ros.following import Sighting
from sport_core.camera import Floats
from sport_core.pictures import Pixels

Singles = NDArray[np.float32]

GROUND_PICTURES, GROUND_WITHIN_S = 9, 0.45
QUIET_LEVELS, SURE_LEVELS = 9, 30
"""Differences of colour that count as nothing, and as wholly foreground."""
TRUNK_AND_HEAD = body.HEAD[:1] + body.HEAD[3:] + body.SHOULDERS + body.HIPS


class Foreground:
    """All of it is drawn on the patch of the `middle` picture, whose ground then stands still."""

    def __init__(self, sightings: Sequence[Sighting], middle: Sighting, stature_px: float) -> None:
        assert middle.patch
        self._drift_px, region = middle.drift_px, middle.patch.region
        self._corner_px, self._size = np.array([region.left_px, region.top_px]), middle.patch.bgr.shape[1::-1]
        self.scale = self._size[0] / region.width_px
        self.stature_px = stature_px * self.scale
        near = [s for s in sightings if s.patch and abs(s.stamp_ns - middle.stamp_ns) < GROUND_WITHIN_S * 1e9]
        chosen = np.unique(np.linspace(0, len(near) - 1, GROUND_PICTURES).round().astype(int))
        self._ground, self._known = self._median([near[index] for index in chosen])
        # Ground that is slightly out of register differs from itself at its edges.
        edges = cv2.morphologyEx(self._ground, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self._quiet = QUIET_LEVELS + np.float32(0.3) * _largest(np.asarray(edges))

    def inward(self, points_px: Floats, sighting: Sighting) -> Floats:
        """From a picture's pixels to indices here."""
        return np.asarray(
            (points_px - sighting.drift_px + self._drift_px - self._corner_px) * self.scale - 0.5
        )

    def outward(self, points: Floats, sighting: Sighting) -> Floats:
        return np.asarray((points + 0.5) / self.scale + self._corner_px - self._drift_px + sighting.drift_px)

    def _placed(self, sighting: Sighting) -> tuple[Pixels, Pixels]:
        """The sighting's patch, and where it reaches."""
        if sighting.patch is None:
            return np.zeros_like(self._ground), np.zeros_like(self._known)
        region, bgr = sighting.patch.region, sighting.patch.bgr
        pixel_px = np.array([region.width_px, region.height_px]) / bgr.shape[1::-1]
        first = self.inward((region.left_px, region.top_px) + pixel_px / 2, sighting)
        matrix = np.column_stack([np.diag(pixel_px * self.scale), first])
        reach = cv2.warpAffine(np.full(bgr.shape[:2], 255, np.uint8), matrix, self._size)
        return np.asarray(cv2.warpAffine(bgr, matrix, self._size)), (reach == 255).astype(np.uint8)

    def _median(self, sightings: Sequence[Sighting]) -> tuple[Pixels, Pixels]:
        layers, count = [], np.zeros(self._size[::-1], np.uint8)
        for sighting in sightings:
            bgr, free = self._placed(sighting)
            if sighting.keypoints[body.SHOULDERS, 2].all():
                points = sighting.keypoints[TRUNK_AND_HEAD]
                hull = cv2.convexHull(self.inward(points[points[:, 2] > 0, :2], sighting).astype(np.int32))
                cv2.fillConvexPoly(free, hull, 0)
                cv2.polylines(free, [hull], True, 0, max(round(0.16 * self.stature_px), 1))
            bgr[free == 0] = 255
            layers.append(bgr)
            count += free
        for end in range(len(layers) - 1, 0, -1):  # sorting whole layers is far faster than sorting pixels
            for index in range(end):
                lower, upper = layers[index : index + 2]
                layers[index : index + 2] = np.minimum(lower, upper), np.maximum(lower, upper)
        middle = (np.maximum(count, 1) - 1) // 2
        ground = np.take_along_axis(np.array(layers), middle[None, ..., None], axis=0)[0]
        return ground, (count > 0).astype(np.uint8)

    def of(self, sighting: Sighting) -> Singles:
        """From 0 to 1. Where the athlete always hides the ground, it is 1."""
        bgr, reach = self._placed(sighting)
        difference = _largest(np.asarray(cv2.absdiff(bgr, self._ground)))
        share = np.clip((difference - self._quiet) / np.float32(SURE_LEVELS - QUIET_LEVELS), 0, 1)
        return np.asarray(np.maximum(share, 1 - self._known) * reach, np.float32)


def _largest(bgr: Pixels) -> Pixels:
    blue, green, red = cv2.split(bgr)
    return np.asarray(cv2.max(cv2.max(blue, green), red))


def sampled(image: Singles, points: Floats) -> Floats:
    """Bilinear values at points whose last axis is x, y; 0 outside."""
    rows = points.reshape(-1, points.shape[-2], 2).astype(np.float32)
    values = cv2.remap(image, rows[..., 0], rows[..., 1], cv2.INTER_LINEAR)
    return np.asarray(values, float).reshape(points.shape[:-1])
