"""A person of capsules who bowls, serves or walks by. x is the way they face, y their left and z up."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from armtrack_ros import body
from sport_core.camera import Floats
from sport_core.capsules import SKINS, Capsules, vivid

BALL_BGR, BALL_RADIUS_M = (40, 30, 200), 0.036
UP, LEFT, FORWARD = np.eye(3)[::-1]
HORIZONTAL_S, CYCLE_S = -0.13, 2.4

# Degrees forward of straight up, at these times from the release.
KEY_TIMES_S = (-1.2, -0.6, -0.32, HORIZONTAL_S, 0, 0.06, 0.16, 0.45, 1.2)
THROWING_ARM = PchipInterpolator(KEY_TIMES_S, (-185, -200, -170, -90, 14, 80, 150, 185, 175))
LEADING_ARM = PchipInterpolator(KEY_TIMES_S, (170, 70, 45, 115, 175, 200, 220, 195, 170))
TRUNK = PchipInterpolator(KEY_TIMES_S, (4, 0, -8, -2, 24, 36, 42, 20, 4))
CHEST_TURN = PchipInterpolator(KEY_TIMES_S, (20, 55, 70, 55, 15, -5, -25, -10, 20))


def _along(degrees: float, tilt: Floats = UP) -> Floats:
    return np.asarray(math.sin(math.radians(degrees)) * FORWARD + math.cos(math.radians(degrees)) * tilt)


@dataclass(frozen=True)
class Action:
    release_s: float = 0.6
    extension_deg: float = 10
    run_m_s: float = 2.0
    """0 is a serve."""
    repeats: bool = False


class Athlete:
    """Right-handed; without an action, a passer-by."""

    def __init__(self, random: np.random.Generator, action: Action | None) -> None:
        self.action, self.stature_m = action, random.normal(1.78, 0.05)
        self._bones_m = (
            self.stature_m * np.array([body.UPPER_ARM, body.FOREARM]) * random.normal(1, 0.025, size=2)
        )
        self._hand_m = self.stature_m * random.normal(0.062, 0.005)
        self._shirt, self._trousers = vivid(random), tuple(0.6 * np.array(vivid(random)))
        self._skin, self._sleeve = SKINS[random.integers(len(SKINS))], random.uniform(0.35, 0.7)
        self._tempo, self._straightest_deg = random.uniform(0.85, 1.15), random.uniform(2, 12)
        tilt_rad = math.radians(random.uniform(3, 14))
        self._overhead = math.cos(tilt_rad) * UP - math.sin(tilt_rad) * LEFT
        self._stride_rad = random.uniform(0, math.tau)

    def since_release_s(self, time_s: float) -> float:
        assert self.action
        since_s = time_s - self.action.release_s
        return (since_s + CYCLE_S / 2) % CYCLE_S - CYCLE_S / 2 if self.action.repeats else since_s

    def _phase_s(self, time_s: float) -> float:
        return float(np.clip(self.since_release_s(time_s) * self._tempo, -1.2, 1.2)) if self.action else -1.2

    def _hips(self, time_s: float) -> Floats:
        run_m = self.action.run_m_s * self.since_release_s(time_s) if self.action else 1.1 * time_s
        return np.array([run_m, 0, 0.51 * self.stature_m])

    def _neck(self, time_s: float) -> Floats:
        trunk = _along(float(TRUNK(self._phase_s(time_s))))
        return np.asarray(self._hips(time_s) + body.TRUNK * self.stature_m * trunk)

    def _across(self, time_s: float) -> Floats:
        turn_rad = math.radians(CHEST_TURN(self._phase_s(time_s)))
        return np.asarray(math.cos(turn_rad) * LEFT + math.sin(turn_rad) * FORWARD)

    def arm(self, time_s: float, throwing: bool = True) -> Floats:
        """Shoulder, elbow, wrist and palm."""
        phase_s = self._phase_s(time_s)
        shoulder = self._neck(time_s) + (-1 if throwing else 1) * 0.1 * self.stature_m * self._across(time_s)
        if not self.action:
            upper_deg = 180 + 18 * math.sin(5.5 * time_s + self._stride_rad + math.pi * throwing)
            flexion_deg, tilt = 20.0, UP
        elif throwing:
            left = min(max(phase_s / HORIZONTAL_S, 0), 1)
            flexion_deg = self._straightest_deg + self.action.extension_deg * left**2 * (3 - 2 * left)
            upper_deg, tilt = float(THROWING_ARM(phase_s)), self._overhead
        else:
            upper_deg, flexion_deg, tilt = float(LEADING_ARM(phase_s)), 45.0, UP
        elbow = shoulder + self._bones_m[0] * _along(upper_deg, tilt)
        forearm = _along(upper_deg - flexion_deg, tilt)
        wrist = elbow + self._bones_m[1] * forearm
        return np.array([shoulder, elbow, wrist, wrist + self._hand_m * forearm])

    def ball(self, time_s: float) -> Floats:
        flown_s = max(self.since_release_s(time_s), 0)
        palm, just_before = (self.arm(time_s - flown_s - back_s)[3] for back_s in (0, 1e-3))
        velocity_m_s = 1.25 * (palm - just_before) / 1e-3  # the fingers add a quarter
        return np.asarray(palm + velocity_m_s * flown_s - 4.9 * flown_s**2 * UP)

    def head(self, time_s: float) -> Floats:
        trunk = _along(float(TRUNK(self._phase_s(time_s))))
        return np.asarray(self._neck(time_s) + 0.115 * self.stature_m * trunk + 0.02 * FORWARD)

    def capsules(self, time_s: float) -> Floats:
        parts, size = Capsules(), self.stature_m / 1.78
        hips, neck, head, across = (at(time_s) for at in (self._hips, self._neck, self.head, self._across))
        for side in (-1, 1):
            parts.add(hips + 0.05 * side * across, neck + 0.08 * side * across - 0.06 * UP, 0.11, self._shirt)
            swing_rad = (8 if self.action else 5.5) * time_s + self._stride_rad + math.pi * (side > 0)
            thigh_deg = 172 - (26 if self.action else 18) * math.sin(swing_rad)
            hip = hips + 0.085 * side * across
            knee = hip + body.THIGH * self.stature_m * _along(thigh_deg)
            ankle = knee + body.SHANK * self.stature_m * _along(thigh_deg + 24 + 20 * math.cos(swing_rad))
            parts.add(hip, knee, 0.088 * size, self._trousers, 0.72)
            parts.add(knee, ankle, 0.062 * size, self._trousers, 0.7)
            parts.add(ankle - 0.02 * UP, ankle + 0.16 * FORWARD - 0.04 * UP, 0.042, (225, 225, 225), 0.75)
            shoulder, elbow, wrist, palm = self.arm(time_s, side < 0)
            cuff = shoulder + self._sleeve * (elbow - shoulder)
            parts.add(cuff, elbow, 0.046 * size, self._skin, 0.88)
            parts.add(shoulder, cuff, 0.06 * size, self._shirt, 0.88)
            parts.add(elbow, wrist, 0.041 * size, self._skin, 0.66)
            parts.add(wrist, palm, 0.028 * size, self._skin, 1.15)
            eye = head + 0.07 * FORWARD + 0.05 * side * LEFT + 0.012 * UP
            parts.add(eye, eye + 0.012 * FORWARD, 0.011, (25, 25, 30))
        chest = 0.03 * np.cross(across, UP)
        parts.add(hips + chest + 0.03 * UP, neck + chest - 0.11 * UP, 0.125, self._shirt, 1.15)
        parts.add(neck + 3 * chest, neck + 4 * chest - 0.06 * UP, 0.04, self._skin, 0.3)  # an open collar
        parts.add(neck, head, 0.05 * size, self._skin)
        parts.add(head + 0.01 * UP, head - 0.05 * UP + 0.025 * FORWARD, 0.088 * size, self._skin, 0.75)
        parts.add(head + 0.09 * FORWARD, head + 0.105 * FORWARD - 0.025 * UP, 0.014, self._skin)
        hair = head + 0.035 * UP - 0.035 * FORWARD - 0.01 * LEFT
        parts.add(hair, hair + 0.04 * FORWARD + 0.025 * UP, 0.075 * size, (28, 30, 36), 0.8)
        if self.action:
            parts.add(ball := self.ball(time_s) - 0.01 * LEFT, ball, BALL_RADIUS_M, BALL_BGR)
        return np.array(parts.rows)
