"""The drafting suite's workloads. `race` and `training` have benchmarks of their own."""

from collections import deque
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd

from benchmarks.boards import chessboard, photos, plain_calibration
from benchmarks.weights import yolo_weights
from benchmarks.workloads import UNPACED, Graph, Workload, Yardstick, decoding, made, parsing, repeat_video
from drafting_ros import analysis
from drafting_ros.calibration.photos import calibrate_lens
from drafting_ros.lidar.scans import CLOUD, encode_cloud, read_scans
from drafting_ros.lidar.survey import survey
from drafting_ros.messages import LIDAR_GAPS, VERDICTS
from drafting_ros.pipeline import Setup
from drafting_ros.sensor_file import judge_file
from drafting_ros.settings import BoardSettings, DetectorSettings
from drafting_ros.simulation.film import cached
from drafting_ros.simulation.scenario import Scenario
from sport_core.bags import BagWriter, Record
from sport_core.camera import Camera
from sport_core.clock import to_ns
from sport_core.footage_settings import FootageSettings

SEED, LAP_S = 6100, 30


def analyze(large):
    """The riders end each lap where they began it."""
    paths = [[(0, 9, 0.2), (15, 7, -0.2)], [(0, 14, -1.3), (15, 11, -1.1)], [(0, 19, 2.2), (15, 8, 1.7)]]
    actors = [{"path": [*path, (LAP_S, *path[0][1:])]} for path in paths]
    film, laps = cached(Scenario(seed=SEED, duration_s=LAP_S if large else 5, actors=actors)), 10**large
    lap_s, camera, model = film.scenario.duration_s, film.camera_file, str(yolo_weights())
    video = made(f"ride-{laps}", lambda work: repeat_video(film.video, work / "ride.mp4", lap_s, laps))
    video, mount = video / "ride.mp4", film.mount
    flags = ["--camera-height", mount.camera_height_m, "--tilt", mount.tilt_deg, "--model", model]
    reading, setup = FootageSettings(camera=camera), Setup(mount, DetectorSettings(model=model))
    arguments = {"source": video, "camera": camera, "model": model, "composed": True, **mount.model_dump()}
    return Workload(
        f"{laps * lap_s:g} s of 720p, three riders, YOLO11n-pose",
        ["drafting", "analyze", video, "--camera", camera, *flags],
        lambda out: analysis.analyze(video, out, reading, setup),
        decoding(video),
        Graph("bike.launch.xml", arguments | UNPACED, VERDICTS, laps * film.scenario.frame_count),
    )


def judge(large):
    minutes = 300 if large else 1

    def write(work):
        random, time_s = np.random.default_rng(SEED), np.arange(600 * minutes) / 10
        riders = [
            pd.DataFrame({"time_s": time_s, "rider": n, "distance_m": 14 + 5 * np.sin(time_s / (20 + 9 * n))})
            for n in (1, 2, 3)
        ]
        table = pd.concat(riders).assign(sigma_m=0.3).sort_values("time_s", kind="stable")
        table["distance_m"] += random.normal(0, 0.3, len(table))
        table.round(3).to_csv(work / "gaps.csv", index=False)

    gaps = made(f"gaps-{minutes}", write) / "gaps.csv"
    return Workload(
        f"{minutes} min of three riders at 10 Hz",
        ["drafting", "judge", gaps],
        lambda out: judge_file(gaps, out),
        parsing(gaps),
    )


def lidar(large):
    lap_s, laps = (LAP_S, 10) if large else (3, 1)

    def write(work):
        actors = [{"path": [(0, 12, 0.2), (10, 5, 0), (20, 15, -0.3), (LAP_S, 12, 0.2)]}]
        small = {"rate_hz": 1, "width_px": 320, "height_px": 180}
        film = cached(Scenario(seed=SEED, duration_s=lap_s, actors=actors, lidar={}, **small))
        scans = list(read_scans(film.scans))
        with closing(BagWriter(work / "scans")) as bag:
            for scan in (
                replace(s, stamp_ns=s.stamp_ns + to_ns(n * lap_s)) for n in range(laps) for s in scans
            ):
                bag.write(Record("/velodyne_points", scan.stamp_ns, encode_cloud(scan)), CLOUD)

    bag = made(f"scans-{laps}", write) / "scans"
    return Workload(
        f"{laps * lap_s} s of a VLP-16",
        ["drafting", "lidar", bag],
        lambda out: survey(bag, out),
        Yardstick("reading", lambda: deque(read_scans(bag), 0)),
        Graph("rig.launch.xml", {"replay": True, "bag": bag, **UNPACED}, LIDAR_GAPS, 10 * laps * lap_s),
    )


def calibrate(large):
    count = 200 if large else 12

    def write(work):
        camera = Camera(1280, 960, 1000, 1000, 644, 472, "plumb_bob", (-0.15, 0.03, 0, 0, 0))
        for number, photo in enumerate(photos(camera, chessboard(), count)):
            cv2.imwrite(str(work / f"{number}.jpg"), photo)

    folder = made(f"photos-{count}", write)
    return Workload(
        f"{count} photos",
        ["drafting", "calibrate", folder, "--board", "9x6"],
        lambda out: calibrate_lens(folder, out, BoardSettings(board="9x6")),
        Yardstick("plain OpenCV", lambda: plain_calibration(folder.glob("*.jpg"), (1280, 960))),
    )


FEATURES = {f"drafting {each.__name__}": each for each in (analyze, judge, lidar, calibrate)}
