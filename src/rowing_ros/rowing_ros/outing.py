"""One outing, analysed."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rowing_ros.features.crew import BOAT, OAR, seat_segments
from rowing_ros.recording import Floats, Recording
from rowing_ros.settings import RigSettings, StrokeSettings
from rowing_ros.traces import Traces, rig_of
from sport_core.errors import InputError

LEADING = [
    "stroke",
    "seat",
    "time_s",
    "rate_spm",
    "catch_deg",
    "finish_deg",
    "catch_slip_deg",
    "finish_slip_deg",
    "power_w",
]
WORDS = ["side", "phase", "slip_rule", "speed_source"]
COLUMNS = list(
    dict.fromkeys([*LEADING, *WORDS, "piece", "distance_m", "catch_lag_s", "finish_lag_s", *OAR, *BOAT])
)


@dataclass(frozen=True)
class Outing:
    name: str
    recording: Recording
    strokes: pd.DataFrame
    """A row for each stroke and seat."""
    segments: pd.DataFrame
    """A row for each segment and seat."""
    totals: dict[str, float]
    curves: dict[str, Floats] = field(default_factory=dict)
    by_oar: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["stroke", "seat", "side"]))

    @property
    def seats(self) -> list[int]:
        return sorted(map(int, self.strokes["seat"].unique()))

    @property
    def has_oarlocks(self) -> bool:
        return bool(self.strokes["catch_deg"].notna().any())


def in_columns(strokes: pd.DataFrame) -> pd.DataFrame:
    """The same columns for every device, then those that are its own."""
    strokes = strokes.reindex(columns=list(dict.fromkeys([*COLUMNS, *strokes])))
    words = {name: strokes[name].astype(object).fillna("") for name in WORDS}
    words["slip_rule"] = words["slip_rule"].where(
        strokes[["catch_slip_deg", "finish_slip_deg"]].notna().any(axis=1), ""
    )
    return strokes.assign(**words).reset_index(drop=True)


def analyse(
    name: str,
    recording: Recording,
    rigging: RigSettings | None = None,
    settings: StrokeSettings | None = None,
) -> Outing:
    settings = settings or StrokeSettings()
    if recording.log is not None:
        strokes = in_columns(recording.log)
        return Outing(name, recording, strokes, seat_segments(strokes, settings.segment_m), recording.totals)
    from_boat = settings.strokes_from == "boat"
    if not recording.motion and (from_boat or not recording.oars):
        raise InputError(
            recording.path, f"strokes need {'' if from_boat else 'oar angles or '}an accelerometer"
        )
    traces = Traces(recording, rig_of(recording, rigging or RigSettings()), from_boat)
    measured = traces.measure()
    strokes = in_columns(measured.by_seat)
    totals = {
        "strokes": len(traces.drives),
        "duration_s": float(np.ptp(traces.grid.time_s)),
        "distance_m": pd.Series(traces.progress.distance_m).max(),
    }
    steady = strokes.loc[strokes["phase"] == "steady", "stroke"].unique().astype(int) - 1
    segments = seat_segments(strokes, settings.segment_m)
    return Outing(name, recording, strokes, segments, totals, traces.mean_curves(steady), measured.by_oar)
