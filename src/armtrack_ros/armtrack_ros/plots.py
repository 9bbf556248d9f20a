"""The reports' figures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from armtrack_ros.actions import ArmAction
from armtrack_ros.curves import curves
from armtrack_ros.extension import LIMIT_DEG
from armtrack_ros.pipeline import Clip
from sport_core.camera import Floats
from sport_core.report import ALERT, INK, UNKNOWN, embedded

BEFORE_S, AFTER_S = 0.3, 0.15
PANELS = {
    "elbow_flexion_deg": "elbow flexion (°)",
    "upper_arm_deg": "upper arm past the vertical (°)",
    "wrist_speed_statures_s": "wrist speed (body heights/s)",
}


class Trace(NamedTuple):
    """One action, on a clock that starts at its release."""

    label: str
    frames: slice
    times_s: Floats
    values: dict[str, Floats]


def traces(clip: Clip, actions: Sequence[ArmAction], labels: Sequence[str]) -> list[Trace]:
    whole, result = curves(clip), []
    for action, label in zip(actions, labels, strict=True):
        release = clip.frame_of(action)
        times_s = clip.times_s - clip.times_s[release]
        frames = slice(*np.searchsorted(times_s, (-BEFORE_S, AFTER_S)).tolist())
        upper_deg = whole["upper_arm_deg"] - 360 * np.round(whole["upper_arm_deg"][release] / 360)
        values = (
            whole["elbow_flexion_deg"][frames],
            upper_deg[frames] * action.forward * clip.actions[0].forward,
            whole["wrist_speed_px_s"][frames] / clip.poses[release].stature_px,
        )
        result.append(Trace(label, frames, times_s[frames], dict(zip(PANELS, values, strict=True))))
    return result


def curves_plot(shown: Sequence[Trace]) -> str:
    figure = Figure(figsize=(9.5, 3.2), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(1, 3), PANELS.items(), strict=True):
        axes.axvline(0, color=UNKNOWN, lw=1)
        lines = [axes.plot(trace.times_s, trace.values[name], ".-", ms=4)[0] for trace in shown]
        axes.set(xlabel="time from release (s)", ylabel=title)
    labels = [trace.label.replace("$", r"\$") for trace in shown]
    figure.legend(lines, labels, loc="outside upper center", ncols=min(len(shown), 4), frameon=False)
    return embedded(figure)


def extension_plot(actions: Sequence[ArmAction]) -> str:
    figure = Figure(figsize=(9.5, min(1.1 + 0.25 * len(actions), 9)), layout="constrained")
    axes, numbers = figure.subplots(), np.arange(1, len(actions) + 1)
    low, middle, high = np.array(
        [(a.extension_low_deg, a.extension_deg, a.extension_high_deg) for a in actions]
    ).T
    right_deg = max(np.nanmax([*high, *middle]) + 5, 30)
    axes.hlines(numbers, low, np.nan_to_num(high, nan=right_deg), color=INK, lw=5, alpha=0.35)
    axes.plot(middle, numbers, "o", color=INK)
    axes.axvline(LIMIT_DEG, color=ALERT, ls="--")
    axes.set(xlim=(0, right_deg), ylim=(len(actions) + 0.6, 0.4), yticks=numbers[:: 1 + len(actions) // 30])
    axes.set(
        xlabel=f"elbow extension (°); the dashed line is cricket's limit of {LIMIT_DEG}°", ylabel="action"
    )
    return embedded(figure)


def paths_plot(arms: Sequence[Floats], releases: Sequence[int]) -> str:
    """`arms` are in body heights from the shoulder at release, thrown towards positive x."""
    figure = Figure(figsize=(9.5, 4), layout="constrained")
    axes = figure.subplots()
    for arm, release in zip(arms, releases, strict=True):
        (line,) = axes.plot(arm[:, 2, 0], -arm[:, 2, 1], ".-", ms=4)
        axes.plot(arm[release, :, 0], -arm[release, :, 1], "o-", color=line.get_color(), lw=3, alpha=0.6)
    axes.set(aspect="equal", xlabel="forward (body heights)", ylabel="up (body heights)")
    return embedded(figure)
