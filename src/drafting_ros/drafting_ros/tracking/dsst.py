"""Discriminative scale-space tracking (Danelljan et al., 2014).

One correlation filter over position and a second over scale. The features are four gradient
orientations and brightness, which is enough for riders and keeps a frame to about a millisecond.
"""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from drafting_ros.motion import Spot
from drafting_ros.peaks import peak_shift
from drafting_ros.tracking.patches import Singles, patch_at
from sport_core.clock import to_ns, to_s
from sport_core.pictures import Pixels

TARGET_CELLS = 32  # the target's height in the position filter
WINDOW_ROWS = 48
PEAK_SIGMA_CELLS = 1.3
SCALE_COUNT = 17
SCALE_STEP = 1.025
SCALE_ROWS, SCALE_COLUMNS = 24, 12
REGULARISER = 0.01
RESCALE_INTERVAL_NS = to_ns(0.06)
LEARN_INTERVAL_NS = to_ns(0.19)
MEMORY_S = 1.2


def _orientations(images: Singles) -> Singles:
    """(n, 2h, 2w) pictures to (4, n, h, w) contrast-normalised gradient energies."""
    count, rows, columns = images.shape
    tall = images.reshape(count * rows, columns)
    across = cv2.Sobel(tall, cv2.CV_32F, 1, 0, ksize=1)
    down = cv2.Sobel(tall, cv2.CV_32F, 0, 1, ksize=1)
    energies = np.abs(np.concatenate([across, down, 0.707 * (across + down), 0.707 * (across - down)]))
    pooled = cv2.resize(energies, (columns // 2, 2 * count * rows), interpolation=cv2.INTER_AREA)
    cells = np.sqrt(pooled).reshape(4, count, rows // 2, columns // 2)
    level = cells.mean(axis=(0, 2, 3), keepdims=True)
    return np.asarray((cells - level) / (level + 0.5), np.float32)


def _bell(length: int, sigma: float) -> Singles:
    return np.exp(-0.5 * ((np.arange(length) - length // 2) / sigma) ** 2).astype(np.float32)


def _taper(length: int) -> Singles:
    return np.hanning(length + 2)[1:-1].astype(np.float32)


def _peak_offset(values: Singles, index: int) -> float:
    """The peak's distance from the middle, between samples."""
    around = (float(values[(index + step) % len(values)]) for step in (-1, 0, 1))
    return index - len(values) // 2 + peak_shift(*around)


@cache
def _pyramid_maps() -> tuple[Singles, Singles]:
    """Where each scale's pixels lie in a patch that is sampled to hold the largest."""
    factors = SCALE_STEP ** (np.arange(SCALE_COUNT) - SCALE_COUNT // 2)
    x, y = np.meshgrid(*(np.arange(side) - (side - 1) / 2 for side in (2 * SCALE_COLUMNS, 2 * SCALE_ROWS)))
    maps = (
        (factors[:, None, None] * grid + (3 * side - 1) / 2).reshape(-1, 2 * SCALE_COLUMNS).astype(np.float32)
        for grid, side in ((x, SCALE_COLUMNS), (y, SCALE_ROWS))
    )
    return next(maps), next(maps)


class _Filter:
    """A multi-channel MOSSE filter. The first axis of its features is the channel."""

    def __init__(self, wanted: Singles, features: Singles) -> None:
        self._shape, self._axes = wanted.shape, tuple(range(1, wanted.ndim + 1))
        self._wanted = fft.rfftn(wanted)
        self._numerator, self._denominator = self._terms(features)

    def _terms(self, features: Singles) -> tuple[NDArray[np.complex64], Singles]:
        spectrum = fft.rfftn(features, axes=self._axes)
        conjugate = spectrum.conj()
        return self._wanted * conjugate, (spectrum * conjugate).real.sum(axis=0)

    def learn(self, features: Singles, rate: float) -> None:
        numerator, denominator = self._terms(features)
        self._numerator += rate * (numerator - self._numerator)
        self._denominator += rate * (denominator - self._denominator)

    def respond(self, features: Singles) -> Singles:
        product = (self._numerator * fft.rfftn(features, axes=self._axes)).sum(axis=0)
        damping = REGULARISER * self._denominator.mean() + 1e-6
        return np.asarray(fft.irfftn(product / (self._denominator + damping), self._shape))


class Dsst:
    def __init__(self, gray: Pixels, spot: Spot, aspect: float, stamp_ns: int = 0) -> None:
        """`aspect` is the target's width over its height."""
        self._rescaled_ns = self._learnt_ns = stamp_ns
        self._columns = 8 * round(min(max(aspect + 0.45, 0.75), 2.0) * TARGET_CELLS / 8)
        self._window = np.outer(_taper(WINDOW_ROWS), _taper(self._columns))
        self._scale_window = _taper(SCALE_COUNT)
        peak = np.outer(_bell(WINDOW_ROWS, PEAK_SIGMA_CELLS), _bell(self._columns, PEAK_SIGMA_CELLS))
        self._position = _Filter(peak, self._position_features(gray, spot))
        self._scale = _Filter(_bell(SCALE_COUNT, 1.0), self._scale_features(gray, spot))

    def locate(self, gray: Pixels, near: Spot) -> tuple[Spot, float]:
        """The target's spot at the same size, and the match: 1 for the picture that was learnt."""
        response = self._position.respond(self._position_features(gray, near))
        row, column = divmod(int(response.argmax()), self._columns)
        cell_px = near.size_px / TARGET_CELLS
        x_px = near.x_px + cell_px * _peak_offset(response[row], column)
        y_px = near.y_px + cell_px * _peak_offset(response[:, column], row)
        return Spot(x_px, y_px, near.size_px), float(response[row, column])

    def settle(
        self, gray: Pixels, spot: Spot, stamp_ns: int, rescale: bool = True, learn: bool = True
    ) -> Spot:
        """Having accepted a spot, correct its size and learn its looks, each as often as is needed."""
        if rescale and stamp_ns - self._rescaled_ns >= RESCALE_INTERVAL_NS:
            spot, self._rescaled_ns = self.rescale(gray, spot), stamp_ns
            if learn and stamp_ns - self._learnt_ns >= LEARN_INTERVAL_NS:
                self.learn(gray, spot, 1 - math.exp(-min(to_s(stamp_ns - self._learnt_ns), 0.3) / MEMORY_S))
                self._learnt_ns = stamp_ns
        return spot

    def rescale(self, gray: Pixels, spot: Spot) -> Spot:
        response = self._scale.respond(self._scale_features(gray, spot))
        steps = _peak_offset(response, int(response.argmax()))
        return spot._replace(size_px=spot.size_px * math.pow(SCALE_STEP, steps))

    def learn(self, gray: Pixels, spot: Spot, rate: float) -> None:
        self._position.learn(self._position_features(gray, spot), rate)
        self._scale.learn(self._scale_features(gray, spot), rate)

    def _position_features(self, gray: Pixels, spot: Spot) -> Singles:
        patch = patch_at(gray, spot, spot.size_px / (2 * TARGET_CELLS), 2 * self._columns, 2 * WINDOW_ROWS)
        coarse = cv2.resize(patch, (self._columns, WINDOW_ROWS), interpolation=cv2.INTER_AREA)
        mean, spread = (value.item() for value in cv2.meanStdDev(coarse))
        brightness = (coarse - mean) * (0.4 / (spread + 4))
        return np.asarray(np.concatenate([_orientations(patch[None])[:, 0], brightness[None]]) * self._window)

    def _scale_features(self, gray: Pixels, spot: Spot) -> Singles:
        step_px = 1.05 * spot.size_px / (2 * SCALE_ROWS)
        patch = patch_at(gray, spot, step_px, 3 * SCALE_COLUMNS, 3 * SCALE_ROWS)
        pyramid = cv2.remap(patch, *_pyramid_maps(), cv2.INTER_LINEAR)
        cells = _orientations(
            np.asarray(pyramid, np.float32).reshape(SCALE_COUNT, 2 * SCALE_ROWS, 2 * SCALE_COLUMNS)
        )
        return np.asarray(cells.transpose(0, 2, 3, 1).reshape(-1, SCALE_COUNT) * self._scale_window)
