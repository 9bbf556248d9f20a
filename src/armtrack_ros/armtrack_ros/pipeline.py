"""From frames to poses and actions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from armtrack_ros import body
from armtrack_ros.actions import ActionMeter, ArmAction
from armtrack_ros.paper.heads import cascade_heads, pose_heads
from armtrack_ros.paper.shapes import SHIPPED, ShapeModel
from armtrack_ros.paper.tracking import PaperTracker
from armtrack_ros.poses import ArmPose, Tracker
from armtrack_ros.settings import TrackerSettings
from armtrack_ros.tracking import ArmTracker
from sport_core.camera import Floats
from sport_core.clock import to_s
from sport_core.models.poses import PoseDetector
from sport_core.pictures import Frame
from sport_core.threads import ahead

DECODED_AHEAD = 4


@dataclass(frozen=True)
class Method:
    """Its models are loaded once, and serve any number of clips."""

    name: str
    new_tracker: Callable[[], Tracker]
    arm: str = "auto"
    notes: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, settings: TrackerSettings) -> "Method":
        if settings.method == "default":
            detector = PoseDetector(settings.model)
            return cls("default", lambda: ArmTracker(detector, settings.arm), settings.arm)
        model = ShapeModel.load(settings.shape_model or SHIPPED)
        cascade = cascade_heads(settings.cascade) if settings.cascade else None
        heads = cascade or pose_heads(PoseDetector(settings.model))
        unused = settings.cascade is not None and cascade is None
        notes = ["This OpenCV cannot load cascades, so the pose model found the heads."] * unused
        return cls(
            "paper", lambda: PaperTracker(heads, model, settings.ball, settings.arm), settings.arm, notes
        )


@dataclass(frozen=True)
class Clip:
    poses: list[ArmPose]
    actions: list[ArmAction]
    chosen_arm: str = "auto"

    @cached_property
    def times_s(self) -> Floats:
        return np.array([to_s(pose.stamp_ns - self.poses[0].stamp_ns) for pose in self.poses])

    @cached_property
    def arm(self) -> str | None:
        """The one that throws most often; without a throw, the one whose wrist ranges further."""
        if self.chosen_arm in body.SIDES:
            return self.chosen_arm
        if self.actions:
            return max(body.SIDES, key=[action.arm for action in self.actions].count)
        ranges_px = {}
        for side in body.SIDES:
            arms_px = np.array([pose.arm(side).points_px for pose in self.poses])
            if len(reach_px := (arms_px[:, 2] - arms_px[:, 0])[np.isfinite(arms_px[:, 2, 0])]):
                ranges_px[side] = reach_px.var(axis=0).sum()
        return max(ranges_px, key=ranges_px.__getitem__, default=None)

    def arms_px(self, side: str | None = None) -> Floats:
        """(frame, joint, x y). Unless a side is named, of whichever arm is swinging, else of `arm`."""
        return np.array([pose.arm(side or pose.swinging or self.arm or "").points_px for pose in self.poses])

    def frame_of(self, action: ArmAction) -> int:
        return int(np.searchsorted(self.times_s, to_s(action.stamp_ns - self.poses[0].stamp_ns)))


def track(frames: Iterable[Frame], method: Method, height_m: float | None = None) -> Clip:
    tracker, meter = method.new_tracker(), ActionMeter(height_m)
    poses = [pose for frame in ahead(frames, DECODED_AHEAD) for pose in tracker.update(frame)]
    poses += tracker.finish()
    return Clip(poses, [action for pose in poses if (action := meter.update(pose))], method.arm)
