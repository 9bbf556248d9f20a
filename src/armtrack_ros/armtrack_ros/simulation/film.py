"""An action on a field with passers-by, through a pinhole camera."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from armtrack_ros.simulation.athlete import Action, Athlete
from sport_core.camera import Floats
from sport_core.capsules import draw_capsules, vivid
from sport_core.clock import to_ns
from sport_core.pictures import BgrPicture, Frame, Pixels
from sport_core.video import VideoWriter

SIZE_PX = (640, 360)
DISTANCE_M, LENS_HEIGHT_M, FOCAL_PX = 10.0, 1.3, 1130.0
"""These make the athlete about 200 px tall."""
MARGIN_PX = 64
GRAIN_LEVELS = 2.5


@dataclass(frozen=True)
class Film:
    seed: int = 0
    action: Action | None = field(default_factory=Action)
    duration_s: float = 1.0
    rate_hz: float = 60
    off_side_deg: float = 0
    bystanders: int = 1
    mirrored: bool = False
    pan_px_s: float = 0
    exposure_s: float = 1 / 1000
    ground_seed: int | None = None
    """Films that share it share their background."""

    @cached_property
    def athlete(self) -> Athlete:
        return Athlete(np.random.default_rng([self.seed, 0]), self.action)

    @property
    def times_s(self) -> list[float]:
        return [index / self.rate_hz for index in range(round(self.duration_s * self.rate_hz))]

    def seen(self, points_m: Floats, time_s: float) -> Floats:
        """x and y in the picture, whose edges are whole numbers, and the depth."""
        sine, cosine = math.sin(math.radians(self.off_side_deg)), math.cos(math.radians(self.off_side_deg))
        x_m, y_m, z_m = np.moveaxis(points_m, -1, 0)
        depth_m = DISTANCE_M + cosine * y_m + sine * x_m
        x_px = FOCAL_PX * (cosine * x_m - sine * y_m) / depth_m + self._pan_px(time_s) - 40
        y_px = FOCAL_PX * (LENS_HEIGHT_M - z_m) / depth_m
        x_px = -x_px if self.mirrored else x_px
        return np.stack([SIZE_PX[0] / 2 + x_px, SIZE_PX[1] / 2 + y_px, depth_m], axis=-1)

    def arm_px(self, time_s: float) -> Floats:
        """Shoulder, elbow and wrist of the throwing arm."""
        return self.seen(self.athlete.arm(time_s)[:3], time_s)[:, :2]

    def _pan_px(self, time_s: float) -> float:
        return min(max(self.pan_px_s * time_s, -MARGIN_PX), MARGIN_PX)

    def _ground(self) -> Pixels:
        random = np.random.default_rng([self.seed if self.ground_seed is None else self.ground_seed, 1])
        width, height = SIZE_PX[0] + 2 * MARGIN_PX, SIZE_PX[1]
        horizon = height // 2
        bgr = np.full((height, width, 3), (225, 205, 190), np.uint8)
        bgr[horizon:] = (60, 135, 100)
        for _ in range(70):
            left, wide, high = (int(value) for value in random.integers((0, 6, 4), (width, 40, 45)))
            haze = 0.45 * np.array(vivid(random)) + 70
            cv2.rectangle(bgr, (left, horizon - high), (left + wide, horizon), haze.tolist(), -1)
        for cell_px, levels in ((60, 9), (14, 5), (3, 4)):
            noise = random.normal(0, levels, (height // cell_px, width // cell_px))
            mottle = cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
            bgr = np.clip(bgr + mottle[..., None], 0, 255).astype(np.uint8)
        return bgr

    def _paint(self, bgr: Pixels, capsules: Floats, time_s: float) -> None:
        start, end = self.seen(capsules[:, :3], time_s), self.seen(capsules[:, 3:6], time_s)
        depth_m = (start[:, 2] + end[:, 2]) / 2
        radii_px = capsules[:, 6:8] * FOCAL_PX / depth_m[:, None]
        rows = np.hstack([start[:, :2] - 0.5, end[:, :2] - 0.5, radii_px, capsules[:, 8:]])
        draw_capsules(bgr, np.empty(bgr.shape[:2], np.uint8), 0, rows[np.argsort(-depth_m, kind="stable")])

    def __iter__(self) -> Iterator[Frame]:
        random, ground = np.random.default_rng([self.seed, 2]), self._ground()
        passers = [
            (Athlete(random, None), np.tile([random.uniform(-3.5, 2.5), random.uniform(3, 7), 0], 2))
            for _ in range(self.bystanders)
        ]
        grain = random.normal(0, GRAIN_LEVELS, (SIZE_PX[1] + 64, SIZE_PX[0], 3)).astype(np.float32)
        for time_s in self.times_s:
            shift = np.array([[1, 0, self._pan_px(time_s) - MARGIN_PX], [0, 1, 0]], float)
            still: Pixels = np.asarray(cv2.warpAffine(ground, shift, SIZE_PX))
            still = still[:, ::-1].copy() if self.mirrored else still
            for passer, place_m in passers:
                self._paint(still, passer.capsules(time_s) + np.pad(place_m, (0, 5)), time_s)
            count = math.ceil(self.exposure_s * 1000)
            light = np.zeros(still.shape, np.float32)
            for instant_s in time_s + self.exposure_s * ((np.arange(count) + 0.5) / count - 0.5):
                bgr = still.copy()
                if self.action:
                    self._paint(bgr, self.athlete.capsules(instant_s), time_s)
                light += bgr
            noise = grain[(top := random.integers(64)) : top + SIZE_PX[1]]
            soft = cv2.GaussianBlur(light, (0, 0), 0.6)
            pixels = cv2.addWeighted(soft, 1 / count, noise, 1, 0, dtype=cv2.CV_8U)
            yield Frame(to_ns(time_s), BgrPicture(np.asarray(pixels)))

    def write(self, path: Path) -> Path:
        writer = VideoWriter(path, self.rate_hz)
        for frame in self:
            writer.write(frame.stamp_ns, frame.picture.bgr)
        writer.close()
        return path
