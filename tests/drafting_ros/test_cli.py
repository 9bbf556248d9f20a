import json
import shutil
import subprocess
import sys

import pytest

from drafting_ros.analysis import analyze
from helpers import rows_of
from sport_core.camera import Camera, save_camera
from sport_core.footage_settings import FootageSettings
from sport_core.video import VideoFile

COLUMNS = (
    "time_s,frame,rider,range_m,lateral_m,distance_m,sigma_m,probability,left_px,top_px,width_px,height_px"
)


def test_analyze_writes_what_it_promises(sportsense, short_ride, short_rule, tmp_path):
    video = shutil.copy(short_ride.video, tmp_path / "<b>ride é.mp4")
    out = tmp_path / "out"
    words = ["--camera", short_ride.camera_file, "--tilt", 3, "--rule", short_rule, "--out", out]
    result = sportsense("drafting", "analyze", video, *words, "--json", "--video")
    summary = json.loads(result.stdout)
    assert summary == json.loads((out / "summary.json").read_text())
    assert [summary[key] for key in ("format_version", "frames", "duration_s", "unknown_s", "riders")] == [
        1,
        90,
        6,
        0,
        2,
    ]
    (call,) = summary["violations"]
    assert list(call)[:4] == ["rider", "start_s", "decided_s", "probability"]
    assert (call["start_s"], call["decided_s"]) == pytest.approx((0, 3.5), abs=0.2)
    assert "camera_height_m = 0.9, offset_m = 1.4" in result.stderr
    assert (out / "distances.csv").read_text().startswith(COLUMNS)
    called = [row["distance_m"] for row in rows_of(out / "distances.csv") if row["rider"] == call["rider"]]
    assert called == pytest.approx([7] * 90, abs=0.8)
    assert [f.stamp_ns for f in VideoFile(out / "annotated.mp4")] == [f.stamp_ns for f in VideoFile(video)]
    report = (out / "report.html").read_text()
    assert report.count("<figure") == 2
    assert "&lt;b&gt;ride é" in report
    assert "<b>" not in report
    assert (call["speed_m_s"], call["caveat"]) == (pytest.approx(10, abs=0.5), None)
    assert call["seal"] in sportsense("drafting", "verify", out, "--recording", video).stdout
    assert "is not the recording" in sportsense("drafting", "verify", out, "--recording", short_rule).stderr

    again = sportsense("drafting", "judge", out / "distances.csv", "--rule", short_rule, "--json")
    assert json.loads(again.stdout)["violations"][0]["decided_s"] == call["decided_s"]
    (out / "evidence-2").mkdir()  # stands for that of another recording
    analyze(video, out, FootageSettings(camera=short_ride.camera_file))  # whose rule calls nobody
    assert [path.name for path in out.glob("[ae]*")] == ["evidence-2"]


def test_a_model_that_knows_no_bicycles_measures_and_calls_nobody(
    sportsense, short_ride, short_rule, yolo_weights, tmp_path
):
    words = [
        "--camera",
        short_ride.camera_file,
        "--rule",
        short_rule,
        "--model",
        yolo_weights,
        "--out",
        tmp_path,
    ]
    result = sportsense("drafting", "analyze", short_ride.video, *words, "--json")
    assert json.loads(result.stdout)["violations"] == []
    assert max(row["probability"] for row in rows_of(tmp_path / "distances.csv")) > 0.9
    assert "knows no bicycles" in result.stderr


def test_render_films_a_scenario_file(sportsense, tmp_path):
    (tmp_path / "s.yaml").write_text(
        "duration_s: 0.2\nwidth_px: 320\nheight_px: 180\nactors:\n- path: [[0, 8, 0]]\n"
    )
    assert sportsense("drafting", "render", tmp_path / "s.yaml", "--out", tmp_path).returncode == 0
    assert (
        len(list(VideoFile(tmp_path / "ride.mp4")))
        == (tmp_path / "truth.csv").read_text().count("cyclist")
        == 6
    )


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("absent.mp4 --hfov 80", "absent.mp4: No such file"),
        ("cut.mp4 --hfov 80", "cut.mp4: .*cut short"),
        ("notes.mp4 --hfov 80", "notes.mp4: not a video"),
        ("ride.mp4", "ride.mp4: no calibration"),
        ("ride.mp4 --camera absent.yaml", "absent.yaml: No such file"),
        ("ride.mp4 --camera vga.yaml", "vga.yaml: calibrated for 640x480 pictures, but these are 960x540"),
        ("ride.mp4 --camera ride.mp4", "ride.mp4: "),
        ("ride.mp4 --hfov 80 --model nobody/nothing", "nobody/nothing: cannot be downloaded"),
        ("ride.mp4 --hfov 80 --model notes.pt", "notes.pt: cannot be loaded"),
        ("ride.mp4 --hfov 80 --model absent.pt", "absent.pt: no such file"),
        ("ride.mp4 --hfov 80 --rule 7m", "7m: no such rule"),
        ("ride.mp4 --hfov 80 --tilt nan", "--tilt nan: "),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(
    words, line, sportsense, short_ride, tmp_path, monkeypatch
):
    import re

    monkeypatch.chdir(tmp_path)
    data = short_ride.video.read_bytes()
    for name, content in {
        "ride.mp4": data,
        "cut.mp4": data[: len(data) // 5],
        "notes.mp4": b"hi",
        "notes.pt": b"hi",
    }.items():
        (tmp_path / name).write_bytes(content)
    save_camera(Camera.from_hfov(640, 480, 80), tmp_path / "vga.yaml")
    offline = {"HF_HUB_OFFLINE": "1"} if "nobody" in words else {}
    result = sportsense("drafting", "analyze", *words.split(), "--out", "out", **offline)
    assert (result.returncode, result.stdout) == (2, "")
    assert re.fullmatch(f"sportsense: {line}.*\n", result.stderr)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("words", [[], ["drafting"], ["drafting", "analyze"], ["drafting", "demo"]])
def test_help_shows_an_example_and_loads_nothing_heavy(words):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from sport_core.cli import main; main()",
        *words,
        "--help",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "example:\n  sportsense drafting" in result.stdout
    assert not {"numpy", "cv2", "av"} & set(result.stderr.split())
