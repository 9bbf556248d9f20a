"""The reports' figures."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from pedal_ros.revolutions import CURVE_DEG, OTHER_SIDE, Revolution
from pedal_ros.ride import Ride
from sport_core.camera import Floats
from sport_core.clock import to_s
from sport_core.plots import ALERT, GRID_LINE, INK, SERIES, TEXT, UNKNOWN, Axis, Figure, Plot, colours

MOST_TURNS_DRAWN = 30
CLOSE_UP_S = 5.0
ROUND_DEG = np.append(CURVE_DEG, 360)


def plot_curves(curves: Mapping[str, Mapping[str, Any]], side: str, turns_nm: Floats | None = None) -> Figure:
    """Mean curves with bands of two sigma, over the angle and round it; behind them, single turns."""
    quarters = {float(angle_deg): f"{angle_deg}°" for angle_deg in range(0, 361, 90)}
    angle = Axis(f"angle of the {side or 'measured'} crank from its top", 0, 360, names=quarters)
    linear = Plot(angle, Axis("torque (N m)"), height_rem=16)
    linear.rule(y=0)
    if turns_nm is not None:
        known = turns_nm[np.isfinite(turns_nm[:, 0])]
        for turn_nm in known[:: len(known) // MOST_TURNS_DRAWN + 1]:
            linear.line(CURVE_DEG, turn_nm, UNKNOWN, "single turns", width_px=0.6, opacity=0.7)
    closed = [[np.array(c[key] + c[key][:1]) for key in ("torque_nm", "sigma_nm")] for c in curves.values()]
    for name, (torque_nm, sigma_nm), colour in zip(curves, closed, SERIES, strict=False):
        if len(sigma_nm):
            linear.band(ROUND_DEG, torque_nm, 2 * sigma_nm, colour)
        linear.line(ROUND_DEG, torque_nm, colour, name, width_px=2.4)
    polar = _polar(linear.y, closed)
    lowest_nm, highest_nm = linear.y.ends
    for leg, place_deg in ((side, 90), (OTHER_SIDE[side], 270)) if side else ():
        linear.text(place_deg, 0.9 * lowest_nm + 0.1 * highest_nm, f"{leg} leg down")
    return Figure("Torque against crank angle, linear and polar", linear, polar)


def _polar(torque: Axis, curves: Sequence[Sequence[Floats]]) -> Plot:
    """The crank turns clockwise from the top. The centre is the low end of `torque`."""
    side = Axis(low=-1.28, high=1.28, names={})
    plot, turn = Plot(side, side, height_rem=19, to_scale=True), np.radians(ROUND_DEG)
    x, y = np.sin(turn), np.cos(turn)
    for radius, text in torque.ticks(5, side_by_side=False):
        plot.line(radius * x, radius * y, GRID_LINE, width_px=1)
        plot.text(-0.12, radius, text, quiet=True)
    for angle_deg in range(0, 360, 90):
        across, up = np.sin(np.radians(angle_deg)), np.cos(np.radians(angle_deg))
        plot.line((0, across), (0, up), GRID_LINE, width_px=1)
        plot.text(1.15 * across, 1.15 * up, f"{angle_deg}°", quiet=True)
    for (torque_nm, sigma_nm), colour in zip(curves, SERIES, strict=False):
        if len(sigma_nm):
            outer, inner = (torque.shares(torque_nm + sigmas * sigma_nm) for sigmas in (2, -2))
            plot.area(
                np.append(outer * x, (inner * x)[::-1]), np.append(outer * y, (inner * y)[::-1]), colour
            )
        plot.line(torque.shares(torque_nm) * x, torque.shares(torque_nm) * y, colour, width_px=2.4)
    return plot


def plot_along(ride: Ride, revolutions: Sequence[Revolution]) -> Figure:
    start_s, ends_s = ride.time_s[0], np.array([to_s(r.stamp_ns) for r in revolutions])
    time = Axis("time from the start", 0, ride.time_s[-1] - start_s, "clock")
    edges = np.flatnonzero(np.diff(ride.faults > 0, prepend=False, append=False))
    unknown_s = ride.time_s[edges[::2]] - start_s, ride.time_s[edges[1::2] - 1] - start_s
    series = {"cadence_rpm": "cadence (rpm)", "power_w": "power (W)", "asymmetry_percent": "asymmetry (%)"}
    plots = [Plot(time, Axis(label), height_rem=5.5) for label in series.values()]
    plots[-1].rule(y=0)
    for plot, name in zip(plots, series, strict=True):
        plot.boxes(unknown_s, colour=UNKNOWN, label="no torque", opacity=0.35)
        plot.line(ends_s - start_s, np.array([getattr(r, name) for r in revolutions], float), width_px=1.4)
    return Figure("Cadence, power and asymmetry of each revolution", *plots, stacked=True)


def plot_close_up(ride: Ride, true_nm: Floats | None) -> Figure | None:
    known_s = ride.time_s[np.isfinite(ride.torque_nm)]
    if not len(known_s):
        return None
    near = np.abs(ride.time_s - known_s[len(known_s) // 2]) < CLOSE_UP_S / 2
    time_s = ride.time_s[near] - ride.time_s[0]
    plot = Plot(Axis("time from the start", scale="clock"), Axis("torque (N m)"), "A close-up", 8)
    plot.band(time_s, ride.torque_nm[near], 2 * ride.sigma_nm[near])
    plot.line(time_s, ride.torque_nm[near], INK, "measured" * (true_nm is not None))
    if true_nm is not None:
        plot.line(time_s, true_nm[near], ALERT, "reference", width_px=1)
    return Figure("A few seconds of torque", plot)


def plot_power(time_s: Floats, series: Mapping[str, Floats]) -> Figure:
    time = Axis("time", time_s[0], time_s[-1], "clock")
    plots = {name: Plot(time, Axis(name), height_rem=7) for name in series if np.isfinite(series[name]).any()}
    for name, plot in plots.items():
        plot.line(time_s, series[name], width_px=0.9)
    return Figure("Power, cadence and balance along the ride", *plots.values(), stacked=True)


def plot_coasts(coasts: Iterable[tuple[Floats, Floats, Floats]]) -> Figure:
    """Each is its times, and the flywheel's measured and fitted rpm."""
    plot = Plot(Axis("time (s)"), Axis("flywheel (rpm)"), height_rem=16)
    for time_s, measured_rpm, fitted_rpm in coasts:
        plot.dots(time_s - time_s[0], measured_rpm, INK, "measured")
        plot.line(time_s - time_s[0], fitted_rpm, ALERT, "fitted", width_px=1.2)
    return Figure("The flywheel's speed in each coast-down, measured and fitted", plot)


def plot_sweep(trials: Sequence[Mapping[str, Any]], summary: Mapping[str, Any]) -> Figure:
    """The trials of the best degree, beside the method that was chosen."""
    degree, score = summary["best"]["degree"], summary["reference"]
    lines: dict[str, list[tuple[int, float | None]]] = {}
    for trial in trials:
        if trial["degree"] == degree:
            name = trial["correction"] if trial["eccentricity"] is None else f"e = {trial['eccentricity']:g}"
            lines.setdefault(name, []).append((trial["window"], trial["snr_db"]))
    plot = Plot(Axis(f"window (samples at 200 Hz), degree {degree}"), Axis("SNR (dB)"), height_rem=18)
    for name, colour in colours(lines).items():
        windows, snr_db = np.array(lines[name], float).T
        plot.line(windows, snr_db, colour, name)
    plot.rule(TEXT, summary["method"], y=score["snr_db"], dashed=True)
    plot.rule(UNKNOWN, "constant torque", y=score["constant_torque_snr_db"], dashed=True)
    return Figure("SNR against window for each correction", plot)
