"""Discriminative scale-space tracking (Danelljan et al., 2014).

One correlation filter over position and a second over scale. The features are four gradient
orientations and brightness, which is enough for riders.
"""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from drafting_ros.motion import Spot
from drafting_ros.peaks import peak_shift
from drafting_ros.tracking.patches import Singles, patch_at
from sport_core.clock import to_ns, to_s
from sport_core.pictures import Pixels

Complexes = NDArray[np.complex64]

TARGET_CELLS = 24  # the target's height in the position filter
WINDOW_ROWS = 36
PEAK_SIGMA_CELLS = 1.1
SCALE_COUNT = 15
SCALE_STEP = 1.03
SCALE_ROWS, SCALE_COLUMNS = 24, 12
REGULARISER = 0.01
RESCALE_INTERVAL_NS = to_ns(0.125)
LONGEST_STRIDE = 0.04
"""Of predicted growth. The scale filter would not notice a larger one to be wrong, and it would run away."""
LEARN_INTERVAL_NS = to_ns(0.39)
MEMORY_S = 1.2


DIRECTIONS = np.array([(1, 0), (0, 1), (0.707, 0.707), (0.707, -0.707)], np.float32)


def _energies(patch: Singles) -> Singles:
    """(4, h, w): the size of the gradient in each direction."""
    gradients = np.empty((2, *patch.shape), np.float32)
    cv2.Sobel(patch, cv2.CV_32F, 1, 0, gradients[0], ksize=1)
    cv2.Sobel(patch, cv2.CV_32F, 0, 1, gradients[1], ksize=1)
    energies: Singles = DIRECTIONS @ gradients.reshape(2, -1)
    return np.abs(energies, out=energies).reshape(4, *patch.shape)


def _halved(images: Singles) -> Singles:
    count, rows, columns = images.shape
    tall = cv2.resize(
        images.reshape(-1, columns), (columns // 2, count * rows // 2), interpolation=cv2.INTER_AREA
    )
    return np.asarray(tall, np.float32).reshape(count, rows // 2, columns // 2)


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
    x, y = np.meshgrid(*(2 * np.arange(side) - (side - 1) for side in (SCALE_COLUMNS, SCALE_ROWS)))
    maps = (
        (np.outer(factors, grid) + (3 * side - 1) / 2).astype(np.float32)
        for grid, side in ((x, SCALE_COLUMNS), (y, SCALE_ROWS))
    )
    return next(maps), next(maps)


@cache
def _fourier(rows: int, columns: int) -> tuple[Singles, Complexes, Complexes, Singles]:
    """The real transform and its inverse as matrices, which at these sizes beat an FFT several times over."""
    across = np.fft.rfft(np.eye(columns)).astype(np.complex64, order="C").view(np.float32)
    down = np.fft.fft(np.eye(rows)).astype(np.complex64)
    back_across = np.fft.irfft(np.eye(across.shape[1]).view(complex), columns).astype(np.float32)
    return across, down, down.conj() / np.float32(rows), back_across


class _Filter:
    """A multi-channel MOSSE filter. The features' last axes are those of `wanted`; the rest are channels."""

    def __init__(self, wanted: Singles, features: Singles) -> None:
        self._planar = wanted.ndim == 2
        self._across, self._down, self._back_down, self._back_across = _fourier(*np.atleast_2d(wanted).shape)
        self._wanted = self._spectrum(wanted[None])[0]
        self._numerator = self._denominator = np.zeros(1, np.float32)
        self.learn(features, 1.0)

    def _spectrum(self, features: Singles) -> Complexes:
        # A stack of small products, because BLAS would wake its threads for one large one.
        spectrum = (features @ self._across).view(np.complex64)
        return self._down @ spectrum if self._planar else spectrum

    def _summed(self, channels: Complexes) -> Complexes:
        total: Complexes = channels.sum(axis=0)
        return total if self._planar else total.sum(axis=0, keepdims=True)

    def learn(self, features: Singles, rate: float) -> None:
        spectrum = self._spectrum(features)
        conjugate = spectrum.conj()
        self._numerator = (1 - rate) * self._numerator + (rate * self._wanted) * conjugate
        self._denominator = (1 - rate) * self._denominator + rate * self._summed(spectrum * conjugate).real
        self._gain = 1 / (self._denominator + (REGULARISER * self._denominator.mean() + 1e-6))

    def respond(self, features: Singles) -> Singles:
        product = self._summed(self._numerator * self._spectrum(features)) * self._gain
        return np.asarray((self._back_down @ product).view(np.float32) @ self._back_across)


class Dsst:
    def __init__(self, gray: Pixels, spot: Spot, aspect: float, stamp_ns: int = 0) -> None:
        """`aspect` is the target's width over its height."""
        self._rescaled_ns = self._learnt_ns = stamp_ns
        self._measured_px = spot.size_px
        self._columns = 4 * round(min(max(aspect + 0.45, 0.75), 2.0) * TARGET_CELLS / 4)
        self._window = np.outer(_taper(WINDOW_ROWS), _taper(self._columns))
        self._scale_window = _taper(SCALE_COUNT)[:, None]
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
        strides = abs(math.log(spot.size_px / self._measured_px)) > LONGEST_STRIDE
        if rescale and (strides or stamp_ns - self._rescaled_ns >= RESCALE_INTERVAL_NS):
            starts = [spot._replace(size_px=self._measured_px)] * strides + [spot]
            spot = max((self.rescale(gray, start) for start in starts), key=lambda each: each[1])[0]
            self._rescaled_ns, self._measured_px = stamp_ns, spot.size_px
            if learn and stamp_ns - self._learnt_ns >= LEARN_INTERVAL_NS:
                self.learn(gray, spot, 1 - math.exp(-min(to_s(stamp_ns - self._learnt_ns), 0.4) / MEMORY_S))
                self._learnt_ns = stamp_ns
        return spot

    def rescale(self, gray: Pixels, spot: Spot) -> tuple[Spot, float]:
        """The spot at the size that fits best, and the match."""
        response = self._scale.respond(self._scale_features(gray, spot))[0]
        steps = _peak_offset(response, int(response.argmax()))
        return spot._replace(size_px=spot.size_px * math.pow(SCALE_STEP, steps)), float(response.max())

    def learn(self, gray: Pixels, spot: Spot, rate: float) -> None:
        self._position.learn(self._position_features(gray, spot), rate)
        self._scale.learn(self._scale_features(gray, spot), rate)

    def _position_features(self, gray: Pixels, spot: Spot) -> Singles:
        patch = patch_at(gray, spot, spot.size_px / (2 * TARGET_CELLS), 2 * self._columns, 2 * WINDOW_ROWS)
        features = _halved(np.concatenate([_energies(patch), patch[None]]))
        cells, brightness = features[:4].reshape(-1, self._columns), features[4]
        level = cv2.mean(np.sqrt(cells, out=cells))[0]
        mean, spread = (value.item() for value in cv2.meanStdDev(brightness))
        features -= np.array([level] * 4 + [mean], np.float32)[:, None, None]
        features *= np.array([1 / (level + 0.5)] * 4 + [0.4 / (spread + 4)], np.float32)[:, None, None]
        features *= self._window
        return features

    def _scale_features(self, gray: Pixels, spot: Spot) -> Singles:
        """The gradients are taken once, and read at each scale."""
        step_px = 1.05 * spot.size_px / (2 * SCALE_ROWS)
        patch = patch_at(gray, spot, step_px, 3 * SCALE_COLUMNS, 3 * SCALE_ROWS)
        pooled = np.sqrt(cv2.GaussianBlur(cv2.merge(list(_energies(patch))), (3, 3), 0))
        cells = np.asarray(cv2.remap(pooled, *_pyramid_maps(), cv2.INTER_LINEAR), np.float32).reshape(
            SCALE_COUNT, -1
        )
        level = cells.mean(axis=1, keepdims=True)
        cells -= level
        cells *= self._scale_window / (level + 0.5)
        return cells.T.reshape(SCALE_ROWS, -1, SCALE_COUNT)
