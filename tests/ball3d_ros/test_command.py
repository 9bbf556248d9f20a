import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ball3d_ros.inputs import Source
from ball3d_ros.overlay import TRACK_BGR, write_overlay
from ball3d_ros.pipeline import reconstruct
from ball3d_ros.settings import ViewSettings
from ball3d_ros.simulation.phones import set_up, sighted
from ball3d_ros.simulation.play import play
from ball3d_ros.simulation.scoring import score
from sport_core.camera import save_camera
from sport_core.cli import main
from sport_core.clock import to_ns
from sport_core.video import VideoFile, VideoWriter

BAG = Path(__file__).parents[2] / "bags/ball3d"
RALLIES, PHONES = play(31, 6), set_up(31, 2, (640, 360))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, phone in zip("ab", PHONES, strict=True):
        view = sighted(RALLIES, phone, 0, noise_px=0.15)
        pd.DataFrame({"time_s": view.times_s, "x_px": view.pixels[:, 0], "y_px": view.pixels[:, 1]}).to_csv(
            f"{name}.csv", index=False
        )
        save_camera(view.camera, Path(f"{name}.yaml"))
    return tmp_path


def dark_video(path, frames):
    with closing(VideoWriter(path, 60)) as writer:
        for number in range(frames):
            writer.write(to_ns(number / 60), np.full((360, 640, 3), 40, np.uint8))
    return path


def test_tables_of_detections_give_the_promised_files(files, capsys):
    Path("a.csv").rename("<b>a.csv")
    assert (
        main(
            [
                "ball3d",
                "reconstruct",
                "--view",
                "<b>a.csv",
                "a.yaml",
                "--view",
                "b.csv",
                "b.yaml",
                "--out",
                "out",
                "--json",
            ]
        )
        == 0
    )
    summary = json.loads(capsys.readouterr().out)
    assert summary == json.loads(Path("out/summary.json").read_text())
    first, second = summary["cameras"]
    assert (first["offset_s"], first["clock_rate"]) == (0, 1)
    assert 10 * second["clock_rate"] + second["offset_s"] == pytest.approx(
        10 + PHONES[1].station.clock.offset_s, abs=5e-4
    )
    rows = pd.read_csv("out/trajectory.csv")
    assert score(rows.time_s.values, rows[["x_m", "y_m", "z_m"]].values, RALLIES, 60).median_error_m < 0.003
    assert len(pd.read_csv("out/shots.csv")) == summary["shots"] == sum(len(r.strokes) for r in RALLIES)
    assert "&lt;b&gt;a.csv" in Path("out/report.html").read_text()


def test_a_table_as_a_spreadsheet_saves_it_reads_the_same(files):
    rows = pd.read_csv("a.csv").sample(frac=1, random_state=0)
    rows.columns = ["Time (s)", "X (px)", "Y (px)"]
    Path("c.csv").write_text("Ball\n\n" + rows.to_csv(sep=";", decimal=",", index=False) + "9;;\n9,1;0;0\n")
    clean, saved = (Source(Path(name), "auto", ViewSettings()).read() for name in ("a.csv", "c.csv"))
    assert saved.pixels == pytest.approx(clean.pixels)


@pytest.mark.parametrize(
    ("words", "text", "cause"),
    [
        ("", "", "from 2 to 12 views"),
        ("--view absent.mp4 auto", "", "absent.mp4: No such file"),
        ("--view bad.csv auto", "t,x,y\n1,2,3\n", "bad.csv: not a table with the columns"),
        ("--view bad.csv auto", "time_s,x_px,y_px\n", "bad.csv: holds no sighting"),
        ("--view bad.csv auto", "time_s,x_px,y_px\n1,5,5\n2,6,6\n3,7,7\n", "are its times in seconds"),
        ("--view bad.csv b.yaml", "time_s,x_px,y_px\n1,5000,5\n", "outside the camera's 640x360"),
        ("--view b.csv b.yaml --marks bad.csv", "view,x_px,y_px\n1,5,5\n", "bad.csv: needs four corners"),
        ("--view b.csv b.yaml --positions bad.csv", "x_m,y_m,z_m\n1,5,5\n", "each of the 2 views"),
        ("--view b.csv b.yaml --calibration bad.csv", "{}", "bad.csv: format_version"),
        ("--view b.csv b.yaml --method paper --motion free", "", "cannot follow free motion"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(files, capsys, words, text, cause):
    Path("bad.csv").write_text(text)
    assert main(["ball3d", "reconstruct", "--view", "a.csv", "a.yaml", *words.split(), "--out", "out"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not Path("out").exists()


def test_the_shipped_bag_opens_and_its_track_is_drawn_where_the_ball_was_seen(tmp_path):
    views = [Source(BAG, "auto", ViewSettings(), turn).read() for turn in (0, 1)]
    views = [replace(view, times_s=view.times_s - 1e9) for view in views]
    found = reconstruct(views)
    assert [len(rally) for rally in found.rallies] == [6, 5]
    halved = replace(found.calibration.rig[0], camera=views[0].camera.fitted_to((640, 360), "", rescale=True))
    found = replace(found, calibration=replace(found.calibration, rig=[halved]))
    write_overlay(
        Source(dark_video(tmp_path / "in.mp4", 40), "auto", ViewSettings()).footage(),
        found,
        0,
        tmp_path / "out.mp4",
    )
    *_, last = VideoFile(tmp_path / "out.mp4")
    balls = found.tracks[0].sightings[0]
    for x, y in (balls.pixels[(balls.times_s > 0.4) & (balls.times_s < 0.6)] / 2).astype(int):
        assert last.picture.bgr[y - 1 : y + 2, x - 1 : x + 2, 2].max() > TRACK_BGR[2] / 2
    assert last.picture.bgr[:50].max() < 60


def test_the_marking_page_shows_each_view(tmp_path):
    videos = [str(dark_video(tmp_path / name, 3)) for name in ("a.mp4", "b.mp4")]
    assert main(["ball3d", "mark", *videos, "--out", str(tmp_path / "page")]) == 0
    assert (tmp_path / "page/marks.html").read_text().count("data:image/jpeg") == 2
