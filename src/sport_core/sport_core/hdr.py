"""HDR pictures, which phones record by default, as the ordinary ones that detectors and screens expect."""

from functools import cache, cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sport_core.boxes import Box
from sport_core.pictures import Picture, Pixels

PQ, HLG = 16, 18  # the codes of these transfer functions in ITU-T H.273
WHITE_CD_M2 = 203  # ITU-R BT.2408
KNEE = 0.85  # of white's signal; highlights share what is above it
BT2020_TO_BT709_BGR = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)
BT709_LUMA_BGR = np.array([[0.0722, 0.7152, 0.2126]])
HLG_PEAK_CD_M2, HLG_GAMMA = 1000, 1.2
ROOT_OF_WHITE = 200  # in the bytes that hold the square root of light


@cache
def _light(transfer: int) -> NDArray[np.float32]:
    """For each level, by ITU-R BT.2100, with white as 1. For HLG, before the display's gamma."""
    signal = np.arange(256) / 255
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        light = ratio ** (1 / 0.1593017578125) * 10_000 / WHITE_CD_M2
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, bright) * (HLG_PEAK_CD_M2 / WHITE_CD_M2) ** (
            1 / HLG_GAMMA
        )
    return np.asarray(light, np.float32)


@cache
def _levels_by_root() -> Pixels:
    signal = (np.arange(256) / ROOT_OF_WHITE) ** (2 / 2.4)
    rolled_off = KNEE + (1 - KNEE) * np.tanh((signal - KNEE) / (1 - KNEE))
    return (255 * np.where(signal > KNEE, rolled_off, signal)).round().astype(np.uint8)


def _ordinary(bgr: Pixels, transfer: int) -> Pixels:
    light: Any = cv2.transform(cv2.LUT(bgr, _light(transfer)), BT2020_TO_BT709_BGR)
    np.maximum(light, 0, out=light)
    if transfer == HLG:
        gain = cv2.transform(light, BT709_LUMA_BGR) ** np.float32(HLG_GAMMA - 1)
        cv2.multiply(light, cv2.merge([gain] * 3), light)
    return np.asarray(
        cv2.LUT(cv2.convertScaleAbs(cv2.sqrt(light, light), alpha=ROOT_OF_WHITE), _levels_by_root())
    )


@cache
def _ordinary_greys(transfer: int, full_range: bool) -> Pixels:
    levels = np.arange(256) if full_range else np.interp(np.arange(256), (16, 235), (0, 255)).round()
    return _ordinary(np.dstack([levels.astype(np.uint8)] * 3), transfer)[0, :, 1].copy()


class HdrPicture(Picture):
    """Only the pixels that are looked at are converted."""

    def __init__(self, coded: Picture, transfer: int, full_range: bool) -> None:
        self._coded, self._transfer, self._full_range, self.size = coded, transfer, full_range, coded.size

    @cached_property
    def gray(self) -> Pixels:
        return np.asarray(cv2.LUT(self._coded.gray, _ordinary_greys(self._transfer, self._full_range)))

    @cached_property
    def bgr(self) -> Pixels:
        return _ordinary(self._coded.bgr, self._transfer)

    def crop(self, box: Box, size: tuple[int, int]) -> Pixels:
        return _ordinary(self._coded.crop(box, size), self._transfer)
