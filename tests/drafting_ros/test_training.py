import json

import numpy as np
import pytest

from drafting_ros.analysis import analyze
from drafting_ros.evaluation.scoring import read_samples, score
from drafting_ros.pipeline import Setup
from drafting_ros.settings import DetectorSettings
from drafting_ros.training.crops import crops_of
from drafting_ros.training.labels import labelled_in_files, write_example
from drafting_ros.training.precision import Sighting, average_precision
from sport_core.boxes import Box
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import BgrPicture
from sport_core.video import VideoFile

A, B, ELSEWHERE = Box(0, 0, 10, 10), Box(20, 0, 30, 10), Box(50, 50, 60, 60)


def test_average_precision_is_the_area_under_the_envelope():
    # Right, a repeat, wrong, right; and a third label that is never found.
    sightings = [Sighting([A, B], [(0.9, A), (0.8, A), (0.6, B)]), Sighting([A], [(0.7, ELSEWHERE)])]
    assert average_precision(sightings) == pytest.approx((1 + 2 / 4) / 3)
    assert average_precision([Sighting([A], [])]) == 0


def test_a_crops_boxes_lie_on_the_same_pixels():
    bgr, box = np.zeros((540, 960, 3), np.uint8), Box(900, 300, 940, 380)
    bgr[300:380, 900:940] = 255
    for seed in range(20):
        crop, (shown,) = next(crops_of(BgrPicture(bgr), [box], [], np.random.default_rng(seed)))
        rows, columns = np.nonzero(crop.gray > 127)
        assert shown.iou(Box(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)) > 0.9


def test_label_files_are_read_and_a_bad_line_is_named(tmp_path):
    jpeg = BgrPicture(np.zeros((100, 200, 3), np.uint8)).compressed()[1]
    for name, boxes in (("f10", [A, B]), ("f2", []), ("f3", [])):
        write_example(tmp_path, name, jpeg, boxes, (200, 100))
    (tmp_path / "labels/f3.txt").unlink()
    labels = labelled_in_files(tmp_path, FootageSettings()).labels
    assert {n: [box.rounded() for box in boxes] for n, boxes in labels.items()} == {
        0: [],
        2: [A.rounded(), B.rounded()],
    }
    (tmp_path / "labels/f2.txt").write_text("\n0 120 40 20 30\n")
    with pytest.raises(InputError, match=r"f2.txt: line 2: expected .* from 0 to 1"):
        labelled_in_files(tmp_path, FootageSettings())


def test_a_short_run_gives_a_model_that_finds_the_rider_of_another_ride(
    short_ride, rig_ride, yolo_weights, sportsense, tmp_path
):
    for number, (frame, truths) in enumerate(zip(VideoFile(rig_ride.video), rig_ride.truth(), strict=True)):
        bicycles = [
            Box(t.box.left_px, t.box.bottom_px - 0.61 * t.box.height_px, t.box.right_px, t.box.bottom_px)
            for t in truths
        ]
        if number % 10 == 9:
            write_example(
                tmp_path / "held", str(number), frame.picture.compressed()[1], bicycles, frame.picture.size
            )
    flags = ["--camera", short_ride.camera_file, "--camera-height", 0.9, "--tilt", 3, "--base", yolo_weights]
    flags += [
        "--epochs",
        6,
        "--frozen-layers",
        11,
        "--label-period",
        0.05,
        "--out",
        tmp_path / "model",
        "--json",
    ]
    summary = json.loads(sportsense("drafting", "train", short_ride.video, tmp_path / "held", *flags).stdout)
    assert [(row["use"], row["labels"]) for row in summary["recordings"]] == [
        ("train", "model-labelled"),
        ("test", "given"),
    ]
    assert (summary["average_precision"] > 0.5, summary["average_precision_tracked"]) == (True, None)
    setup = Setup(rig_ride.mount, DetectorSettings(model=str(tmp_path / "model/model.onnx")))
    analyze(rig_ride.video, tmp_path / "ride", FootageSettings(camera=rig_ride.camera_file), setup)
    assert score(read_samples(tmp_path / "ride/distances.csv"), rig_ride.truth()).recall > 0.8
