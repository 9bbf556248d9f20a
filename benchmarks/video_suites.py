"""Each suite that takes video, on a rendered scene saved cleanly and in three awkward ways."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from armtrack_ros import analysis as armtrack
from armtrack_ros.pipeline import Method
from armtrack_ros.settings import TrackerSettings
from armtrack_ros.simulation.athlete import Action
from armtrack_ros.simulation.film import Film
from ball3d_ros import analysis as ball3d
from ball3d_ros.simulation import film as table_film
from ball3d_ros.simulation.phones import set_up
from ball3d_ros.simulation.play import play
from ball3d_ros.simulation.scoring import score
from benchmarks.boards import chessboard, photos
from benchmarks.video_files import FULL_RANGE, HEVC_10, Clip, Video, hdr
from benchmarks.weights import yolo_weights
from drafting_ros import analysis as drafting
from drafting_ros.calibration.photos import calibrate_lens
from drafting_ros.evidence.checking import verify_evidence
from drafting_ros.pipeline import Setup
from drafting_ros.settings import BoardSettings, VerdictSettings
from drafting_ros.simulation.film import cached
from drafting_ros.simulation.scenario import Scenario
from pedal_ros import analysis as pedal
from pedal_ros.pipeline import Setup as PedalSetup
from pedal_ros.settings import BrakeSettings
from pedal_ros.simulation import film as pedal_film
from pedal_ros.simulation.rider import Rider, Truth
from pedal_ros.simulation.sensors import Rig, Scene
from sport_core.camera import Camera, save_camera
from sport_core.footage_settings import FootageSettings
from sport_core.video import VideoFile

WAYS = {
    "clean": Video(),
    "phone: HEVC, HLG, turned, sound": Video(
        "vélo 1.MOV", **HEVC_10, filters=hdr("arib-std-b67"), turn_deg=90, sound_s=0
    ),
    "camcorder: interlaced, wide pixels, late start": Video(
        "00001.MTS", first_field=0, pixel_aspect=Fraction(4, 3), start_frames=500
    ),
    "editor: VP9, odd sides, mirrored, full range, variable rate": Video(
        "12:30 100%.webm", "libvpx-vp9", filters=(FULL_RANGE,), odd=True, mirrored=True, irregular=True
    ),
}


class Trial(NamedTuple):
    measure: str
    tolerance: float
    run: Callable[[Video, Path], float]
    """Raises unless the videos that the suite writes are whole."""


def clip_of(frames, rate_hz):
    return Clip([frame.picture.bgr for frame in frames], round(rate_hz))


def camera_file(camera, saved):
    path = saved.path.with_name("camera.yaml")
    save_camera(replace(camera, width_px=saved.size[0], height_px=saved.size[1]), path)
    return path


def check_written(path, saved):
    assert sum(1 for _ in VideoFile(path)) == len(saved.kept), f"{path.name} lacks frames"


def drafting_trial():
    actors = [{"path": [(0, 7, 0.5)]}, {"path": [(0, 13, -1.2)]}]
    film = cached(Scenario(seed=77, duration_s=6, rate_hz=15, width_px=960, height_px=540, actors=actors))
    clip = clip_of(VideoFile(film.video), 15)

    def run(way, folder):
        saved, out = way.save(clip, folder), folder / "out"
        (rule := folder / "rule.yaml").write_text("zone_length_m: 10\nallowed_s: 3\n")
        reading = FootageSettings(camera=camera_file(film.scenario.camera(), saved))
        setup = Setup(mount=film.mount, verdict=VerdictSettings(rule=str(rule)))
        (call,) = drafting.analyze(saved.path, out, reading, setup, video=True)["violations"]
        check_written(out / "annotated.mp4", saved)
        (evidence,) = verify_evidence(out)
        assert sum(1 for _ in VideoFile(evidence / "clip.mp4")) > 20
        rows = np.genfromtxt(out / "distances.csv", delimiter=",", names=True)
        return np.median(rows["distance_m"][rows["rider"] == call["rider"]])

    return Trial("the one called rider's distance (m)", 0.15, run)


def calibrate_trial():
    camera = Camera(640, 480, 500, 500, 322, 236, "plumb_bob", (-0.15, 0.03, 0, 0, 0))
    views = photos(camera, np.pad(chessboard(), 80, constant_values=255), 14)
    clip = Clip([cv2.merge([view] * 3) for view in views for _ in range(10)], 30)

    def run(way, folder):
        return calibrate_lens(way.save(clip, folder).path, folder / "out", BoardSettings())["focal_px"]

    return Trial("focal length (px)", 5, run)


def pedal_trial():
    rider, rig = Rider(seed=1, duration_s=10), Rig(size_px=(640, 360), distance_m=0.9)
    clip = clip_of(pedal_film.frames(Scene(Truth(rider), rig), pedal_film.STICKERS), rig.rate_hz)
    sources = pedal.Sources(BrakeSettings(brake_torque_nm=rider.brake_torque_nm))

    def run(way, folder):
        pedal.analyze(way.save(clip, folder).path, folder / "out", PedalSetup(rider.bike), sources)
        return np.nanstd(np.genfromtxt(folder / "out/torque.csv", delimiter=",", names=True)["torque_nm"])

    return Trial("the torque's standard deviation (N m)", 1.5, run)


def ball3d_trial():
    rallies, phones = play(7, 5, pause_s=1.0), set_up(7, 2, (960, 540), lead_s=0.5)
    films = (table_film.film(rallies, phone, rallies[-1].times_s[-1] + 0.3, 1, []) for phone in phones)
    clips = [clip_of(film, phone.rate_hz) for film, phone in zip(films, phones, strict=True)]

    def run(way, folder):
        saved = [way.save(clip, folder / str(number)) for number, clip in enumerate(clips)]
        views = [
            (each.path, camera_file(p.station.camera, each)) for each, p in zip(saved, phones, strict=True)
        ]
        ball3d.analyze(views, folder / "out", video=True)
        check_written(min((folder / "out").glob("*.mp4")), saved[0])
        rows = np.loadtxt(folder / "out/trajectory.csv", delimiter=",", skiprows=1, usecols=range(4))
        return 1000 * score(rows[:, 0], rows[:, 1:], rallies, phones[0].rate_hz).median_error_m

    return Trial("median error (mm)", 3, run)


def armtrack_trial():
    clip = clip_of(Film(seed=9, action=Action(0.35, 25), duration_s=0.6, rate_hz=120), 120)
    method = Method.load(TrackerSettings(model=str(yolo_weights())))

    def run(way, folder):
        saved = way.save(clip, folder)
        (action,) = armtrack.analyze(saved.path, folder / "out", method, overlay=True)["actions"]
        check_written(folder / "out/overlay.mp4", saved)
        return 1000 * action["release_s"]

    return Trial("time of release (ms)", 17, run)


TRIALS = [drafting_trial, calibrate_trial, pedal_trial, ball3d_trial, armtrack_trial]


def row(prepare):
    trial, values = prepare(), []
    for way in WAYS.values():
        with tempfile.TemporaryDirectory() as folder:
            values.append(trial.run(way, Path(folder)))
    passed = sum(abs(value - values[0]) <= trial.tolerance for value in values[1:])
    cells = [f"{prepare.__name__.removesuffix('_trial')}: {trial.measure}", *(f"{v:.2f}" for v in values)]
    return f"| {' | '.join(cells)} | {passed} of {len(values) - 1} within {trial.tolerance} |"


def main():
    print(f"| suite | {' | '.join(WAYS)} | passed |\n{'|---' * (len(WAYS) + 2)}|")
    for prepare in TRIALS:
        print(row(prepare), flush=True)
