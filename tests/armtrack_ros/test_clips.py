"""The default method with the real network, on rendered and on real clips."""

import csv
import json
from dataclasses import replace
from itertools import islice

import av
import numpy as np
import pytest
from benchmarks.armtrack_truth import over_the_shoulder, release_frames

from armtrack_ros.analysis import analyze
from armtrack_ros.comparison import compare
from armtrack_ros.evaluation import JOINT_COLUMNS, read_arms, scores
from armtrack_ros.pipeline import track
from sport_core.cli import main
from sport_core.video import VideoFile, video_frame


@pytest.fixture(scope="module")
def analysed(delivery, default_method, tmp_path_factory):
    folder = tmp_path_factory.mktemp("delivery")
    video = delivery.write(folder / "<b>.mp4")
    return folder, analyze(video, folder, default_method, height_m=delivery.athlete.stature_m, overlay=True)


def test_a_delivery_is_found_beside_a_bystander_and_measured(analysed, delivery, capsys):
    folder, summary = analysed
    (action,) = summary["actions"]
    assert (summary["arm"], action["ball_seen"], summary["notes"]) == ("right", True, [])
    assert 0 < action["release_s"] - delivery.action.release_s < 0.05
    assert action["extension_low_deg"] < 25 < action["extension_high_deg"]
    assert action["release_height_m"] == pytest.approx(delivery.athlete.arm(0.35)[2, 2], abs=0.15)
    assert "<b>" not in (folder / "report.html").read_text()
    assert len(list(VideoFile(folder / "overlay.mp4"))) == summary["frames"]

    with (folder / "labels.csv").open("w") as file:
        rows = [(frame, *arm.ravel()) for frame, arm in over_the_shoulder(delivery).items()]
        csv.writer(file).writerows([("frame", *JOINT_COLUMNS), *rows])
    words = [folder / "joints.csv", "--labels", folder / "labels.csv", "--out", folder / "scores", "--json"]
    assert main(["armtrack", "evaluate", *map(str, words)]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["overlap_percent"] > 85
    assert max(figures[f"{joint}_error_px"] for joint in ("shoulder", "elbow", "wrist")) < 3.2


def sideways(film, path):
    """Stored turned, with a tag that says so, as a phone does."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", round(film.rate_hz), {"crf": "20", "preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = 360, 640
        stream.set_display_rotation(90)
        for frame in film:
            container.mux(stream.encode(video_frame(np.rot90(frame.picture.bgr, -1).copy(), frame.stamp_ns)))
        container.mux(stream.encode())
    return VideoFile(path)


@pytest.mark.parametrize("change", [{"rate_hz": 30}, {"rate_hz": 240}, {"mirrored": True}, "rotation tag"])
def test_the_same_action_however_it_was_filmed(change, analysed, delivery, default_method, tmp_path):
    film = delivery if change == "rotation tag" else replace(delivery, **change)
    clip = track(sideways(film, tmp_path / "turned.mp4") if film is delivery else film, default_method)
    (action,), (usual,) = clip.actions, analysed[1]["actions"]
    assert action.arm == ("left" if film.mirrored else "right")
    assert action.stamp_ns / 1e9 == pytest.approx(usual["release_s"], abs=1 / min(film.rate_hz, 50))
    assert action.extension_deg == pytest.approx(usual["extension_deg"], abs=7)
    assert scores(over_the_shoulder(film), dict(enumerate(clip.arms_px())))["overlap_percent"] > 80


@pytest.mark.parametrize(("people", "note"), [(0, "Nobody was found"), (1, "No delivery or serve")])
def test_no_action_is_made_up(people, note, delivery, default_method, tmp_path):
    video = replace(delivery, action=None, bystanders=people, rate_hz=15).write(tmp_path / "quiet.mp4")
    summary = analyze(video, tmp_path, default_method)
    assert summary["actions"] == []
    assert summary["notes"][0].startswith(note)
    assert np.isnan(list(read_arms(tmp_path / "joints.csv").values())).all() == (not people)


def test_a_drifting_clip_is_laid_on_a_steady_one(delivery, default_method, tmp_path):
    steady = replace(delivery, rate_hz=30)
    videos = [steady.write(tmp_path / "a.mp4"), replace(steady, pan_px_s=90).write(tmp_path / "b.mp4")]
    summary = compare(videos, tmp_path, default_method)
    assert summary["clips"][1]["registration"] == "homography"
    assert "below the minimum of 50 fps" in summary["notes"][0]
    one, other = np.split(np.genfromtxt(tmp_path / "paths.csv", delimiter=",", skip_header=1)[:, 2:4], 2)
    assert np.nanmedian(np.linalg.norm(one - other, axis=1)) < 3


@pytest.mark.parametrize("name", ["11.mp4", "35.mp4"])
def test_a_real_release_is_found_to_the_frame(name, real_data, default_method):
    release = release_frames()[name]
    frames = islice(VideoFile(real_data / "armtrack/bowling_sideon" / name), release - 14, release + 10)
    clip = track(frames, default_method)
    assert [(action.arm, clip.frame_of(action)) for action in clip.actions] == [("right", 14)]
