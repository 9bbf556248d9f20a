"""Strokes and features against what the simulator planted, and against closed forms."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from benchmarks.rowing_truth import alignment_errors_s
from scipy.spatial.transform import Rotation

from rowing_ros.alignment import AlignmentError
from rowing_ros.features import reference
from rowing_ros.features.crew import BOAT, OAR, PLACE, crew_segments
from rowing_ros.flywheel import row_flywheel
from rowing_ros.gathering import with_boat_sensor
from rowing_ros.outing import analyse
from rowing_ros.recording import Motion, Oar, Recording, Rig, Track
from rowing_ros.settings import RigSettings, StrokeSettings
from rowing_ros.simulation import CAMP, on_another_clock, row

FROM_BOAT = StrokeSettings(strokes_from="boat")


def test_planted_strokes_are_measured(double):
    strokes = analyse("", double.recording).strokes
    both = strokes.merge(double.truth, on=["stroke", "seat"], suffixes=("", "_true"))
    assert len(both) == len(strokes) == 80
    for name, tolerance in {
        "time_s": 0.03,
        "catch_deg": 0.3,
        "finish_deg": 0.3,
        "finish_slip_deg": 0.8,
    }.items():
        assert (both[name] - both[f"{name}_true"]).abs().max() < tolerance
    assert (both["power_w"] / both["power_w_true"]).median() == pytest.approx(1, abs=0.01)
    assert strokes.groupby("piece")["stroke"].min().tolist() == [1, 21]
    assert set(strokes.loc[strokes["phase"] == "start", "stroke"]) >= {21, 22, 23}
    assert strokes.loc[strokes["stroke"] == 21, "recovery_s"].isna().all()
    assert strokes.loc[strokes["stroke"] == 30, BOAT + OAR].notna().all(axis=None)


def test_a_sine_stroke_has_its_closed_forms():
    time_s = np.arange(0, 21, 0.02)
    turn = np.pi * (time_s - 1.5)
    angle_deg = -40 * np.cos(turn)
    force_n = 600 * np.sin(turn).clip(0) / np.cos(np.radians(angle_deg))
    rig, pull_n = Rig.usual(False), 600 * (1 - 1.15 / 3.76)
    accel = np.column_stack([-3 * np.cos(turn), 0 * turn, 0 * turn])
    motion = Motion(time_s, accel, attitude_deg=np.column_stack([np.cos(turn)] * 3), in_boat_axes=True)
    track = Track(time_s, True, 4 - 3 / np.pi * np.sin(turn))
    oar = Oar(1, "port", time_s, angle_deg, force_n)
    stroke = analyse("", Recording(Path(), "", 0, (oar,), rig, motion, (track,))).strokes.iloc[4]
    reach_m = np.radians(40) * 1.15
    expected = {
        "rate_spm": 30,
        "arc_deg": 80,
        "drive_s": 1,
        "recovery_s": 1,
        "drive_share": 0.5,
        "peak_force_s": 0.5,
        "handle_distance_m": 2 * reach_m,
        "handle_drive_peak_m_s": np.pi * reach_m,
        "handle_recovery_m_s": 2 * reach_m,
        "peak_force_n": pull_n,
        "fullness_share": 2 / np.pi,
        "force_rise_n_s": np.pi * pull_n,
        "work_j": pull_n * reach_m * np.pi / 2,
        "power_w": pull_n * reach_m * np.pi / 4,
        "early_work_share": 0.5,
        "speed_m_s": 4,
        "stroke_distance_m": 8,
        "speed_range_m_s": 6 / np.pi,
        "check_m_s2": -3,
        "surge_onset_s": 0.5,
        "surge_swing_m_s2": 3 / np.sqrt(2),
        "jerk_peak_m_s3": 3 * np.pi,
        "gaining_share": 0.5,
        "roll_drive_deg": 2,
        "yaw_rate_deg_s": np.pi / np.sqrt(2),
        "roll_catch_deg": 1,
    }
    assert stroke[list(expected)].to_dict() == pytest.approx(expected, rel=0.035)


@pytest.mark.parametrize(("seed", "rate_spm", "gravity"), [(1, 17, True), (2, 26, False), (3, 42, True)])
def test_acceleration_alone_finds_every_stroke_at_any_mounting(seed, rate_spm, gravity):
    rowed = row(CAMP[:1], 30, seed, rate_spm=rate_spm, rests_after=[12])
    motion = rowed.recording.motion
    motion = replace(motion, accel_m_s2=motion.accel_m_s2 - (not gravity) * motion.accel_m_s2.mean(axis=0))
    strokes = analyse("", replace(rowed.recording, motion=motion), None, FROM_BOAT).strokes
    assert np.abs(strokes["time_s"] - rowed.truth["time_s"]).max(skipna=False) < 0.15
    assert strokes["piece"].max() == 2


def test_a_phone_that_is_turned_over_during_a_rest_still_counts(double):
    motion = double.recording.motion
    moved = motion.time_s > double.truth["time_s"][20] - 10
    accel = motion.accel_m_s2.copy()
    accel[moved] = Rotation.from_euler("xy", [110, 70], degrees=True).apply(accel[moved])
    recording = replace(double.recording, motion=Motion(motion.time_s, accel))
    assert analyse("", recording, None, FROM_BOAT).totals["strokes"] == 40


def test_waves_and_a_knock_are_no_strokes():
    time_s = np.arange(0, 60, 0.02)
    accel = np.random.default_rng(0).normal([0, 0, 9.8], 0.2, (len(time_s), 3))
    accel[:, 0] += 0.25 * np.sin(3 * time_s) + 4 * np.exp(-(((time_s - 30) / 0.15) ** 2))
    assert analyse("", Recording(Path(), "", motion=Motion(time_s, accel))).totals["strokes"] == 0


def test_a_turn_by_one_side_is_kept_out_of_the_segments(double):
    from_s, to_s = double.truth["time_s"][[8, 12]] - 0.9
    held = [
        replace(oar, angle_deg=np.where((oar.time_s > from_s) & (oar.time_s < to_s), 42, oar.angle_deg))
        if oar.side == "port"
        else oar
        for oar in double.recording.oars
    ]
    outing = analyse("", replace(double.recording, oars=tuple(held)))
    assert set(outing.strokes.loc[outing.strokes["phase"] == "turn", "stroke"]) == {9, 10, 11, 12}
    assert not outing.segments["time_s"].between(from_s, to_s).any()


def test_a_dropout_loses_its_stroke_and_no_other(double):
    lost_s = double.truth["time_s"][5] + 0.2
    oars = [
        replace(oar, angle_deg=np.where(np.abs(oar.time_s - lost_s) < 0.3, np.nan, oar.angle_deg))
        for oar in double.recording.oars[:2]
    ]
    strokes = analyse("", replace(double.recording, oars=(*oars, *double.recording.oars[2:]))).strokes
    assert set(range(1, 41)) - set(strokes.loc[strokes["seat"] == 1, "stroke"]) == {6}
    assert strokes["rate_spm"].between(28, 38).all()
    assert strokes["power_w"].min() > 200


def test_one_measured_scull_stands_for_both(double):
    whole = analyse("", double.recording).strokes
    half = replace(double.recording, oars=double.recording.oars[::2], rig=None)
    powers_w = analyse("", half, RigSettings(rigging="scull")).strokes["power_w"]
    assert powers_w.to_numpy() == pytest.approx(whole["power_w"].to_numpy(), rel=0.02)


def test_the_impeller_is_believed_until_it_fouls(double):
    (gps,) = double.recording.tracks
    water = Track(gps.time_s, True, np.where(gps.time_s < 50, gps.speed_m_s + 0.5, 0.0))
    by_gps = analyse("", double.recording).strokes.set_index(["stroke", "seat"])
    mixed = analyse("", replace(double.recording, tracks=(gps, water))).strokes.set_index(["stroke", "seat"])
    assert mixed.loc[[(10, 1), (30, 1)], "speed_source"].tolist() == ["water", "ground"]
    assert (mixed["speed_m_s"] - by_gps["speed_m_s"])[[(10, 1), (30, 1)]].tolist() == pytest.approx(
        [0.5, 0], abs=0.01
    )


@pytest.mark.parametrize(("seats", "sculling"), [(1, True), (2, True), (4, False), (8, False)])
def test_a_crew_of_n_has_the_papers_columns(seats, sculling):
    outing = analyse("", row((CAMP * 2)[:seats], 20, 0, sculling).recording)
    table = crew_segments(outing.segments)
    assert (len(BOAT), len(OAR)) == (37, 28)
    assert table.shape[1] - len(PLACE) == 74 + 56 * seats + 56 * (seats + 2)
    assert table["distance_m"].diff().mean() == pytest.approx(50, abs=5)
    second = (
        outing.strokes[outing.strokes["time_s"] > table["time_s"][1] - 0.5]
        .groupby("seat")
        .head(table["strokes"][1])
    )
    deviations = second.groupby("seat")["work_j"].std()
    assert table.loc[1, "max_std_work_j"] == pytest.approx(deviations.max())
    if seats > 1:
        assert table.loc[1, "diff1_std_work_j"] == pytest.approx(deviations[1] - deviations[seats])


def test_clocks_are_aligned_over_rests_and_never_between_strangers(double):
    assert np.abs(alignment_errors_s(double.recording, 5000.3, 1.0002)).max() < 0.01
    for seed in range(4):
        stranger = on_another_clock(row(CAMP[:2], 40, seed).recording, 0, 1)
        with pytest.raises(AlignmentError):
            with_boat_sensor(double.recording, stranger)


def test_a_flywheel_with_uneven_magnets_gives_the_drag_and_work_that_drove_it():
    inertia, drag, step_s, spin, angles, work_j = 0.1, 120e-6, 0.002, 20.0, [0.0], 0
    for time_s in np.arange(0, 30, step_s):
        torque_nm = 8 * np.sin(np.pi * (time_s % 2.5) / 0.8) * (time_s % 2.5 < 0.8)
        spin += (torque_nm - drag * spin**2) / inertia * step_s
        work_j += torque_nm * spin * step_s
        angles.append(angles[-1] + spin * step_s)
    magnets = np.arange(0, angles[-1], np.pi / 2)
    magnets += np.resize([0, 0.04, -0.03, 0.02], len(magnets))
    gaps_s = np.diff(np.interp(magnets, angles, step_s * np.arange(len(angles))))
    strokes = row_flywheel(gaps_s, 4, inertia, None, None).strokes
    assert len(strokes) == 12
    assert strokes["drag_factor"][0] == pytest.approx(120, rel=0.01)
    assert strokes["work_j"].sum() == pytest.approx(work_j, rel=0.03)


def test_the_page_of_features_is_current():
    assert reference.page() == (Path(__file__).parents[2] / "docs/rowing_features.md").read_text(), (
        "run make docs"
    )
