"""The reports' figures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from armtrack_ros.actions import ArmAction
from armtrack_ros.curves import curves
from armtrack_ros.extension import LIMIT_DEG
from armtrack_ros.pipeline import Clip
from sport_core.camera import Floats
from sport_core.plots import ALERT, INK, SERIES, Axis, Figure, Plot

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


def curves_plot(shown: Sequence[Trace]) -> Figure:
    time = Axis("time from release (s)")
    plots = {name: Plot(time, Axis(label), height_rem=11) for name, label in PANELS.items()}
    for name, plot in plots.items():
        plot.rule(x=0)
        for trace, colour in zip(shown, SERIES, strict=False):
            label = trace.label * (len(shown) > 1)
            plot.line(trace.times_s, trace.values[name], colour, label, width_px=1.2, dotted=True)
    return Figure("Elbow flexion, upper-arm angle and wrist speed against time", *plots.values())


def extension_plot(actions: Sequence[ArmAction]) -> Figure:
    numbers = np.arange(1, len(actions) + 1)
    low, middle, high = np.array(
        [(a.extension_low_deg, a.extension_deg, a.extension_high_deg) for a in actions]
    ).T
    right_deg = max(np.nanmax([*high, *middle]) + 5, 30)
    names = {float(number): str(number) for number in numbers[:: 1 + len(actions) // 30]}
    rows = Axis("action", 0.4, len(actions) + 0.6, names=names, flipped=True)
    plot = Plot(
        Axis("elbow extension (°)", -1, right_deg), rows, height_rem=min(1.5 + 1.3 * len(actions), 40)
    )
    bars = numbers - 0.2, numbers + 0.2
    plot.boxes((low, np.nan_to_num(high, nan=right_deg)), bars, INK, "interval", opacity=0.3)
    plot.dots(middle, numbers, INK, "estimate", width_px=10)
    plot.rule(ALERT, f"cricket's limit of {LIMIT_DEG}°", x=LIMIT_DEG, dashed=True)
    return Figure("Each action's elbow extension, with its interval", plot)


def paths_plot(arms: Sequence[Floats], releases: Sequence[int]) -> Figure:
    """`arms` are in body heights from the shoulder at release, thrown towards positive x."""
    plot = Plot(Axis("forward (body heights)"), Axis("up (body heights)"), height_rem=20, to_scale=True)
    for number, (arm, release, colour) in enumerate(zip(arms, releases, SERIES, strict=False), 1):
        plot.line(arm[:, 2, 0], -arm[:, 2, 1], colour, f"action {number}", width_px=1.2, dotted=True)
        plot.line(arm[release, :, 0], -arm[release, :, 1], colour, width_px=5, opacity=0.6, dotted=True)
    return Figure("Each wrist's path, and each arm at release", plot)
