"""The reports' figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pedal_ros.arrays import runs
from pedal_ros.revolutions import CURVE_DEG, OTHER_SIDE, Revolution
from pedal_ros.ride import Ride
from sport_core.camera import Floats
from sport_core.clock import to_s
from sport_core.report import ALERT, INK, UNKNOWN

MOST_TURNS_DRAWN, MOST_SPANS_DRAWN, MOST_POINTS = 30, 100, 1500
CLOSE_UP_S = 5.0


def stacked(rows: int, height: float, sharex: bool = True) -> tuple[Figure, Any]:
    """Margins are fixed: matplotlib's own layout takes longer than the analysis."""
    figure = Figure(figsize=(9, height))
    margins = {"left": 0.08, "right": 0.98, "top": 1 - 0.15 / height, "bottom": 0.5 / height}
    return figure, figure.subplots(rows, sharex=sharex, squeeze=False, gridspec_kw=margins)[:, 0]


def plot_curves(curves: Mapping[str, Mapping[str, Any]], side: str, turns_nm: Floats | None = None) -> Figure:
    """Mean curves with bands of two sigma, over the angle and round it; behind them, single turns."""
    figure = Figure(figsize=(9, 3.9))
    linear = figure.add_axes((0.08, 0.13, 0.5, 0.8))
    polar: Any = figure.add_axes((0.645, 0.13, 0.31, 0.76), projection="polar", theta_offset=np.pi / 2)
    polar.set_theta_direction(-1)
    closed, angle_deg = np.append(np.arange(len(CURVE_DEG)), 0), np.append(CURVE_DEG, 360)
    if turns_nm is not None:
        known = turns_nm[np.isfinite(turns_nm[:, 0])]
        drawn = known[:: len(known) // MOST_TURNS_DRAWN + 1]
        lines = np.column_stack([drawn, np.full(len(drawn), np.nan)])
        linear.plot(
            np.tile(angle_deg, len(drawn)), lines.ravel(), color=UNKNOWN, linewidth=0.4, label="single turns"
        )
    for (name, curve), colour in zip(curves.items(), (INK, ALERT), strict=False):
        torque_nm = np.array(curve["torque_nm"])[closed]
        for axis, angle in ((linear, angle_deg), (polar, np.radians(angle_deg))):
            axis.plot(
                angle, torque_nm, color=colour, linewidth=1.8, label=name.replace("$", r"\$").lstrip("_")
            )
            if curve["sigma_nm"]:
                band_nm = 2 * np.array(curve["sigma_nm"])[closed]
                axis.fill_between(
                    angle, torque_nm - band_nm, torque_nm + band_nm, color=colour, alpha=0.2, lw=0
                )
    lowest_nm, highest_nm = min(linear.get_ylim()[0], 0), linear.get_ylim()[1]
    linear.set(xlim=(0, 360), xticks=range(0, 361, 90), ylim=(lowest_nm, highest_nm), ylabel="torque (N m)")
    linear.set_xlabel(f"angle of the {side or 'measured'} crank from its top (deg)")
    linear.legend(loc="lower center", ncols=2, frameon=False, fontsize="small")
    polar.set(ylim=(lowest_nm, highest_nm), xticks=np.radians([0, 90, 180, 270]), rlabel_position=0)
    polar.yaxis.get_major_locator().base.set_params(nbins=4)
    for leg, place in ((side, 0.25), (OTHER_SIDE[side], 0.75)) if side else ():
        linear.text(place, 1.02, f"{leg} leg down", transform=linear.transAxes, ha="center")
    return figure


def plot_along(ride: Ride, revolutions: Sequence[Revolution], true_nm: Floats | None) -> Figure:
    figure, (cadence, power, asymmetry, close_up) = stacked(4, 7, sharex=False)
    figure.subplots_adjust(hspace=0.3)
    drawn = revolutions[:: len(revolutions) // MOST_POINTS + 1]
    ends_s, unknown = [to_s(r.stamp_ns) for r in drawn], runs(ride.faults > 0)[:MOST_SPANS_DRAWN]
    spans_s = [
        (ride.time_s[run.start], ride.time_s[run.stop - 1] - ride.time_s[run.start]) for run in unknown
    ]
    series = {"cadence_rpm": "cadence (rpm)", "power_w": "power (W)", "asymmetry_percent": "asymmetry (%)"}
    for axis, (name, label) in zip((cadence, power, asymmetry), series.items(), strict=True):
        axis.plot(ends_s, np.array([getattr(r, name) for r in drawn], float), color=INK, linewidth=1.2)
        axis.broken_barh(
            spans_s, (0, 1), transform=axis.get_xaxis_transform(), color=UNKNOWN, alpha=0.35, lw=0
        )
        axis.set(ylabel=label, xlim=ride.time_s[[0, -1]])
    asymmetry.axhline(0, color=UNKNOWN, linewidth=0.8)
    known_s = ride.time_s[np.isfinite(ride.torque_nm)]
    near = (
        np.abs(ride.time_s - known_s[len(known_s) // 2]) < CLOSE_UP_S / 2 if len(known_s) else ride.faults < 0
    )
    time_s, torque_nm, band_nm = ride.time_s[near], ride.torque_nm[near], 2 * ride.sigma_nm[near]
    close_up.plot(time_s, torque_nm, color=INK, linewidth=1.2)
    close_up.fill_between(time_s, torque_nm - band_nm, torque_nm + band_nm, color=INK, alpha=0.2, linewidth=0)
    if true_nm is not None:
        close_up.plot(time_s, true_nm[near], color=ALERT, linewidth=0.9)
    close_up.set(ylabel="torque (N m)", xlabel="time (s)")
    return figure
