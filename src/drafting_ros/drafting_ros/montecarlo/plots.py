"""The paper's figures of error and of time to a call."""

import math
from collections.abc import Mapping

import numpy as np

from drafting_ros.montecarlo.riders import FOCAL_PX, HEIGHT_M, rows_px
from drafting_ros.ranging import paper
from sport_core.camera import Floats
from sport_core.plots import SERIES, Axis, Figure, Plot, colours

RANGES_M = np.linspace(2, 20, 37)
SHOWN_M = (8.0, 9.0, 9.5, 10.0, 10.5, 11.0)


def call_times(called_s: Mapping[tuple[str, float], Floats], duration_s: float) -> Figure:
    times_s = np.geomspace(15, duration_s, 200)
    time, called = Axis("time (s)", scale="log"), Axis("riders called (%)", -3, 103)
    plots = [Plot(time, called, f"At {shown_m:g} m", 9) for shown_m in SHOWN_M]
    for plot, shown_m in zip(plots, SHOWN_M, strict=True):
        for name, colour in colours(name for name, _ in called_s).items():
            share = (called_s[name, shown_m][:, None] <= times_s).mean(axis=0)
            plot.line(times_s, 100 * share, colour, name, width_px=3 if name == "default" else 1.3)
    return Figure("Time to a call", *plots)


def sigmas() -> Figure:
    heights_px = FOCAL_PX * HEIGHT_M / RANGES_M
    wheel = [paper.wheel_position_sigma_m(FOCAL_PX, HEIGHT_M, 0, -height_px) for height_px in heights_px]
    bars = [paper.handlebar_sigma_m(FOCAL_PX, HEIGHT_M, HEIGHT_M, 0, height_px) for height_px in heights_px]
    plot = Plot(Axis("range (m)"), Axis("sigma (m)", 0))
    plot.line(RANGES_M, wheel, SERIES[0], "wheel position")
    plot.line(RANGES_M, bars, SERIES[1], "handlebar height")
    return Figure("The paper's error, from Table 2", plot)


def sensitivity() -> Figure:
    """What each true value does to the reading, when the method goes on believing the nominal one."""
    axes = Axis("range (m)"), Axis("error (%)")
    plots = Plot(*axes, "Wheel position"), Plot(*axes, "Handlebar height")
    changes = {
        "camera 1 cm lower": ((HEIGHT_M - 0.01, HEIGHT_M, FOCAL_PX, 0.0), 0),
        "handlebars 2.5 cm lower": ((HEIGHT_M, HEIGHT_M - 0.025, FOCAL_PX, 0.0), 0),
        "focal length 2.5% longer": ((HEIGHT_M, HEIGHT_M, 1.025 * FOCAL_PX, 0.0), 0),
        "tilt 1\N{DEGREE SIGN} up": ((HEIGHT_M, HEIGHT_M, FOCAL_PX, math.radians(-1)), 0),
        "box's bottom 5 px lower": ((HEIGHT_M, HEIGHT_M, FOCAL_PX, 0.0), 5),
    }
    for (name, (truth, lower_px)), colour in zip(changes.items(), SERIES, strict=False):
        top_px, bottom_px = rows_px(*truth, RANGES_M)
        wheel_m = [paper.wheel_position_m(FOCAL_PX, HEIGHT_M, 0, row_px) for row_px in bottom_px - lower_px]
        bars_m = paper.handlebar_height_m(FOCAL_PX, HEIGHT_M, top_px - bottom_px + lower_px)
        for plot, read_m in zip(plots, np.array([wheel_m, bars_m]), strict=True):
            plot.line(RANGES_M, 100 * (read_m / RANGES_M - 1), colour, name)
    return Figure("Sensitivity to each assumption", *plots)


def systematic_errors() -> Figure:
    axes = Axis("range (m)"), Axis("error (m)")
    plots = {bars_m: Plot(*axes, f"Handlebars at {bars_m:g} m", 11) for bars_m in (0.9, 0.85, 0.95)}
    for bars_m, plot in plots.items():
        for tilt_deg, colour in colours((0, 5, 10)).items():
            top_px, bottom_px = rows_px(HEIGHT_M, bars_m, FOCAL_PX, math.radians(tilt_deg), RANGES_M)
            error_m = paper.handlebar_height_m(FOCAL_PX, HEIGHT_M, top_px - bottom_px) - RANGES_M
            plot.line(RANGES_M, error_m, colour, f"tilt {tilt_deg}\N{DEGREE SIGN}")
    title = f"Systematic error of the handlebar-height method, with the camera at {HEIGHT_M:g} m"
    return Figure(title, *plots.values())
