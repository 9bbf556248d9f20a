"""A short training run on rendered rides, then the new model on a ride that it has not seen."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.weights import yolo_weights
from drafting_ros.analysis import analyze
from drafting_ros.evaluation.scoring import read_samples, score
from drafting_ros.pipeline import Setup
from drafting_ros.settings import DetectorSettings, TrainingSettings
from drafting_ros.simulation.film import cached
from drafting_ros.simulation.scenario import Scenario
from drafting_ros.training.course import train
from sport_core.footage_settings import FootageSettings

SEEDS, UNSEEN = range(300, 305), (310, 311)


def ride(seed):
    """Three cyclists who change places, and somebody who is none."""
    random = np.random.default_rng(seed)
    actors = [
        {"path": [(time_s, random.uniform(4, 18), lateral_m) for time_s in (0, 6, 12)]}
        for lateral_m in (-1.6, 0, 1.6)
    ]
    actors.append({"kind": ("runner", "motorbike")[seed % 2], "path": [(0, 9, 3.4), (12, 20, 3.4)]})
    return cached(Scenario(seed=seed, duration_s=12, rate_hz=10, width_px=960, height_px=540, actors=actors))


def main():
    films = [ride(seed) for seed in SEEDS]
    footage, mount = FootageSettings(camera=films[0].camera_file), films[0].mount
    settings = TrainingSettings(base=str(yolo_weights()), epochs=6, label_period_s=0.3)
    with tempfile.TemporaryDirectory() as folder:
        out, begun = Path(folder), time.perf_counter()
        summary = train([film.video for film in films], out, settings, footage, Setup(mount))
        print(f"Labelled, trained and scored in {time.perf_counter() - begun:.0f} s.")
        print(
            "Average precision {average_precision:.1%}, {average_precision_tracked:.1%} tracked.\n".format(
                **summary
            )
        )
        print("| unseen ride | recall | mean error | stray rows |\n|---|---|---|---|")
        for film in map(ride, UNSEEN):
            setup = Setup(mount, DetectorSettings(model=str(out / "model.onnx")))
            analyze(film.video, out / "ride", footage, setup)
            result = score(read_samples(out / "ride/distances.csv"), film.truth())
            strays = result.unmatched + sum(truth.kind != "cyclist" for _, truth in result.pairs)
            print(f"| {film.scenario.seed} | {result.recall:.1%} | {result.mean_error_m:.2f} m | {strays} |")
