"""Rowing results against their truth, for the tests and the benchmark."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rowing_ros.files.peach import PeachExport
from rowing_ros.gathering import with_boat_sensor
from rowing_ros.simulation import on_another_clock
from rowing_ros.squad import Seating, rower_segments
from sport_core.sheet import Sheet


def vendor_errors(outing):
    """Ours less PowerLine's own, for each stroke and seat. Its row for a catch is the next one in time."""
    rows = PeachExport(Sheet(outing.recording.path)).table("swivelpower", wanted=re.compile(".*angle|.*slip"))
    errors = []
    for seat, ours in outing.strokes.groupby("seat"):
        ours = ours[ours["time_s"] < rows.index[-1]].reset_index()
        theirs = rows.xs(str(seat), axis=1, level=1).iloc[np.searchsorted(rows.index, ours["time_s"])]
        both = pd.concat([ours, theirs.reset_index(drop=True)], axis=1)
        formulas = {
            "catch_deg": "catch_deg - minangle",
            "entry_deg": "catch_deg + catch_slip_deg - minangle - catchslip",
            "exit_deg": "finish_deg - finish_slip_deg - maxangle + finishslip",
            "power_share": "power_w / swivelpower - 1",
        }
        errors.append(pd.DataFrame({name: both.eval(formula) for name, formula in formulas.items()}))
    return pd.concat(errors)


def alignment_errors_s(recording, offset_s, clock_rate):
    """At the first and the last sample, once the boat's channels have been put on another clock."""
    joined = with_boat_sensor(
        replace(recording, motion=None), on_another_clock(recording, offset_s, clock_rate)
    )
    return (joined.motion.time_s - recording.motion.time_s)[[0, -1]]


def camp_segments(races):
    """A simulated race is named after its crew, bow first."""
    lineup = {(race.name, seat): Seating(rower) for race in races for seat, rower in enumerate(race.name, 1)}
    return rower_segments(races, lineup, [])
