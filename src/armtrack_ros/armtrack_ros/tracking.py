"""The default method's stages, in order."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from armtrack_ros import body
from armtrack_ros.ball import flight
from armtrack_ros.following import Follower, Sighting
from armtrack_ros.foreground import Foreground
from armtrack_ros.outline import fit_outline
from armtrack_ros.poses import ArmJoints, ArmPose
from armtrack_ros.skeleton import arms_over_time
from armtrack_ros.swings import Swing, find_swings
from sport_core.camera import Floats
from sport_core.clock import to_ns, to_s
from sport_core.models.poses import PoseDetector
from sport_core.pictures import Frame

BATCH_NS, CONTEXT_NS = to_ns(1.0), to_ns(0.9)
"""Pictures are answered a batch at a time, with this much seen on either side."""


def _ground_y_px(keypoints: Floats, stature_px: float) -> float:
    ankles = keypoints[body.ANKLES]
    seen = ankles[:, 2].min() > 2 * body.SEEN
    return float(ankles[:, 1].max() + body.ANKLE_HEIGHT * stature_px) if seen else math.nan


def _swing_poses(
    swing: Swing, sightings: Sequence[Sighting], times_s: Floats, arms: Floats, poses: Sequence[ArmPose]
) -> list[ArmPose]:
    during, times_s, arm = sightings[swing.span], times_s[swing.span], arms[swing.span, swing.side].copy()
    outlined, balls_px = np.zeros(len(during)), np.full((len(during), 2), np.nan)
    if sightings[swing.top].patch:
        foreground = Foreground(sightings, sightings[swing.top], poses[swing.top].stature_px)
        masks = [foreground.of(sighting) for sighting in during]
        guess = np.array([foreground.inward(arm[i, :, :2], sighting) for i, sighting in enumerate(during)])
        fitted, outlined = fit_outline(times_s, masks, guess, foreground.stature_px)
        top = swing.top - swing.span.start
        balls = flight(times_s, masks, fitted, top, swing.forward, foreground.stature_px)
        for index, sighting in enumerate(during):
            arm[index, :, :2] = foreground.outward(fitted[index], sighting)
            balls_px[index] = foreground.outward(balls[index], sighting)
    return [
        replace(
            pose.swung(body.SIDES[swing.side], ArmJoints.of(joints)),
            swing_ends=pose.stamp_ns == during[-1].stamp_ns,
            outlined=bool(clear),
            ball_x_px=float(ball_px[0]),
            ball_y_px=float(ball_px[1]),
        )
        for pose, joints, clear, ball_px in zip(poses[swing.span], arm, outlined, balls_px, strict=True)
    ]


class ArmTracker:
    def __init__(self, detector: PoseDetector, arm: str = "auto") -> None:
        self._follower = Follower(detector)
        self._sides = (body.SIDES.index(arm),) if arm in body.SIDES else (0, 1)
        self._sightings: list[Sighting] = []
        self._answered = 0

    def update(self, frame: Frame) -> list[ArmPose]:
        return self.add(self._follower.update(frame))

    def add(self, sighting: Sighting) -> list[ArmPose]:
        same = not self._sightings or sighting.athlete == self._sightings[-1].athlete
        poses = [] if same else self.finish()
        self._sightings.append(sighting)
        if sighting.stamp_ns - self._sightings[self._answered].stamp_ns > BATCH_NS + CONTEXT_NS:
            poses += self._answer(sighting.stamp_ns - CONTEXT_NS)
        return poses

    def finish(self) -> list[ArmPose]:
        poses = self._answer(self._sightings[-1].stamp_ns) if self._sightings else []
        self._sightings, self._answered = [], 0
        return poses

    def _answer(self, until_ns: int) -> list[ArmPose]:
        sightings, first = self._sightings, self._answered
        stamps_ns = np.array([sighting.stamp_ns for sighting in sightings])
        end = int(np.searchsorted(stamps_ns, until_ns, "right"))
        poses = [
            ArmPose(s.stamp_ns, drift_x_px=float(s.drift_px[0]), drift_y_px=float(s.drift_px[1]))
            for s in sightings
        ]
        statures_px = [s.stature_px for s in sightings if s.stature_px > 0]
        if statures_px:
            stature_px = float(np.median(statures_px))
            times_s = np.array([to_s(s.stamp_ns - sightings[0].stamp_ns) for s in sightings])
            keypoints, by_flow = np.array([s.keypoints for s in sightings]), [s.by_flow for s in sightings]
            arms = arms_over_time(times_s, keypoints, np.array(by_flow), stature_px)
            poses = [
                replace(
                    pose,
                    left=ArmJoints.of(left),
                    right=ArmJoints.of(right),
                    stature_px=stature_px,
                    ground_y_px=_ground_y_px(points, stature_px),
                )
                for pose, (left, right), points in zip(poses, arms, keypoints, strict=True)
            ]
            for swing in find_swings(times_s, arms, stature_px, self._sides):
                if first <= swing.top < end:
                    poses[swing.span] = _swing_poses(swing, sightings, times_s, arms, poses)
                    end = max(end, swing.span.stop)
                elif swing.span.start < end <= swing.top:  # it is answered whole, with the next batch
                    end = max(swing.span.start, first)
        stale = int(np.searchsorted(stamps_ns, stamps_ns[max(end - 1, 0)] - CONTEXT_NS))
        self._sightings, self._answered = sightings[stale:], end - stale
        return poses[first:end]
