"""One timed run in a process of its own: ``python -m benchmarks.contenders NAME MODEL THREADS``.

Each is timed from opening the video to its last frame, with the model loaded and warm.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice

from benchmarks.rides import full_hd_ride
from drafting_ros.evaluation.scoring import Sample, score
from drafting_ros.observations import UNCONFIRMED
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.settings import DetectorSettings
from drafting_ros.simulation.film import Film
from sport_core.boxes import Box
from sport_core.models.export import silence_libraries
from sport_core.models.store import DETR
from sport_core.video import VideoFile

Run = Callable[[], Iterator[list[Sample]]]
STOCK_DETR_FRAMES = 20


def decoding(film: Film, model: str, threads: int) -> Run:
    return lambda: ([] for _ in VideoFile(film.video))


def sportsense(film: Film, model: str, threads: int) -> Run:
    setup = Setup(film.mount, DetectorSettings(model=model, threads=threads))
    warm = Pipeline(film.scenario.camera(), setup)
    warm.update(next(iter(VideoFile(film.video))))

    def run() -> Iterator[list[Sample]]:
        for _, result in Pipeline(film.scenario.camera(), setup, warm.network).run(VideoFile(film.video)):
            gaps = (verdict.gap for verdict in result.verdicts)
            yield [Sample(result.frame, gap.rider, gap.box) for gap in gaps if gap.kind != UNCONFIRMED]

    return run


def stock_yolo(film: Film, model: str, threads: int) -> Run:
    import torch
    from ultralytics import YOLO

    yolo = YOLO(model)
    yolo.track(next(iter(VideoFile(film.video))).picture.bgr, verbose=False)
    torch.set_num_threads(threads)  # after the first use, which sets a count of its own

    def run() -> Iterator[list[Sample]]:
        for frame, result in enumerate(yolo.track(film.video, stream=True, verbose=False)):
            persons = result.boxes.xyxy[result.boxes.cls == 0].tolist()
            yield [Sample(frame, 0, Box(*corners)) for corners in persons]

    return run


def stock_detr(film: Film, model: str, threads: int) -> Run:
    import torch
    from transformers import AutoImageProcessor, DetrForObjectDetection

    processor, detr = AutoImageProcessor.from_pretrained(DETR), DetrForObjectDetection.from_pretrained(DETR)

    def run() -> Iterator[list[Sample]]:
        for frame in islice(VideoFile(film.video), STOCK_DETR_FRAMES):
            with torch.inference_mode():
                output = detr(**processor(images=frame.picture.bgr[..., ::-1].copy(), return_tensors="pt"))
            processor.post_process_object_detection(output)
            yield []

    next(run())
    return run


def main(name: str, model: str, threads: str) -> None:
    silence_libraries()
    film = full_hd_ride()
    run = {kind.__name__: kind for kind in (decoding, sportsense, stock_yolo, stock_detr)}[name](
        film, model, int(threads)
    )
    begun = time.perf_counter()
    frames = list(run())
    rate_hz = len(frames) / (time.perf_counter() - begun)
    samples = [sample for frame in frames for sample in frame]
    print(
        json.dumps({"rate_hz": rate_hz, "recall": score(samples, film.truth()).recall if samples else None})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
