"""One rendered ride through each runtime that this machine has. ``MODEL=detr`` names another model."""

import os
import time

import numpy as np

from benchmarks.weights import yolo_weights
from drafting_ros.evaluation.scoring import Sample, score
from drafting_ros.observations import UNCONFIRMED
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.settings import Mount
from drafting_ros.simulation.renderer import Renderer
from drafting_ros.simulation.scenario import Scenario
from sport_core.errors import InputError
from sport_core.models.objects import ObjectDetector
from sport_core.models.runtime import FASTEST_FIRST

PATHS = [[(0, 12, 0.3), (10, 5, 0.1)], [(0, 15, -1.4), (10, 10, -1.2)], [(0, 21, 2.4), (10, 6, 1.7)]]


class TimedDetector(ObjectDetector):
    def __init__(self, model, runtime):
        super().__init__(model, runtime)
        self.warm_up()
        self.looks_ms = []

    def find(self, *arguments):
        begun = time.perf_counter()
        found = super().find(*arguments)
        self.looks_ms.append(1000 * (time.perf_counter() - begun))
        return found


def main() -> None:
    scenario = Scenario(seed=6400, duration_s=10, actors=[{"path": path} for path in PATHS])
    frames, truth = zip(*map(Renderer(scenario).render, range(scenario.frame_count)), strict=True)
    setup = Setup(Mount(**scenario.model_dump(include=set(Mount.model_fields))))
    print("| runtime | a look (ms): median, mean, worst | recall | mean error (m) |\n|---|---|---|---|")
    for runtime in FASTEST_FIRST:
        try:
            network = TimedDetector(os.environ.get("MODEL") or str(yolo_weights()), runtime)
        except InputError as error:
            print(f"| {error} | | | |")
            continue
        pipeline = Pipeline(scenario.camera(), setup, network)
        gaps = [
            (n, verdict.gap) for n, frame in enumerate(frames) for verdict in pipeline.update(frame).verdicts
        ]
        result = score(
            (Sample(n, gap.rider, gap.box, gap.distance_m) for n, gap in gaps if gap.kind != UNCONFIRMED),
            truth,
        )
        looks = ", ".join(f"{figure(network.looks_ms):.1f}" for figure in (np.median, np.mean, max))
        print(f"| {runtime} | {looks} | {result.recall:.1%} | {result.mean_error_m:.3f} |", flush=True)
