from contextlib import closing

import pytest

from drafting_ros.ledger import Ledger
from drafting_ros.observations import CLEAR, CYCLIST, UNCONFIRMED, Gap, Verdict, Verdicts
from helpers import EPOCH_NS, rows_of
from sport_core.boxes import Box


def unknown_s(frames):
    """`frames` holds (number, time in tenths of a second, fault)."""
    with closing(Ledger()) as ledger:
        for number, tenths, fault in frames:
            ledger.add(Verdicts(EPOCH_NS + tenths * 100_000_000, number, fault, (), ()))
        return ledger.unjudged_s(exempt=False)


def test_lost_dropped_and_faulty_frames_are_unknown_time():
    assert unknown_s((n, n, "") for n in range(50)) == 0
    assert unknown_s((n, n + 7 * (n > 20), "") for n in range(50)) == pytest.approx(0.7)
    assert unknown_s((n, n, "") for n in range(50) if n != 30) == pytest.approx(0.1)
    assert unknown_s((n, n, "frozen" * (n >= 30)) for n in range(50)) == pytest.approx(2.0)


def test_the_table_holds_whole_tracks_of_cyclists_and_nobody_else(tmp_path):
    def seen(rider, kind):
        return Verdict(Gap(rider, kind, Box(10, 20, 40, 120), 6.6, 0.5, 8.0, 0.3, 0.1, 0.2), 0.25, CLEAR)

    with closing(Ledger()) as ledger:
        for n in range(10):
            present = seen(1, CYCLIST if n > 6 else UNCONFIRMED), seen(2, CYCLIST if n == 3 else UNCONFIRMED)
            ledger.add(Verdicts(EPOCH_NS + n * 100_000_000, n, "", present, ()))
        ledger.write_tables(tmp_path)
    rows = rows_of(tmp_path / "distances.csv")
    assert [(row["frame"], row["rider"]) for row in rows] == [(n, 1) for n in range(10)]
    assert list(rows[3].values()) == [0.3, 3, 1, 6.6, 0.5, 8.0, 0.3, 0.25, 10, 20, 30, 100, 0.2, 0.1]
