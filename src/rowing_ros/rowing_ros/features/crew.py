"""Segments of about 50 m: each feature's mean and deviation, and the (N+2)k features of a crew of N."""

import numpy as np
import pandas as pd

from rowing_ros.features.boat import BOAT_FEATURES
from rowing_ros.features.oar import OAR_FEATURES

BOAT = [feature.name for feature in BOAT_FEATURES]
OAR = [feature.name for feature in OAR_FEATURES]
PLACE = ["segment", "piece", "time_s", "distance_m", "strokes"]
USUAL_STROKE_M = 10.0
FEWEST_STROKES = 3


def with_deviations(names: list[str]) -> list[str]:
    return names + [f"std_{name}" for name in names]


def base_of(column: str) -> str:
    """``last_max_std_work_j`` is made from ``work_j``."""
    return max((name for name in BOAT + OAR if f"_{column}".endswith(f"_{name}")), key=len, default="")


def seat_segments(strokes: pd.DataFrame, length_m: float) -> pd.DataFrame:
    """A row for each segment and seat, of steady strokes. Without distances, a stroke counts as 10 m."""
    steady = strokes[strokes["phase"] == "steady"]
    each = steady.drop_duplicates("stroke").set_index("stroke")
    steps_m = each["stroke_distance_m"].fillna(USUAL_STROKE_M)
    # A run of steady strokes ends at a rest, a start or a turn.
    run = (
        each["piece"].diff().ne(0)
        | (strokes["phase"] != "steady")
        .cumsum()
        .groupby(strokes["stroke"])
        .max()
        .reindex(each.index)
        .diff()
        .ne(0)
    ).cumsum()
    along_m = steps_m.groupby(run).cumsum() - steps_m / 2
    segment = ((along_m // length_m).diff().ne(0) | run.diff().ne(0)).cumsum()
    groups = steady.assign(segment=steady["stroke"].map(segment)).groupby(["segment", "seat"])
    place = groups.agg(
        piece=("piece", "first"),
        time_s=("time_s", "first"),
        distance_m=("distance_m", "first"),
        strokes=("stroke", "size"),
    )
    table = pd.concat([place, groups[BOAT + OAR].mean(), groups[BOAT + OAR].std().add_prefix("std_")], axis=1)
    return table[table["strokes"] >= FEWEST_STROKES].reset_index()


def crew_segments(by_seat: pd.DataFrame) -> pd.DataFrame:
    """A row for each segment: the boat, each seat, and the crew."""
    fullest = by_seat.sort_values(["segment", "strokes"], ascending=[True, False]).drop_duplicates("segment")
    boat = fullest.set_index("segment", drop=False)[PLACE + with_deviations(BOAT)]
    seats = {
        seat: rows.set_index("segment")[with_deviations(OAR)].reindex(boat.index)
        for seat, rows in by_seat.groupby("seat")
    }
    if not seats:
        return boat.reset_index(drop=True)
    stroke_seat, crew = max(seats), np.array([rows.to_numpy(float) for rows in seats.values()])
    blocks = {f"seat{seat}_": rows for seat, rows in seats.items()}
    blocks |= {
        f"diff{seat}_": rows - seats[stroke_seat] for seat, rows in seats.items() if seat != stroke_seat
    }
    for name in ("min", "max", "mean"):
        blocks[f"{name}_"] = pd.DataFrame(getattr(crew, name)(axis=0), boat.index, with_deviations(OAR))
    return pd.concat(
        [boat, *(rows.add_prefix(prefix) for prefix, rows in blocks.items())], axis=1
    ).reset_index(drop=True)
