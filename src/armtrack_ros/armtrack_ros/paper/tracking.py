"""The paper's stages, in order. It follows an arm only from the shoulder's level up to the release."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from armtrack_ros import body
from armtrack_ros.flow import Flow
from armtrack_ros.following import NETWORK_PERIOD_NS
from armtrack_ros.paper.heads import Heads
from armtrack_ros.paper.regions import Held, Limb, limbs_around
from armtrack_ros.paper.shapes import ShapeModel
from armtrack_ros.poses import ArmJoints, ArmPose
from sport_core.boxes import Box
from sport_core.clock import to_ns, to_s
from sport_core.pictures import Frame

FLOW_STEP_NS, BACKTRACK_NS, REST_NS = to_ns(1 / 34), to_ns(0.5), to_ns(0.8)
FASTEST_DEG_S, JITTER_DEG, LEAST_RISE_DEG = 2200, 10, 30
CONFIDENCE = 0.5
"""The method has no measure of its own."""


class PaperTracker:
    def __init__(self, heads: Heads, model: ShapeModel, ball: str = "red", arm: str = "auto") -> None:
        self._find_heads, self._model, self._ball, self._arm, self._flow = heads, model, ball, arm, Flow()
        self._held: deque[Held] = deque()
        self._waiting: deque[Held] = deque()
        self._poses: list[ArmPose] = []
        self._limbs: list[list[Limb]] = []
        self._heads: list[Box] = []
        self._look_ns = self._rested_ns = -(2**62)

    def update(self, frame: Frame) -> list[ArmPose]:
        self._flow.update(frame.picture)
        if frame.stamp_ns >= self._look_ns:
            self._heads, self._look_ns = self._find_heads(frame), frame.stamp_ns + NETWORK_PERIOD_NS
        self._held.append(latest := Held(frame, self._flow.drift_px, self._heads))
        self._waiting.append(latest)
        while frame.stamp_ns - self._waiting[0].frame.stamp_ns >= FLOW_STEP_NS:
            now = self._waiting.popleft()
            while now.frame.stamp_ns - self._held[1].frame.stamp_ns >= FLOW_STEP_NS:
                self._held.popleft()
            limbs = [
                limb
                for head in now.heads
                for limb in limbs_around(head, self._held[0], now, latest, self._ball)
            ]
            self._poses.append(_armless(now))
            self._limbs.append(limbs)
            for limb in limbs:
                if limb.ball_px is not None and now.frame.stamp_ns > self._rested_ns:
                    self._deliver(limb, *limb.ball_px.tolist())
        old = sum(frame.stamp_ns - pose.stamp_ns > BACKTRACK_NS for pose in self._poses)
        answered, self._poses, self._limbs = self._poses[:old], self._poses[old:], self._limbs[old:]
        return answered

    def finish(self) -> list[ArmPose]:
        poses = self._poses + [_armless(held) for held in self._waiting]
        self._poses, self._limbs, self._waiting, self._held = [], [], deque(), deque()
        return poses

    def _traced_back(self, last: Limb, forward: float) -> list[Limb]:
        """The same arm in the pictures before, back to where it came into the region."""
        arm = [last]
        for index in range(len(self._limbs) - 2, -1, -1):
            step_s = to_s(self._poses[index + 1].stamp_ns - self._poses[index].stamp_ns)
            turns = [(forward * (arm[0].heading_deg - limb.heading_deg), limb) for limb in self._limbs[index]]
            fitting = [
                (abs(turn_deg), limb)
                for turn_deg, limb in turns
                if -JITTER_DEG < turn_deg < JITTER_DEG + FASTEST_DEG_S * step_s
                and abs(limb.head.x_px - arm[0].head.x_px) < 1.5 * limb.head.height_px
            ]
            if not fitting:
                break
            arm.insert(0, min(fitting, key=lambda each: each[0])[1])
        return arm

    def _deliver(self, last: Limb, ball_x_px: float, ball_y_px: float) -> None:
        forward = math.copysign(1, ball_x_px - last.head.x_px)
        arm = self._traced_back(last, forward)
        if len(arm) < 3 or forward * arm[0].heading_deg > -LEAST_RISE_DEG or forward * last.heading_deg < 0:
            return
        side = self._arm if self._arm in body.SIDES else body.SIDES[forward > 0]  # the one nearer the camera
        for index, limb in enumerate(arm, -len(arm)):
            joints = ArmJoints.of(np.column_stack([limb.joints_px(self._model), np.full(3, CONFIDENCE)]))
            stature_px = float(np.median([each.head.height_px for each in arm])) / body.HEAD_HEIGHT
            self._poses[index] = replace(self._poses[index].swung(side, joints), stature_px=stature_px)
        self._poses[-1] = replace(self._poses[-1], swing_ends=True, ball_x_px=ball_x_px, ball_y_px=ball_y_px)
        self._rested_ns = self._poses[-1].stamp_ns + REST_NS


def _armless(held: Held) -> ArmPose:
    stature_px = max((head.height_px for head in held.heads), default=math.nan) / body.HEAD_HEIGHT
    x_px, y_px = held.drift_px.tolist()
    return ArmPose(held.frame.stamp_ns, stature_px=stature_px, drift_x_px=x_px, drift_y_px=y_px)
