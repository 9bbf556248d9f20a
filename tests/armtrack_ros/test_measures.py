"""The stages after the network, on exact joints."""

import math
from dataclasses import asdict, replace

import numpy as np
import pytest

from armtrack_ros import body
from armtrack_ros.actions import ActionMeter
from armtrack_ros.curves import curves
from armtrack_ros.evaluation import read_arms, scores
from armtrack_ros.following import Sighting
from armtrack_ros.messages import ACTIONS, POSES
from armtrack_ros.pipeline import Clip
from armtrack_ros.registration import View, mapped, register_points
from armtrack_ros.simulation.athlete import CYCLE_S, Action
from armtrack_ros.simulation.film import DISTANCE_M, FOCAL_PX, Film
from armtrack_ros.skeleton import arms_over_time
from armtrack_ros.tracking import ArmTracker
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError


def keypoints_of(film):
    points = np.zeros((len(film.times_s), 17, 3))
    for row, time_s in zip(points, film.times_s, strict=True):
        for throwing in (False, True):
            joints = film.seen(film.athlete.arm(time_s, throwing)[:3], time_s)[:, :2]
            row[body.ARMS[int(throwing != film.mirrored)]] = np.column_stack([joints, np.ones(3)])
    return points


def clip_of(film):
    stature_px, tracker, meter = (
        film.athlete.stature_m * FOCAL_PX / DISTANCE_M,
        ArmTracker(None),
        ActionMeter(),
    )
    poses = []
    for time_s, points in zip(film.times_s, keypoints_of(film), strict=True):
        poses += tracker.add(Sighting(to_ns(time_s), np.zeros(2), 1, points, stature_px=stature_px))
    poses = [replace(pose, outlined=True) for pose in poses + tracker.finish()]
    return Clip(poses, [action for pose in poses if (action := meter.update(pose))])


def test_every_delivery_of_a_long_clip_is_found_and_every_frame_answered_once():
    film = Film(action=Action(0.95, 10, 0, repeats=True), duration_s=12, rate_hz=30)
    clip = clip_of(film)
    assert [pose.stamp_ns for pose in clip.poses] == list(map(to_ns, film.times_s))
    assert [to_s(a.stamp_ns) for a in clip.actions] == pytest.approx(0.97 + CYCLE_S * np.arange(5), abs=0.04)
    assert np.nanmax(abs(np.diff(curves(clip)["upper_arm_deg"]))) < 60


@pytest.mark.parametrize(
    ("true_deg", "rate_hz", "off_side_deg", "screening"),
    [
        (3, 120, 0, "below limit"),
        (30, 120, 0, "above limit"),
        (15, 120, 0, "cannot tell"),
        (35, 120, 30, "above limit"),
        (8, 30, 0, "cannot tell"),
    ],
)
def test_the_interval_holds_the_true_extension(true_deg, rate_hz, off_side_deg, screening):
    (action,) = clip_of(Film(1, Action(0.6, true_deg), rate_hz=rate_hz, off_side_deg=off_side_deg)).actions
    assert action.extension_low_deg <= true_deg <= action.extension_high_deg
    assert action.screening == screening


def test_a_mirror_changes_only_the_arm_and_the_direction():
    one, other = (clip_of(Film(mirrored=mirrored)) for mirrored in (False, True))
    mirrored = asdict(other.actions[0]) | {"arm": "right", "forward": 1}
    assert (other.arm, other.actions[0].forward) == ("left", -1)
    assert mirrored == pytest.approx(asdict(one.actions[0]), nan_ok=True, abs=1e-3)
    for name, values in curves(one).items():
        assert curves(other)[name] == pytest.approx(values, abs=1e-3)


def test_wrist_speed_is_that_of_the_rendered_wrist():
    film = Film(rate_hz=240)
    (action,) = clip_of(film).actions
    true_px_s = np.linalg.norm(film.arm_px(0.601)[2] - film.arm_px(0.599)[2]) / 0.002
    assert action.wrist_speed_px_s == pytest.approx(true_px_s, rel=0.1)


def test_swaps_are_repaired_short_gaps_bridged_and_long_ones_left_empty():
    film = Film(duration_s=1.6, rate_hz=30)
    true = keypoints_of(film)
    seen = true.copy()
    for frame in (3, 9, 10, 11):
        seen[frame, body.ARMS] = true[frame, body.ARMS[::-1]]
    seen[17, 10] = seen[32:42, 9] = 0
    arms = arms_over_time(np.array(film.times_s), seen, np.zeros(len(seen)), 200)
    errors_px = np.linalg.norm((arms - true[:, body.ARMS])[..., :2], axis=-1)
    assert errors_px[:14].max() < 4
    assert errors_px[17, 1, 2] < 10
    assert 0 < arms[17, 1, 2, 2] <= 0.5
    assert not arms[32:42, 0, 2, 2].any()


def test_messages_carry_everything():
    clip = clip_of(Film())
    for codec, value in ((POSES, clip.poses[36]), (ACTIONS, clip.actions[0])):
        assert repr(codec.decode(codec.encode(value))) == repr(value)


def test_scores_equal_their_closed_forms(tmp_path):
    path = tmp_path / "labels.csv"
    names = "Frame;Shoulder X (px);shoulder_y_px;elbow_x_px;elbow_y_px;wrist_x_px;wrist_y_px"
    path.write_text(f"my labels\n{names}\n0;0;0;50;0;100;0\n\n1;0;0;50;0;100;0\n2;;;;;;\n")
    labels = read_arms(path)
    figures = scores(labels, {0: labels[0] + (4, 0), 2: labels[0]})
    assert figures["overlap_percent"] == pytest.approx(100 * (120 / 128) / 2)
    assert [figures[name] for name in ("centre_error_px", "wrist_error_px")] == [4, 4]
    assert [figures[name] for name in ("false_alarm_rate", "found_rate")] == [0.5, 0.5]
    path.write_text(f"{names}\n0;0;0;50;0;100;0\n0;0;0;50;0;100;0\n")
    with pytest.raises(InputError, match="line 3: each frame"):
        read_arms(path)


@pytest.mark.parametrize(("step_m", "kind"), [(0, "homography"), (2, "essential")])
def test_registration_tells_a_turn_from_a_step(step_m, kind):
    world = np.random.default_rng(0).uniform((-4, -2, 6), (4, 2, 25), (200, 3))
    sine, cosine = math.sin(math.radians(8)), math.cos(math.radians(8))
    moved = world @ np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]]) + (step_m, 0, 0)
    theirs, ours = (712 * points[:, :2] / points[:, 2:] + (480, 270) for points in (world, moved))
    views = [View(np.zeros((540, 960, 3), np.uint8), points[0], 200, 1) for points in (ours, theirs)]
    fit = register_points(ours, theirs, *views)
    assert fit.kind == kind
    assert mapped(fit.matrix, ours[0]) == pytest.approx(theirs[0], abs=0.1)
    assert kind == "homography" or fit.turn_deg == pytest.approx(8, abs=0.2)
