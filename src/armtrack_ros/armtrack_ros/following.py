"""Picks the athlete among the people in view, and follows them with a crop."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from armtrack_ros import body
from armtrack_ros.crops import cut, look_again, same_person
from armtrack_ros.flow import Flow
from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.clock import to_ns, to_s
from sport_core.models.poses import KEYPOINTS, Person, PoseDetector
from sport_core.pictures import Frame, Picture, Pixels

SEARCH_SIDE_PX, PATCH_STATURE_PX = 640, 260
NETWORK_PERIOD_NS = to_ns(1 / 34)
SEARCH_PERIODS_S = {"nobody": 0.2, "alone": 1.5, "among others": 0.4}
LOST_AFTER_NS = to_ns(0.25)
CHALLENGE = 1.4
"""How many times more active somebody must be, to become the athlete."""


@dataclass(frozen=True)
class Patch:
    """The surroundings of the athlete's shoulders, kept for a closer look once a swing is known."""

    region: Box
    bgr: Pixels


@dataclass(frozen=True)
class Sighting:
    stamp_ns: int
    drift_px: Floats
    athlete: int
    """Counts up whenever somebody else, or nobody, is followed."""
    keypoints: Floats
    """x, y and confidence, which is 0 where a point is not seen."""
    by_flow: bool = False
    patch: Patch | None = None
    stature_px: float = math.nan


class Follower:
    """The network runs about thirty times a second of footage; flow carries the joints in between."""

    def __init__(self, detector: PoseDetector) -> None:
        self._detector, self._flow = detector, Flow()
        self._person: Person | None = None
        self._keypoints: Floats = np.zeros((KEYPOINTS, 3))
        self._statures_px: deque[float] = deque(maxlen=15)
        self._athlete, self._mirrored = 0, True
        self._stamp_ns = self._seen_ns = self._look_ns = self._search_ns = -(2**62)

    def update(self, frame: Frame) -> Sighting:
        self._flow.update(frame.picture)
        by_flow = frame.stamp_ns < self._look_ns
        if not by_flow:
            self._look(frame)
        elif self._person:
            moved = self._flow.onward(self._keypoints[:, :2])
            self._keypoints = np.column_stack([moved, self._keypoints[:, 2] * np.isfinite(moved[:, 0])])
        self._stamp_ns = frame.stamp_ns
        keypoints, patch = np.nan_to_num(self._keypoints), self._patch(frame.picture)
        stature_px = self._stature_px if self._person else math.nan
        return Sighting(
            frame.stamp_ns, self._flow.drift_px, self._athlete, keypoints, by_flow, patch, stature_px
        )

    @property
    def _stature_px(self) -> float:
        return float(np.median(self._statures_px))

    def _look(self, frame: Frame) -> None:
        self._look_ns = frame.stamp_ns + NETWORK_PERIOD_NS
        if self._person and frame.stamp_ns - self._seen_ns > LOST_AFTER_NS:
            self._follow(None, frame.stamp_ns)
            self._search_ns = frame.stamp_ns
        if frame.stamp_ns >= self._search_ns:
            self._search(frame)
        self._keypoints = np.zeros((KEYPOINTS, 3))
        if self._person:
            self._mirrored = not self._mirrored
            if same := look_again(
                self._detector, frame.picture, self._person, self._stature_px, self._mirrored
            ):
                self._see(same, frame.stamp_ns)

    def _search(self, frame: Frame) -> None:
        picture = frame.picture
        people = self._detector.people(picture, picture.box, SEARCH_SIDE_PX / max(picture.size), 0.3)
        last = self._person
        same = same_person(people, last, self._stature_px) if last else None
        others = [person for person in people if person is not same]
        if others:
            best = max(others, key=lambda person: self._activity(person, frame))
            held = same or last
            if held is None or self._activity(best, frame) > CHALLENGE * self._activity(held, frame):
                self._follow(best, frame.stamp_ns)
        company = "nobody" if not self._person else "among others" if len(people) > 1 else "alone"
        motion_unknown = len(people) > 1 and len(self._flow.grays) < 2
        self._search_ns = frame.stamp_ns + (0 if motion_unknown else to_ns(SEARCH_PERIODS_S[company]))

    def _activity(self, person: Person, frame: Frame) -> float:
        """The athlete is near the camera, moves fast, and raises an arm."""
        size_px = float(np.fmax(body.stature_px(person.keypoints), person.box.height_px / 1.25))
        moved_px = self._flow.moved_px(person.keypoints[5:, :2]).mean()
        statures_per_s = moved_px / size_px / to_s(frame.stamp_ns - self._stamp_ns)
        shoulders, _, wrists = person.keypoints[body.ARMS.T]
        raised = ((wrists[:, 1] < shoulders[:, 1] - 0.1 * size_px) & (wrists[:, 2] > body.SEEN)).any()
        return float(size_px * (0.3 + min(statures_per_s, 2.5) + raised))

    def _follow(self, person: Person | None, stamp_ns: int) -> None:
        self._athlete += 1
        self._person = None
        self._statures_px.clear()
        if person:
            self._see(person, stamp_ns)

    def _see(self, person: Person, stamp_ns: int) -> None:
        self._person, self._keypoints, self._seen_ns = person, person.keypoints, stamp_ns
        stature_px = body.stature_px(person.keypoints)
        self._statures_px.append(max(person.box.height_px if math.isnan(stature_px) else stature_px, 16))

    def _patch(self, picture: Picture) -> Patch | None:
        if self._person is None:
            return None
        stature_px, (x_px, y_px) = self._stature_px, self._person.keypoints[body.SHOULDERS, :2].mean(axis=0)
        wanted = Box.around(x_px, y_px - 0.2 * stature_px, 2.6 * stature_px, 1.1 * stature_px)
        piece = cut(picture, wanted, min(PATCH_STATURE_PX / stature_px, 1))
        return Patch(*piece) if piece else None
