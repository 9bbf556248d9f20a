import json
from pathlib import Path

import ezc3d
import numpy as np
import pytest

from helpers import rows_of
from pedal_rides import (
    BIKE_FLAGS,
    cyclus2_readings,
    imu_samples,
    scene_of,
    score_db,
    write_bag,
    write_markers,
)
from pedal_ros.results import write_columns
from pedal_ros.simulation.film import LEDS, film
from pedal_ros.simulation.sensors import Rig
from sport_core.cli import main

FLAGS = [*BIKE_FLAGS, "--brake-torque", 26.4]


@pytest.fixture
def pedal(tmp_path, capsys):
    """The summary, or the one line of a refusal."""

    def run(*words, out="out"):
        status = main(["pedal", *map(str, words), "--out", str(tmp_path / out), "--json"])
        printed = capsys.readouterr()
        if status:
            assert (status, printed.err.count("\n"), (tmp_path / out).exists()) == (2, 1, False)
            return printed.err
        assert (tmp_path / out / "report.html").stat().st_size > 2000
        return json.loads(printed.out)

    return run


def written_db(scene, folder):
    rows = rows_of(folder / "torque.csv")
    assert list(rows[0])[:4] == ["time_s", "crank_angle_deg", "cadence_rpm", "torque_nm"]
    return score_db(
        scene, *(np.array([float(row[name] or "nan") for row in rows]) for name in ("time_s", "torque_nm"))
    )


def test_a_streak_video_reaches_20_db_and_its_markers_can_be_analysed_again(pedal, tmp_path):
    scene = scene_of(Rig(size_px=(640, 360), distance_m=0.8), duration_s=12)
    film(scene, LEDS, tmp_path / "ride.mp4")
    assert pedal("analyze", tmp_path / "ride.mp4", *FLAGS)["cadence_rpm"] == pytest.approx(80, abs=2)
    pedal("analyze", tmp_path / "out/markers.csv", *FLAGS, out="again")
    assert min(written_db(scene, tmp_path / "out"), written_db(scene, tmp_path / "again")) > 20
    (tmp_path / "out/mine.csv").touch()
    pedal("analyze", write_markers(tmp_path / "other.csv", scene.markers()), *FLAGS)
    assert {table.stem for table in (tmp_path / "out").glob("*.csv")} == {"mine", "revolutions", "torque"}


def test_two_rides_are_compared_leg_for_leg_whichever_side_was_filmed(pedal, tmp_path):
    even, uneven = scene_of(duration_s=45), scene_of(Rig(side="left"), asymmetry_percent=10, duration_s=45)
    for name, scene in (("even", even), ("<b>$un$even", uneven)):
        pedal(
            "analyze",
            write_markers(tmp_path / f"{name}.csv", scene.markers()),
            *FLAGS,
            "--crank-flex-mm-kn",
            0,
            out=name,
        )
    changes = {
        row["figure"]: row for row in pedal("compare", tmp_path / "even", tmp_path / "<b>$un$even")["changes"]
    }
    assert changes["asymmetry_percent"]["change"] == pytest.approx(-10, abs=2)
    assert (changes["asymmetry_percent"]["clear"], changes["right_dead_spot_deg"]["clear"]) == (True, False)
    page = (tmp_path / "out/report.html").read_text()
    assert "<b>" not in page
    assert page.count("<strong>") == sum(bool(row["clear"]) for row in changes.values())


def test_the_sweep_tries_the_papers_360_settings_against_an_unaligned_reference(pedal, tmp_path):
    scene = scene_of(duration_s=10)
    time_s = scene.times_s(200)
    write_columns(tmp_path / "srm.csv", {"time_s": time_s + 50, "torque_nm": scene.truth(time_s).torque_nm})
    summary = pedal(
        "sweep",
        write_markers(tmp_path / "ride.csv", scene.markers()),
        *FLAGS,
        "--reference",
        tmp_path / "srm.csv",
    )
    score = summary["reference"]
    assert len(set((tmp_path / "out/sweep.csv").read_text().splitlines()[1:])) == 360
    assert score["offset_s"] == pytest.approx(50, abs=0.005)
    assert score["constant_torque_snr_db"] < summary["best"]["snr_db"] < score["snr_db"]


@pytest.mark.parametrize("suffix", ["c3d", "trc"])
def test_motion_capture_finds_its_markers_its_plane_and_the_sway(suffix, pedal, tmp_path):
    scene = scene_of(Rig(frame_markers=3, sway_m=0.003, offset_m=0.02), duration_s=12, asymmetry_percent=20)
    (time_s, points_m), names, path = (
        scene.mocap_m(120),
        ["L_ped1", "L_ped2", "a", "b", "c"],
        tmp_path / f"ride.{suffix}",
    )
    points_m[100:110, 0] = 0
    if suffix == "c3d":
        c3d = ezc3d.c3d()
        for key, value in {"RATE": [120], "LABELS": names, "UNITS": ["m"]}.items():
            c3d["parameters"]["POINT"][key]["value"] = value
        c3d["data"]["points"] = np.concatenate([points_m.T, np.ones((1, 5, len(time_s)))])
        c3d.write(str(path))
    else:
        y_up_mm = 1000 * points_m[..., [1, 2, 0]].reshape(len(time_s), -1)
        head = (
            "PathFileType\t4\nDataRate\tUnits\n999\tmm\nFrame#\tTime\t"
            + "\t\t\t".join(names)
            + "\n\t\tX1\tY1\tZ1\n"
        )
        np.savetxt(
            path,
            np.column_stack([np.arange(len(time_s)), time_s, y_up_mm]),
            "%.5f",
            "\t",
            header=head,
            comments="",
        )
    summary = pedal("analyze", path, *FLAGS)
    assert (summary["side"], summary["geometry"]["frame_marker_names"]) == ("left", ["a", "b", "c"])
    assert summary["asymmetry_percent"] == pytest.approx(-20, abs=4)
    assert written_db(scene, tmp_path / "out") > 20
    path.write_bytes(path.read_bytes()[: {"c3d": 50_000, "trc": 30}[suffix]])
    assert {"c3d": "is cut short", "trc": "not a TRC file"}[suffix] in pedal(
        "analyze", path, *FLAGS, out="cut"
    )


def test_a_bag_of_a_crank_imu_brings_its_own_brake(pedal, tmp_path):
    scene = scene_of(duration_s=12, asymmetry_percent=20)
    bag = write_bag(tmp_path / "bag", imu_samples(scene) + cyclus2_readings(scene))
    assert pedal("analyze", bag, *BIKE_FLAGS)["kind"] == "gyroscope"
    assert written_db(scene, tmp_path / "out") > 30


def test_a_gyroscope_table_in_degrees_with_a_list_of_brake_settings(pedal, tmp_path):
    scene = scene_of(duration_s=12)
    time_s = scene.times_s(100)
    write_columns(
        tmp_path / "gyro.csv", {"time_s": time_s, "gyro_z_deg_s": -np.degrees(scene.truth(time_s).rate_rad_s)}
    )
    (tmp_path / "brake.csv").write_text("Time (s);Force (N)\n0;90\n100;150\n200;250\n")
    summary = pedal(
        "analyze",
        tmp_path / "gyro.csv",
        *BIKE_FLAGS,
        "--brake-log",
        tmp_path / "brake.csv",
        "--brake-offset",
        120,
    )
    assert (summary["side"], summary["asymmetry_percent"]) == (None, None)
    assert written_db(scene, tmp_path / "out") > 30


def test_the_shipped_bag_opens(pedal):
    summary = pedal("analyze", Path(__file__).parents[2] / "bags/pedal", *BIKE_FLAGS)
    assert (summary["power_w"], summary["asymmetry_percent"]) == pytest.approx((221, 10), abs=3)


def test_coast_downs_under_two_brakes_give_the_inertia_despite_friction(pedal, tmp_path):
    inertia, time_s, random = 0.6576 * (50 / 13) ** 2, np.arange(0, 16, 0.05), np.random.default_rng(0)
    for brake_nm in (8, 20):
        floor = (brake_nm + 2) / 0.2  # friction of 2 N m and drag of 0.2 N m s
        falling = (11 + floor) * np.exp(-0.2 * (time_s - 4) / inertia) - floor
        rpm = np.minimum(falling, 11 + (time_s - 4) * 0.5).clip(0) * 50 / 13 * 30 / np.pi
        write_columns(
            tmp_path / f"{brake_nm}.csv", {"time_s": time_s, "flywheel_rpm": random.normal(rpm, 0.5)}
        )
    both = pedal(
        "inertia", tmp_path / "8.csv", tmp_path / "20.csv", "--gear", "50/13", "--brake-torque", 8, 20
    )
    assert (both["flywheel_inertia_kg_m2"], both["coast_downs"]) == pytest.approx((0.6576, 2), rel=0.01)
    assert both["friction_nm"] == pytest.approx(2, abs=0.4)
    one = pedal("inertia", tmp_path / "20.csv", "--gear", "50/13", "--brake-torque", 22)
    assert (one["flywheel_inertia_kg_m2"], one["friction_nm"]) == (pytest.approx(0.6576, rel=0.03), None)
    steady = write_markers(tmp_path / "steady.csv", scene_of(duration_s=12).markers())
    assert "no coast-down" in pedal("inertia", steady, "--gear", 4, "--brake-torque", 22, out="none")


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("time_s,x1_px,y1_px\n0,1,2\n", FLAGS, "nor the markers' x2_px, y2_px"),
        ("time_s,x1_px,y1_px,x2_px,y2_px\n", FLAGS, "no rows"),
        ("time_s,x1_px,y1_px,x2_px,y2_px\n0,1,1,1,1\n0,2,2,2,2\n", FLAGS, "two different rows"),
        (
            "time_s,x1_px,y1_px,x2_px,y2_px\n" + "".join(f"{n / 30},{n},1,{n},9\n" for n in range(99)),
            FLAGS,
            "round a circle",
        ),
        ("time_s,gyro_z_rad_s\n" + "".join(f"{n / 50},{480 + n}\n" for n in range(99)), FLAGS, "in degrees?"),
        ("time_s,gyro_z_rad_s\n0,1\n", BIKE_FLAGS, "give --brake-torque"),
        ("", [*FLAGS, "--gear", "50/0"], "--gear 50/0"),
    ],
    ids=range(7),
)
def test_bad_input_gets_one_line(text, flags, cause, pedal, tmp_path):
    (tmp_path / "ride.csv").write_text(text)
    assert cause in pedal("analyze", tmp_path / "ride.csv", *flags)


def test_real_motion_capture_gives_its_cadence(pedal, real_data):
    folder = real_data / "pedal/cycling_mocap"
    summary = pedal("analyze", folder / "subject01_standing_10_70.trc", *FLAGS)
    assert summary["cadence_rpm"] == pytest.approx(69.9, abs=0.5)
    assert any("geometry cannot be told" in note for note in summary["notes"])
    assert "no marker goes round" in pedal("analyze", folder / "subject01_static.c3d", *FLAGS, out="static")


def test_real_fit_files_put_the_right_legs_share_on_the_right(pedal, real_data):
    vector, indoor = (
        pedal("analyze", real_data / f"pedal/cycling_fit/edge8{name}.fit")
        for name in ("10_vector", "00_indoor")
    )
    assert (vector["records"], vector["cadence_rpm"], vector["max_power_w"]) == (4700, 87, 619)
    assert vector["right_share_percent"] == pytest.approx(49.83, abs=0.01)
    assert (indoor["records"], indoor["cadence_rpm"], round(indoor["power_w"])) == (2263, 82, 201)
    assert indoor["right_share_percent"] is None


def test_a_real_video_without_markers_is_refused(pedal, real_data):
    assert "no two markers" in pedal("analyze", real_data / "pedal/cycling_video/side_view_legs.mp4", *FLAGS)
