"""The paper's figures of error and of time to a call."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from drafting_ros.montecarlo.riders import FOCAL_PX, HEIGHT_M, rows_px
from drafting_ros.ranging import paper
from sport_core.camera import Floats
from sport_core.report import ALERT

RANGES_M = np.linspace(2, 20, 37)
SHOWN_M = (8.0, 9.0, 9.5, 10.0, 10.5, 11.0)


def _panels(rows: int, columns: int, height_in: float) -> tuple[Figure, Any]:
    figure = Figure(figsize=(9, height_in), layout="constrained")
    axes = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
        axis.grid(alpha=0.25)
    return figure, axes


def call_times(called_s: Mapping[tuple[str, float], Floats], duration_s: float) -> Figure:
    figure, axes = _panels(2, 3, 5.2)
    times_s = np.geomspace(15, duration_s, 200)
    for axis, shown_m in zip(axes, SHOWN_M, strict=True):
        names = [name for name, distance_m in called_s if distance_m == shown_m]
        for name, grey in zip(names, ("", "0.75", "0.5", "0.3", "0.05"), strict=True):
            share = (called_s[name, shown_m][:, None] <= times_s).mean(axis=0)
            axis.plot(times_s, 100 * share, label=name, color=grey or ALERT, linewidth=1.1 if grey else 2.2)
        axis.set(title=f"at {shown_m:g} m", xscale="log")
    axes[-1].legend(frameon=False, fontsize="small")
    figure.supxlabel("time (s)", fontsize="medium")
    figure.supylabel("riders called (%)", fontsize="medium")
    return figure


def sigmas() -> Figure:
    figure, (axis,) = _panels(1, 1, 2.8)
    heights_px = FOCAL_PX * HEIGHT_M / RANGES_M
    wheel = [paper.wheel_position_sigma_m(FOCAL_PX, HEIGHT_M, 0, -height_px) for height_px in heights_px]
    bars = [paper.handlebar_sigma_m(FOCAL_PX, HEIGHT_M, HEIGHT_M, 0, height_px) for height_px in heights_px]
    axis.plot(RANGES_M, wheel, label="wheel position")
    axis.plot(RANGES_M, bars, label="handlebar height")
    axis.set(xlabel="range (m)", ylabel="sigma (m)")
    axis.legend(frameon=False)
    return figure


def sensitivity() -> Figure:
    """What each true value does to the reading, when the method goes on believing the nominal one."""
    figure, axes = _panels(1, 2, 3.0)
    changes = {
        "camera 1 cm lower": ((HEIGHT_M - 0.01, HEIGHT_M, FOCAL_PX, 0.0), 0),
        "handlebars 2.5 cm lower": ((HEIGHT_M, HEIGHT_M - 0.025, FOCAL_PX, 0.0), 0),
        "focal length 2.5% longer": ((HEIGHT_M, HEIGHT_M, 1.025 * FOCAL_PX, 0.0), 0),
        "tilt 1\N{DEGREE SIGN} up": ((HEIGHT_M, HEIGHT_M, FOCAL_PX, math.radians(-1)), 0),
        "box's bottom 5 px lower": ((HEIGHT_M, HEIGHT_M, FOCAL_PX, 0.0), 5),
    }
    for name, (truth, lower_px) in changes.items():
        top_px, bottom_px = rows_px(*truth, RANGES_M)
        wheel_m = [paper.wheel_position_m(FOCAL_PX, HEIGHT_M, 0, row_px) for row_px in bottom_px - lower_px]
        bars_m = paper.handlebar_height_m(FOCAL_PX, HEIGHT_M, top_px - bottom_px + lower_px)
        for axis, read_m in zip(axes, np.array([wheel_m, bars_m]), strict=True):
            axis.plot(RANGES_M, 100 * (read_m / RANGES_M - 1), label=name)
    axes[0].set(title="wheel position", xlabel="range (m)", ylabel="error (%)")
    axes[1].set(title="handlebar height", xlabel="range (m)")
    axes[1].legend(frameon=False, fontsize="small")
    return figure


def systematic_errors() -> Figure:
    figure, axes = _panels(1, 3, 3.0)
    for axis, bars_m in zip(axes, (0.9, 0.85, 0.95), strict=True):
        for tilt_deg in (0, 5, 10):
            top_px, bottom_px = rows_px(HEIGHT_M, bars_m, FOCAL_PX, math.radians(tilt_deg), RANGES_M)
            error_m = paper.handlebar_height_m(FOCAL_PX, HEIGHT_M, top_px - bottom_px) - RANGES_M
            axis.plot(RANGES_M, error_m, label=f"tilt {tilt_deg}\N{DEGREE SIGN}")
        axis.set(title=f"handlebars at {bars_m:g} m", xlabel="range (m)")
    axes[0].set(ylabel="error (m)")
    axes[0].legend(frameon=False, fontsize="small")
    return figure
