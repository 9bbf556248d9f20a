"""Prints docs/rowing_features.md from the definitions. Run it with ``make docs``."""

from collections.abc import Sequence
from typing import Any

from rowing_ros.features.boat import BOAT_FEATURES
from rowing_ros.features.definition import Feature
from rowing_ros.features.oar import OAR_FEATURES

MARKS = {"from_speed": "speed", "thresholded": "threshold", "summed": "sum", "style": "style"}
PAGE = """# Rowing features

Made by `make docs` from the definitions in the code. The paper's own tables were not available, so
every formula is ours; the last column marks the features that its text names. A stroke is a recovery
and the drive after it. Its time runs from the middle of one drive to the middle of the next.

| mark | meaning |
|---|---|
| speed | derived from the boat's speed, so left out of the speed model |
| threshold | depends on the make's force thresholds, so never compared across makes |
| sum | a sculler's is the sum of both oars; the others are their mean |
| style | counts in a crew's mismatch |

## The boat's {boats}

{boat}

## An oar's {oars}

The handle force is the gate's forward force, times the cosine of the angle, times outboard over
length. Ergometers and NK report their own values under these names.

{oar}

## Segments and crews

A segment holds each feature's mean under its name, and its deviation as `std_NAME`: k = {k} for a seat.
For N seats, `segments.csv` has these columns, {double} in all for a double.

| columns | count | meaning |
|---|---|---|
| `NAME` | {boat_columns} | the boat's |
| `seatS_NAME` | Nk | seat S's; 1 is the bow |
| `diffS_NAME` | (N-1)k | seat S's less the stroke seat's |
| `min_NAME`, `max_NAME`, `mean_NAME` | 3k | over the crew; empty while a seat sits out |

The speed model adds `last_COLUMN`, the value in the segment before.
"""


def _table(features: Sequence[Feature[Any]]) -> str:
    rows = ["| name | unit | meaning | marks | in the paper |", "|---|---|---|---|---|"]
    for feature in features:
        marks = ", ".join(word for name, word in MARKS.items() if getattr(feature, name))
        rows.append(f"| `{feature.name}` | {feature.unit} | {feature.meaning} | {marks} | {feature.paper} |")
    return "\n".join(rows)


def page() -> str:
    boats, oars = len(BOAT_FEATURES), len(OAR_FEATURES)
    counts = {"boats": boats, "oars": oars, "k": 2 * oars, "boat_columns": 2 * boats}
    return PAGE.format(
        boat=_table(BOAT_FEATURES), oar=_table(OAR_FEATURES), double=2 * boats + 6 * 2 * oars, **counts
    )


if __name__ == "__main__":
    print(page(), end="")
