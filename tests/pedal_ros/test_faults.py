from dataclasses import replace

import numpy as np
import pytest

from pedal_rides import (
    BRAKE_NM,
    EPOCH_NS,
    STIFF,
    cyclus2_readings,
    imu_samples,
    marker_samples,
    ridden,
    scene_of,
    score_db,
)
from pedal_ros.brake import BrakeLog
from pedal_ros.faults import Fault
from pedal_ros.live import LiveTorque
from pedal_ros.pipeline import measure
from pedal_ros.simulation.sensors import Rig


def between(ride, start_s, end_s):
    return (ride.time_s >= start_s) & (ride.time_s < end_s)


def power_log(scene):
    """As a trainer sends it: whole watts, half rpm, once a second."""
    time_s = scene.times_s(1)[1:]
    state, unknown = scene.truth(time_s), time_s * np.nan
    rate_rad_s = state.angle_rad - scene.truth(time_s - 1).angle_rad
    return BrakeLog(
        time_s,
        unknown,
        unknown,
        np.round(state.brake_nm * rate_rad_s),
        np.round(rate_rad_s * 60 / np.pi) / 2,
        unknown,
    )


@pytest.mark.parametrize("coast_s", [(15, 15.8), (14, 18)])
def test_coasting_has_no_torque_and_the_rest_keeps_it(coast_s):
    scene = scene_of(coast_s=coast_s)
    ride = ridden(scene)
    assert set(ride.faults[between(ride, *coast_s)]) == {Fault.COASTING}
    assert np.isnan(ride.torque_nm[between(ride, *coast_s)]).all()
    assert np.isfinite(ride.torque_nm[~between(ride, 12, 23)]).all()
    assert score_db(scene, ride.time_s, ride.torque_nm) > 23


@pytest.mark.parametrize("teeth", [12, 15])
def test_there_is_no_torque_after_a_gear_shift(teeth):
    scene = scene_of(shifts=((15, 50 / teeth),))
    ride = ridden(scene)
    assert np.isfinite(ride.torque_nm[between(ride, 0, 13.5)]).all()
    assert np.isnan(ride.torque_nm[between(ride, 14.8, 30)]).all()
    assert ride.revolutions()[-1].fault == "gear_shift"
    assert ride.revolutions()[-1].cadence_rpm == pytest.approx(80, abs=4)


def test_an_uneven_rider_is_no_gear_shift():
    assert not ridden(scene_of(cadence_rpm=60, stroke_spread=0.12, cadence_swing=0.08)).faults.any()


def test_a_trainer_that_holds_power_gives_no_torque_and_one_that_holds_torque_does():
    regulated, steady = (scene_of(holds_power=holds, cadence_swing=0.06) for holds in (True, False))
    assert set(measure(regulated.markers(), power_log(regulated), STIFF).faults) == {Fault.CONSTANT_POWER}
    ride = measure(steady.markers(), power_log(steady), STIFF)
    assert not ride.faults.any()
    assert score_db(steady, ride.time_s, ride.torque_nm) > 25


def test_a_log_speaks_only_for_its_own_time_gear_and_steady_settings():
    scene, time_s = scene_of(), np.arange(0, 24, 0.5)
    unknown, force_n = time_s * np.nan, np.where(time_s < 8, 150.0, 200.0)
    ride = measure(
        scene.markers(),
        BrakeLog(time_s, unknown, force_n, unknown, unknown, np.where(time_s < 16, 8.1, 7)),
        STIFF,
    )
    at = dict(zip(ride.time_s.round(2), ride.faults, strict=True))
    assert [at[s] for s in (4, 7.8, 12, 20)] == [0, Fault.BRAKE_CHANGING, 0, Fault.GEAR_SHIFT]
    assert np.mean(ride.torque_nm[between(ride, 9, 15)]) == pytest.approx(35.2, abs=1)
    short = measure(
        scene.markers(), BrakeLog(time_s[:16], unknown[:16], force_n[:16], *[unknown[:16]] * 3), STIFF
    )
    assert set(short.faults[between(short, 11, 30)]) == {Fault.BRAKE_UNKNOWN}


def test_unseen_time_has_neither_torque_nor_cadence():
    scene = scene_of()
    track = scene.markers()
    ride = ridden(
        scene,
        track=replace(track, pedal=np.where((np.abs(track.time_s - 15) < 2)[:, None], np.nan, track.pedal)),
    )
    assert np.isnan([ride.torque_nm, ride.cadence_rpm])[:, between(ride, 13.1, 16.9)].all()
    assert np.isfinite(ride.torque_nm[~between(ride, 12.9, 17.1)]).all()
    assert set(ridden(scene_of(Rig(rate_hz=8))).faults) == {Fault.TOO_FEW_FRAMES}


def told_live(samples, brake_nm=BRAKE_NM):
    live, told = LiveTorque(brake_nm, STIFF), []
    for sample in sorted(samples, key=lambda sample: sample.stamp_ns):
        if hasattr(sample, "device"):
            live.hear(sample)
        else:
            told += [(sample.stamp_ns, revolution) for revolution in live.update(sample)]
    return told


def test_live_tells_each_revolution_once_and_before_the_next_is_over():
    scene = scene_of(duration_s=12, asymmetry_percent=20)
    told = told_live(imu_samples(scene) + cyclus2_readings(scene), None)
    ends_rad = scene.truth(np.array([(r.stamp_ns - EPOCH_NS) / 1e9 for _, r in told])).angle_rad
    assert np.diff(ends_rad)[3:] == pytest.approx(2 * np.pi, abs=0.1)
    assert len(told) >= 13
    assert max(at_ns - r.stamp_ns for at_ns, r in told[3:]) < 0.75e9
    assert np.mean([r.asymmetry_percent for _, r in told[4:]]) == pytest.approx(20, abs=4)
    assert np.mean([r.power_w for _, r in told[4:]]) == pytest.approx(221, rel=0.05)


def test_live_remembers_a_shift_that_has_left_its_window(monkeypatch):
    monkeypatch.setattr("pedal_ros.live.WINDOW_NS", 7 * 10**9)
    told = told_live(marker_samples(scene_of(duration_s=20, shifts=((7, 50 / 15),))))
    before, after = (
        [r for _, r in told if low < (r.stamp_ns - EPOCH_NS) / 1e9 < high] for low, high in ((4, 6), (7, 20))
    )
    assert all(r.torque_nm for r in before)
    assert not any(r.torque_nm for r in after)
    assert after[-1].fault == "gear_shift"
