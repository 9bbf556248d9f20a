"""An object detector behind one call, whichever family it is of."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from sport_core.boxes import Box
from sport_core.models import runtime
from sport_core.models.store import exported
from sport_core.pictures import Picture, Pixels
from sport_core.seals import sha256

STRIDE_PX = 32
MOST_CANDIDATES = 300


class Found(NamedTuple):
    label: int
    score: float
    box: Box


class ObjectDetector:
    def __init__(self, model: str, runtime_name: str = "auto", threads: int = 0) -> None:
        self.name = Path(model).name
        self.file, self.card = exported(model)
        any_size = self.card.fixed_size_px is None
        self.runtime, self._infer = runtime.load(self.file, runtime_name, threads, any_size)

    @cached_property
    def sha256(self) -> str:
        """Of the exported model."""
        return sha256(self.file)

    def warm_up(self) -> None:
        """The first inference is several times slower than the rest; spend that before frames come."""
        width, height = self.card.fixed_size_px or (640, 320)
        self._infer(np.zeros((1, 3, height, width), np.float32))

    def input_size(self, region: Box, scale: float) -> tuple[int, int]:
        """The region's size at about `scale`, in whole cells of the network."""
        width, height = self.card.fixed_size_px or (runtime.LARGEST_INPUT_PX,) * 2
        scale = min(scale, width / region.width_px, height / region.height_px)
        cells = (max(round(side * scale / STRIDE_PX), 1) for side in (region.width_px, region.height_px))
        return STRIDE_PX * next(cells), STRIDE_PX * next(cells)

    def _answer(self, bgr: Pixels) -> runtime.Tensor:
        height, width = bgr.shape[:2]
        fed_width, fed_height = self.card.fixed_size_px or (width, height)
        padded = cv2.copyMakeBorder(
            bgr, 0, fed_height - height, 0, fed_width - width, cv2.BORDER_CONSTANT, value=(114,) * 3
        )
        return np.asarray(self._infer(np.asarray(cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=True)))[0])

    def find(
        self, picture: Picture, region: Box, scale: float, labels: Sequence[int], least_score: float
    ) -> list[Found]:
        """Boxes in the picture's pixels, best first, with duplicates left in."""
        width, height = self.input_size(region, scale)
        output = self._answer(picture.crop(region, (width, height)))
        if self.card.layout == "scores":
            wanted = output[4 + np.array(labels)]
            boxes, scores, classes = output[:4].T, wanted.max(axis=0), np.array(labels)[wanted.argmax(axis=0)]
        else:
            boxes, scores, classes = output[:, :4], output[:, 4], output[:, 5].astype(int)
        kept = np.flatnonzero((scores >= least_score) & np.isin(classes, labels))
        kept = kept[np.argsort(-scores[kept], kind="stable")][:MOST_CANDIDATES]
        boxes = boxes[kept].astype(np.float64)
        if self.card.layout == "unit_centres":
            boxes *= (self.card.fixed_size_px or (width, height)) * 2
        if self.card.layout != "corners":
            boxes = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
        boxes = boxes * ((region.width_px / width, region.height_px / height) * 2)
        boxes += (region.left_px, region.top_px) * 2
        return [
            Found(int(classes[index]), float(scores[index]), Box(*corners) & region)
            for index, corners in zip(kept, boxes.tolist(), strict=True)
        ]
