"""Scale and frame from what the user knows: the table's corners, a length, or the cameras' places."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

import numpy as np

from ball3d_ros.arrays import norm
from ball3d_ros.reprojection import Marks
from ball3d_ros.rig import Rig, Similarity, triangulate
from ball3d_ros.table import CORNERS_M
from sport_core.camera import Floats
from sport_core.errors import InputError

Scale = Literal["table", "length", "positions", "gravity", "none"]

WORST_MISFIT = 0.12
"""As a share of the landmarks' size: beyond it they are not what they are said to be."""
WORST_MARK_SHARE, WORST_FOUND_SHARE = 0.02, 0.003
"""Of the picture's width, for a corner that was clicked and for one that was found."""


@dataclass(frozen=True)
class Landmarks:
    marks: dict[int, Floats] = field(default_factory=dict)
    """By view, in any order: the pixels of the table's four corners, or of the two ends of `length_m`."""
    length_m: float | None = None
    positions_m: Floats | None = None
    source: str = "the landmarks"

    @property
    def corners(self) -> dict[int, Floats]:
        return {} if self.length_m else self.marks


def table_frame(corners: dict[int, Floats], rig: Rig, source: str) -> tuple[Similarity, dict[int, Marks]]:
    """From a frame whose z is up, roughly, to the table's; and which corner each mark is."""
    ordered = {n: _anticlockwise(pixels) for n, pixels in corners.items()}
    if len(ordered) == 1:
        points = _on_the_surface(ordered, rig)
    else:
        points, ordered = _located(ordered, rig, source)
    fits = [(Similarity.between(points, rolled := np.roll(CORNERS_M, n, axis=0)), rolled) for n in range(4)]
    fits = [(change, rolled) for change, rolled in fits if change(rig[0].position_m)[0] >= 0] or fits
    change, rolled = min(fits, key=lambda fit: norm(fit[0](points) - fit[1]).max())
    if norm(change(points) - rolled).max() > WORST_MISFIT * np.ptp(CORNERS_M):
        raise InputError(source, "the marks are not the corners of a table of 2.74 m by 1.525 m")
    return change, {n: Marks(rolled, pixels) for n, pixels in ordered.items()}


def check_marks(marks: dict[int, Marks], rig: Rig, source: str, worst_share: float) -> None:
    for number, (points_m, pixels) in marks.items():
        error_px = norm(rig[number].project(points_m) - pixels).max()
        if error_px > worst_share * max(rig[number].camera.size):
            cause = f"a corner of view {number + 1} is {error_px:.0f} px from where the rest puts it"
            raise InputError(source, cause)


def surveyed(landmarks: Landmarks, rig: Rig, at_table: bool) -> tuple[Similarity, Scale | None]:
    """The change that a known length or the cameras' places ask for. At a table they give only the scale."""
    if landmarks.length_m:
        return Similarity(_length_scale(landmarks, rig)), "length"
    if landmarks.positions_m is None:
        return Similarity(), None
    change = _survey_frame(landmarks, rig)
    return Similarity(change.scale) if at_table else change, "positions"


def _length_scale(landmarks: Landmarks, rig: Rig) -> float:
    assert landmarks.length_m
    ends = _located(landmarks.marks, rig, landmarks.source)[0]
    return landmarks.length_m / float(norm(ends[1] - ends[0]))


def _survey_frame(landmarks: Landmarks, rig: Rig) -> Similarity:
    """Cameras in a line give only the scale."""
    assert landmarks.positions_m is not None
    found, given = np.array([station.position_m for station in rig]), landmarks.positions_m
    extents = np.linalg.svd(given - given.mean(axis=0), compute_uv=False)
    if extents[1] < 0.02 * extents[0]:
        return Similarity(float(extents[0] / np.linalg.norm(found - found.mean(axis=0), 2)))
    change = Similarity.between(found, given)
    if (worst_m := norm(change(found) - given).max()) > WORST_MISFIT * extents[0] / np.sqrt(len(rig)):
        raise InputError(
            landmarks.source, f"a camera is {worst_m:.2f} m from its place; are they in the views' order?"
        )
    return change


def _anticlockwise(pixels: Floats) -> Floats:
    """As seen from above, which is how any camera sees a table's top."""
    spokes = pixels - pixels.mean(axis=0)
    return np.asarray(pixels[np.argsort(-np.arctan2(spokes[:, 1], spokes[:, 0]))])


def _on_the_surface(marks: dict[int, Floats], rig: Rig) -> Floats:
    ((number, pixels),) = marks.items()
    station, directions = rig[number], rig[number].directions(pixels)
    return np.asarray(station.position_m - directions * station.position_m[2] / directions[:, 2:])


def _located(marks: dict[int, Floats], rig: Rig, source: str) -> tuple[Floats, dict[int, Floats]]:
    """The marks' points, and each view's marks in the order of the first's."""
    first, *others = marks
    ordered = {first: marks[first]}
    for other in others:
        orders = [np.roll(marks[other], n, axis=0) for n in range(len(marks[other]))]
        misses = [triangulate(rig[first], marks[first], rig[other], order)[1].max() for order in orders]
        if min(misses) > 5 * WORST_MARK_SHARE * max(rig[first].camera.size):
            raise InputError(
                source, f"the marks of views {first + 1} and {other + 1} are not the same points"
            )
        ordered[other] = orders[int(np.argmin(misses))]
    found = [triangulate(rig[a], ordered[a], rig[b], ordered[b])[0] for a, b in combinations(ordered, 2)]
    return np.median(found, axis=0), ordered
