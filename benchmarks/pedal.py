"""A rendered 720p ride through the pedal suite, against decoding it; and long tables of markers."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

from pedal_ros.analysis import Sources, analyze, measure_file
from pedal_ros.live import LiveTorque
from pedal_ros.pipeline import Setup, measure
from pedal_ros.settings import BrakeSettings
from pedal_ros.simulation.film import LEDS, film
from pedal_ros.simulation.rider import PAPERS_BIKE, Rider, Truth
from pedal_ros.simulation.sensors import Rig, Scene
from pedal_ros.tracks import Markers
from sport_core.clock import to_ns

VIDEO_S, TABLES_MIN = 90, (1, 10, 30)
BRAKE_NM = Rider().brake_torque_nm
FLAGS = ["--flywheel-inertia", "0.6576", "--gear", "50/13", "--brake-torque", str(BRAKE_NM)]


def spent_s(job):
    """Wall time, and CPU time with that of child processes."""

    def now_s():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    before = now_s()
    job()
    return [after - then for after, then in zip(now_s(), before, strict=True)]


def decode(path):
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def video(folder):
    path = folder / "ride.mp4"
    film(Scene(Truth(Rider(seed=900, duration_s=VIDEO_S)), Rig()), LEDS, path)
    setup, sources = Setup(PAPERS_BIKE), Sources(BrakeSettings(brake_torque_nm=BRAKE_NM))
    command = [
        Path(sys.executable).with_name("sportsense"),
        "pedal",
        "analyze",
        path,
        *FLAGS,
        "--out",
        folder,
    ]
    jobs = {
        "decoding alone (PyAV)": lambda: decode(path),
        "video to torque": lambda: measure_file(path, setup, sources),
        "with tables and report": lambda: analyze(path, folder, setup, sources),
        "the command, with start-up": lambda: subprocess.run(command, check=True, capture_output=True),
    }
    times_s = {name: spent_s(job) for name, job in jobs.items()}
    decoding_s = times_s["decoding alone (PyAV)"]
    print(f"| {VIDEO_S} s of 720p | frames/s | against decoding | in CPU time |\n|---|---|---|---|")
    for name, (wall_s, cpu_s) in times_s.items():
        print(
            f"| {name} | {30 * VIDEO_S / wall_s:.0f} | {decoding_s[0] / wall_s:.2f} "
            f"| {decoding_s[1] / cpu_s:.2f} |"
        )


def tables():
    print("\n| markers at 30 fps | CPU (s) |\n|---|---|")
    tracks = [Scene(Truth(Rider(seed=901, duration_s=60 * n)), Rig()).markers() for n in TABLES_MIN]
    for minutes, track in zip(TABLES_MIN, tracks, strict=True):
        print(
            f"| {minutes} min | {spent_s(lambda t=track: measure(t, BRAKE_NM, Setup(PAPERS_BIKE)))[1]:.2f} |"
        )
    live, rows = LiveTorque(BRAKE_NM, Setup(PAPERS_BIKE)), tracks[0].pedal.copy().view(float)
    samples, told = [Markers(to_ns(t), *row) for t, row in zip(tracks[0].time_s, rows, strict=True)], []
    cpu_s = spent_s(lambda: told.extend((s.stamp_ns, r) for s in samples for r in live.update(s)))[1]
    lag = max((at_ns - r.stamp_ns) / to_ns(r.duration_s) for at_ns, r in told[3:])
    print(
        f"\nLive: {cpu_s / len(told):.2f} s of CPU a revolution, begun at most {lag:.2f} turns after its end."
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        video(Path(folder))
    tables()
