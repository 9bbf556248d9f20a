"""The arm tracker's frame rate beside stock ultralytics pose tracking, on real clips."""

import tempfile
import time
from pathlib import Path

import numpy as np

from armtrack_ros.analysis import analyze, track_file
from armtrack_ros.pipeline import Method
from armtrack_ros.settings import TrackerSettings
from benchmarks.armtrack_baselines import largest_person, stock_model
from benchmarks.armtrack_truth import BOWLING, VIEWS, six_joints, triangulated
from benchmarks.weights import yolo_weights
from sport_core.footage_settings import FootageSettings

CLIPS = {
    "bowling, 1080p at 30 fps": [BOWLING / f"{number}.mp4" for number in (1, 11, 26)],
    "laboratory, 1080p at 60 fps": VIEWS,
}


def timed(run, videos):
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    joints = [run(video) for video in videos]
    return joints, time.perf_counter() - wall_s, time.process_time() - cpu_s


def main() -> None:
    if not BOWLING.is_dir():
        print("The real clips are not in ../shared/data.")
        return
    method, yolo = Method.load(TrackerSettings(model=str(yolo_weights()))), stock_model(yolo_weights())
    import torch

    def stock(video):
        return [largest_person(result) for result in yolo.track(video, stream=True, verbose=False)]

    def ours(video):
        return six_joints(track_file(video, FootageSettings(), method).poses)

    def with_report(video):
        with tempfile.TemporaryDirectory() as folder:
            return range(analyze(video, Path(folder), method)["frames"])

    threads = torch.get_num_threads()
    yolo.track(np.zeros((1080, 1920, 3), np.uint8), verbose=False)
    torch.set_num_threads(max(threads, 2))  # after the first use, which sets a count of its own
    with_report(BOWLING / "2.mp4")
    print("| clips | run | fps | times stock | the same, in CPU time | mean reprojection (px) |")
    print("|---|---|---|---|---|---|")
    for name, videos in CLIPS.items():
        runs = {"stock `YOLO.track`": stock, "sportsense": ours}
        if videos is not VIEWS:
            runs["with tables and report"] = with_report
        results = {label: timed(run, videos) for label, run in runs.items()}
        _, stock_s, stock_cpu_s = results["stock `YOLO.track`"]
        for label, (joints, wall_s, cpu_s) in results.items():
            error = f"{triangulated(np.array(joints))['mean_px']:.1f}" if videos is VIEWS else ""
            speed = (
                f"{sum(map(len, joints)) / wall_s:.1f} | {stock_s / wall_s:.1f} | {stock_cpu_s / cpu_s:.1f}"
            )
            print(f"| {name} | {label} | {speed} | {error} |", flush=True)
