"""Resident memory over a ride of five hours, through the command and through the recording graph.

The ride is a rendered minute played over and over, small and at 4 fps so that it takes minutes.
Each lap brings new riders. ``HOURS=1`` shortens it, and ``DOORS=graph`` or ``command`` takes one of the two.
"""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.weights import yolo_weights
from benchmarks.workloads import UNPACED, repeat_video
from drafting_ros.messages import VERDICTS
from drafting_ros.simulation.film import cached
from drafting_ros.simulation.scenario import Scenario
from sport_core.ros.launching import launched
from sport_core.ros.listening import listen

LAP_S, RATE_HZ, EFFORT = 60, 4, 0.25
LAPS = round(float(os.environ.get("HOURS", 5)) * 3600 / LAP_S)
PATHS = [
    [(0, 30, 0.3), (10, 7, 0.1), (25, 6, 0), (35, 40, 0.2)],
    [(20, 40, 1.5), (35, 9, 1.3), (45, -4, 1.2)],
]


def _resident_mb(pid: int) -> float:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (root, *root.children(recursive=True))) / 1e6
    return 0.0


def _row(label: str, resident_mb: list[float]) -> None:
    parts = np.array_split([each for each in resident_mb if each], 5)
    print(
        f"| {label} | {' | '.join(f'{np.median(part):.0f}' for part in parts)} | {max(resident_mb):.0f} |",
        flush=True,
    )


def _command(video: Path, camera: Path, out: Path) -> None:
    flags = ["--camera", camera, "--model", yolo_weights(), "--search-effort", EFFORT, "--out", out]
    command, resident_mb = ["sportsense", "drafting", "analyze", video, *flags], []
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            resident_mb.append(_resident_mb(run.pid))
            time.sleep(1)
        _row(f"`analyze`: {run.stdout.readline().decode().strip()}", resident_mb)


def _graph(video: Path, camera: Path, folder: Path) -> None:
    arguments = {"source": video, "camera": camera, "model": yolo_weights(), "search_effort": EFFORT}
    arguments |= {"composed": True, "record": True, "output_bag": folder / "bag", **UNPACED}
    frames, resident_mb = 0, []

    def note(_):
        nonlocal frames
        if (frames := frames + 1) % (LAP_S * RATE_HZ) == 0:
            resident_mb.append(_resident_mb(graph.pid))

    with launched("bike.launch.xml", arguments, folder / "logs") as graph:
        listen(VERDICTS, note, graph)
    _row(f"the composed graph, recording: {frames} frames", resident_mb)


def main() -> None:
    small = {"rate_hz": RATE_HZ, "width_px": 480, "height_px": 270}
    film = cached(Scenario(seed=6300, duration_s=LAP_S, actors=[{"path": path} for path in PATHS], **small))
    print(f"| median MB in each fifth | 1 | 2 | 3 | 4 | 5 | peak |\n{'|---' * 7}|")
    with tempfile.TemporaryDirectory() as name:
        repeat_video(film.video, video := Path(name, "ride.mp4"), LAP_S, LAPS)
        doors = {"command": _command, "graph": _graph}
        for door in os.environ.get("DOORS", "command,graph").split(","):
            doors[door](video, film.camera_file, Path(name, door))
