"""The verbs, as a coach uses them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rowing_ros.demo import write_camp
from rowing_ros.files.recognise import read_recording
from rowing_ros.outing import LEADING, analyse
from rowing_ros.season import load
from rowing_ros.settings import FileSettings
from rowing_ros.simulation import CAMP, on_another_clock, row, write_plain
from rowing_ros.squad import read_lineup
from sport_core.cli import main
from sport_core.errors import InputError

BAG = Path(__file__).parents[2] / "bags/rowing"
ERG = "Stroke Number,Time (seconds),Distance (meters),Pace (seconds per 500m),Stroke Rate,Heart Rate\n"
ERG += "1,3.9,12.0,172.1,0,80\n2,7.1,23.0,160.0,20,0\n3,10.6,36.5,143.9,19,90\n"


@pytest.fixture(scope="module")
def camp_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("camp")
    write_camp(folder, seed=3, strokes=30)
    return folder


def test_three_loggers_on_two_clocks_make_one_outing(rowing, double, tmp_path):
    write_plain(tmp_path / "row", double.recording, on_another_clock(double.recording, -812.4, 1.0001))
    summary = rowing("analyze", *(tmp_path / "row").iterdir())
    assert (summary["strokes"], summary["name"]) == (40, "row")
    assert summary["clock"]["offset_s"] + 850 * summary["clock"]["clock_rate"] == pytest.approx(
        37.685, abs=0.02
    )
    strokes = pd.read_csv(tmp_path / "out/strokes.csv")
    assert list(strokes)[:9] == LEADING
    direct = analyse("", double.recording).strokes
    assert strokes["speed_m_s"].mean() == pytest.approx(direct["speed_m_s"].mean(), abs=0.01)
    assert pd.read_csv(tmp_path / "out/segments.csv").shape[1] == 5 + 410
    assert (tmp_path / "out/report.html").read_text().count("<figure") == 3


def test_a_sensor_from_another_boat_stays_apart(double, tmp_path):
    write_plain(tmp_path / "row", double.recording, on_another_clock(row(CAMP[:2], 30, 5).recording, 0, 1))
    season = load([tmp_path / "row"])
    assert [outing.name for outing in season.outings] == ["oars", "row"]
    assert season.outings[0].strokes["check_m_s2"].isna().all()
    assert "cannot be aligned" in season.notes[0]


def test_the_studies_run_on_a_folder_and_keep_names_as_text(rowing, camp_folder, tmp_path):
    name = "=<b>$x_{$"
    lineup = pd.read_csv(camp_folder / "lineup.csv").replace({"rower": {"A": name}})
    lineup.rename(columns=str.title).to_csv(tmp_path / "who.csv", sep=";", index=False)
    found = rowing(
        "fingerprint", camp_folder, "--lineup", tmp_path / "who.csv", "--classifier", "knn", "--features", 2
    )
    assert name in [rower["rower"] for rower in found["rowers"]]
    assert "lineup.csv: an unknown layout" in found["notes"][0]
    ranking = rowing("crews", camp_folder, "--lineup", tmp_path / "who.csv")["ranking"]
    assert sum(name in (crew["seat1"], crew["seat2"]) for crew in ranking) == 3
    assert "<b>" not in (tmp_path / "out/report.html").read_text()
    assert f",'{name}," in (tmp_path / "out/lineups.csv").read_text()
    assert rowing("speed", camp_folder)["folds"] == "outing"


def test_the_demo_finds_what_it_planted(rowing, tmp_path, monkeypatch):
    monkeypatch.setattr("rowing_ros.demo.STROKES", 60)
    monkeypatch.setattr("rowing_ros.results.MOST_PLOTTED", 0)
    summary = rowing("demo")
    assert set(summary["features"]) == {"finish_slip_deg", "catch_deg"}
    assert "last_roll_recovery_deg" in summary["speed_terms"]
    assert len(list((tmp_path / "out").glob("*/report.html"))) == 4


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("BA,1,Ann\nBA,2,ann", "line 3: Ann has two seats"),
        ("BA,bow,Ann\nBA,1,Bea", "two rowers for one measured seat"),
        ("Tuesday,1,Ann", "names no seat of these outings"),
    ],
)
def test_a_line_up_that_cannot_be_is_refused(races, tmp_path, rows, cause):
    (tmp_path / "who.csv").write_text(f"outing,seat,rower\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_lineup(tmp_path / "who.csv", races, [])


@pytest.mark.parametrize(
    "saved",
    [
        ERG.replace(",", ";").replace(".", ",").encode(),
        ("My row\n\n" + ERG.upper().replace("\n", ",,\r\n,,,\r\n")).encode("utf-8-sig"),
        (ERG + "Total,21.6,71.5,,,").replace(",", "\t").encode("utf-16"),
    ],
)
def test_an_export_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "erg").write_bytes(saved)
    log = read_recording(tmp_path / "erg").log
    assert log["distance_m"].tolist() == [12, 23, 36.5]
    assert log["speed_m_s"][1] == 3.125
    assert log[["rate_spm", "heart_rate_bpm"]].isna().sum().tolist() == [1, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (
            "Timestamp,Cadence,Speed\n1,80,30\n",
            "an unknown layout with the columns timestamp, cadence, speed",
        ),
        (ERG.replace("23.0", "far"), "line 3: 'far' under distance_meters is not a number"),
        (ERG.replace("36.5", '"1,036"'), "may hold thousands or decimals"),
        (ERG.partition("\n")[0], "with no rows"),
        ("0.011\n0.012\n" * 20, "need --impulses-per-turn and --inertia"),
        ("time_s,accel_x_m_s2\n0,1\n1,2\n", "needs all of accel_x_m_s2, accel_y_m_s2, accel_z_m_s2"),
        ("time_s,angle_deg\n0,1\n1700000000,2\n", "are they in seconds"),
        ("time_s,angle_deg\n0,1\n0,5,2\n", "line 3 has more cells"),
        ("time_s,speed_m_s\n0,1\n1,2\n", "strokes need oar angles or an accelerometer"),
    ],
)
def test_bad_input_gets_one_line_and_no_result(rowing, tmp_path, text, cause):
    (tmp_path / "odd.csv").write_text(text)
    complaint = rowing("analyze", tmp_path / "odd.csv")
    assert "odd.csv" in complaint
    assert cause in complaint
    assert not (tmp_path / "out").exists()


def test_a_distance_that_counts_down_is_still_rowed(tmp_path):
    rows = [f"{n},{3 * n},{200 - 10 * n},150,20,0" for n in range(1, 21)]
    (tmp_path / "erg").write_text("\n".join([ERG.partition("\n")[0], *rows]))
    assert read_recording(tmp_path / "erg").log["distance_m"].tolist() == list(range(0, 200, 10))


def test_a_column_map_reads_a_strangers_logger(double, tmp_path):
    long = pd.concat(
        pd.DataFrame({"ms": 1000 * oar.time_s, "Seat No": oar.seat, "S": oar.side[0]}).assign(
            rad=-np.radians(oar.angle_deg), kg=oar.force_n / 9.80665
        )
        for oar in double.recording.oars
    )
    long.to_csv(tmp_path / "gates.csv", index=False)
    columns = tmp_path / "map.yaml"
    columns.write_text(
        "time_s: [ms, ms]\nseat: seat no\nside: S\nangle_deg: [rad, -57.29578]\nforce_n: [kg, kgf]\n"
    )
    mapped = analyse("", read_recording(tmp_path / "gates.csv", FileSettings(columns=columns))).strokes
    pd.testing.assert_frame_equal(mapped[LEADING], analyse("", double.recording).strokes[LEADING], atol=1e-3)
    columns.write_text("time_s: [ms, kgf]\nangle_deg: rad\n")
    with pytest.raises(InputError, match="'kgf' is no unit for time_s"):
        read_recording(tmp_path / "gates.csv", FileSettings(columns=columns))


def test_a_sculling_peach_export_brings_its_own_rig(double, tmp_path):
    oars = double.recording.oars
    names = [f"{oar.side[0].upper()} Gate{kind}" for kind in ("Angle", "ForceX") for oar in oars]
    values = [
        1000 * oars[0].time_s,
        *(oar.angle_deg for oar in oars),
        *(oar.force_n / 9.80665 for oar in oars),
    ]
    head = "=====\tParameter Info\nParameter\tValue\tUnits\nScull Oar Inboard\t90\tcm\n=====\tPeriodic\n"
    head += "\t".join(["Time", *names]) + "\n\t" + "\t".join([str(oar.seat) for oar in oars] * 2)
    np.savetxt(tmp_path / "2x.txt", np.transpose(values), "%.4f", "\t", header=head, comments="")
    rigged = replace(double.recording, rig=replace(double.recording.rig, inboard_m=0.9))
    found, expected = (
        analyse("", each).strokes[LEADING] for each in (read_recording(tmp_path / "2x.txt"), rigged)
    )
    pd.testing.assert_frame_equal(found, expected, atol=0.01)


def test_a_devices_rows_survive_a_bag(tmp_path):
    (tmp_path / "erg.csv").write_text(ERG)
    assert main(["rowing", "bag", str(tmp_path / "erg.csv"), "--out", str(tmp_path / "bag")]) == 0
    before, after = (load([tmp_path / name]).outings[0].strokes for name in ("erg.csv", "bag"))
    pd.testing.assert_frame_equal(before, after, check_dtype=False)


def test_the_shipped_bag_opens():
    (outing,) = load([BAG]).outings
    assert (outing.totals["strokes"], outing.seats) == (7, [1, 2])
    assert outing.strokes[["power_w", "speed_m_s", "roll_drive_deg"]].iloc[-1].notna().all()
