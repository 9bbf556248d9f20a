"""The paper's measures of a tracker, against labelled joints."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from armtrack_ros import body
from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.errors import InputError
from sport_core.sheet import Sheet
from sport_core.tables import Table

JOINT_COLUMNS = [f"{joint}_{axis}_px" for joint in body.JOINTS for axis in "xy"]
MOST_BYTES = 50_000_000
MARGIN = 0.12
"""Of the arm's length, around its joints: their flesh and the hand."""
CORRECT_OVERLAP = 0.5
NO_ARM = np.full((3, 2), np.nan)

Arms = Mapping[int, Floats]
"""Shoulder, elbow and wrist by frame."""


def read_arms(path: Path) -> Arms:
    table, arms = Table(Sheet(path, MOST_BYTES), ["frame", *JOINT_COLUMNS]), {}
    for frame, *values in table.numbers():
        if not (frame >= 0 and frame.is_integer()) or frame in arms:
            raise table.error("each frame needs a whole number of its own, counted from 0")
        arms[int(frame)] = np.reshape(values, (3, 2))
    if not arms:
        raise InputError(path, "holds no rows")
    return arms


def arm_box(arm_px: Floats) -> Box | None:
    if not np.isfinite(arm_px).all():
        return None
    margin_px = MARGIN * np.linalg.norm(np.diff(arm_px, axis=0), axis=1).sum()
    return Box(*(arm_px.min(axis=0) - margin_px).tolist(), *(arm_px.max(axis=0) + margin_px).tolist())


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else math.nan


def region_scores(pairs: list[tuple[Box | None, Box | None]]) -> dict[str, float]:
    """Each pair is the true box and the one found. An arm that was missed overlaps by nothing."""
    both = [(true, found) for true, found in pairs if true and found]
    regions = sum(true is not None for true, _ in pairs) or math.nan
    wrong = sum(not true or true.iou(found) < CORRECT_OVERLAP for true, found in pairs if found)
    return {
        "overlap_percent": 100 * sum(true.iou(found) for true, found in both) / regions,
        "centre_error_px": _mean([math.hypot(a.x_px - b.x_px, a.y_px - b.y_px) for a, b in both]),
        "false_alarm_rate": wrong / regions,
        "found_rate": len(both) / regions,
    }


def joint_errors_px(labels: Arms, found: Arms) -> Floats:
    return np.array(
        [np.linalg.norm(true - found.get(frame, NO_ARM), axis=1) for frame, true in labels.items()]
    )


def scores(labels: Arms, found: Arms) -> dict[str, float]:
    """Over the labelled frames. One whose joints are all empty is labelled as having no arm."""
    whole = {frame: true for frame, true in labels.items() if np.isnan(true).sum() in (0, true.size)}
    boxes = [(arm_box(true), arm_box(found.get(frame, NO_ARM))) for frame, true in whole.items()]
    return region_scores(boxes) | {
        f"{joint}_error_px": _mean(column[np.isfinite(column)].tolist())
        for joint, column in zip(body.JOINTS, joint_errors_px(labels, found).T, strict=True)
    }
