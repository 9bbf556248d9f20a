"""Rallies under gravity, drag and spin, with friction at the bounce.

The air here is deliberately not quite the reconstruction's: drag grows with spin, lift saturates, and
spin decays.
"""

import math
from dataclasses import dataclass

import numpy as np

from ball3d_ros.arrays import interpolated
from ball3d_ros.table import BALL_RADIUS_M, GRAVITY_M_S2, LENGTH_M, NET_HEIGHT_M, WIDTH_M
from sport_core.camera import Floats

STEP_S = 0.002
RESTITUTION, FRICTION = 0.88, 0.25
Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Stroke:
    """What really happened, for a shot to be compared with."""

    time_s: float
    serve: bool
    position_m: Vector
    velocity_m_s: Vector
    spin_rad_s: Vector
    bounce_s: float
    bounce_m: Vector
    """The last one, on the opponent's half."""
    net_clearance_m: float


@dataclass(frozen=True)
class Rally:
    times_s: Floats
    points_m: Floats
    strokes: tuple[Stroke, ...] = ()


def ball_at(rallies: list[Rally], times_s: Floats) -> Floats:
    """NaN between rallies. The times are in order."""
    points_m = np.full((len(times_s), 3), np.nan)
    for rally in rallies:
        during = slice(*np.searchsorted(times_s, rally.times_s[[0, -1]]))
        points_m[during] = interpolated(times_s[during], rally.times_s, rally.points_m)
    return points_m


def _acceleration(velocity: Vector, spin: Vector) -> Vector:
    (u, v, w), (p, q, r) = velocity, spin
    speed = math.hypot(u, v, w)
    ratio = BALL_RADIUS_M * math.hypot(p, q, r) / max(speed, 1.0)
    drag, lift = 0.13 * (1 + 0.15 * ratio) * speed, 0.0054 / (1 + 0.3 * ratio)
    return (
        lift * (q * w - r * v) - drag * u,
        lift * (r * u - p * w) - drag * v,
        lift * (p * v - q * u) - drag * w - GRAVITY_M_S2,
    )


def _plus(start: Vector, rate: Vector, duration_s: float) -> Vector:
    return start[0] + rate[0] * duration_s, start[1] + rate[1] * duration_s, start[2] + rate[2] * duration_s


def _bounced(velocity: Vector, spin: Vector) -> tuple[Vector, Vector]:
    """A hollow ball slides until it rolls."""
    (u, v, w), (p, q, r) = velocity, spin
    slip_x, slip_y = u - BALL_RADIUS_M * q, v + BALL_RADIUS_M * p
    grip = min(0.4, FRICTION * (1 + RESTITUTION) * -w / max(math.hypot(slip_x, slip_y), 1e-9))
    turn = 1.5 * grip / BALL_RADIUS_M
    return (u - grip * slip_x, v - grip * slip_y, -RESTITUTION * w), (p - turn * slip_y, q + turn * slip_x, r)


def fly(
    time_s: float, position: Vector, velocity: Vector, spin: Vector, serve: bool, rest_s: float
) -> Rally | None:
    """A stroke until `rest_s` after its bounce on the far half. None unless it is a good one."""
    start, side = (time_s, serve, position, velocity, spin), math.copysign(1, position[1])
    halves = [side, -side] if serve else [-side]
    times_s, points, clearance_m, bounce_s, bounce_m = [time_s], [position], -1.0, math.inf, position
    while time_s < bounce_s + rest_s and abs(position[1]) < LENGTH_M / 2 + 0.7:
        halfway = _plus(velocity, _acceleration(velocity, spin), STEP_S / 2)
        lands = position[2] + halfway[2] * STEP_S < BALL_RADIUS_M
        if lands and not halves:
            break
        step_s = (BALL_RADIUS_M - position[2]) / halfway[2] if lands else STEP_S
        position, before = _plus(position, halfway, step_s), position
        velocity, spin = (
            _plus(velocity, _acceleration(halfway, spin), step_s),
            _plus(spin, spin, -0.05 * step_s),
        )
        time_s += step_s
        times_s.append(time_s)
        points.append(position)
        if before[1] * position[1] < 0:
            clearance_m = position[2] - BALL_RADIUS_M - NET_HEIGHT_M
        if lands:
            if abs(position[0]) > WIDTH_M / 2 or not 0.2 < position[1] * halves.pop(0) < LENGTH_M / 2:
                return None
            velocity, spin = _bounced(velocity, spin)
            bounce_s, bounce_m = (math.inf, position) if halves else (time_s, position)
    if halves or clearance_m < 0.01 or position[2] < 0.1 or time_s < bounce_s + 0.08:
        return None
    return Rally(np.array(times_s), np.array(points), (Stroke(*start, bounce_s, bounce_m, clearance_m),))


def _stroke(random: np.random.Generator, time_s: float, position: Vector, serve: bool) -> Rally | None:
    """The first of many tries that lands."""
    side = math.copysign(1, position[1])
    for _ in range(200):
        aim = np.array([random.uniform(-0.6, 0.6), -side * random.uniform(0.6, 1.2)]) - position[:2]
        heading, speed = aim / math.hypot(*aim), random.uniform(4, 6) if serve else random.uniform(4.5, 11)
        topspin, sidespin = random.normal(0 if serve else 12 * speed - 30, 60), random.normal(0, 45)
        flight_s = math.expm1(0.14 * math.hypot(*aim)) / (0.14 * speed)
        rise = (GRAVITY_M_S2 + 0.004 * topspin * speed) * flight_s / 2 - position[2] / flight_s
        rise = random.uniform(-2.6, -1.0) if serve else rise + random.normal(0, 0.2)
        velocity = float(speed * heading[0]), float(speed * heading[1]), float(rise)
        spin = float(-topspin * heading[1]), float(topspin * heading[0]), sidespin
        if flight := fly(time_s, position, velocity, spin, serve, random.uniform(0.16, 0.34)):
            return flight
    return None


def play(seed: int, duration_s: float, pause_s: float = 2.0) -> list[Rally]:
    random, time_s = np.random.default_rng(seed), 0.3
    rallies: list[Rally] = []
    while time_s < duration_s - 1.5:
        side = 1 if len(rallies) // 2 % 2 else -1
        position: Vector = (
            random.uniform(-0.6, 0.6),
            side * random.uniform(1.4, 1.55),
            random.uniform(0.2, 0.35),
        )
        flights: list[Rally] = []
        for _ in range(random.integers(4, 11)):
            flight = _stroke(random, time_s, position, serve=not flights)
            if flight is None or flight.times_s[-1] > duration_s:
                break
            flights.append(flight)
            time_s, position = float(flight.times_s[-1]), tuple(flight.points_m[-1].tolist())
        if flights:
            times_s, points_m = (
                np.concatenate(each) for each in zip(*((f.times_s, f.points_m) for f in flights), strict=True)
            )
            rallies.append(Rally(times_s, points_m, tuple(flight.strokes[0] for flight in flights)))
        time_s += pause_s * random.uniform(0.7, 1.3)
    return rallies
