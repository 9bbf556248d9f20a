import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drafting_ros.observations import CYCLIST, PERSON, UNCONFIRMED, Gap, Gaps, Leader
from drafting_ros.rules import Rule, load_rule
from drafting_ros.verdict.case import Terms
from drafting_ros.verdict.judge import Judge
from drafting_ros.verdict.paper import SuccessRun, run_length, zone_probability
from sport_core.boxes import Box
from sport_core.errors import InputError

RULE = load_rule("10m20s")
BOTH = pytest.mark.parametrize("paper_period_s", [None, 1.0], ids=["default", "paper"])


def gap(distance_m, lateral_m=0.0, kind=CYCLIST, rider=1):
    return Gap(rider, kind, Box(0, 0, 1, 1), distance_m - 1.4, lateral_m, distance_m, 0.4, 0.15, 0.3)


def along(*rows):
    """A rider who goes by straight lines through (time_s, distance_m[, lateral_m]), and is seen only then."""
    times_s, *places = zip(*rows, strict=True)
    return lambda t: (
        [gap(*(np.interp(t, times_s, place) for place in places))] * (times_s[0] <= t <= times_s[-1])
    )


def judged(
    seen, duration_s, rate_hz=10, fault=lambda t: "", leader=lambda t: Leader(10), paper_period_s=None, **rule
):
    """`seen` gives the gaps at a time."""
    judge, times_s = (
        Judge(Terms(Rule(**RULE.model_dump() | rule), paper_period_s)),
        np.arange(0, duration_s, 1 / rate_hz).tolist(),
    )
    return [
        judge.update(Gaps(round(t * 1e9), n, fault(t), tuple(seen(t)), leader(t)))
        for n, t in enumerate(times_s)
    ]


def made(*arguments, **options):
    return [call for verdicts in judged(*arguments, **options) for call in verdicts.calls]


def calls(*arguments, **options):
    """(rider, start_s, decided_s) of each call, to the second."""
    return [
        (c.rider, int(c.start_ns / 1e9 + 0.45), int(c.decided_ns / 1e9 + 0.2))
        for c in made(*arguments, **options)
    ]


def stays(*arguments, **options):
    return [
        (stay.entered, stay.left) for verdicts in judged(*arguments, **options) for stay in verdicts.ended
    ]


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


@BOTH
@pytest.mark.parametrize("rate_hz", [1, 5, 29.97, 60])
def test_one_unbroken_stay_is_one_call(rate_hz, paper_period_s):
    (call,) = made(lambda t: [gap(8)], 70, rate_hz, paper_period_s=paper_period_s)
    assert call.start_ns == 0
    assert 19.99 <= call.decided_ns / 1e9 <= 21


@BOTH
def test_a_later_stay_is_another_call(paper_period_s):
    first, second = calls(lambda t: [gap(13 if 30 <= t < 40 else 8)], 70, paper_period_s=paper_period_s)
    assert (first, second) == ((1, 0, 20), (1, 40, 60))


def test_neither_being_hidden_nor_a_doubtful_exit_makes_one_stay_two():
    assert calls(lambda t: [] if 25 < t < 28 else [gap(8)], 70) == [(1, 0, 20)]
    assert calls(lambda t: [gap(10.3 if 25 < t < 30 else 8)], 70) == [(1, 0, 20)]


def test_each_rider_has_a_clock():
    assert calls(lambda t: [gap(8), *[gap(7, 1, rider=2)] * (t >= 7)], 30) == [(1, 0, 20), (2, 7, 27)]


@pytest.mark.parametrize("rate_hz", [5, 30])
def test_a_dropout_under_a_second_keeps_the_clock_running(rate_hz):
    assert calls(lambda t: [] if 10.05 < t < 10.95 else [gap(8)], 23, rate_hz) == [(1, 0, 20)]
    assert calls(lambda t: [] if 10.05 < t < 11.25 else [gap(8)], 23, rate_hz) == []


@BOTH
@pytest.mark.parametrize(
    "seen",
    [
        pytest.param(lambda t: [gap(12)], id="behind the zone"),
        pytest.param(lambda t: [gap(6, 2.2)], id="alongside"),
        pytest.param(lambda t: [gap(-3)], id="ahead"),
        pytest.param(lambda t: [gap(8 if t < 19.9 else 13)], id="leaves just in time"),
        pytest.param(lambda t: [gap(8 if t % 16 < 15 else 11)], id="leaves for a second every 15 s"),
        pytest.param(lambda t: [gap(8, 0 if t % 16 < 15 else 2)], id="steps aside every 15 s"),
        pytest.param(lambda t: [gap(8)] * (t % 22 < 12), id="seen for 12 s and lost for 10"),
        pytest.param(lambda t: [gap(8)] * (round(10 * t) % 14 == 0), id="glimpsed every 1.4 s"),
        pytest.param(along((0, 2), (30, 10), (99, 20)), id="overtaken, and 30 s drifting out"),
        pytest.param(along((5, 6.5, 2.6), (9, 8, 0.3), (60, 9, 0)), id="overtaken wide, and slots in"),
        pytest.param(lambda t: [gap(8, kind=UNCONFIRMED)], id="no bicycle seen"),
        pytest.param(lambda t: [gap(8, kind=PERSON)], id="a model that knows no bicycles"),
        pytest.param(lambda t: [gap(math.nan)], id="no distance"),
    ],
)
def test_no_call(seen, paper_period_s):
    assert calls(seen, 100, paper_period_s=paper_period_s) == []


def test_a_faulty_picture_is_never_time_in_the_zone():
    results = judged(lambda t: [gap(8)], 60, fault=lambda t: "frozen" * (t > 15))
    assert not any(verdicts.calls for verdicts in results)
    assert results[-1].lamp.state == "unknown"


def test_the_ways_in_and_out():
    assert stays(along((0, 13), (5, 8), (10, 13)), 15) == [("behind", "behind")]
    assert stays(along((0, 8, 3), (5, 8, 0), (10, 8, -3)), 15) == [("side", "side")]
    assert stays(along((0, 13, 1), (12, 3, 1.2)), 15) == [("behind", "ahead")]
    assert stays(along((2, 3), (12, 12)), 15) == [("ahead", "behind")]
    assert stays(along((0, 8), (5, 8)), 15) == [("unknown", "unknown")]


def test_the_other_offences_are_called_where_the_rule_says_so():
    def offences(seen, **rule):
        every = ("staying", "drop_back", "backing_out")
        return [call.offence for call in made(seen, 60, **{"offences": every} | rule)]

    slow_to_drop, backs_out = (
        along((0, 2), (30, 10), (60, 18)),
        along((0, 13), (5, 7), (10, 7), (15, 14), (60, 14)),
    )
    assert (offences(slow_to_drop), offences(slow_to_drop, drop_back_s=35)) == (["drop_back"], [])
    assert (offences(backs_out), offences(backs_out, offences=["staying"])) == (["backing_out"], [])
    assert offences(along((0, 2), (15, 10), (60, 30))) == []
    assert offences(along((0, 13, 1), (12, 3, 1.2))) == []
    assert offences(along((0, 13), (5, 9.8), (10, 9.8), (15, 14))) == []
    assert offences(along((0, 13), (5, 7), (30, 7), (35, 14), (60, 14))) == ["staying"]


def test_an_overtaken_rider_who_closes_again_starts_the_ordinary_clock():
    (call,) = made(along((0, 2), (10, 8), (14, 4), (60, 4)), 60)
    assert (call.offence, call.start_ns / 1e9) == ("staying", pytest.approx(13.5, abs=1.5))


def test_an_overtaken_rider_is_not_accused_under_a_new_number():
    assert calls(lambda t: [gap(2 + t / 2)] if t < 10 else [gap(7.5, rider=2)] * (t > 12), 60) == []


def test_a_rider_who_passes_a_line_has_the_allowance_for_each_rider():
    def line(t):
        return [gap(np.interp(t, (0, 30), (9, 3)), 1.0), gap(6.5, rider=2)]

    assert [(rider, decided_s) for rider, _, decided_s in calls(line, 50)] == [(2, 20), (1, 40)]
    assert calls(lambda t: [line(t)[0], gap(6.5, -2.5, rider=2)], 50) == [(1, 0, 20)]  # not in the line


def test_margins():
    assert calls(lambda t: [gap(8)], 40, time_margin_s=5) == [(1, 0, 25)]
    assert calls(lambda t: [gap(8)], 40, distance_margin_m=1.5) == []


def test_exemptions_stop_the_clock_and_an_unknown_is_said():
    def at_8_m(t):
        return [gap(8)]

    def northwards(t):
        return Leader(10, 50 + 10 * t / 111_195, 4)

    station = [{"latitude_deg": 50 + 100 / 111_195, "longitude_deg": 4, "radius_m": 49.5}]
    assert calls(at_8_m, 60, leader=lambda t: Leader(3 if t < 15 else 9)) == [(1, 15, 35)]
    assert calls(at_8_m, 60, exempt_times=[{"start_s": 10, "end_s": 14.95}]) == [(1, 15, 35)]
    assert calls(at_8_m, 60, leader=northwards, exempt_places=station) == [(1, 15, 35)]
    assert [(c.speed_m_s, c.caveat) for c in made(at_8_m, 30)] == [(pytest.approx(10), "")]
    (call,) = made(at_8_m, 30, leader=lambda t: Leader(), exempt_places=station)
    assert (call.speed_m_s, call.caveat) == (None, "speed unknown, place unknown")


def test_the_lamp_counts_down():
    lamps = [verdicts.lamp for verdicts in judged(along((0, 16), (8, 8), (32, 8), (40, 16)), 41)]
    assert [state for state, _ in itertools.groupby(lamp.state for lamp in lamps)] == [
        *("clear", "near", "in_zone", "called", "near", "clear")
    ]
    assert lamps[160].left_s == pytest.approx(10, abs=0.6)


def test_a_rider_lost_in_the_zone_is_not_clear_and_one_who_has_passed_is():
    assert judged(along((0, 8), (5, 8)), 7)[-1].lamp.state == "unknown"
    assert judged(along((0, 8, 1), (5, 3, 1)), 7)[-1].lamp.state == "clear"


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
