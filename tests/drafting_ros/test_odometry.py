"""The leader's own motion, against the renderer's road."""

from dataclasses import replace

import numpy as np
import pytest

from drafting_ros.axes import road_axes, roll_deg
from drafting_ros.odometry.odometer import Odometer
from drafting_ros.settings import Mount
from drafting_ros.simulation.instruments import readings
from drafting_ros.simulation.renderer import Renderer
from drafting_ros.simulation.scenario import Scenario
from sport_core.pictures import BgrPicture
from sport_core.sensors import Fix, ImuSample, SensorLog


def ride(duration_s, sensors=(), fog_from_s=1e9, turned=lambda reading: reading, **scenario):
    """The renderer, and the heading and leader after the last frame. The mount's tilt is not given."""
    fields = {"rate_hz": 7.5, "width_px": 640, "height_px": 360, "tilt_drift_deg": 0}
    renderer = Renderer(Scenario(duration_s=duration_s, **fields | scenario))
    odometer, log = Odometer(renderer.camera, Mount(camera_height_m=0.9)), SensorLog()
    for reading in readings(renderer) if sensors else ():
        if isinstance(reading, sensors):
            log.add(turned(reading))
    for index in range(renderer.scenario.frame_count):
        frame, _ = renderer.render(index)
        if frame.stamp_ns >= fog_from_s * 1e9:
            frame = replace(frame, picture=BgrPicture(np.full((360, 640, 3), 180, np.uint8)))
        result = odometer.update(replace(frame, readings=log.take(frame.stamp_ns)), [])
    return renderer, *result


def errors(renderer, heading, back_m):
    """Of the path to the right and upward, in metres, and of the roll."""
    scenario = renderer.scenario
    time_s = (scenario.frame_count - 1) / scenario.rate_hz
    to_road, lean_rad = renderer.to_road(time_s, not scenario.stabilised), renderer.road.lean_rad(time_s)
    true_m = renderer.road.line(time_s).place(back_m, 0)[0] - 0.9 * np.array(
        [0, np.sin(lean_rad), np.cos(lean_rad)]
    )
    true_m = road_axes(heading.tilt_deg, heading.yaw_deg, heading.roll_deg) @ to_road.T @ true_m
    back, right, up = np.array([(p.back_m, p.right_m, p.up_m) for p in heading.path]).T
    roll = heading.roll_deg - roll_deg(to_road[2], heading.tilt_deg, heading.yaw_deg)
    return np.interp(true_m[0], back, right) - true_m[1], np.interp(true_m[0], back, up) - true_m[2], roll


@pytest.mark.parametrize(("tilt_deg", "yaw_deg", "roll", "speed_m_s"), [(-4, 3, -3, 14), (7, -2, 2, 3.5)])
def test_the_picture_gives_the_mounts_angles_and_the_speed(tilt_deg, yaw_deg, roll, speed_m_s):
    _, heading, leader = ride(4, tilt_deg=tilt_deg, yaw_deg=yaw_deg, roll_deg=roll, speed_m_s=speed_m_s)
    assert (heading.tilt_deg, heading.yaw_deg) == pytest.approx((tilt_deg, yaw_deg), abs=0.4)
    assert heading.roll_deg == pytest.approx(roll, abs=0.8)
    assert leader.speed_m_s == pytest.approx(speed_m_s, rel=0.05)


@pytest.mark.parametrize(
    "road",
    [
        pytest.param({"bends": [(0, 9, 100)]}, id="a bend that puts the follower 1.6 m off the axis"),
        pytest.param({"crests": [(0, 9, 600)]}, id="a crest that puts them 0.27 m lower"),
        pytest.param({"knocks": [(4.2, 3)]}, id="a mount that has just slipped"),
    ],
)
def test_the_path_18_m_back_is_the_one_that_was_ridden(road):
    renderer, heading, _ = ride(5, **road)
    assert (np.abs(errors(renderer, heading, 18)) < (0.25, 0.06, 0.8)).all()


def test_a_camera_that_only_shakes_stands_still_and_gives_no_tilt():
    _, heading, leader = ride(2, speed_m_s=0)
    assert (heading, leader.speed_m_s) == (None, 0)


def test_shadows_that_keep_pace_under_a_distant_horizon_are_no_standstill():
    actors = [{"path": [(0, 6.5, 0.7)]}]
    renderer = Renderer(
        Scenario(rate_hz=7.5, width_px=640, height_px=360, vibration_deg=0, sun_deg=(0, 20), actors=actors)
    )
    odometer, distance = (
        Odometer(renderer.camera, Mount(camera_height_m=0.9, tilt_deg=3)),
        renderer.render(0)[0],
    )
    for index in range(12):
        frame, truths = renderer.render(index)
        frame.picture.bgr[:200] = distance.picture.bgr[:200]
        _, leader = odometer.update(frame, [truths[0].box])
    assert leader.speed_m_s == pytest.approx(10, rel=0.05)


def test_a_blank_picture_is_an_unknown_speed_and_not_a_standstill():
    assert ride(4, fog_from_s=1)[2].speed_m_s is None


def test_without_scenery_gravity_gives_tilt_and_roll_and_the_gps_the_speed():
    _, heading, leader = ride(4, (ImuSample, Fix), fog_from_s=0, tilt_deg=8, roll_deg=-4)
    assert (heading.tilt_deg, heading.roll_deg) == pytest.approx((8, -4), abs=1.3)
    assert leader.speed_m_s == pytest.approx(10, abs=0.6)
    assert leader.latitude_deg == pytest.approx(50 + 30 / 111_195, abs=2e-5)


def test_the_gyroscope_follows_a_bend_that_the_picture_does_not_show():
    renderer, heading, _ = ride(7, (ImuSample, Fix), fog_from_s=4, bends=[(4, 9, 100)])
    right_m, _, roll = errors(renderer, heading, 15)
    assert abs(right_m) < 0.35
    assert abs(roll) < 1.5


@pytest.mark.parametrize(
    "how",
    [
        pytest.param({"stabilised": True, "vibration_deg": 0.5}, id="stabilised footage"),
        pytest.param({"turned": lambda s: s._replace(turn_rad_s=s.turn_rad_s[::-1])}, id="other axes"),
    ],
)
def test_a_gyroscope_that_the_picture_contradicts_is_not_used(how):
    renderer, heading, _ = ride(4, (ImuSample,), **how)
    assert (np.abs(errors(renderer, heading, 15)) < (0.2, 0.05, 0.8)).all()
    assert not ride(5, (ImuSample,), fog_from_s=4, **how)[1].path
