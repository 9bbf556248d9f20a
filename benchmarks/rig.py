"""The simulated rig: the LiDAR's gaps against the truth, and the clock offset that validate finds."""

import tempfile
import time
from pathlib import Path

import numpy as np

from drafting_ros.lidar.survey import measure
from drafting_ros.lidar.validation import validate
from drafting_ros.pipeline import Setup
from drafting_ros.settings import LidarSettings
from drafting_ros.simulation.film import cached
from drafting_ros.simulation.scenario import Scenario
from sport_core.footage_settings import FootageSettings

SEEDS = range(410, 416)


def ride(seed):
    """A follower who surges and drops back between 3 and 19 m, as in the paper's test."""
    random = np.random.default_rng(seed)
    path = [(0.0, random.uniform(5, 12), 0.0)]
    while path[-1][0] < 30:
        distance_m = random.uniform(3, 19)
        after_s = max(abs(distance_m - path[-1][1]) / random.uniform(1, 2.5), 2)
        path.append((path[-1][0] + after_s, distance_m, random.uniform(-0.6, 0.6)))
    lidar = {
        "place": "leader" if seed % 3 == 2 else "beside",
        "height_m": random.uniform(0.8, 1.3),
        "lateral_m": random.choice([-1, 1]) * random.uniform(2.5, 4),
        "late_s": random.choice([-1, 1]) * random.uniform(2, 6),
    }
    picture = {"rate_hz": 15, "width_px": 960, "height_px": 540}
    return cached(Scenario(seed=seed, duration_s=30, actors=[{"path": path}], lidar=lidar, **picture))


def main():
    print("| ride | LiDAR | gaps | mean error | within 0.1 m | scans/s | offset's error | default | paper |")
    print("|---" * 9 + "|")
    for film in map(ride, SEEDS):
        lidar, follower = film.scenario.lidar, film.scenario.actors[0]
        settings, begun = LidarSettings(lidar_place=lidar.place), time.process_time()
        series = measure(film.scans, settings)
        rate = series.frames / (time.process_time() - begun)
        true_m = [follower.place_m(time_s + lidar.late_s)[0] for time_s in series.samples["time_s"]]
        errors_m = np.abs(series.samples["distance_m"] - true_m)
        with tempfile.TemporaryDirectory() as out:
            footage = FootageSettings(camera=film.camera_file)
            summary = validate(film.video, film.scans, Path(out), footage, Setup(film.mount), settings)
        print(
            f"| {film.scenario.seed} | {lidar.place} | {len(errors_m) / series.frames:.0%} "
            f"| {errors_m.mean():.3f} m | {(errors_m < 0.1).mean():.1%} | {rate:.0f} "
            f"| {1000 * (summary['clock_offset_s'] - lidar.late_s):+.0f} ms "
            + "".join(f"| {summary['methods'][method]['mae_m']:.2f} m " for method in ("fused", "paper"))
            + "|",
            flush=True,
        )
