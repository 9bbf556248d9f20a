"""Rides that put the pipeline on trial under 10m20s. The seed draws riders, paths and mount."""

from typing import Any

import numpy as np

from drafting_ros.simulation.scenario import Actor, Scenario

RULE = "10m20s"


def _scenario(seed: int, duration_s: float, actors: list[Actor], picture: dict[str, Any]) -> Scenario:
    random = np.random.default_rng([seed, 1])
    drawn: dict[str, Any] = {
        "hfov_deg": round(random.uniform(70, 90), 1),
        "camera_height_m": round(random.uniform(0.82, 1.0), 2),
        "tilt_deg": round(random.uniform(-2, 6), 1),
        "tilt_drift_deg": round(random.uniform(-1.5, 1.5), 1),
        "speed_m_s": round(random.uniform(8, 12), 1),
    }
    return Scenario(seed=seed, duration_s=duration_s, actors=actors, **drawn | picture)


def _side_and_line(seed: int) -> tuple[float, float]:
    random = np.random.default_rng([seed, 2])
    return float(random.choice([-1, 1])), random.uniform(-0.2, 0.2)


def drafter(seed: int, **picture: Any) -> Scenario:
    """Actor 0 closes to 8 m and sits there, the one offence. One rider holds 12 m and one is alongside."""
    side, line = _side_and_line(seed)
    actors = [
        Actor(path=[(0, 14, line), (4, 8, line)]),
        Actor(path=[(0, 12, -1.2 * side)]),
        Actor(path=[(0, 7, 2.4 * side), (30, 8, 2.3 * side)]),
    ]
    return _scenario(seed, 30, actors, picture)


def passer(seed: int, **picture: Any) -> Scenario:
    """A pass that takes 15 s, a rider at 12 m right behind, and one who closes from 25 m. No offence."""
    side, line = _side_and_line(seed)
    actors = [
        Actor(path=[(0, 20, 1.6 * side), (8, 10, 1.1 * side), (23, 0, 1.2 * side), (30, -5, side)]),
        Actor(path=[(0, 12, line)]),
        Actor(path=[(0, 26, -2.6 * side), (30, 13, -1.6 * side)]),
    ]
    return _scenario(seed, 30, actors, picture)


def bystanders(seed: int, **picture: Any) -> Scenario:
    """A motorbike and a runner stay in the zone while the roadside goes by. Nobody is a cyclist."""
    side, line = _side_and_line(seed)
    actors = [
        Actor(kind="motorbike", path=[(0, 8, 0.8 * side + line)]),
        Actor(kind="runner", path=[(0, 7.5, -0.9 * side + line)]),
        *(
            Actor(kind=kind, path=[(start_s, 0, aside_m * side), (start_s + 50, 200, aside_m * side)])
            for kind, start_s, aside_m in (
                ("spectator", 1, 3.5),
                ("parked_bicycle", 7, -3.2),
                ("spectator", 14, -4.0),
            )
        ),
    ]
    return _scenario(seed, 24, actors, {"speed_m_s": 4} | picture)


def crossing(seed: int, **picture: Any) -> Scenario:
    """Two riders swap sides twice, so that the nearer hides the farther. No offence."""
    side, _ = _side_and_line(seed)
    actors = [
        Actor(path=[(2, 7, 1.3 * side), (7, 7, -1.3 * side), (9, 7, -1.3 * side), (13, 9, 1.4 * side)]),
        Actor(path=[(2, 11, -1.2 * side), (7, 11, 1.2 * side), (9, 11, 1.2 * side), (13, 10.5, -side)]),
    ]
    return _scenario(seed, 16, actors, picture)


TRIALS = {trial.__name__: trial for trial in (drafter, passer, bystanders, crossing)}
