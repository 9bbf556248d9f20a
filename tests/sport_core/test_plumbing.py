import time

import pytest

from sport_core.errors import InputError
from sport_core.results import result_folder
from sport_core.ros.inbox import LOCKSTEP_FRAMES, Inbox
from sport_core.threads import ahead


def write_then_fail(out):
    with result_folder(out) as work:
        (work / "a.csv").write_text("new")
        raise InputError("ride", "damaged")


def test_a_failed_run_leaves_nothing_and_keeps_the_last_result(tmp_path):
    with pytest.raises(InputError):
        write_then_fail(tmp_path / "new" / "deep")
    assert not list(tmp_path.iterdir())
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(InputError):
        write_then_fail(tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.csv", "old")]


def test_an_input_is_neither_overwritten_nor_cleared_away(tmp_path):
    ride = tmp_path / "annotated.mp4"
    ride.write_text("footage")
    with pytest.raises(InputError, match="holds an input"), result_folder(tmp_path, [ride]) as work:
        (work / ride.name).write_text("result")
    with result_folder(tmp_path, [ride], outdates=lambda out: [out / ride.name]):
        pass
    assert ride.read_text() == "footage"


def test_reading_ahead_keeps_order_depth_and_errors():
    produced = []

    def numbers():
        for number in range(20):
            produced.append(number)
            yield number
        raise InputError("ride", "damaged")

    reader = ahead(numbers(), depth=3)
    assert next(reader) == 0
    time.sleep(0.05)
    assert len(produced) <= 4
    assert [next(reader) for _ in range(19)] == list(range(1, 20))
    with pytest.raises(InputError):
        next(reader)


def test_the_inbox_drops_what_is_old_but_never_a_lockstep_window():
    dropped = []
    inbox = Inbox(0.01, lambda: dropped.append(1))
    for number in range(30):
        inbox.put(number)
    time.sleep(0.03)
    assert [inbox.get(0)[1] for _ in range(LOCKSTEP_FRAMES)] == list(range(30 - LOCKSTEP_FRAMES, 30))
    assert len(dropped) == 30 - LOCKSTEP_FRAMES
    assert inbox.get(0) is None
