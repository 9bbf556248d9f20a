"""Small files in the current folder, under the names that each page of the manual uses."""

import csv
import shutil
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from benchmarks.boards import chessboard, photos

from sport_core.camera import Camera
from sport_core.clock import to_ns
from sport_core.video import VideoFile, VideoWriter

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests/stored"


def write_rows(name, *rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_frames(name, frames, rate_hz=15):
    with closing(VideoWriter(Path(name), rate_hz)) as video:
        for number, frame in enumerate(frames):
            video.write(to_ns(number / rate_hz), frame.picture.bgr)


def drafting(request, name="ride.mp4", frames=4):
    ride = request.getfixturevalue("short_ride")
    write_frames(name, islice(VideoFile(ride.video), frames))
    shutil.copy(ride.camera_file, "camera.yaml")


def race(request):
    Path("rides").mkdir()
    drafting(request, "rides/101.mp4")


def training(request):
    drafting(request)
    for name in "abcde":
        drafting(request, f"{name}.mp4", 45)
    Path("mount.yaml").write_text("camera_height_m: 0.9\ntilt_deg: 3\n")
    shutil.copy(request.getfixturevalue("yolo_weights"), "yolo11n.pt")  # in place of the download


def calibration(request):
    from drafting_ros.simulation.renderer import Renderer
    from drafting_ros.simulation.scenario import Scenario

    drafting(request)
    Path("photos").mkdir()
    for number, photo in enumerate(photos(Camera.from_hfov(960, 540, 90), chessboard(), 12, spread=0.15)):
        cv2.imwrite(f"photos/{number}.jpg", photo)
    still = {"speed_m_s": 0, "vibration_deg": 0, "distortion": [0] * 4, "hfov_deg": 90, "seed": 61}
    Path("stands.mp4").mkdir()  # a photo for each mark, which is judged far sooner than a video
    for mark_m in (3, 5, 8, 12):
        scene = Scenario(actors=[{"path": [(0, mark_m + 1.4, 0.2)]}], width_px=960, height_px=540, **still)
        cv2.imwrite(f"stands.mp4/{mark_m}.jpg", Renderer(scene).render(0)[0].picture.bgr)


def lidar(request):
    ride = request.getfixturevalue("rig_ride")
    Path("ride.mp4").symlink_to(ride.video)
    Path("rig.pcap").symlink_to(ride.scans)  # a bag: nothing here writes a capture
    Path("bike").mkdir()
    shutil.copy(ride.camera_file, "bike")
    Path("bike/mount.yaml").write_text("camera_height_m: 0.9\ntilt_deg: 3\n")


def evidence(request):
    for name in ("result", "evidence"):
        Path(name).symlink_to(STORED / "drafting")
    Path("ride.mp4").symlink_to(ROOT / "bags/drafting")


def rules(request):
    shutil.copy(STORED / "drafting/distances.csv", "gaps.csv")


def rowing(request):
    from rowing_ros.demo import write_camp

    write_camp(Path("exports"), seed=3, strokes=60)
    seats = list(csv.reader((lineup := Path("exports/lineup.csv")).read_text().splitlines()))[1:]
    lineup.unlink()
    sides = ([*row, "port" if row[2] in "AB" else "starboard"] for row in seats)
    write_rows("lineup.csv", ["outing", "seat", "rower", "side"], *sides)
    shutil.copy("exports/AC/oars.csv", "eight.txt")
    request.getfixturevalue("monkeypatch").setattr("rowing_ros.demo.STROKES", 60)


def pedal(request):
    from pedal_rides import scene_of
    from pedal_ros.results import write_columns
    from pedal_ros.simulation.film import LEDS, film
    from pedal_ros.simulation.sensors import Rig

    scene = scene_of(Rig(size_px=(640, 360), distance_m=0.8), duration_s=9)
    film(scene, LEDS, Path("ride.mp4"))
    time_s = scene.times_s(200)
    write_columns(Path("srm.csv"), {"time_s": time_s, "torque_nm": scene.truth(time_s).torque_nm})
    Path("after").symlink_to(STORED / "pedal")
    for name, brake_nm in (("light", 10), ("heavy", 25)):
        rpm = np.minimum(100 - (time_s - 2) * (brake_nm + 2), 100).clip(0)
        write_columns(Path(f"{name}.csv"), {"time_s": time_s, "cadence_rpm": rpm})


def ball3d(request):
    """The demo, which the page runs first, films the two videos."""
    Path("left.mp4").symlink_to("demo-ball3d/phone1.mp4")
    Path("right.mov").symlink_to("demo-ball3d/phone2.mp4")
    Path("match").symlink_to(ROOT / "bags/ball3d")


def armtrack(request):
    from armtrack_ros.evaluation import JOINT_COLUMNS
    from armtrack_ros.paper.training import COLUMNS, rendered_contours
    from armtrack_ros.simulation.athlete import Action
    from armtrack_ros.simulation.film import Film
    from sport_core.models.store import exported

    film = Film(seed=9, action=Action(0.35, 25), duration_s=0.6, rate_hz=30)
    for name in ("over", "may", "june"):
        film.write(Path(f"{name}.mp4"))
    write_rows("labels.csv", ["frame", *JOINT_COLUMNS], [9, *film.arm_px(0.3).ravel()])
    write_rows("contours.csv", COLUMNS, *(contour.view(float) for contour in rendered_contours(8)))
    weights = str(request.getfixturevalue("yolo_weights"))  # in place of the download
    request.getfixturevalue("monkeypatch").setattr(
        "sport_core.models.objects.exported", lambda _: exported(weights)
    )


def tournament(request):
    Path("cup.yaml").write_text(
        (ROOT / "docs/tournament.md").read_text().split("```yaml\n")[1].split("```")[0]
    )
    write_rows("teams.csv", ["team", "rank"], *((name, rank) for rank, name in enumerate("ABCDEFGHIJ", 1)))
    write_rows("results.csv", ["winner", "loser"], ["C", "F"])


BY_PAGE = {
    "README": drafting,
    **{each.__name__: each for each in (drafting, race, training, calibration, lidar, evidence, rules)},
    **{each.__name__: each for each in (rowing, pedal, ball3d, armtrack, tournament)},
}
