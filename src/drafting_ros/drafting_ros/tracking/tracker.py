"""The tracking stage."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from drafting_ros.anatomy import touches_side, whole_spot
from drafting_ros.motion import NOMINAL_HEIGHT_M
from drafting_ros.observations import Detection, Detections, Leader, Tracks
from drafting_ros.odometry.odometer import Odometer
from drafting_ros.settings import Mount
from drafting_ros.tracking.follower import Follower
from drafting_ros.tracking.health import PictureHealth
from sport_core.boxes import Box
from sport_core.camera import Camera
from sport_core.clock import to_s
from sport_core.pictures import Frame

LONGEST_OCCLUSION_S = 3.0
LEAST_SHARE_IN_VIEW = 0.25
FARTHEST_STARTED_M = 30.0
FARTHEST_KEPT_M = 40.0
BYSTANDER_BEYOND_M = 4.0
LEAVING_S = 1.5
MOST_TRACKS = 40


class Tracker:
    def __init__(self, camera: Camera, mount: Mount, names: Iterator[int] | None = None) -> None:
        """`names` numbers the riders; share one between trackers whose riders must not be mixed up."""
        self._camera = camera
        self._names = names or count(1)
        self._followers: list[Follower] = []
        self._at_side_ns: dict[str, int] = {}
        self._health = PictureHealth()
        self._odometer, self._leader = Odometer(camera, mount), Leader()
        self._horizon_px = camera.cy_px - camera.fy_px * math.tan(math.radians(mount.tilt_deg))

    def update(self, frame: Frame, search: Detections) -> Tracks:
        picture = frame.picture.box
        self._followers = [
            f for f in self._followers if to_s(frame.stamp_ns - f.seen_ns) <= LONGEST_OCCLUSION_S
        ]
        for follower in self._followers:
            follower.predict(frame.stamp_ns, self._leader.speed_m_s)
        self._follow_nearest_first(frame)
        for detection in self._assign(frame, search.detections):
            if self._is_newcomer(frame, detection, search.knows_bicycles):
                self._followers.append(Follower(next(self._names), self._camera, frame, detection))
        self._count_misses(frame, search.regions)
        self._retire(frame)

        seen = [follower for follower in self._followers if follower.seen]
        boxes = [follower.box for follower in seen]
        for follower, box in zip(seen, boxes, strict=True):
            follower.refine(
                frame, [other for other in boxes if other.bottom_px > box.bottom_px], self._horizon_px
            )
        tracks = tuple(follower.report(picture, search.knows_bicycles) for follower in seen)
        heading, self._leader = self._odometer.update(frame, boxes)
        return Tracks(frame.stamp_ns, search.frame, self._health.fault(frame), heading, tracks, self._leader)

    def _follow_nearest_first(self, frame: Frame) -> None:
        in_front: list[Box] = []
        for follower in sorted(self._followers, key=lambda f: -f.box.bottom_px):
            box = follower.box
            follower.covered = min(sum(box.share_inside(other) for other in in_front), 1.0)
            follower.follow(frame)
            if follower.seen:
                in_front.append(follower.box)

    def _assign(self, frame: Frame, detections: Sequence[Detection]) -> list[Detection]:
        """Correct the tracks that were detected again, and return the detections left over."""
        if not detections or not self._followers:
            return list(detections)
        mismatch = np.array([[f.mismatch(frame, d) for d in detections] for f in self._followers])
        used = set()
        for row, column in zip(*linear_sum_assignment(np.minimum(mismatch, 1.0)), strict=True):
            if mismatch[row, column] < 1:
                self._followers[row].correct(frame, detections[column])
                used.add(column)
        return [d for column, d in enumerate(detections) if column not in used]

    def _count_misses(self, frame: Frame, regions: Sequence[Box]) -> None:
        """A rider counts as missed only by a crop that showed them whole and large."""
        for follower in self._followers if regions else ():
            box = follower.box & frame.picture.box
            in_view = any(box.share_inside(r) > 0.98 and box.height_px > 0.45 * r.height_px for r in regions)
            follower.misses += in_view and follower.detected_ns != frame.stamp_ns and follower.covered < 0.1

    def _is_newcomer(self, frame: Frame, detection: Detection, knows_bicycles: bool) -> bool:
        spot = whole_spot(detection)
        metres_per_px = NOMINAL_HEIGHT_M / spot.size_px
        too_far = self._camera.fy_px * metres_per_px > FARTHEST_STARTED_M
        if detection.coarse or too_far or len(self._followers) >= MOST_TRACKS:
            return False
        if detection.vehicle is None:
            # An arm at the picture's edge would read as a small, distant person.
            if touches_side(detection.box, frame.picture.box, 2 + detection.sigma_px):
                return False
            if knows_bicycles and abs(spot.x_px - self._camera.cx_px) * metres_per_px > BYSTANDER_BEYOND_M:
                return False
        box = detection.box
        side = self._side_touched(box, frame)
        if side in self._at_side_ns and to_s(frame.stamp_ns - self._at_side_ns[side]) < LEAVING_S:
            return False  # the last of a rider who is passing out of the picture
        half_hidden = any(f.seen and box.share_inside(f.box) > 0.1 for f in self._followers)
        if half_hidden and any(not f.seen and box.iou(f.box) > 0.3 for f in self._followers):
            return False  # a known rider, whose colours the one in front has changed
        return not any(
            f.seen and (box.iou(f.box) > 0.45 or box.share_inside(f.box) > 0.75) for f in self._followers
        )

    @staticmethod
    def _side_touched(box: Box, frame: Frame) -> str:
        picture = frame.picture.box
        return "" if not touches_side(box, picture) else "left" if box.x_px < picture.x_px else "right"

    def _retire(self, frame: Frame) -> None:
        """End tracks that have left, and the younger of two that have settled on one rider."""
        smallest_px = self._camera.fy_px * NOMINAL_HEIGHT_M / FARTHEST_KEPT_M
        kept: list[Follower] = []
        for follower in self._followers:
            box = follower.box
            if follower.seen and (side := self._side_touched(box, frame)):
                self._at_side_ns[side] = frame.stamp_ns
            if (
                box.share_inside(frame.picture.box) < LEAST_SHARE_IN_VIEW
                or follower.spot.size_px < smallest_px
            ):
                continue
            if not (follower.seen and any(k.seen and box.iou(k.box) > 0.7 for k in kept)):
                kept.append(follower)
        self._followers = kept
