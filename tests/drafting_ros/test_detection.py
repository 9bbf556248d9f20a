import itertools

import pytest

from drafting_ros.detection.detector import APPETITES
from drafting_ros.detection.pairing import Vocabulary, pair, seat_fit
from drafting_ros.detection.planner import BANDS, Planner, band_look
from drafting_ros.observations import Detection
from drafting_ros.settings import Mount
from drafting_ros.simulation.renderer import Renderer
from drafting_ros.simulation.scenario import Scenario
from helpers import EPOCH_NS
from sport_core.boxes import Box
from sport_core.camera import Camera
from sport_core.errors import InputError
from sport_core.models.objects import Found

WORDS = Vocabulary.of({0: "Person", 1: "bicycle", 2: "car", 3: "motorcycle"}, "model")
RIDER, BICYCLE = Box(100, 100, 160, 250), Box(108, 170, 152, 270)
CAMERA = Camera.from_hfov(1920, 1080, 85)


def test_a_bicycle_goes_to_the_person_who_sits_on_it():
    beside, torso = Box(150, 95, 205, 270), Box(105, 105, 155, 180)
    found = [Found(0, 0.99, beside), Found(0, 0.98, RIDER), Found(1, 0.9, BICYCLE), Found(0, 0.8, torso)]
    assert [(d.person, d.vehicle) for d in pair(found, WORDS, 0.7, 1)] == [(beside, None), (RIDER, BICYCLE)]


def test_a_parked_bicycle_is_nobodys():
    far_behind = Box(120, 120, 140, 175)
    assert [d.vehicle for d in pair([Found(0, 0.9, far_behind), Found(1, 0.9, BICYCLE)], WORDS, 0.7, 1)] == [
        None
    ]


def test_a_motorbike_is_scored_apart():
    (detection,) = pair([Found(0, 0.9, RIDER), Found(3, 0.8, BICYCLE)], WORDS, 0.7, 1)
    assert (detection.bicycle_score, detection.motorbike_score) == (0, 0.8)


def test_a_one_class_model_boxes_bicycles_unless_its_class_is_person():
    assert pair([Found(0, 0.8, BICYCLE)], Vocabulary.of({0: "tri-bike"}, ""), 0.3, 1) == [
        Detection(None, BICYCLE, 0.8, 0, 1)
    ]
    assert not Vocabulary.of({0: "person"}, "").bicycle
    with pytest.raises(InputError, match=r"pets.pt: has no class"):
        Vocabulary.of({0: "cat", 1: "dog"}, "pets.pt")


@pytest.mark.parametrize(
    ("lens", "distortion"), [("plumb_bob", [-0.15, 0.02, 0, 0]), ("equidistant", [0, 0, 0, 0])]
)
@pytest.mark.parametrize("slip_deg", [-2, 2])
def test_the_sweeps_hold_every_rider_of_their_band(lens, distortion, slip_deg):
    for nearest_m, farthest_m, _ in BANDS:
        places = itertools.product((nearest_m, farthest_m), (-1.5, 0, 1.5))
        actors = [{"path": [(0, range_m + 1.4, aside_m)], "stature_m": 1.9} for range_m, aside_m in places]
        scenario = Scenario(
            width_px=640,
            height_px=360,
            lens=lens,
            distortion=distortion,
            tilt_deg=5 + slip_deg,
            actors=actors,
        )
        look = band_look(scenario.camera(), Mount(tilt_deg=5), nearest_m, farthest_m, rider_px=50)
        truths = Renderer(scenario).render(0)[1]
        assert len(truths) == 6
        assert min(truth.box.share_inside(look.region) for truth in truths) > 0.99
        assert min(truth.box.height_px for truth in truths) * look.scale > 42


def looks(stamps_ns, indices=None):
    planner = Planner(CAMERA, Mount(tilt_deg=2), APPETITES["detr"], 1.0, True)
    riders = [
        Detection(Box(x, 420, x + 60, 570), Box(x + 8, 490, x + 52, 590), 0.9, 0, 1)
        for x in range(500, 1400, 100)
    ]
    made = []
    for index, stamp_ns in zip(indices or itertools.count(), stamps_ns, strict=False):
        planner.begin(stamp_ns, index)
        while look := planner.next_look(stamp_ns):
            planner.learn(stamp_ns, look, [r for r in riders if r.box.share_inside(look.region) > 0.99], [])
            made.append((index, look.region, look.area_px + APPETITES["detr"].overhead_px))
    return made


@pytest.mark.parametrize("rate_hz", [5, 30, 120])
def test_a_crowd_costs_the_budget_at_any_frame_rate(rate_hz):
    spent_px = sum(cost for *_, cost in looks([round(n * 1e9 / rate_hz) for n in range(30 * rate_hz)]))
    assert spent_px / 30 == pytest.approx(APPETITES["detr"].budget_px_per_s, rel=0.08)


def test_the_plan_does_not_depend_on_where_the_clock_starts():
    stamps_ns = [round(n * 1e9 / 29.97) for n in range(300)]
    assert looks(stamps_ns) == looks([EPOCH_NS + stamp_ns for stamp_ns in stamps_ns])


def test_dropped_frames_take_their_budget_with_them():
    kept = range(0, 900, 3)
    spent_px = sum(cost for *_, cost in looks([round(n * 1e9 / 30) for n in kept], kept))
    assert spent_px / 30 < 0.42 * APPETITES["detr"].budget_px_per_s


def test_a_bicycle_as_wide_as_the_road_is_nobodys():
    person = Box(688, 256, 745, 384)
    assert seat_fit(person, Box(650, 316, 790, 400)) > 0 == seat_fit(person, Box(279, 316, 1274, 569))
