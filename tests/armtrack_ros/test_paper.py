import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from benchmarks.armtrack_baselines import camshift
from benchmarks.armtrack_truth import over_the_shoulder

from armtrack_ros import demo
from armtrack_ros.evaluation import arm_box, region_scores, scores
from armtrack_ros.paper.heads import cascade_heads
from armtrack_ros.paper.shapes import SHIPPED, ShapeModel, as_points, joints_of
from armtrack_ros.paper.training import COLUMNS, rendered_contours
from armtrack_ros.pipeline import track
from sport_core.boxes import Box
from sport_core.cli import main
from sport_core.errors import InputError


def test_it_finds_the_delivery_and_beats_both_camshifts(delivery):
    frames, labels = list(delivery), over_the_shoulder(delivery)
    clip = track(frames, demo.with_known_head(delivery))
    (action,) = clip.actions
    assert action.ball_seen
    assert 0 < action.stamp_ns / 1e9 - delivery.action.release_s < 0.06
    ours = scores(labels, dict(enumerate(clip.arms_px())))
    assert ours["overlap_percent"] > 70
    boxes = list(map(arm_box, labels.values()))
    for kalman in (False, True):
        found = camshift([frames[i].picture.bgr for i in labels], boxes[0].rounded(), kalman)
        theirs = region_scores([(true, Box(*box)) for true, box in zip(boxes, found, strict=True)])
        assert ours["overlap_percent"] > theirs["overlap_percent"]


def test_a_model_trained_from_a_table_fits_a_bent_arm_it_has_not_seen(tmp_path, capsys):
    *known, unseen = rendered_contours(31)
    table = tmp_path / "contours.csv"
    np.savetxt(table, np.array(known).view(float), delimiter=",", header=",".join(COLUMNS), comments="")
    assert main(["armtrack", "train", str(table), "--out", str(tmp_path / "model"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["contours"] == 30
    mask = cv2.fillPoly(np.zeros((360, 640), np.float32), [as_points(unseen).round().astype(np.int32)], 1)
    for path in (tmp_path / "model" / SHIPPED.name, SHIPPED):
        fitted = ShapeModel.load(path).fit(mask, unseen[[0, 23]].mean() + 2j, unseen[11])
        assert np.linalg.norm(joints_of(fitted) - joints_of(unseen), axis=1).max() < 4


def test_a_missing_cascade_is_named():
    with pytest.raises(InputError, match=r"heads\.xml: No such file"):
        cascade_heads(Path("heads.xml"))


def test_the_demo_runs_where_the_model_cannot_be_had(tmp_path, monkeypatch, capsys, delivery):
    def unreachable(model):
        raise InputError(model, "cannot be downloaded")

    monkeypatch.setattr("sport_core.models.objects.exported", unreachable)
    monkeypatch.setattr(demo, "FILM", delivery)
    assert main(["armtrack", "demo", "--out", str(tmp_path), "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["method"], len(summary["actions"])) == ("paper", 1)
    assert summary["notes"][0].startswith("yolo11n-pose: cannot be downloaded")

    assert main(["armtrack", "analyze", str(tmp_path / "delivery.mp4"), "--out", str(tmp_path / "no")]) == 2
    assert capsys.readouterr().err == "sportsense: yolo11n-pose: cannot be downloaded\n"
    assert not (tmp_path / "no").exists()
