"""A race with one worker on one core against two workers, locally and by Dask, and with one killed."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dask
import psutil
from distributed import LocalCluster

from drafting_ros.simulation.film import cached
from drafting_ros.simulation.scenario import Scenario

RIDES, KILL_AFTER_S = 4, 10


def results_in(out):
    return {
        file.relative_to(out): file.read_bytes()
        for file in out.rglob("*")
        if file.suffix in (".csv", ".json")
    }


def timed(folder, out, *flags, cores=None, kill=None):
    """`kill` picks a process to kill, given the command's."""
    command = [
        Path(sys.executable).with_name("sportsense"),
        "drafting",
        "race",
        folder / "rides",
        "--out",
        out,
    ]
    command += ["--camera", folder / "camera.yaml", "--rule", folder / "rule.yaml", *flags]
    begun, pin = time.perf_counter(), cores and (lambda: os.sched_setaffinity(0, cores))
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=pin
    ) as process:
        if kill:
            time.sleep(KILL_AFTER_S)
            kill(psutil.Process(process.pid)).kill()
    return time.perf_counter() - begun


def a_worker(parent):
    return max(parent.children(), key=lambda child: child.memory_info().rss)


def main():
    dask.config.set({"distributed.worker.profile.enabled": False})
    actors = [{"path": [(0, 14, 0), (5, 8, 0.3)]}, {"path": [(0, 16, -1)]}]
    picture = {"duration_s": 20, "rate_hz": 15, "width_px": 960, "height_px": 540}
    films = [cached(Scenario(seed=seed, actors=actors, **picture)) for seed in (500, 501)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "rides").mkdir()
        for number in range(RIDES):
            shutil.copy(films[number % 2].video, folder / f"rides/{number}.mp4")
        shutil.copy(films[0].camera_file, folder)
        (folder / "rule.yaml").write_text("zone_length_m: 10\nallowed_s: 10\n")
        alone_s = timed(folder, folder / "alone", "--workers", "1", cores=sorted(os.sched_getaffinity(0))[:1])
        expected = results_in(folder / "alone")
        print(f"| run | time | speed | same {len(expected)} files |\n|---|---|---|---|")

        def show(name, seconds):
            same = results_in(folder / name) == expected
            print(f"| {name} | {seconds:.0f} s | {alone_s / seconds:.2f} | {same} |")

        show("alone", alone_s)
        show("two processes", timed(folder, folder / "two processes", "--workers", "2"))
        show("one killed", timed(folder, folder / "one killed", "--workers", "2", kill=a_worker))
        first_s = timed(folder, folder / "resumed", "--workers", "2", kill=lambda command: command)
        show("resumed", first_s + timed(folder, folder / "resumed", "--workers", "2"))
        for name, kill in (("Dask", None), ("Dask, one killed", lambda _: a_worker(psutil.Process()))):
            with LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster:
                show(name, timed(folder, folder / name, "--scheduler", cluster.scheduler_address, kill=kill))
