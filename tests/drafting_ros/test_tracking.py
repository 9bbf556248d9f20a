"""The tracker alone: its detections are made from the renderer's truth."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np
import pytest

from drafting_ros.motion import Spot
from drafting_ros.observations import CYCLIST, UNCONFIRMED, Detection, Detections
from drafting_ros.ranging.ranger import Ranger
from drafting_ros.settings import Mount, RangingSettings
from drafting_ros.simulation.renderer import Renderer
from drafting_ros.simulation.scenario import Scenario
from drafting_ros.tracking.dsst import Dsst
from drafting_ros.tracking.health import PictureHealth
from drafting_ros.tracking.tracker import Tracker
from helpers import texture
from sport_core.boxes import Box
from sport_core.pictures import BgrPicture, Frame


def detection_of(truth, bicycle=0.9, motorbike=0.0, person=True):
    box, height = truth.box, truth.box.height_px
    body = Box(box.left_px, box.top_px, box.right_px, box.bottom_px - 0.11 * height)
    vehicle = Box(box.left_px, box.top_px + 0.39 * height, box.right_px, box.bottom_px)
    return Detection(
        body if person else None, vehicle if bicycle or motorbike else None, bicycle, motorbike, 1.0
    )


def ride(duration_s, paths, detect=lambda frame, truth: detection_of(truth), every=10, **scenario):
    """Yields the truth and the tracks of each frame, at 15 fps with a detection now and then."""
    actors = [{"path": path} for path in paths]
    scenario = Scenario(
        duration_s=duration_s, rate_hz=15, width_px=640, height_px=360, hfov_deg=60, actors=actors, **scenario
    )
    renderer, tracker = Renderer(scenario), Tracker(scenario.camera(), Mount(camera_height_m=0.9))
    for index in range(scenario.frame_count):
        frame, truths = renderer.render(index)
        found = [detect(index, truth) for truth in truths if truth.visible > 0.7 and index % every == 0]
        yield (
            truths,
            tracker.update(frame, Detections(frame.stamp_ns, index, True, (), tuple(filter(None, found)))),
        )


def names_by_actor(frames):
    names = defaultdict(set)
    for truths, tracks in frames:
        for track in tracks.tracks:
            best = max(truths, key=lambda truth: truth.box.iou(track.box), default=None)
            names[best.actor if best and best.box.iou(track.box) > 0.3 else None].add(track.rider)
    return dict(names)


def test_dsst_recovers_a_known_shift_and_zoom():
    gray = texture(400, 400, grain=10)[..., 0]
    spot = Spot(200, 200, 120)
    dsst = Dsst(gray, spot, aspect=0.4)
    warp = cv2.getRotationMatrix2D((199.5, 199.5), 0, 1.06) + np.array([[0, 0, 7.5], [0, 0, -4.2]])
    moved = cv2.warpAffine(gray, warp, (400, 400))
    found, match = dsst.locate(moved, spot)
    assert dsst.rescale(moved, dsst.rescale(moved, found)[0])[0] == pytest.approx(
        (207.5, 195.8, 127.2), abs=1.5
    )
    assert match > 2 * dsst.locate(texture(400, 400, seed=1, grain=10)[..., 0], spot)[1]


def test_a_closing_rider_is_carried_through_three_seconds_of_misses():
    for truths, tracks in ride(3, [[(0, 12, 0), (3, 7, 1)]], every=1000):
        (track,) = tracks.tracks
        assert track.box.height_px == pytest.approx(truths[0].box.height_px, rel=0.07)
        assert track.box.iou(truths[0].box) > 0.6


def test_a_track_that_is_never_confirmed_again_ends():
    assert not list(ride(5, [[(0, 8, 0)]], every=1000))[-1][1].tracks


@pytest.mark.parametrize("seed", range(3))
def test_identities_survive_an_occlusion(seed):
    paths = [[(0, 7, 1.0), (5, 7, -1.0)], [(0, 10, -0.8), (5, 10, 0.8)]]
    frames = list(ride(5, paths, seed=seed))
    assert min(truths[1].visible for truths, _ in frames) < 0.3
    assert names_by_actor(frames[:15] + frames[-15:]) == {0: {1}, 1: {2}}


def test_an_identity_does_not_pass_to_whoever_takes_the_place():
    paths = [[(2, 8, 0), (2.01, 500, 0)], [(2.5, 500, 0), (2.51, 8, 0)]]
    names = names_by_actor(ride(5, paths, seed=4))
    assert names[0].isdisjoint(names[1])


def test_a_rider_who_has_passed_leaves_no_track_behind():
    frames = list(ride(5, [[(0, 6, 1.1), (5, -2, 1.1)]]))
    gone = next(index for index, (truths, _) in enumerate(frames) if not truths)
    assert not any(tracks.tracks for _, tracks in frames[gone + 8 :])


@pytest.mark.parametrize(
    ("scores", "kind"),
    [
        pytest.param(
            lambda frame: (0.9 * (frame % 20 == 10), 0), CYCLIST, id="a bicycle in a quarter of the looks"
        ),
        pytest.param(lambda frame: (0, 0), UNCONFIRMED, id="on foot"),
        pytest.param(lambda frame: (0.4, 0.9), UNCONFIRMED, id="a motorbike"),
        pytest.param(
            lambda frame: (0.9, 0.8 * (frame % 20 == 0)), UNCONFIRMED, id="a motorbike now and then"
        ),
        pytest.param(lambda frame: (0.3 * (frame == 0), 0), UNCONFIRMED, id="one doubtful bicycle"),
        pytest.param(lambda frame: (0.99 * (frame == 10), 0), UNCONFIRMED, id="passed a parked bicycle"),
    ],
)
def test_the_whole_track_decides_who_is_a_cyclist(scores, kind):
    frames = list(ride(3, [[(0, 7, 0)]], lambda frame, truth: detection_of(truth, *scores(frame)), every=5))
    assert [track.kind for track in frames[-1][1].tracks] == [kind]


def test_the_boxes_of_a_one_class_model_are_tracked_and_measured():
    frames = list(
        ride(3, [[(0, 9, 0.4), (3, 8, 0.4)]], lambda frame, truth: detection_of(truth, person=False))
    )
    camera = Scenario(width_px=640, height_px=360, hfov_deg=60).camera()
    ranger = Ranger(camera, Mount(camera_height_m=0.9, tilt_deg=3), RangingSettings())
    (gap,) = [ranger.update(tracks) for _, tracks in frames][-1].gaps
    assert (gap.rider, gap.kind) == (1, CYCLIST)
    assert gap.distance_m == pytest.approx(8, abs=0.47)


def test_the_tyre_is_found_to_a_pixel_though_the_detectors_box_ends_at_the_feet():
    def short(frame, truth):
        whole = detection_of(truth)
        return replace(whole, vehicle=replace(whole.vehicle, bottom_px=whole.person.bottom_px + 1))

    frames = list(ride(3, [[(0, 8, 0.1)]], short))[15:]
    errors_px = [tracks.tracks[0].ground_px - truths[0].box.bottom_px for truths, tracks in frames]
    assert np.abs(errors_px).mean() < 0.5


def test_a_wheel_seen_from_the_side_is_a_ruler_and_one_seen_head_on_is_not():
    frames = list(ride(4, [[(0, 5.4, 1.6)], [(0, 5.4, 0)]], distortion=[0, 0, 0, 0]))
    wheels_px = {
        rider: [t.wheel_px for _, tracks in frames for t in tracks.tracks if t.rider == rider and t.wheel_px]
        for rider in (1, 2)
    }
    assert np.median(wheels_px[1]) == pytest.approx(554.3 * 0.672 / 4.336, rel=0.03)
    assert not wheels_px[2]


def test_whoever_keeps_up_with_the_bike_needs_fewer_sightings_of_a_bicycle():
    def kind(speed_m_s):
        def faint(frame, truth):
            return detection_of(truth, bicycle=0.6 * (frame % 20 == 10))

        return list(ride(5, [[(0, 16, 0)]], faint, speed_m_s=speed_m_s))[-1][1].tracks[0].kind

    assert (kind(4), kind(10)) == (UNCONFIRMED, CYCLIST)


def test_frozen_and_dark_pictures_are_faults():
    def faults(pictures):
        health = PictureHealth()
        return [
            health.fault(Frame(n * 100_000_000, BgrPicture(picture))) for n, picture in enumerate(pictures)
        ]

    assert set(faults([texture(seed=n // 2) for n in range(20)])) == {""}
    assert faults([texture()] * 7 + [texture(seed=1)])[-2:] == ["frozen", ""]
    assert faults([texture() // 40]) == ["dark or covered"]


def test_a_rider_who_closes_fast_and_stops_short_does_not_go_on_growing():
    frames = ride(5, [[(0, 12, 0.3), (3, 4.3, 0.3), (5, 7, 0.3)]], every=20)
    ratios = [tracks.tracks[0].box.height_px / truths[0].box.height_px for truths, tracks in frames]
    assert (max(ratios) < 1.25, ratios[-1]) == (True, pytest.approx(1, abs=0.05))
