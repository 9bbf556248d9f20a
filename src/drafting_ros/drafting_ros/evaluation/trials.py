"""Rides that put the pipeline on trial. The seed draws riders, paths and mount."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from drafting_ros.analysis import analyze
from drafting_ros.evaluation.scoring import Score, read_samples, score
from drafting_ros.pipeline import Setup
from drafting_ros.ranging.ranger import FOCAL_SIGMA
from drafting_ros.settings import Mount, VerdictSettings
from drafting_ros.simulation.film import Film, cached
from drafting_ros.simulation.scenario import Actor, Scenario
from sport_core.camera import Camera, save_camera
from sport_core.footage_settings import FootageSettings

RULE = "10m20s"
TUCK_DEG = 10


def _scenario(seed: int, duration_s: float, actors: list[Actor], picture: dict[str, Any]) -> Scenario:
    """Riders' sizes spread by 7%. The tilt is mismeasured by 2 degrees, and drifts."""
    random = np.random.default_rng([seed, 1])
    drawn: dict[str, Any] = {
        "hfov_deg": round(random.uniform(70, 90), 1),
        "camera_height_m": round(random.uniform(0.82, 1.0), 2),
        "tilt_deg": round(random.uniform(-2, 6), 1),
        "tilt_drift_deg": round(random.uniform(-1.5, 1.5), 1),
        "speed_m_s": round(random.uniform(8, 12), 1),
        "tilt_error_deg": float(random.choice([-2, 2])),
        "yaw_deg": round(random.uniform(-3, 3), 1),
        "roll_deg": round(random.uniform(-2, 2), 1),
    }
    statures_m = np.clip(random.normal(1.76, 0.07 * 1.76, len(actors)), 1.45, 2.1).round(2).tolist()
    if random.random() < 0.6:
        drawn["sun_deg"] = round(random.uniform(-180, 180)), round(random.uniform(15, 65))
    actors = [a.model_copy(update={"stature_m": m}) for a, m in zip(actors, statures_m, strict=True)]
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
            Actor(kind=kind, path=[(start_s, 0, aside_m * side), (start_s + 40, 200, aside_m * side)])
            for kind, start_s, aside_m in (
                ("spectator", 1, 3.5),
                ("parked_bicycle", 7, -3.2),
                ("spectator", 14, -4.0),
            )
        ),
    ]
    return _scenario(seed, 24, actors, {"speed_m_s": 5} | picture)


def crossing(seed: int, **picture: Any) -> Scenario:
    """Two riders swap sides twice, so that the nearer hides the farther. No offence."""
    side, _ = _side_and_line(seed)
    actors = [
        Actor(path=[(2, 7, 1.3 * side), (7, 7, -1.3 * side), (9, 7, -1.3 * side), (13, 9, 1.4 * side)]),
        Actor(path=[(2, 11, -1.2 * side), (7, 11, 1.2 * side), (9, 11, 1.2 * side), (13, 10.5, -side)]),
    ]
    return _scenario(seed, 16, actors, picture)


def wheel(seed: int, **picture: Any) -> Scenario:
    """Actor 0 sits right on the wheel, too close to fit the picture, and is the one offence."""
    _, line = _side_and_line(seed)
    return _scenario(seed, 26, [Actor(path=[(0, 5, line), (3, 2.7, line)])], picture)


def pack(seed: int, **picture: Any) -> Scenario:
    """Six riders across the road, one of them just overtaken, for too short a time to offend."""
    side, _ = _side_and_line(seed)
    places = [(6, -2.2), (9, 0.9), (12, -1.0), (15, 3.0), (19, 0.1)]
    actors = [
        Actor(path=[(0, back_m, aside_m * side), (15, back_m + 2, aside_m * side)])
        for back_m, aside_m in places
    ]
    return _scenario(seed, 15, [*actors, Actor(path=[(0, 0, 1.7 * side), (15, 7, 2.2 * side)])], picture)


def tucked(seed: int, **picture: Any) -> Scenario:
    """Actor 0 is tucked low at 9 m, the one offence. Two others sit up and tuck, and the mount is knocked."""
    side, line = _side_and_line(seed)
    actors = [
        Actor(path=[(0, 9, line)], torso_deg=TUCK_DEG),
        Actor(path=[(0, 10.8, 1.2 * side)], postures=[(8, 55), (9, TUCK_DEG), (17, TUCK_DEG), (18, 55)]),
        Actor(path=[(0, 17, -2.2 * side), (26, 14, -2 * side)], torso_deg=TUCK_DEG),
    ]
    return _scenario(seed, 26, actors, {"knocks": [(13, 2 * side)]} | picture)


def winding(seed: int, **picture: Any) -> Scenario:
    """Bends, a crest and a dip. Actor 0 follows at 8.5 m, the one offence; actor 1 rides 2.1 m outside."""
    side, line = _side_and_line(seed)
    actors = [
        Actor(path=[(0, 8.5, line)]),
        Actor(path=[(0, 9, -2.1 * side)]),
        Actor(path=[(0, 18, 1.2 * side), (28, 13, 1.4 * side)]),
    ]
    road = {
        "bends": [(1, 11, 60 * side), (17, 26, -100 * side)],
        "crests": [(9, 14, 800), (14, 19, -800)],
    }
    return _scenario(seed, 28, actors, road | picture)


def overtaken(seed: int, **picture: Any) -> Scenario:
    """A rider who has been passed takes 30 s to drift out of the zone. No offence of the default kind."""
    side, _ = _side_and_line(seed)
    return _scenario(seed, 36, [Actor(path=[(1, 0, 1.2 * side), (34, 11, 0.4 * side)])], picture)


def far(seed: int, **picture: Any) -> Scenario:
    """Under 20m45s, round a 100 m bend: actor 0 at 17 m is the one offence, and actor 1 holds 21 m."""
    side, _ = _side_and_line(seed)
    actors = [Actor(path=[(0, 17, -0.6 * side)]), Actor(path=[(0, 21, 0.8 * side)])]
    return _scenario(seed, 50, actors, {"bends": [(15, 30, 100 * side)]} | picture)


TRIALS = {
    trial.__name__: trial
    for trial in (drafter, passer, bystanders, crossing, wheel, pack, tucked, winding, overtaken, far)
}
OFFENDERS = {name: {0} for name in ("drafter", "wheel", "tucked", "winding", "far")}
RULES = {"far": "20m45s"}
FEWEST_FRAMES_S = 0.3  # two boxes overlap for a moment when riders cross, whoever is who


@dataclass(frozen=True)
class Outcome:
    score: Score
    offences: int
    right_calls: int
    wrong_calls: int
    identity_faults: int
    """Extra numbers for one cyclist, extra cyclists under one number, and riders who are no cyclists."""


def as_measured(film: Film) -> tuple[Mount, Camera]:
    """Height, offset and focal length, each with the error that the pipeline allows a careful user."""
    random, mount, camera = np.random.default_rng([film.scenario.seed, 4]), film.mount, film.scenario.camera()
    lengths_m = {
        name: random.normal(getattr(mount, name), mount.sigma(name))
        for name in ("camera_height_m", "offset_m")
    }
    zoom = random.normal(1, FOCAL_SIGMA[True])
    return mount.model_copy(update=lengths_m), replace(
        camera, fx_px=zoom * camera.fx_px, fy_px=zoom * camera.fy_px
    )


def hold_trial(name: str, seed: int, out: Path, **picture: Any) -> Outcome:
    """Render the ride, analyze it with the default settings, and compare with the truth."""
    film = cached(TRIALS[name](seed, **picture))
    mount, camera = as_measured(film)
    save_camera(camera, out / "camera.yaml")
    setup = Setup(mount, verdict=VerdictSettings(rule=RULES.get(name, RULE)))
    summary = analyze(film.video, out, FootageSettings(camera=out / "camera.yaml"), setup)
    result = score(read_samples(out / "distances.csv"), film.truth())
    actors = result.actors_by_rider()
    called = [
        max(actors[call["rider"]].items(), key=lambda item: item[1], default=(-1, 0))[0]
        for call in summary["violations"]
    ]
    offenders = OFFENDERS.get(name, set())
    right_calls = len(offenders & set(called))
    least = FEWEST_FRAMES_S * film.scenario.rate_hz
    links = [
        (rider, actor)
        for rider, frames in actors.items()
        for actor, count in frames.items()
        if count >= least
    ]
    cyclists = [(rider, actor) for rider, actor in links if film.scenario.actors[actor].kind == "cyclist"]
    named, followed = {rider for rider, _ in cyclists}, {actor for _, actor in cyclists}
    faults = 2 * len(cyclists) - len(named) - len(followed) + summary["riders"] - len(named)
    return Outcome(result, len(offenders), right_calls, len(called) - right_calls, faults)
