"""What a tracker says of each picture. NaN is "not seen"."""

import math
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from sport_core.camera import Floats
from sport_core.pictures import Frame


@dataclass(frozen=True)
class ArmJoints:
    shoulder_x_px: float = math.nan
    shoulder_y_px: float = math.nan
    elbow_x_px: float = math.nan
    elbow_y_px: float = math.nan
    wrist_x_px: float = math.nan
    wrist_y_px: float = math.nan
    shoulder_confidence: float = 0
    elbow_confidence: float = 0
    wrist_confidence: float = 0

    @classmethod
    def of(cls, joints: Floats) -> "ArmJoints":
        """From a row of x, y and confidence for each joint."""
        places = np.where(joints[:, 2:] > 0, joints[:, :2], np.nan)
        return cls(*places.ravel().tolist(), *joints[:, 2].tolist())

    @property
    def points_px(self) -> Floats:
        return np.reshape(list(vars(self).values())[:6], (3, 2))

    @property
    def confidence(self) -> float:
        return min(self.shoulder_confidence, self.elbow_confidence, self.wrist_confidence)


@dataclass(frozen=True)
class ArmPose:
    """ArmPose.msg describes the fields."""

    stamp_ns: int
    left: ArmJoints = field(default_factory=ArmJoints)
    right: ArmJoints = field(default_factory=ArmJoints)
    stature_px: float = math.nan
    ground_y_px: float = math.nan
    drift_x_px: float = 0
    drift_y_px: float = 0
    swinging: str = ""
    swing_ends: bool = False
    outlined: bool = False
    ball_x_px: float = math.nan
    ball_y_px: float = math.nan

    def arm(self, side: str) -> ArmJoints:
        return self.left if side == "left" else self.right

    def swung(self, side: str, joints: ArmJoints) -> "ArmPose":
        left, right = (joints, self.right) if side == "left" else (self.left, joints)
        return replace(self, left=left, right=right, swinging=side)

    @property
    def drift_px(self) -> Floats:
        return np.array([self.drift_x_px, self.drift_y_px])

    @property
    def ball_px(self) -> Floats:
        return np.array([self.ball_x_px, self.ball_y_px])


class Tracker(Protocol):
    """Answers every frame once and in order, but only after it has seen what follows."""

    def update(self, frame: Frame) -> list[ArmPose]: ...

    def finish(self) -> list[ArmPose]: ...
