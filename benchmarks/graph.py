"""The launched graph on the 1080p ride, played in real time as a camera would, with no lockstep."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.rides import full_hd_ride
from benchmarks.weights import yolo_weights
from drafting_ros.messages import VERDICTS
from sport_core.clock import to_s
from sport_core.ros.launching import launched
from sport_core.ros.listening import listen


def _row(label: str, **arguments: object) -> None:
    film = full_hd_ride()
    arrivals: list[tuple[int, int]] = []
    arguments |= {
        "source": film.video,
        "camera": film.camera_file,
        "exit_at_end": True,
        **film.mount.model_dump(),
    }
    with (
        tempfile.TemporaryDirectory() as logs,
        launched("bike.launch.xml", arguments, Path(logs, "launch")) as graph,
    ):
        listen(VERDICTS, lambda verdicts: arrivals.append((verdicts.stamp_ns, time.time_ns())), graph)
    latencies_s = [to_s(arrived_ns - stamp_ns) for stamp_ns, arrived_ns in arrivals]
    rate_hz = len(arrivals) / film.scenario.duration_s
    dropped = film.scenario.frame_count - len(arrivals)
    print(
        f"| {label} | {rate_hz:.1f} | {dropped} | {np.median(latencies_s):.2f} | {max(latencies_s):.2f} |",
        flush=True,
    )


def main() -> None:
    print("| graph | fps | dropped frames | median latency (s) | worst (s) |\n|---|---|---|---|---|")
    _row("composed, DETR", composed=True, model="detr")
    _row("composed, DETR, recording", composed=True, model="detr", record=True)
    _row("composed, YOLO11n-pose", composed=True, model=yolo_weights())
    _row("separate processes, YOLO11n-pose", model=yolo_weights())
    _row("separate processes, DETR", model="detr")
    _row("composed, DETR overloaded (search effort 3)", composed=True, model="detr", search_effort=3)
