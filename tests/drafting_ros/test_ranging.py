import math
from dataclasses import replace

import numpy as np
import pytest

from drafting_ros.observations import CYCLIST, Heading, Track, Tracks, Waypoint
from drafting_ros.ranging import paper
from drafting_ros.ranging.ranger import Ranger
from drafting_ros.settings import Mount, RangingSettings
from sport_core.boxes import Box
from sport_core.camera import Camera

PINHOLE = Camera(1920, 1080, 1000, 1000, 959.5, 539.5)
STRAIGHT = tuple(Waypoint(back_m, 0, -0.9, 0.04) for back_m in (0, 10, 20))
LENSES = [
    PINHOLE,
    replace(PINHOLE, distortion=(-0.2, 0.04, 0, 0, 0)),
    replace(PINHOLE, model="equidistant", distortion=(0.02, 0, 0, 0)),
]


def image_y(height_m, reach_m, tilt_rad):
    """Up from the principal point, for a camera 0.9 m high with f = 1000."""
    return 1000 * math.tan(math.atan2(height_m - 0.9, reach_m) + tilt_rad)


def track_at(
    range_m, lateral_m=0.0, camera=PINHOLE, tilt_deg=4.0, head_m=1.58, bars_m=0.97, round_wheel=True
):
    """What a perfect tracker would report."""

    def pixel(behind_edge_m, height_m):
        back, up, tilt = range_m + behind_edge_m, height_m - 0.9, math.radians(tilt_deg)
        depth = back * math.cos(tilt) - up * math.sin(tilt)
        return (
            camera.pixels([(lateral_m / depth, (-up * math.cos(tilt) - back * math.sin(tilt)) / depth)])[0]
            + 0.5
        )

    wheel_px = max(
        pixel(0.34 * (1 - math.cos(a)), 0.34 * (1 - math.sin(a)))[1] for a in np.linspace(0.9, 1.6, 20)
    )
    rows = [pixel(0.59, head_m)[1], pixel(0.34, bars_m)[1], wheel_px if round_wheel else pixel(0.34, 0)[1]]
    x_px = pixel(0.7, 0.8)[0]
    whole = Box(x_px - 20, rows[0], x_px + 20, rows[2])
    box = whole & Box(0, 0, *camera.size)
    return Track(
        1, CYCLIST, box, x_px, *(row if 0 < row < 1080 else None for row in rows), 0.5, 0.5, box != whole
    )


def measure(tracks, camera=PINHOLE, heading=None, mount=None, **settings):
    mount = mount or Mount(camera_height_m=0.9, tilt_deg=4, offset_m=1.4)
    ranger = Ranger(camera, mount, RangingSettings(**settings))
    frames = (
        ranger.update(Tracks(n * 33_333_333, n, "", heading, (track,))) for n, track in enumerate(tracks)
    )
    return [gap for frame in frames for gap in frame.gaps]


@pytest.mark.parametrize(("tilt_deg", "height_px"), [(10, 86.1976), (5, 84.9443)])
def test_the_exact_form_gives_the_worked_values(tilt_deg, height_px):
    assert paper.exact_m(1000, 0.9, 0.85, math.radians(tilt_deg), height_px) == pytest.approx(10, abs=1e-3)


@pytest.mark.parametrize("tilt_rad", [-0.15, 0, 0.2])
@pytest.mark.parametrize("reach_m", [2, 9, 25])
def test_the_papers_methods_invert_the_projection(reach_m, tilt_rad):
    bottom_px = image_y(0, reach_m, tilt_rad)
    assert paper.wheel_position_m(1000, 0.9, tilt_rad, bottom_px) == pytest.approx(reach_m)
    assert paper.exact_m(
        1000, 0.9, 1.05, tilt_rad, image_y(1.05, reach_m, tilt_rad) - bottom_px
    ) == pytest.approx(reach_m)
    assert paper.handlebar_height_m(1000, 0.9, -image_y(0, reach_m, 0)) == pytest.approx(reach_m)


def test_table_2_gives_the_known_sigma_at_the_limit():
    assert paper.handlebar_sigma_m(1000, 0.9, 0.9, 0, 900 / 8.6) == pytest.approx(0.67, abs=0.005)


def test_the_wheel_methods_sigma_matches_sampling():
    draws = np.random.default_rng(0).normal(
        (1000, 0.9, 0, -300), (25, 0.005, math.radians(1), 5), (20_000, 4)
    )
    sampled = np.std([paper.wheel_position_m(*draw) for draw in draws])
    assert paper.wheel_position_sigma_m(1000, 0.9, 0, -300) == pytest.approx(sampled, rel=0.04)


@pytest.mark.parametrize("camera", LENSES)
@pytest.mark.parametrize(("range_m", "lateral_m"), [(3, 1.5), (8, -4), (20, 0.5)])
def test_a_typical_rider_is_placed_through_any_lens(camera, range_m, lateral_m):
    gap = measure([track_at(range_m, lateral_m, camera)], camera)[0]
    assert gap.range_m == pytest.approx(range_m, rel=0.02)
    assert gap.lateral_m == pytest.approx(lateral_m, abs=0.08)
    assert gap.distance_m == pytest.approx(gap.range_m + 1.4)


@pytest.mark.parametrize(("method", "tolerance"), [("wheel", 1e-6), ("exact", 1e-6), ("paper", 0.08)])
def test_the_papers_methods_measure_to_the_tyre(method, tolerance):
    assert measure([track_at(8, round_wheel=False)], method=method)[0].range_m == pytest.approx(
        8.34, rel=tolerance
    )


def test_sitting_up_does_not_read_as_moving():
    heights_m = np.interp(np.arange(240), (90, 120), (1.38, 1.68))
    gaps = measure(
        [track_at(8, head_m=m) for m in heights_m], heading=Heading(4, 0, 0.1, 0, 0.2, 0, STRAIGHT)
    )
    assert [gap.range_m for gap in gaps[30:]] == pytest.approx([8] * 210, abs=0.3)  # one height: 9.2 to 7.5


def test_range_and_lateral_are_along_and_across_the_leaders_line():
    def on_the_bend(along_m, aside_m=0.0):
        return (100 - aside_m) * math.sin(along_m / 100), 100 - (100 - aside_m) * math.cos(along_m / 100)

    path = tuple(Waypoint(*on_the_bend(along_m), -0.9, 0.04) for along_m in range(0, 30, 3))
    back_m, right_m = on_the_bend(18.34, -1)
    gap = measure([track_at(back_m - 0.34, right_m)] * 30, heading=Heading(4, 0, 0.1, path=path))[-1]
    assert (gap.range_m, gap.lateral_m) == pytest.approx((18, -1), abs=0.08)


def test_sigma_is_true_and_its_shared_part_is_what_one_riders_errors_share():
    random, scores, sigmas = np.random.default_rng(0), [], []
    for size, posture, bicycle in np.exp(random.normal(0, (0.05, 0.055, 0.04), (80, 3))):
        track = track_at(8, head_m=1.58 * size * posture, bars_m=0.97 * size * bicycle)
        gap = measure([track] * 15)[-1]
        scores.append((gap.range_m - 8) / gap.sigma_m)
        sigmas.append(gap.shared_sigma_m / gap.sigma_m)
    assert np.std(scores) == pytest.approx(1, abs=0.2)
    assert min(sigmas) > 0.95


def test_a_tucked_riders_height_is_learnt_from_the_horizon_though_the_mount_slipped():
    tucked = [track_at(6.6, tilt_deg=6, head_m=1.38, bars_m=0.9)] * 60
    gap = measure(tucked, heading=Heading(6, 0, 0.1, path=STRAIGHT))[-1]
    assert gap.range_m == pytest.approx(6.6, abs=0.25)  # one fixed height reads 7.6 m


@pytest.mark.parametrize("range_m", [0.3, 0.6, 0.9, 1.2])
def test_a_box_cut_by_the_edge_does_not_read_as_distant(range_m):
    track = track_at(range_m, tilt_deg=0)
    assert track.cut
    gap = measure([track], mount=Mount(camera_height_m=0.9, tilt_deg=0))[0]
    assert gap.range_m == pytest.approx(range_m, abs=min(0.5, 2 * gap.sigma_m))


def test_the_filter_calms_jitter_and_keeps_up_with_a_pass():
    true_m = 12 - np.arange(150) / 30
    noisy_m = true_m * np.random.default_rng(0).normal(1, 0.015, 150)
    measured_m = np.array([gap.range_m for gap in measure(map(track_at, noisy_m))])
    assert np.abs(measured_m - true_m)[30:].mean() < 0.5 * np.abs(noisy_m - true_m).mean()


def test_what_is_assumed_widens_sigma():
    level = [track_at(6, tilt_deg=0)]
    given = Mount(camera_height_m=0.9, tilt_deg=0, offset_m=1.4)
    sigmas = [
        measure(level, camera, Heading(0, 0, 0.1, path=STRAIGHT), mount)[0].sigma_m
        for camera, mount in [
            (PINHOLE, given),
            (PINHOLE, Mount()),
            (replace(PINHOLE, calibrated=False), Mount()),
        ]
    ]
    assert sigmas[0] < 0.8 * sigmas[1] < 0.8 * sigmas[2]
