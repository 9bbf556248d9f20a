"""The strokes topic, to and from the rows of strokes.csv."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rowing_ros.outing import WORDS
from sport_core.clock import to_ns, to_s
from sport_core.messages import Codec


@dataclass(frozen=True)
class Value:
    name: str
    value: float


@dataclass(frozen=True)
class Stroke:
    stamp_ns: int
    stroke: int
    seat: int
    side: str
    phase: str
    slip_rule: str
    features: tuple[Value, ...]


STROKES = Codec(Stroke, "sport_msgs/msg/RowingStroke", "strokes")


def strokes_of(table: pd.DataFrame) -> list[Stroke]:
    names = [name for name in table if name not in ("stroke", "seat", "time_s", *WORDS)]
    return [
        Stroke(
            to_ns(row["time_s"]),
            row["stroke"],
            row["seat"],
            row["side"],
            row["phase"],
            row["slip_rule"],
            tuple(Value(name, row[name]) for name in names if np.isfinite(row[name])),
        )
        for row in table.assign(time_s=table["time_s"].bfill().ffill()).to_dict("records")
    ]


def table_of(strokes: Sequence[Stroke]) -> pd.DataFrame:
    return pd.DataFrame(
        {"time_s": to_s(s.stamp_ns)}
        | {name: value for name, value in vars(s).items() if name not in ("stamp_ns", "features")}
        | {feature.name: feature.value for feature in s.features}
        for s in strokes
    )
