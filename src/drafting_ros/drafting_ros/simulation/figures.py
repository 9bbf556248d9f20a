"""People and machines built from tapered capsules.

A figure's own frame has x pointing back from its front edge, y sideways and z up from the road.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from drafting_ros.simulation.scenario import Actor
from sport_core.camera import Floats
from sport_core.capsules import SKINS, Capsules, Colour, vivid

TYRE_RADIUS_M = 0.336  # 700 x 25c
BLACK: Colour = (24, 24, 26)
STEEL: Colour = (150, 150, 152)
SIDES = (-1, 1)


def _wheel(parts: Capsules, hub: ArrayLike, radius_m: float, tyre_m: float, rim_m: float) -> None:
    angles = np.linspace(0, math.tau, 21)
    ring = np.column_stack([np.cos(angles), np.zeros(21), np.sin(angles)])
    parts.chain(hub + ring * (radius_m - tyre_m), tyre_m, BLACK)
    parts.chain(hub + ring * (radius_m - 2 * tyre_m - rim_m / 2), rim_m, (58, 58, 60))
    for spoke in ring[:-1:2]:
        parts.add(hub, hub + spoke * (radius_m - 2 * tyre_m), 0.002, STEEL)
    parts.add(np.add(hub, (0, -0.055, 0)), np.add(hub, (0, 0.055, 0)), 0.018, STEEL)


def _joint(root: Floats, tip: Floats, upper_m: float, lower_m: float, bend: int) -> Floats:
    """The knee or elbow between two points; `bend` picks the side to which it folds."""
    reach = tip - root
    length_m = min(float(np.linalg.norm(reach)), upper_m + lower_m - 1e-3)
    along_m = (upper_m**2 - lower_m**2 + length_m**2) / (2 * length_m)
    axis = reach / np.linalg.norm(reach)
    across = bend * np.array([axis[2], 0, -axis[0]])
    return np.asarray(root + axis * along_m + across * math.sqrt(max(upper_m**2 - along_m**2, 0)))


class Figure:
    """One actor's build, colours and movement, drawn once from a random generator."""

    def __init__(self, actor: Actor, random: np.random.Generator) -> None:
        self.kind = actor.kind
        drawn_stature_m, drawn_torso_deg = random.normal(1.76, 0.07), random.uniform(14, 50)
        self.size = (actor.stature_m or drawn_stature_m) / 1.76
        self.torso_rad = math.radians(actor.torso_deg or drawn_torso_deg)
        self._postures = np.array(actor.postures or [(0, math.degrees(self.torso_rad))]).T
        self.jersey, self.paint, self.helmet = (vivid(random) for _ in range(3))
        self.skin = SKINS[random.integers(len(SKINS))]
        self.cadence_hz = random.uniform(1.3, 1.65)
        self.phase_rad = random.uniform(0, math.tau)
        self.saddle = np.array([1.12, 0, 0.27 + 0.70 * self.size])
        # Who rides low has set the bars low.
        self.bars = np.array(
            [0.42, 0, 0.24 + 0.62 * self.size + 0.15 * self.torso_rad + random.normal(0, 0.02)]
        )

    def capsules(self, time_s: float) -> Floats:
        parts = Capsules()
        crank_rad = self.phase_rad + math.tau * self.cadence_hz * time_s
        if self.kind == "cyclist":
            torso_rad = math.radians(np.interp(time_s, self._postures[0], self._postures[1]))
            self._pedaller(parts, self._bicycle(parts, crank_rad), torso_rad)
        elif self.kind == "parked_bicycle":
            self._bicycle(parts, self.phase_rad)
        elif self.kind == "motorbike":
            self._motorbike(parts)
        else:
            self._on_foot(parts, crank_rad if self.kind == "runner" else None)
        return np.array(parts.rows)

    def _bicycle(self, parts: Capsules, crank_rad: float) -> list[Floats]:
        front, rear = np.array([TYRE_RADIUS_M, 0, TYRE_RADIUS_M]), np.array([1.33, 0, TYRE_RADIUS_M])
        bracket, crown = np.array([0.92, 0, 0.27]), np.array([0.46, 0, 0.70])
        head = np.array([0.51, 0, self.bars[2] - 0.05])
        cluster = bracket + 0.75 * (self.saddle - bracket)
        for hub in (front, rear):
            _wheel(parts, hub, TYRE_RADIUS_M, 0.014, 0.014)
        parts.chain([crown, head, cluster, bracket, crown], 0.024, self.paint)
        parts.chain([cluster, self.saddle], 0.014, BLACK)
        parts.add(self.saddle + (0.1, 0, 0), self.saddle - (0.14, 0, 0), 0.04, BLACK, 0.4)
        parts.chain([head, self.bars], 0.018, BLACK)
        pedals = []
        for side in SIDES:
            out = np.array([0, side, 0])
            parts.chain(
                [crown, crown + 0.045 * out - (0.01, 0, 0.05), front + 0.055 * out], 0.014, self.paint
            )
            parts.chain([cluster, rear + 0.065 * out, bracket + 0.03 * out], 0.010, self.paint)
            grip = self.bars + 0.21 * out
            drop = [(0, 0, 0), (-0.09, 0, -0.01), (-0.11, 0, -0.08), (-0.05, 0, -0.135), (0.04, 0, -0.14)]
            parts.chain([self.bars, *(grip + np.array(drop))], 0.014, BLACK)
            parts.chain([grip + (-0.12, 0, 0.025), grip + (-0.15, 0, -0.11)], 0.010, STEEL)
            arm = side * 0.17 * np.array([-math.cos(crank_rad), 0, -math.sin(crank_rad)])
            parts.chain([bracket, bracket + 0.07 * out, bracket + arm + 0.075 * out], 0.013, STEEL)
            pedals.append(bracket + arm + 0.125 * out)
        return pedals

    def _pedaller(self, parts: Capsules, pedals: list[Floats], torso_rad: float) -> None:
        hands = [self.bars + (-0.08, 0.2 * side, 0.02) for side in SIDES]
        ankles = [pedal + (0.06, 0, 0.08) for pedal in pedals]
        self._body(parts, self.saddle + (0, 0, 0.07), torso_rad, ankles, hands)

    def _on_foot(self, parts: Capsules, stride_rad: float | None) -> None:
        hips = np.array([0.3, 0, 0.93 * self.size])
        swing = 0.0 if stride_rad is None else math.sin(stride_rad)
        ankles = [np.array([0.3 + 0.4 * s * swing, 0.1 * s, 0.08 + 0.3 * max(s * swing, 0)]) for s in SIDES]
        lift_m = -0.1 if stride_rad is None else 0.2
        hands = [hips + (-0.1 + 0.2 * s * swing, 0.25 * s, lift_m) for s in SIDES]
        self._body(parts, hips, math.radians(87), ankles, hands, helmet=False)

    def _motorbike(self, parts: Capsules) -> None:
        for hub_m in (0.31, 1.75):
            _wheel(parts, np.array([hub_m, 0, 0.31]), 0.31, 0.07, 0.03)
        parts.add((0.8, 0, 0.42), (1.25, 0, 0.42), 0.25, (60, 60, 64))
        parts.add((0.62, 0, 0.82), (1.1, 0, 0.82), 0.23, self.paint, 0.7)
        parts.add((1.2, 0, 0.75), (1.9, 0, 0.82), 0.13, BLACK)
        parts.add((0.14, 0, 0.63), (0.45, 0, 0.66), 0.08, self.paint)
        parts.add((0.33, 0, 0.88), (0.34, 0, 0.88), 0.09, (235, 250, 255))
        parts.add((0.5, 0, 1.02), (0.56, 0, 1.12), 0.13, (70, 62, 55))
        for side in SIDES:
            parts.add((0.31, 0.1 * side, 0.31), (0.52, 0.11 * side, 0.9), 0.028, STEEL)
            parts.add((0.6, 0.2 * side, 0.75), (0.8, 0.22 * side, 0.45), 0.11, self.paint)
            parts.chain([(0.6, 0, 1.0), (0.65, 0.38 * side, 1.05), (0.6, 0.3 * side, 1.24)], 0.014, BLACK)
            parts.add((0.6, 0.3 * side, 1.25), (0.6, 0.39 * side, 1.26), 0.04, BLACK)
            parts.add((1.5, 0.33 * side, 0.6), (1.8, 0.33 * side, 0.6), 0.16, BLACK)
        ankles = [np.array([1.2, 0.3 * side, 0.35]) for side in SIDES]
        hands = [np.array([0.65, 0.35 * side, 1.06]) for side in SIDES]
        self._body(parts, np.array([1.3, 0, 0.9]), math.radians(72), ankles, hands, limbs=BLACK)

    def _body(
        self,
        parts: Capsules,
        hips: Floats,
        torso_rad: float,
        ankles: list[Floats],
        hands: list[Floats],
        helmet: bool = True,
        limbs: Colour | None = None,
    ) -> None:
        size, limbs = self.size, limbs or self.skin
        spine = np.array([-math.cos(torso_rad), 0, math.sin(torso_rad)])
        neck = hips + 0.52 * size * spine
        head = neck + size * (0.1 * spine + (-0.03, 0, 0.085))
        for side, ankle, hand in zip(SIDES, ankles, hands, strict=True):
            out = np.array([0, side * size, 0])
            hip, shoulder = hips + 0.085 * out, neck + 0.17 * out - 0.03 * spine
            knee = _joint(hip, ankle, 0.43 * size, 0.43 * size, 1)
            elbow = _joint(shoulder, hand, 0.30 * size, 0.31 * size, -1) + 0.04 * out
            hem, cuff = hip + 0.68 * (knee - hip), (shoulder + elbow) / 2
            parts.add(hips + 0.05 * out, shoulder - 0.1 * out - 0.06 * spine, 0.1 * size, self.jersey, 1.1)
            parts.add(hip, hem, 0.088 * size, BLACK, 0.8)
            parts.add(hem, knee, 0.066 * size, limbs, 0.82)
            parts.add(knee, ankle, 0.056 * size, limbs, 0.58)
            parts.add(ankle + (0, 0, 0.06), ankle, 0.037, (225, 225, 225))
            parts.add(ankle + (0.02, 0, -0.03), ankle + (-0.15, 0, -0.05), 0.042, self.helmet, 0.8)
            parts.chain([neck - 0.02 * spine, shoulder, cuff], 0.052 * size, self.jersey)
            parts.add(cuff, elbow, 0.043 * size, limbs, 0.9)
            parts.add(elbow, hand, 0.04 * size, limbs, 0.7)
            parts.add(hand, hand - (0.04, 0, 0.01), 0.038, BLACK if helmet else limbs)
        parts.add(neck, head, 0.05, self.skin)
        parts.add(head - (0.02, 0, 0.045), head, 0.062, self.skin, 1.2)
        crown = head + (-0.025, 0, 0.062)
        parts.add(
            crown - (0, 0.035, 0),
            crown + (0, 0.035, 0),
            0.066 if helmet else 0.052,
            self.helmet if helmet else (30, 40, 55),
        )
        parts.add(
            head + (-0.075, -0.045, -0.012), head + (-0.075, 0.045, -0.012), 0.02 if helmet else 0.008, BLACK
        )
