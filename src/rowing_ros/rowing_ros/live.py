"""Strokes as they finish. The stages are those of a whole file, run on its last half minute."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from rowing_ros.collector import Collector
from rowing_ros.files.ergometer import from_readings
from rowing_ros.outing import in_columns
from rowing_ros.phases import START_STROKES
from rowing_ros.recording import Rig
from rowing_ros.settings import RigSettings
from rowing_ros.strokes import LONGEST_CYCLE_S, SAME_STROKE_S
from rowing_ros.traces import Traces, rig_of
from sport_core.ergometers.reading import ErgometerReading

MEMORY_S = 30.0
SHORTEST_CYCLE_S = 1.2
SETTLING_S = 0.5
"""After the crew's finish, for the last oar's and for the wobble of the release."""
EARLIEST_SHARE, LONGEST_WAIT_S = 0.9, 2.0
"""Of the last cycle, before the next finish is looked for. A leap to 44 a minute is still told in time."""
ERGOMETER_SETTLING_NS = 600_000_000


class LiveStrokes:
    def __init__(self, rigging: RigSettings) -> None:
        self.collector, self._rigging = Collector(Path("the topics")), rigging
        self.rig: Rig | None = None
        """By which the last stroke was measured."""
        self._beat_s, self._stroke, self._piece, self._in_piece, self._distance_m = -math.inf, 0, 0, 0, 0.0
        self._due_s = -math.inf

    def update(self, now_s: float, ended: bool = False) -> pd.DataFrame | None:
        """The rows of the strokes that are new and whole by `now_s`, which every sensor has reached."""
        if not ended and now_s < self._due_s:
            return None
        recording = self.collector.recording(now_s)
        self.collector.forget(now_s - MEMORY_S)
        if not recording.oars and not recording.motion:
            return None
        traces = Traces(recording, rig_of(recording, self._rigging))
        beats_s, finishes_s = traces.time_s(traces.drives.beat), traces.time_s(traces.drives.finish)
        settled = ended | (finishes_s < now_s - SETTLING_S)
        if not len(new := np.flatnonzero(settled & (beats_s > self._beat_s + SAME_STROKE_S))):
            return None
        cycle_s = beats_s[new[-1]] - (beats_s[new[-2]] if len(new) > 1 else self._beat_s)
        wait_s = EARLIEST_SHARE * (cycle_s if cycle_s < LONGEST_CYCLE_S else SHORTEST_CYCLE_S)
        self._due_s = finishes_s[new[-1]] + min(wait_s, LONGEST_WAIT_S) + SETTLING_S
        table, self.rig = traces.measure().by_seat, traces.rig if recording.oars else None
        return in_columns(pd.concat(self._numbered(table[table["stroke"] == n + 1], beats_s[n]) for n in new))

    def _numbered(self, rows: pd.DataFrame, beat_s: float) -> pd.DataFrame:
        """The counts that reach back further than the memory does."""
        if beat_s - self._beat_s > LONGEST_CYCLE_S:
            self._in_piece = 0 if self._piece or (rows["phase"] == "start").any() else START_STROKES
            self._piece += 1
        self._beat_s, self._stroke, self._in_piece = beat_s, self._stroke + 1, self._in_piece + 1
        phase = rows["phase"].where(
            rows["phase"] == "turn", "start" if self._in_piece <= START_STROKES else "steady"
        )
        self._distance_m += float(np.nan_to_num(rows["stroke_distance_m"].iloc[0]))
        distance_m = rows["distance_m"] * 0 + self._distance_m
        return rows.assign(stroke=self._stroke, piece=self._piece, phase=phase, distance_m=distance_m)


class LiveErgometer:
    """A stroke's values come in several packets, so it is told shortly after the first that counts it."""

    def __init__(self) -> None:
        self._readings: list[ErgometerReading] = []
        self._count: float | None = None
        self._due_ns: int | None = None

    def update(self, reading: ErgometerReading) -> pd.DataFrame | None:
        counted = reading.strokes is not None and reading.strokes != self._count
        rows = (
            self.flush()
            if self._due_ns is not None and (counted or reading.stamp_ns > self._due_ns)
            else None
        )
        if counted:
            self._count = reading.strokes
            self._due_ns = reading.stamp_ns + ERGOMETER_SETTLING_NS if reading.strokes else None
        self._readings = [r for r in self._readings if reading.stamp_ns - r.stamp_ns < MEMORY_S * 1e9] + [
            reading
        ]
        return rows

    def flush(self) -> pd.DataFrame | None:
        if self._due_ns is None:
            return None
        self._due_ns, log = None, from_readings(Path("the ergometer"), self._readings).log
        assert log is not None
        return in_columns(log.tail(1).assign(stroke=int(self._count or 0), piece=np.nan))
