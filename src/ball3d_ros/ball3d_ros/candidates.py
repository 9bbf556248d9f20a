"""Small, bright, round things that move: what is brighter now than both shortly before and shortly after."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ball3d_ros.views import View
from sport_core.camera import Camera
from sport_core.clock import to_ns, to_s
from sport_core.pictures import Frame, Pixels

APART_NS, MOST_FRAMES_APART = to_ns(0.045), 6
"""Between the three frames: enough for a ball at 1 m/s to leave its place."""
SEARCH_WIDTH_PX = 1000
LEAST_CONTRAST, CONTRAST_NOISES = 12, 6
WIDEST_SHARE, LONGEST_SHARE = 0.04, 0.14
"""Of the picture's width, for a ball and for its blur."""
LEAST_ROUNDNESS, MOST_ELONGATION, MOST_STIRRED = 0.85, 9.0, 0.3
MOST_EXAMINED, MOST_KEPT, MOST_STILLS = 8, 5, 14


@dataclass(frozen=True)
class Candidate:
    x_px: float
    y_px: float


@dataclass(frozen=True)
class Candidates:
    stamp_ns: int
    candidates: tuple[Candidate, ...]


class _Held(NamedTuple):
    stamp_ns: int
    gray: Pixels
    small: Pixels


class CandidateFinder:
    """Answers each frame once the later frame that it is compared with has come."""

    def __init__(self) -> None:
        self._frames: deque[_Held] = deque()

    def update(self, frame: Frame) -> Candidates | None:
        small = gray = frame.picture.gray
        while max(small.shape) > SEARCH_WIDTH_PX:
            height, width = (side // 2 for side in small.shape)
            small = np.asarray(
                cv2.resize(small[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            )
        frames = self._frames
        frames.append(_Held(frame.stamp_ns, gray, small))
        if len(frames) % 2 == 0 or len(frames) < 3:
            return None
        if frames[-1].stamp_ns - frames[0].stamp_ns < 2 * APART_NS and len(frames) <= 2 * MOST_FRAMES_APART:
            return None
        now = frames[len(frames) // 2]
        return Candidates(now.stamp_ns, _search(frames.popleft(), now, frames[-1]))


def _search(before: _Held, now: _Held, after: _Held) -> tuple[Candidate, ...]:
    brighter = cv2.subtract(now.small, cv2.max(before.small, after.small))
    sample = cv2.absdiff(now.small[::16, ::16], after.small[::16, ::16]).ravel()
    contrast = max(
        LEAST_CONTRAST, CONTRAST_NOISES * int(np.partition(sample, len(sample) // 2)[len(sample) // 2])
    )
    mask = cv2.threshold(brighter, contrast, 255, cv2.THRESH_BINARY)[1]
    width_px, zoom = max(mask.shape), now.gray.shape[1] // mask.shape[1]
    blobs = []
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if len(outline) > 2:
            x, y, wide, high = cv2.boundingRect(outline)
            if (
                max(wide, high) < LONGEST_SHARE * width_px
                and min(cv2.minAreaRect(outline)[1]) < WIDEST_SHARE * width_px
            ):
                blobs.append((cv2.minMaxLoc(brighter[y : y + high, x : x + wide])[1], x, y, wide, high))
    found = []
    for _, x, y, wide, high in sorted(blobs, reverse=True)[:MOST_EXAMINED]:
        margin = 2 + min(wide, high) // 4
        left, top, right, bottom = (
            zoom * edge for edge in (x - margin, y - margin, x + wide + margin, y + high + margin)
        )
        if min(left, top) >= 0 and right <= now.gray.shape[1] and bottom <= now.gray.shape[0]:
            patches = (held.gray[top:bottom, left:right].astype(np.float32) for held in (before, now, after))
            if centre := _centre(*patches, contrast=contrast):
                found.append(Candidate(left + centre[0], top + centre[1]))
    return tuple(found[:MOST_KEPT])


def _centre(*patches: np.ndarray, contrast: float) -> tuple[float, float] | None:
    """Of a blob that is alone, and round or a straight blur. A blur's centre is mid-exposure."""
    before, now, after = patches
    rim = 2 * sum(now.shape) - 4
    stirred = []
    for other in (before, after):
        changed = cv2.absdiff(now, other) > contrast
        stirred.append((np.count_nonzero(changed) - np.count_nonzero(changed[1:-1, 1:-1])) / rim)
    if min(stirred) > MOST_STIRRED:
        return None
    # A slow ball overlaps itself in one of the two, and a player may darken one.
    behind = (
        cv2.min(before, after) if max(stirred) < MOST_STIRRED else (before, after)[int(np.argmin(stirred))]
    )
    excess = now - behind
    _, peak, _, (x, y) = cv2.minMaxLoc(excess)
    # How much of each pixel the ball covers, whatever lay behind it. Blur hides its full brightness.
    white = (float(now[y, x]) + 255) / 2
    cover = np.clip(excess / np.maximum(white - behind, 0.3 * peak), 0, 1)
    fullest = float(cover[y, x])
    shape = cv2.moments((cover > 0.4 * fullest).view(np.uint8), True)
    if shape["m00"] < 4:
        return None
    across, down, skew = (
        shape["mu20"] / shape["m00"] + 1 / 12,
        shape["mu02"] / shape["m00"] + 1 / 12,
        shape["mu11"] / shape["m00"],
    )
    girth = (across * down - skew**2) ** 0.5
    # The paper's circularity, taken against the ellipse of the same moments, so that blur does not count.
    if shape["m00"] < LEAST_ROUNDNESS * 4 * np.pi * girth or across + down > MOST_ELONGATION * girth:
        return None
    weights = cv2.moments(np.maximum(cover - 0.12 * fullest, 0))
    return weights["m10"] / weights["m00"], weights["m01"] / weights["m00"]


def view_of(name: str, camera: Camera, answers: Iterable[Candidates], still: Pixels | None = None) -> View:
    rows = [(to_s(each.stamp_ns), found.x_px, found.y_px) for each in answers for found in each.candidates]
    table = np.array(rows, float).reshape(-1, 3)
    return View(name, camera, table[:, 0], table[:, 1:], still)


def watch(name: str, camera: Camera, frames: Iterable[Frame]) -> View:
    """The candidates of a whole recording, and its background."""
    finder, answers, stride = CandidateFinder(), [], 8
    stills: list[Pixels] = []
    for number, frame in enumerate(frames):
        if answer := finder.update(frame):
            answers.append(answer)
        if number % stride == 0:
            stills.append(frame.picture.gray.copy())
            if len(stills) == MOST_STILLS:
                stills, stride = stills[::2], 2 * stride
    return view_of(name, camera, answers, _median(stills[:: max(len(stills) // 5, 1)][:5]))


def _median(pictures: list[Pixels]) -> Pixels:
    """By a sorting network, which is far faster on whole pictures."""
    for end in range(len(pictures) - 1, 0, -1):
        for n in range(end):
            pictures[n : n + 2] = (
                np.minimum(pictures[n], pictures[n + 1]),
                np.maximum(pictures[n], pictures[n + 1]),
            )
    return pictures[len(pictures) // 2]
