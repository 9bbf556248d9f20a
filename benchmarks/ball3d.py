"""The speed of candidate detection against decoding, of the drone's first 150 s, and of long matches."""

import tempfile
import time
from collections import deque
from pathlib import Path

from ball3d_ros.candidates import watch
from ball3d_ros.demo import record
from ball3d_ros.pipeline import reconstruct
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.simulation.phones import set_up, sighted
from ball3d_ros.simulation.play import Rally, play
from benchmarks import ball3d_recordings as recordings
from sport_core.threads import ahead
from sport_core.video import VideoFile

MVUS_S = 88


def timed(work, *arguments):
    """The result, and the seconds of wall and of CPU."""
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    return work(*arguments), time.perf_counter() - wall_s, time.process_time() - cpu_s


def detection():
    phones = set_up(900, 1)
    with tempfile.TemporaryDirectory() as folder:
        ((path, _),) = record(Path(folder), play(900, 8), phones, play(901, 8))
        video = VideoFile(path)
        jobs = {
            "decoding": lambda: deque(video, 0),
            "decoding and detection": lambda: watch("", phones[0].station.camera, ahead(video, 4)),
        }
        print("| 1080p, rendered | frames a second | frames a CPU second |\n|---|---|---|")
        for name, job in jobs.items():
            wall_s, cpu_s = map(min, zip(*(timed(job)[1:] for _ in range(3)), strict=True))
            print(f"| {name} | {video.frame_count / wall_s:.0f} | {video.frame_count / cpu_s:.0f} |")


def drone():
    views = recordings.drone("drone3", until_s=150)
    found, wall_s, cpu_s = timed(reconstruct, views, ReconstructionSettings(motion="free"))
    error_m = recordings.rtk_errors_m("drone3", found.times_s, found.points_m).mean()
    print(
        f"\ndrone3, first 150 s: {wall_s:.1f} s ({cpu_s:.1f} s of CPU), {error_m:.2f} m."
        f" mvus took {MVUS_S} s elsewhere."
    )


def match(minutes, seed=902):
    """Five minutes of rallies, played over and over with other pauses and noise."""
    pool, rallies = play(seed, 300), []
    while not rallies or rallies[-1].times_s[-1] < 60 * minutes:
        rally = pool[len(rallies) % len(pool)]
        start_s = (rallies[-1].times_s[-1] + 1.5 + len(rallies) * 0.618 % 1.5) if rallies else 0.3
        rallies.append(Rally(rally.times_s - rally.times_s[0] + start_s, rally.points_m, rally.strokes))
    return rallies


def lengths(minutes_each=(3, 12)):
    print("\n| match, simulated | seconds | CPU seconds | shots found | of |\n|---|---|---|---|---|")
    for minutes in minutes_each:
        rallies = match(minutes)
        found, wall_s, cpu_s = timed(reconstruct, [sighted(rallies, p, n) for n, p in enumerate(set_up(902))])
        shots = sum(map(len, found.rallies)), sum(len(rally.strokes) for rally in rallies)
        print(f"| {minutes} min | {wall_s:.1f} | {cpu_s:.1f} | {shots[0]} | {shots[1]} |", flush=True)


def main():
    detection()
    if recordings.DATA.is_dir():
        drone()
    lengths()
