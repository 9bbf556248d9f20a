import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drafting_ros.observations import CYCLIST, PERSON, UNCONFIRMED, Gap, Gaps
from drafting_ros.rules import load_rule
from drafting_ros.verdict import Judge, SuccessRun, run_length, zone_probability
from sport_core.boxes import Box
from sport_core.errors import InputError

RULE = load_rule("10m20s")


def gap(distance_m, lateral_m=0.0, kind=CYCLIST, rider=1):
    return Gap(rider, kind, Box(0, 0, 1, 1), distance_m - 1.4, lateral_m, distance_m, 0.4, 0.15)


def calls(seen, duration_s, rate_hz=30, fault=lambda time_s: ""):
    """`seen` gives the gaps at a time. Returns (rider, start_s, decided_s) of each call."""
    judge, made = Judge(RULE), []
    for frame in range(round(duration_s * rate_hz)):
        time_s = frame / rate_hz
        made += judge.update(Gaps(round(time_s * 1e9), frame, fault(time_s), tuple(seen(time_s)))).calls
    return [(call.rider, round(call.start_ns / 1e9), round(call.decided_ns / 1e9)) for call in made]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=9), st.integers(1, 5))
def test_the_recursion_equals_the_sum_over_all_patterns(chances, length):
    run = SuccessRun(length)
    for count, chance in enumerate(chances, 1):
        total = sum(
            math.prod(p if bit == "1" else 1 - p for p, bit in zip(chances, pattern, strict=False))
            for pattern in map("".join, itertools.product("01", repeat=count))
            if "1" * length in pattern
        )
        assert run.add(chance) == pytest.approx(total, abs=1e-12)


def test_the_run_spans_the_time_allowed():
    assert [run_length(20, period_s) for period_s in (0.1, 0.5, 1, 2, 3)] == [201, 41, 21, 11, 8]


def test_the_chance_of_being_in_the_zone_matches_sampling():
    distances, laterals = np.random.default_rng(0).normal((9.8, 1.4), (0.4, 0.15), (200_000, 2)).T
    sampled = np.mean((distances < 10) & (np.abs(laterals) < 1.5))
    assert zone_probability(gap(9.8, 1.4), RULE) == pytest.approx(sampled, abs=0.005)


@pytest.mark.parametrize("rate_hz", [1, 5, 29.97, 60])
def test_one_unbroken_stay_is_one_call(rate_hz):
    assert calls(lambda t: [gap(8)], 120, rate_hz) == [(1, 0, 20)]


def test_a_later_stay_is_another_call():
    first, second = calls(lambda t: [gap(13 if 30 <= t < 40 else 8)], 70)
    assert first == (1, 0, 20)
    assert second in [(1, 40, 60), (1, 40, 61)]  # as the samples fall


def test_being_hidden_for_a_while_does_not_make_one_stay_two():
    assert calls(lambda t: [] if 25 < t < 28 else [gap(8)], 70) == [(1, 0, 20)]


def test_each_rider_has_a_clock():
    assert calls(lambda t: [gap(8), *[gap(5, 1, rider=2)] * (t >= 7)], 30) == [(1, 0, 20), (2, 7, 27)]


def test_a_dropout_under_a_second_keeps_the_clock_running():
    assert len(calls(lambda t: [] if 10 < t < 10.7 else [gap(8)], 23)) == 1


@pytest.mark.parametrize(
    "seen",
    [
        pytest.param(lambda t: [gap(12)], id="behind the zone"),
        pytest.param(lambda t: [gap(6, 2.2)], id="alongside"),
        pytest.param(lambda t: [gap(8 if t < 19.9 else 13)], id="leaves just in time"),
        pytest.param(lambda t: [gap(8 if t % 17 < 15 else 12)], id="leaves every 15 s"),
        pytest.param(lambda t: [gap(8)] * (t % 14 < 12), id="lost every 12 s"),
        pytest.param(lambda t: [gap(8, kind=UNCONFIRMED)], id="no bicycle seen"),
        pytest.param(lambda t: [gap(8, kind=PERSON)], id="a model that knows no bicycles"),
        pytest.param(lambda t: [gap(math.nan)], id="no distance"),
    ],
)
def test_no_call(seen):
    assert calls(seen, 120) == []


def test_a_faulty_picture_is_never_time_in_the_zone():
    assert calls(lambda t: [gap(8)], 60, fault=lambda t: "frozen" * (t > 15)) == []


def test_rules_are_data(tmp_path):
    assert [(rule.zone_length_m, rule.allowed_s) for rule in map(load_rule, ["12M25S", "20m45s"])] == [
        (12, 25),
        (20, 45),
    ]
    path = tmp_path / "club.yaml"
    path.write_text("zone_length_m: 7\nallowed_s: 15\n")
    assert (load_rule(str(path)).name, load_rule(str(path)).zone_length_m) == ("club", 7)
    path.write_text("zone_length_m: 7\nallowed_s: 15\nzone_widht_m: 2\n")
    with pytest.raises(InputError, match=r"club.yaml: zone_widht_m"):
        load_rule(str(path))
