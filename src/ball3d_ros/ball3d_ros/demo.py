"""Films rallies with two phones, reconstructs them from the videos, and compares with the truth."""

from contextlib import closing
from pathlib import Path

import numpy as np

from ball3d_ros.analysis import analyze
from ball3d_ros.simulation.film import film
from ball3d_ros.simulation.phones import Phone, set_up
from ball3d_ros.simulation.play import Rally, play
from ball3d_ros.simulation.scoring import score
from sport_core.camera import save_camera
from sport_core.results import Summary, progress, result_folder, write_summary
from sport_core.video import VideoWriter

SEED, DURATION_S, SIZE = 7, 10.0, (1280, 720)


def record(
    folder: Path, rallies: list[Rally], phones: list[Phone], neighbours: list[Rally]
) -> list[tuple[Path, Path]]:
    """Each phone's video and camera file."""
    views, duration_s = [], rallies[-1].times_s[-1] + 0.3
    for number, phone in enumerate(phones, 1):
        video, camera = folder / f"phone{number}.mp4", folder / f"phone{number}.yaml"
        frames = film(rallies, phone, duration_s, number, neighbours)
        with closing(VideoWriter(video, phone.rate_hz)) as writer:
            for frame in progress(frames, len(phone.frames_s(duration_s)), f"filming {video.name}"):
                writer.write(frame.stamp_ns, frame.picture.bgr)
        save_camera(phone.station.camera, camera)
        views.append((video, camera))
    return views


def run_demo(out: Path) -> Summary:
    rallies, phones = play(SEED, DURATION_S, pause_s=1.0), set_up(SEED, 2, SIZE, lead_s=2.0)
    with result_folder(out) as folder:
        views = record(folder, rallies, phones, play(SEED + 1, DURATION_S))
    summary = analyze([(out / video.name, out / camera.name) for video, camera in views], out, video=True)
    rows = np.loadtxt(out / "trajectory.csv", delimiter=",", skiprows=1)
    summary["truth"] = {
        "shots": sum(len(rally.strokes) for rally in rallies),
        "offset_error_s": summary["cameras"][1]["offset_s"] - phones[1].station.clock.offset_s,
        **score(rows[:, 0], rows[:, 1:4], rallies, phones[0].rate_hz, aligned=False)._asdict(),
    }
    write_summary(out, summary)
    return summary
