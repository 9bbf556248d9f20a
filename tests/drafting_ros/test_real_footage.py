import json

import numpy as np
import pytest

from drafting_ros.analysis import analyze
from drafting_ros.evaluation.kitti import evaluate_kitti
from drafting_ros.observations import CYCLIST
from drafting_ros.odometry.odometer import Odometer
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.settings import DetectorSettings, Mount
from helpers import rows_of
from sport_core.boxes import Box
from sport_core.camera import Camera
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings


@pytest.mark.parametrize("hfov_deg", [60, 75, 90])  # the clip's lens is not known
def test_an_approaching_cyclist_is_one_track_and_no_pedestrian_is_a_rider(hfov_deg, real_data, tmp_path):
    clip = real_data / "drafting/clips_front_view/approach_1.mp4"
    summary = analyze(clip, tmp_path, FootageSettings(hfov_deg=hfov_deg))
    rows = rows_of(tmp_path / "distances.csv")
    assert (summary["frames"], summary["riders"], summary["violations"]) == (63, 1, [])
    assert [row["frame"] for row in rows] == list(range(len(rows)))
    assert len(rows) >= 52  # the cyclist leaves the picture in frames 53 to 57
    ranges_m = np.array([row["range_m"] for row in rows])
    assert (np.diff(ranges_m[::5]) < 0).all()
    assert ranges_m[-1] < ranges_m[0] / 3


def kitti_cases(root):
    frames = root / "kitti_frames"
    for line in (root / "kitti_tracking/label_02/0016.txt").read_text().splitlines():
        number, _, *label = line.split()
        yield (
            frames / f"tracking_0016/image_02/{int(number):06}.png",
            frames / "tracking_0016/calib.txt",
            label,
        )
    for path in (frames / "object/label_2").iterdir():
        for line in path.read_text().splitlines():
            yield (
                frames / f"object/image_2/{path.stem}.png",
                frames / "object/calib" / path.name,
                line.split(),
            )


def test_the_unoccluded_kitti_cyclists_within_25_m_are_found(real_data, detr):
    found = 0
    for image, calibration, label in kitti_cases(real_data / "drafting"):
        if not (image.exists() and label[0] == "Cyclist" and label[2] == "0" and float(label[13]) <= 25):
            continue
        p2 = next(line for line in calibration.read_text().splitlines() if line.startswith("P2")).split()[1:]
        (frame,) = Footage(image, FootageSettings(hfov_deg=80))
        camera = Camera(*frame.picture.size, *(float(p2[index]) for index in (0, 5, 2, 6)))
        result = Pipeline(camera, Setup(Mount(camera_height_m=1.65, tilt_deg=0)), detr).update(frame)
        true = Box(*map(float, label[4:8]))
        (gap,) = [v.gap for v in result.verdicts if v.gap.kind == CYCLIST]
        assert gap.box.iou(true) > 0.5
        assert gap.range_m == pytest.approx(float(label[13]) - float(label[10]) / 2, rel=0.2)
        found += 1
    assert found == 3


def test_a_cyclist_in_sparse_frames_is_one_rider_who_leaves_no_ghost(real_data, tmp_path):
    folder = real_data / "drafting/kitti_frames/tracking_0016/image_02"
    analyze(folder, tmp_path, FootageSettings(hfov_deg=82, fps=2), Setup(Mount(camera_height_m=1.65)))
    first, second = rows_of(tmp_path / "distances.csv")
    assert (first["frame"], second["frame"], first["rider"]) == (0, 1, second["rider"])
    assert second["left_px"] < 200
    assert second["range_m"] < first["range_m"] - 0.5
    for row, true_m in ((first, 7.0), (second, 4.5)):  # the second is cut by the picture's edge
        assert row["range_m"] == pytest.approx(true_m, abs=2 * row["sigma_m"])


def test_on_kittis_labels_the_default_beats_the_papers_methods_with_a_true_sigma(
    sportsense, real_data, tmp_path
):
    words = real_data / "drafting/kitti_tracking", "--boxes", "labels", "--json", "--out", tmp_path
    summary = json.loads(sportsense("drafting", "evaluate", "kitti", *words).stdout)
    assert (summary["samples"], summary["recall"], summary["notes"]) == (736, 1, [])
    assert summary["mae_m"] <= min(0.45, summary["baselines"]["hhm"]["mae_m"])
    assert summary["baselines"]["wpm"]["mae_m"] > 1
    assert 0.9 <= summary["within_2_sigma"] <= 0.99
    assert len(rows_of(tmp_path / "samples.csv")) == 736


def test_kittis_pictures_go_through_the_detector(real_data, tmp_path):
    for name in ("label_02", "calib"):
        (tmp_path / name).symlink_to(real_data / "drafting/kitti_tracking" / name)
    with pytest.raises(InputError, match="with a picture in image_02"):
        evaluate_kitti(tmp_path, DetectorSettings())
    (tmp_path / "image_02").mkdir()
    (tmp_path / "image_02/0016").symlink_to(real_data / "drafting/kitti_frames/tracking_0016/image_02")
    summary = evaluate_kitti(tmp_path, DetectorSettings())
    assert (summary["samples"], summary["recall"], summary["within_2_sigma"]) == (2, 1, 1)


def test_a_stabilised_camera_at_walking_pace_gives_no_wild_heading(real_data):
    footage = Footage(real_data / "drafting/gopro_gpmf/max-heromode.mp4", FootageSettings(hfov_deg=100))
    odometer = Odometer(footage.camera, Mount(camera_height_m=1.5))
    results = [odometer.update(frame, []) for frame in footage]
    assert max(leader.speed_m_s or 0 for _, leader in results) < 3
    assert max(abs(heading.roll_deg) if heading else 0 for heading, _ in results) < 10


@pytest.mark.parametrize("clip", ["1.mp4", "14.mp4", "33.mp4"])
def test_a_running_bowler_is_no_cyclist(clip, real_data, tmp_path):
    summary = analyze(real_data / "armtrack/bowling_sideon" / clip, tmp_path, FootageSettings(hfov_deg=60))
    assert summary["riders"] == 0
