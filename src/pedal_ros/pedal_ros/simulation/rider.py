"""A rider on an ergometer, by integrating the equation of motion. The estimators' model plays no part."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from pedal_ros.settings import Bike
from pedal_ros.tracks import RPM_PER_RAD_S, TURN
from sport_core.camera import Floats

STEP_S = 0.002
PAPERS_BIKE = Bike(
    flywheel_inertia_kg_m2=0.6576, crank_inertia_kg_m2=0.02, gear=50 / 13, crank_length_m=0.176
)


@dataclass(frozen=True)
class Rider:
    seed: int = 0
    duration_s: float = 60.0
    cadence_rpm: float = 80.0
    brake_torque_nm: float = 26.4
    asymmetry_percent: float = 0.0
    """Of the downstrokes' work: the filmed leg's less the other's, over their mean."""
    stroke_spread: float = 0.03
    cadence_swing: float = 0.03
    coast_s: tuple[float, float] = (math.inf, math.inf)
    shifts: tuple[tuple[float, float], ...] = ()
    """When, and to which gear."""
    holds_power: bool = False
    bike: Bike = PAPERS_BIKE


class State(NamedTuple):
    angle_rad: Floats
    rate_rad_s: Floats
    torque_nm: Floats
    leg_torque_nm: Floats
    """Of the filmed leg."""
    brake_nm: Floats
    pedal_rad: Floats


class Truth:
    """Call it with times. The angle is the filmed crank's, from its top."""

    def __init__(self, rider: Rider) -> None:
        self.rider, random = rider, np.random.default_rng(rider.seed)
        self._time_s = np.arange(-0.2, rider.duration_s + 0.2, STEP_S)
        self._states = np.array(_ridden(rider, self._time_s, random)).T
        self._angle = CubicSpline(self._time_s[::2], self._states[0, ::2])
        self._ankle = random.uniform([0.1, 0.2, 0.02, -0.5, 0], [0.3, 0.4, 0.08, 0.5, TURN])
        self._wobble = CubicSpline(self._time_s[::200], random.normal(0, 0.02, len(self._time_s[::200])))

    def __call__(self, time_s: Floats) -> State:
        angle_rad, (level, swing, second, phase, second_phase) = self._angle(time_s), self._ankle
        ankling = level - swing * np.sin(angle_rad + phase) + second * np.sin(2 * angle_rad + second_phase)
        others = (np.interp(time_s, self._time_s, series) for series in self._states[1:])
        return State(angle_rad, *others, ankling + self._wobble(time_s))  # type: ignore[call-arg]


def _leg(random: np.random.Generator) -> tuple[list[float], float]:
    """One leg's torque at each degree, with a mean of a half; and the work that it does on the way down."""
    angle_rad = np.radians(np.arange(360))
    peak_rad, narrow, drag = (
        np.radians(random.uniform(85, 110)),
        random.uniform(1.5, 2.4),
        random.uniform(0, 0.1),
    )
    skewed_rad = angle_rad - peak_rad + random.uniform(-0.15, 0.15) * (1 - np.cos(angle_rad - peak_rad))
    shape = np.exp(narrow * (np.cos(skewed_rad) - 1))
    shape -= shape.min() + drag * (1 - np.cos(skewed_rad)) / 2
    shape /= 2 * shape.mean()
    return [*shape, shape[0]], float((shape[1:180].sum() - shape[181:].sum()) / shape.sum())


def _ridden(
    rider: Rider, time_s: Floats, random: np.random.Generator
) -> list[tuple[float, float, float, float, float]]:
    shape, down_share = _leg(random)
    lead = rider.asymmetry_percent / 200 / down_share
    strokes = 1 + rider.stroke_spread * random.standard_normal((2, int(4 * rider.duration_s) + 9))
    efforts = (strokes * [[1 + lead], [1 - lead]]).tolist()
    usual_rad_s, periods_s = rider.cadence_rpm / RPM_PER_RAD_S, random.uniform([[8], [20]], [[15], [40]])
    waves = np.sin(TURN * (time_s / periods_s + random.random((2, 1)))).mean(axis=0)
    wanted = (usual_rad_s * (1 + rider.cadence_swing * waves)).tolist()
    bike, shifts = rider.bike, list(rider.shifts)
    angle, rate, felt, push = random.uniform(0, TURN), wanted[0], wanted[0], 1.0
    geared, states = rate, []  # the flywheel's speed, as the crank's

    def leg_nm(leg: int) -> float:
        """Its effort changes while it is light, at the back."""
        turns, within = divmod(angle / TURN + leg / 2 + 0.25, 1)
        degree, part = divmod((within - 0.25) % 1 * 360, 1)
        height = shape[int(degree)] * (1 - part) + shape[int(degree) + 1] * part
        return float(height * efforts[leg][int(turns)] * push * rider.brake_torque_nm)

    for now_s, wanted_rad_s in zip(time_s.tolist(), wanted, strict=True):
        if shifts and now_s >= shifts[0][0]:
            gear = shifts.pop(0)[1]
            geared, bike = geared * bike.gear / gear, bike.model_copy(update={"gear": gear})
        brake_nm = rider.brake_torque_nm * (usual_rad_s / felt if rider.holds_power else 1)
        felt += (geared - felt) * STEP_S / 0.7
        push = min(
            max(1 + 0.5 * bike.inertia_kg_m2 * (wanted_rad_s - felt) / rider.brake_torque_nm, 0.5), 1.8
        )
        coasting = rider.coast_s[0] <= now_s < rider.coast_s[1]
        engaged = not coasting and rate > geared - 60 * STEP_S
        filmed_nm, torque_nm = (leg_nm(0), leg_nm(0) + leg_nm(1)) if engaged else (0.0, 0.0)
        before = rate
        geared = max(geared + (torque_nm - brake_nm) / bike.inertia_kg_m2 * STEP_S, 0)
        rate = max(min(geared, rate + (-30 if coasting else 30) * STEP_S), 0, rate - 60 * STEP_S)
        states.append((angle, (before + rate) / 2, torque_nm, filmed_nm, brake_nm))
        angle += rate * STEP_S
    return states
