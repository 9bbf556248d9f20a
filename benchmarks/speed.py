"""Frames a second, decoding included, beside stock ultralytics and stock DETR."""

import json
import subprocess
import sys
import tempfile
import time

from benchmarks.rides import full_hd_ride
from benchmarks.weights import yolo_weights


def _timed(name: str, model: object = "", threads: int = 0) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.contenders", name, str(model), str(threads)]
    return json.loads(
        subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[-1]
    )


def _command(model: object) -> dict[str, float]:
    """The whole command: start-up, loading the model, the tables and the report."""
    film = full_hd_ride()
    mount = ["--camera-height", film.mount.camera_height_m, "--tilt", film.mount.tilt_deg]
    with tempfile.TemporaryDirectory() as out:
        words = [
            "drafting",
            "analyze",
            film.video,
            "--camera",
            film.camera_file,
            *mount,
            "--model",
            model,
            "--out",
            out,
        ]
        begun = time.perf_counter()
        subprocess.run(["sportsense", *map(str, words)], check=True, capture_output=True)
        return {"rate_hz": film.scenario.frame_count / (time.perf_counter() - begun)}


def _row(label: str, result: dict[str, float], stock: dict[str, float] | None = None) -> None:
    ratio = f"{result['rate_hz'] / stock['rate_hz']:.1f}" if stock else ""
    recall = f"{result['recall']:.1%}" if result.get("recall") else ""
    print(f"| {label} | {result['rate_hz']:.1f} | {ratio} | {recall} |", flush=True)


def main() -> None:
    film, weights = full_hd_ride(), yolo_weights()
    megabits = film.video.stat().st_size * 8e-6 / film.scenario.duration_s
    print(f"Rendered, 1080p at {megabits:.1f} Mbit/s, {film.scenario.frame_count} frames, three riders.\n")
    print("| run | fps | times stock | recall |\n|---|---|---|---|")
    _row("decoding alone (the limit)", _timed("decoding"))
    stocks = [_timed("stock_yolo", weights, threads) for threads in (1, 2)]
    for threads, stock in enumerate(stocks, 1):
        _row(f"stock `YOLO.track`, {threads} thread{'s' * (threads > 1)}", stock)
    stock = max(stocks, key=lambda result: result["rate_hz"])
    _row("sportsense, YOLO11n-pose", _timed("sportsense", weights), stock)
    _row("the same, as the whole `analyze` command", _command(weights), stock)
    stock = _timed("stock_detr")
    _row("stock DETR on every frame", stock)
    _row("sportsense, DETR", _timed("sportsense", "detr"), stock)
    _row("the same, as the whole `analyze` command", _command("detr"), stock)
