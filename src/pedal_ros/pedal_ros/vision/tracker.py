"""Measures the markers in each picture, looking only where they should be."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from pedal_ros.tracks import NOWHERE, Markers
from pedal_ros.vision.search import MARKER_LEVEL, Search, Target
from sport_core.boxes import Box
from sport_core.clock import to_ns
from sport_core.pictures import Frame, Picture, Pixels

FLOOR = 0.25 * MARKER_LEVEL
LEAST_PEAK = 0.2 * MARKER_LEVEL  # above the floor
MOST_BLOBS = 12
WORST_MISS, WORST_STRETCH = 0.15, 0.25
MARGIN, SWAY = 0.12, 0.06  # radii
SOFT_FILL, FLAT_FILL = 0.6, 0.8  # a blob's mean over its peak
ROUND_ENDS = 0.75  # widths
SEARCH_AGAIN_NS = to_ns(1.0)


class Blob(NamedTuple):
    centre: complex
    squared_streak: complex


class MarkerTracker:
    def __init__(self, target: Target | None = None) -> None:
        """Without a `target`, it sees no markers until the crank has turned once or twice."""
        self.target = target
        self._search = Search()
        self._recent: list[tuple[int, complex, complex]] = []
        self._seen_ns: int | None = None

    def update(self, frame: Frame) -> Markers:
        if self.target and (pair := self._pair(frame, self.target)):
            first, second = pair
            self._recent = [*self._recent[-1:], (frame.stamp_ns, first.centre, second.centre)]
            self._seen_ns, self._search = frame.stamp_ns, Search()
            streak = cmath.sqrt((first.squared_streak + second.squared_streak) / 2)
            places = [first.centre, second.centre, streak, *self._frame_markers(frame.picture, self.target)]
            values = [part for place in places for part in (place.real, place.imag)]
            return Markers(frame.stamp_ns, *values[:6], tuple(values[6:]))  # type: ignore[call-arg,arg-type]
        self._recent = []
        if self._seen_ns is None or frame.stamp_ns - self._seen_ns > SEARCH_AGAIN_NS:
            self.target = self._search.add(frame) or self.target
        return Markers(frame.stamp_ns)

    def _pair(self, frame: Frame, target: Target) -> tuple[Blob, Blob] | None:
        orbit = target.orbit
        if len(self._recent) == 2:
            (before_ns, *before), (last_ns, *last) = self._recent
            arm, earlier_arm = sum(last) / 2 - orbit.centre, sum(before) / 2 - orbit.centre
            turn_rad = (
                cmath.phase(arm / earlier_arm) * (frame.stamp_ns - last_ns) / max(last_ns - before_ns, 1)
            )
            pair, margin_px = last[1] - last[0], target.length_px + 2 * MARGIN * orbit.radius
            size = complex(abs(pair.real) + margin_px, abs(pair.imag) + margin_px)
            middle = orbit.centre + arm * cmath.exp(1j * turn_rad)
            if found := _best_pair(_blobs(frame.picture, middle, size, target), target):
                return found
        span_px = 2.2 * orbit.radius / (1 - abs(orbit.stretch)) + abs(target.pair) + target.length_px
        return _best_pair(_blobs(frame.picture, orbit.centre, span_px * (1 + 1j), target), target)

    def _frame_markers(self, picture: Picture, target: Target) -> list[complex]:
        size, places = (target.length_px + 2 * SWAY * target.orbit.radius) * (1 + 1j), []
        for home in target.frame_markers:
            centres = [blob.centre for blobs in _blobs(picture, home, size, target) for blob in blobs]
            places.append(min(centres, key=lambda centre: abs(centre - home), default=NOWHERE))
        return places


def _best_pair(blobs: list[list[Blob]], target: Target) -> tuple[Blob, Blob] | None:
    best, least, orbit = None, 1.0, target.orbit
    for first in blobs[0]:
        for second in blobs[-1]:
            pair, w = second.centre - first.centre, ((first.centre + second.centre) / 2 - orbit.centre)
            miss = abs(w + orbit.stretch * w.conjugate()) / orbit.radius - 1
            cost = (miss / WORST_MISS) ** 2 + ((abs(pair / target.pair) - 1) / WORST_STRETCH) ** 2
            if cost < least and (pair / target.pair).real > 0:
                best, least = (first, second), cost
    return best


def _blobs(picture: Picture, middle: complex, size: complex, target: Target) -> list[list[Blob]]:
    """For each colour, the blobs that lie wholly within a window."""
    edges = (Box.around(middle.real, middle.imag, size.real, size.imag) & picture.box).rounded()
    left, top, right, bottom = (edge & ~1 for edge in edges)  # whole pixels of the colour planes
    if right - left < 4 or bottom - top < 4:
        return [[]]
    bgr, found = picture.crop(Box(left, top, right, bottom), (right - left, bottom - top)), []
    for weights in target.weights:
        score: Pixels = np.asarray(cv2.transform(bgr, weights - (0, 0, 0, FLOOR)))
        blobs: list[Blob] = []
        outlines = cv2.findContours(score, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        for x, y, width, height in sorted(map(cv2.boundingRect, outlines), key=lambda r: -r[2] * r[3]):
            patch = score[y : y + height, x : x + width]
            whole = x > 0 and y > 0 and x + width < right - left and y + height < bottom - top
            if whole and len(blobs) < MOST_BLOBS and (peak := cv2.minMaxLoc(patch)[1]) >= LEAST_PEAK:
                blobs.append(_measured(patch, complex(left + x, top + y), peak))
        found.append(blobs)
    return found


def _measured(patch: Pixels, corner: complex, peak: float) -> Blob:
    """An even line of length L has a variance of L squared over 12; a burnt-out one adds its round ends."""
    m = cv2.moments(patch)
    squared = 12 * complex(m["mu20"] - m["mu02"], 2 * m["mu11"]) / m["m00"]
    width_px = math.sqrt(max(6 * (m["mu20"] + m["mu02"]) / m["m00"] - abs(squared) / 2, 0))
    fill = m["m00"] / (peak * cv2.countNonZero(patch))
    ends_px = ROUND_ENDS * width_px * min(max((fill - SOFT_FILL) / (FLAT_FILL - SOFT_FILL), 0), 1)
    length_px = math.sqrt(abs(squared) + ends_px**2) - ends_px
    return Blob(
        corner + complex(m["m10"], m["m01"]) / m["m00"], cmath.rect(length_px**2, cmath.phase(squared))
    )
