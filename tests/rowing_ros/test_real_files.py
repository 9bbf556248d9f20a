"""Each file of ../shared/data/rowing against its SOURCE.md."""

from dataclasses import replace

import numpy as np
import pytest
from benchmarks.rowing_truth import alignment_errors_s, vendor_errors

from rowing_ros.files.recognise import read_recording
from rowing_ros.outing import analyse
from rowing_ros.settings import FileSettings, StrokeSettings

EXPORTS = [
    ("nk_speedcoach/EmpowerSpeedCoachForce.csv", 692, 676, 6291.7, 1600.5),
    ("nk_speedcoach/impeller_empower.csv", 1140, 1107, 8000, 2929.8),
    ("nk_speedcoach/SpeedCoach2Link_interval.csv", 135, 131, 1186.2, 300),
    ("nk_speedcoach/SpdCoachAmbiguous.csv", None, 1155, 10630.6, 3348.4),
    ("nk_speedcoach/SpeedCoach2v2.12.csv", None, 106, 1000.5, 192.6),
    ("nk_speedcoach/SpeedCoach_GPS_Workout.csv", None, 1301, 14002, 3580.3),
    ("nk_speedcoach/Speedcoach2example.csv", None, 94, 751.6, 171.4),
    ("nk_speedcoach/3x250m.fit", 94, 94, 751.65, 171.4),
    ("nk_speedcoach/nk_logbook.csv", 1613, None, None, None),
    ("quiske/quiske_per_stroke_left.csv", 25, 25, 219.0, None),
    ("quiske/quiske_per_stroke_seat.csv", 55, 55, 485.0, None),
    ("quiske/quiske_per_stroke_new.csv", 139, 139, 315.3 + 615.1, None),  # two pieces
    ("erg_strokes/rp3_curve.csv", 468, 468, None, None),
    ("erg_strokes/ergdata_example.csv", 180, 180, 1992.0, 523.9),
    ("erg_strokes/PainsledForce.csv", 430, 637, 7007.8, None),
    ("erg_strokes/smartrow.csv", 878, 878, 7836, 3008),
    ("erg_strokes/boatcoach.csv", 132, 44, 499, 120),
    ("erg_strokes/EUBoatCoach.csv", 3122, 1453, 12587, 3599),
    ("erg_strokes/rowpro5.csv", None, None, 469.65, 120),
    ("erg_strokes/ergiq_pm5.fit", 1641, 873, 6163, None),
    ("pm5_ble/row100m_notifications.csv", None, 10, 100, 25),
    ("peach_eight/eight_1k.txt", 9007, 104, 1000.04, 180.12),
    ("peach_trace_only/acht_t20.csv", 3231, 20, None, 64.6),  # and a part of one at either end
    ("talos_boat_imu/100m-12-strokes-dataInput.txt", 1788, 12, None, 60.2),
]


def opened(path, **settings):
    return analyse(path.stem, read_recording(path, FileSettings(**settings)))


@pytest.mark.parametrize(("name", "rows", "strokes", "distance_m", "duration_s"), EXPORTS)
def test_an_export_has_the_rows_and_totals_of_its_source(data, name, rows, strokes, distance_m, duration_s):
    outing = opened(data / name)
    assert rows in (None, outing.recording.rows)
    assert strokes in (None, outing.totals["strokes"])
    for key, expected in (("distance_m", distance_m), ("duration_s", duration_s)):
        assert expected is None or outing.totals[key] == pytest.approx(expected, rel=0.002)
    assert outing.strokes.groupby("seat")["time_s"].diff().min() >= 0
    if "nk_speedcoach" in name and strokes:  # the rows, and not only the summary above them
        assert len(outing.strokes) == strokes
        assert outing.strokes["distance_m"].max() == pytest.approx(distance_m, rel=0.015)


@pytest.mark.parametrize(
    ("name", "per_turn", "inertia", "drag", "strokes", "distance_m"),
    [
        ("Concept2_RowErg_Session_2000meters", 6, 0.101545, None, 206, 2028.3),
        ("Merach_R50_510m", 1, 0.105, None, 50, 511.0),
        ("WRX700_2magnets", 2, 0.72, 32000, 16, 165.6),
    ],
)
def test_a_flywheel_gives_its_strokes_and_distance(data, name, per_turn, inertia, drag, strokes, distance_m):
    path = data / f"orm_flywheel/{name}.csv"
    totals = opened(path, impulses_per_turn=per_turn, inertia_kg_m2=inertia, drag_factor=drag).totals
    assert abs(totals["strokes"] - strokes) <= max(0.02 * strokes, 1)
    assert totals["distance_m"] == pytest.approx(distance_m, rel=0.03)


def test_the_eight_agrees_with_the_vendors_rows(eight):
    errors = vendor_errors(eight)
    assert errors.count().eq(824).all()
    assert errors[["catch_deg", "entry_deg", "exit_deg"]].abs().median().max() <= 0.1
    assert errors["power_share"].abs().median() <= 0.02


def test_the_eights_acceleration_alone_finds_its_catches(eight):
    alone = analyse("", eight.recording, None, StrokeSettings(strokes_from="boat")).strokes
    catches_s = eight.strokes.groupby("stroke")["time_s"].mean().to_numpy()[:103]
    assert np.abs(alone["time_s"] - catches_s).max() < 0.1


def test_the_eights_gps_agrees_with_its_impeller(eight):
    by_gps = analyse("", replace(eight.recording, tracks=eight.recording.tracks[1:]))
    assert by_gps.totals["distance_m"] == pytest.approx(999.8, rel=0.01)
    assert set(by_gps.strokes["speed_source"]) - {""} == {"ground"}
    swings = (outing.strokes["speed_range_m_s"].mean() for outing in (by_gps, eight))
    assert next(swings) == pytest.approx(next(swings), rel=0.1)


@pytest.mark.parametrize(("offset_s", "clock_rate"), [(0.86, 1.0), (-4321.007, 1.0004), (1.7e9, 0.999)])
def test_a_clock_put_between_the_eights_boat_and_oars_is_recovered(eight, offset_s, clock_rate):
    assert np.abs(alignment_errors_s(eight.recording, offset_s, clock_rate)).max() < 0.01


def test_missing_is_not_zero(data):
    no_impeller = opened(data / "peach_trace_only/acht_t20.csv")
    assert np.isnan(no_impeller.totals["distance_m"])
    assert no_impeller.strokes["speed_m_s"].isna().all()
    no_oarlock = opened(data / "nk_speedcoach/SpeedCoach_GPS_Workout.csv").strokes
    assert no_oarlock["power_w"].isna().all()
    assert np.isnan(no_oarlock["speed_m_s"][0])  # 253.97 m/s


def test_devices_values_come_in_our_units(data):
    empower = opened(data / "nk_speedcoach/impeller_empower.csv")
    assert empower.totals["ground_distance_m"] == pytest.approx(7256)
    assert empower.strokes.loc[1, ["speed_m_s", "catch_deg", "finish_slip_deg"]].tolist() == pytest.approx(
        [1.91, -46, 15]
    )
    logbook = opened(data / "nk_speedcoach/nk_logbook.csv").strokes.set_index("stroke")
    assert logbook.loc[110, ["seat", "power_w", "drive_s"]].tolist() == pytest.approx([1, 148.3, 1.17])
    last = opened(data / "pm5_ble/row100m_notifications.csv").strokes.iloc[-1]
    assert last[["power_w", "drag_factor", "peak_force_n"]].tolist() == pytest.approx(
        [191, 96, 755.8], abs=0.1
    )
    assert np.isnan(last["heart_rate_bpm"])
