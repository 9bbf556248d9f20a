"""Resident memory of ``analyze`` over an hour of 1080p: the 30 s ride, `LAPS` times over."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import av
import psutil

from benchmarks.rides import full_hd_ride
from benchmarks.weights import yolo_weights

LAPS = int(os.environ.get("LAPS", 120))


def _repeat(source: Path, target: Path, lap_s: float) -> None:
    with av.open(str(target), "w") as out:
        copy = None
        for lap in range(LAPS):
            with av.open(str(source)) as video:
                stream = video.streams.video[0]
                copy = copy or out.add_stream_from_template(stream)
                shift = round(lap * lap_s / stream.time_base)
                for packet in video.demux(stream):
                    if packet.dts is not None:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                        out.mux(packet)


def main() -> None:
    film = full_hd_ride()
    with tempfile.TemporaryDirectory() as folder:
        hour = Path(folder, "hour.mp4")
        _repeat(film.video, hour, film.scenario.duration_s)
        words = [
            "drafting",
            "analyze",
            hour,
            "--camera",
            film.camera_file,
            "--model",
            yolo_weights(),
            "--out",
            folder,
        ]
        begun, resident_mb = time.perf_counter(), []
        with psutil.Popen(
            ["sportsense", *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as run:
            while run.poll() is None:
                resident_mb.append(run.memory_info().rss / 1e6)
                time.sleep(0.5)
            print(
                run.stdout.readline().decode().strip(),
                f"in {time.perf_counter() - begun:.0f} s, with YOLO11n-pose.",
            )
    sixth = len(resident_mb) // 6
    peaks = ", ".join(f"{max(resident_mb[part * sixth : (part + 1) * sixth]):.0f}" for part in range(6))
    print(f"Peak resident memory in each sixth of the run: {peaks} MB.")
