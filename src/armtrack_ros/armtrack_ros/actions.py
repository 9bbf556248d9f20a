"""The measures of each delivery or serve, from either method's poses."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from armtrack_ros import body
from armtrack_ros.extension import Extension, measure_extension
from armtrack_ros.poses import ArmPose
from sport_core.camera import Floats
from sport_core.clock import to_s

USUAL_RELEASE_DEG, LATEST_RELEASE_DEG = 25, 45
"""The arm's angle past the vertical when the ball comes clear."""
CLEARING_S = 0.015
"""From the ball's leaving the fingers until a gap shows."""
SPEED_OVER_S = 1 / 60


@dataclass(frozen=True)
class ArmAction(Extension):
    """ArmAction.msg describes the fields."""

    stamp_ns: int
    arm: str
    forward: int
    ball_seen: bool
    rate_hz: float
    lead_s: float
    arm_speed_deg_s: float
    wrist_speed_px_s: float
    wrist_speed_m_s: float
    release_height_px: float
    release_height_m: float
    release_angle_deg: float


def _at(time_s: float, times_s: Floats, values: Floats) -> Floats:
    return np.array([np.interp(time_s, times_s, column) for column in values.T])


def _horizontal_s(times_s: Floats, upper_deg: Floats, release: int) -> float:
    below = np.flatnonzero(upper_deg[:release] <= -90)
    if not len(below):
        return math.nan
    return float(np.interp(-90, upper_deg[below[-1] :][:2], times_s[below[-1] :][:2]))


def _flight_deg(times_s: Floats, balls: Floats) -> float:
    seen = np.isfinite(balls[:, 0])
    if seen.sum() < 2:
        return math.nan
    run, fall = np.polyfit(times_s[seen], balls[seen], 1)[0]
    return math.degrees(math.atan2(-fall, run))


def measure(swing: Sequence[ArmPose], height_m: float | None = None) -> ArmAction | None:
    """None if too little of the swing was seen."""
    side = swing[-1].swinging
    swing = [pose for pose in swing if pose.arm(side).confidence > 0]
    if len(swing) < 3:
        return None
    times_s = np.array([to_s(pose.stamp_ns - swing[0].stamp_ns) for pose in swing])
    arms = np.array([pose.arm(side).points_px - pose.drift_px for pose in swing])
    reach_rad = np.unwrap(body.heading_rad(arms[:, 2] - arms[:, 0]))
    forward = 1 if reach_rad[-1] > reach_rad[0] else -1
    arms *= (forward, 1)
    balls = np.array([pose.ball_px - pose.drift_px for pose in swing]) * (forward, 1)
    reach_deg, upper_deg = np.degrees(body.heading_rad(arms[:, [2, 1]] - arms[:, :1])).T
    reach_deg, upper_deg = (_through_zero(angles_deg) for angles_deg in (reach_deg, upper_deg))

    flying = np.flatnonzero(np.isfinite(balls[1:, 0])) + 1
    ball_seen = bool(len(flying) and reach_deg[flying[0] - 1] < LATEST_RELEASE_DEG)
    past = np.flatnonzero(reach_deg[1:] > USUAL_RELEASE_DEG) + 1
    release = int(flying[0] if ball_seen else past[0] if len(past) else len(swing) - 1)
    release_s = float(times_s[release - 1 : release + 1].mean()) - CLEARING_S
    start_s, stature_px = _horizontal_s(times_s, upper_deg, release), swing[release].stature_px

    # Along the arc, not across its chord, which at a low frame rate is much shorter.
    polar = np.column_stack(
        [arms[:, 0], np.linalg.norm(arms[:, 2] - arms[:, 0], axis=1), reach_deg, upper_deg]
    )
    early, now, late = (_at(release_s + SPEED_OVER_S * half, times_s, polar) for half in (-0.5, 0, 0.5))
    rates, heading = (late - early) / SPEED_OVER_S, np.radians(now[3:4])
    tangent, radial = body.pointing(heading + math.pi / 2)[0], body.pointing(heading)[0]
    speed_px_s = float(
        np.linalg.norm(rates[:2] + rates[2] * radial + math.radians(rates[3]) * now[2] * tangent)
    )
    grounds_px = [y for pose in swing if not math.isnan(y := pose.ground_y_px - pose.drift_y_px)]
    height_px = float(np.median(grounds_px) - now[1] - now[2] * radial[1]) if grounds_px else math.nan
    metres_per_px = (height_m or math.nan) / stature_px
    outlined = np.array([pose.outlined for pose in swing])
    return ArmAction(
        **asdict(measure_extension(times_s, arms, outlined, start_s, release_s, stature_px)),
        stamp_ns=swing[release].stamp_ns,
        arm=side,
        forward=forward,
        ball_seen=ball_seen,
        rate_hz=1 / float(np.median(np.diff(times_s))),
        lead_s=float(times_s[release] - start_s),
        arm_speed_deg_s=float(rates[4]),
        wrist_speed_px_s=speed_px_s,
        wrist_speed_m_s=speed_px_s * metres_per_px,
        release_height_px=height_px,
        release_height_m=height_px * metres_per_px,
        release_angle_deg=_flight_deg(times_s, balls),
    )


def _through_zero(angles_deg: Floats) -> Floats:
    """Continuous, and near zero where the arm is highest."""
    turned_deg, top = np.unwrap(angles_deg, period=360), abs(angles_deg).argmin()
    return np.asarray(turned_deg - turned_deg[top] + angles_deg[top])


class ActionMeter:
    def __init__(self, height_m: float | None = None) -> None:
        self._height_m = height_m
        self._swing: list[ArmPose] = []

    def update(self, pose: ArmPose) -> ArmAction | None:
        swing = [*self._swing, pose] if pose.swinging else []
        self._swing = [] if pose.swing_ends else swing
        return measure(swing, self._height_m) if pose.swing_ends and swing else None
