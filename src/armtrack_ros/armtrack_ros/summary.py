"""A clip as the summary and the tables that users script against."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from armtrack_ros import body
from armtrack_ros.actions import ArmAction
from armtrack_ros.curves import curves
from armtrack_ros.evaluation import JOINT_COLUMNS
from armtrack_ros.extension import LIMIT_DEG
from armtrack_ros.pipeline import Clip, Method
from sport_core.results import Summary, versioned

FORMAT_VERSION = 1
LEAST_RATE_HZ = 50
CONFIDENCES = [f"{joint}_confidence" for joint in body.JOINTS]
FRAME_COLUMNS = ["time_s", "frame", *JOINT_COLUMNS, "elbow_flexion_deg", "confidence", *CONFIDENCES]
FRAME_COLUMNS += ["upper_arm_deg", "elbow_speed_deg_s", "arm_speed_deg_s", "wrist_speed_px_s"]
ACTION_COLUMNS = ["release_s", "release_frame", "horizontal_s", "arm", "forward", "ball_seen"]
ACTION_COLUMNS += ["extension_deg", "extension_low_deg", "extension_high_deg", "screening"]
ACTION_COLUMNS += ["horizontal_flexion_deg", "release_flexion_deg", "off_side_deg", "elbow_speed_deg_s"]
ACTION_COLUMNS += ["arm_speed_deg_s", "wrist_speed_px_s", "wrist_speed_m_s", "release_height_px"]
ACTION_COLUMNS += ["release_height_m", "release_angle_deg"]


def plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """Rounded, with None for what is unknown."""

    def cell(name: str, value: Any) -> Any:
        if not isinstance(value, float):
            return value
        is_time = name in ("time_s", "release_s", "horizontal_s")
        return None if math.isnan(value) else round(float(value), 6 if is_time else 3)

    return {name: cell(name, value) for name, value in values.items()}


def frame_rows(clip: Clip) -> Iterator[dict[str, Any]]:
    measured = {name: values.tolist() for name, values in curves(clip).items()}
    for frame, (time_s, pose) in enumerate(zip(clip.times_s.tolist(), clip.poses, strict=True)):
        joints = pose.arm(pose.swinging or clip.arm or "")
        row = {"time_s": time_s, "frame": frame, **vars(joints), "confidence": joints.confidence}
        row |= {name: row[name] or None for name in ("confidence", *CONFIDENCES)}
        yield plain(row | {name: values[frame] for name, values in measured.items()})


def action_row(clip: Clip, action: ArmAction) -> dict[str, Any]:
    frame = clip.frame_of(action)
    release_s = float(clip.times_s[frame])
    row = asdict(action) | {"release_s": release_s, "release_frame": frame}
    row["horizontal_s"] = release_s - action.lead_s
    return plain({name: row[name] for name in ACTION_COLUMNS})


def _notes(clip: Clip, rate_hz: float) -> Iterator[str]:
    if all(math.isnan(pose.stature_px) for pose in clip.poses):
        yield "Nobody was found in this clip, so it holds no action."
        return
    if not clip.actions:
        yield (
            "No delivery or serve was found. Film from the side; "
            "if the clip plays in slow motion, give its true rate with --capture-fps."
        )
    if round(rate_hz) < LEAST_RATE_HZ:
        yield f"At {rate_hz:.0f} fps this clip is below the minimum of {LEAST_RATE_HZ} fps."
    if not all(action.ball_seen for action in clip.actions):
        yield "Where no ball was seen, the release is inferred from the arm's angle."


def summarise(clip: Clip, name: str, method: Method) -> Summary:
    rate_hz = 1 / float(np.median(np.diff(clip.times_s))) if len(clip.poses) > 1 else 0.0
    return versioned(
        FORMAT_VERSION,
        input=name,
        method=method.name,
        frames=len(clip.poses),
        **plain({"rate_hz": rate_hz or None, "duration_s": float(clip.times_s[-1])}),
        arm=clip.arm,
        limit_deg=LIMIT_DEG,
        actions=[action_row(clip, action) for action in clip.actions],
        notes=[*method.notes, *_notes(clip, rate_hz)],
    )


def action_in_words(action: Mapping[str, Any]) -> str:
    low, high = action["extension_low_deg"], action["extension_high_deg"]
    interval = f"at least {low:.0f}" if high is None or math.isnan(high) else f"{low:.0f} to {high:.0f}"
    return "{arm} elbow straightens {extension_deg:.0f} deg ({0}): {screening}".format(interval, **action)
