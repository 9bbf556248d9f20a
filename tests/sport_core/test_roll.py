from sport_core.ros.health import Health, Status, encode_statuses
from sport_core.ros.roll import Roll


def report(name, *spoken_for, finished=False):
    health = Health()
    if finished:
        health.end(None)
    return encode_statuses([health.report(name, "it is missed"), *spoken_for], 0)


def absent_after(calls, roll):
    return [[name for name, _ in roll.call()] for _ in range(calls)][-1]


def test_a_node_is_absent_from_its_third_missed_report_until_it_is_back():
    roll = Roll("/bike/tracker", lambda _: True)
    roll.hear(report("/bike/witness"))
    assert absent_after(2, roll) == []
    roll.hear(report("/bike/viewer", Health().report("/bike/witness", "hearsay")))
    assert list(roll.call()) == [("/bike/witness", "has died or hangs, so it is missed")]
    roll.hear(report("/bike/witness"))
    assert absent_after(1, roll) == []


def test_nobody_misses_a_finished_source_another_graph_a_recording_or_a_strangers_node():
    roll = Roll("/bike/tracker", lambda name: name != "/bike/recorded")
    for name in ("/bike/camera", "/bike2/camera", "/bike/recorded", "/recorder", "/bike/cam1/detector"):
        roll.hear(report(name))
    roll.hear(report("/bike/camera", finished=True))
    roll.hear(encode_statuses([Status("/bike/driver", 0, "ok")], 0))
    assert absent_after(5, roll) == ["/recorder", "/bike/cam1/detector"]


def test_dropped_frames_are_named_before_the_first_slow_answer():
    health = Health()
    health.drop()
    assert health.report("/detector", "").text == "cannot keep up: dropping frames"
