"""One outing's plots and its table of seats."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rowing_ros.outing import Outing
from rowing_ros.recording import STARBOARD
from rowing_ros.reports.style import colours, panels, picture
from sport_core.report import INK, UNKNOWN

TRENDS = {
    "speed_m_s": "speed (m/s)",
    "rate_spm": "rate (/min)",
    "power_w": "power (W)",
    "effective_arc_deg": "effective arc (°)",
    "heart_rate_bpm": "heart (/min)",
}
BY_SEAT = ("power_w", "effective_arc_deg")
MOST_POINTS = 400


@picture
def plot_oars(outing: Outing) -> Figure | None:
    curves = outing.curves
    oars = [name.split(" ")[1:] for name in curves if name.startswith("angle_deg")]
    if not oars:
        return None
    figure, (by_angle, forces, angles, surge) = panels(2, 2, 5.8, gap=0.4)
    colour, percent = colours(outing.seats), 100 * curves["share"]
    sculling = len(oars) > len({seat for seat, _ in oars})
    for seat, side in oars:
        second = sculling and side == STARBOARD
        line = {"color": colour.get(int(seat), UNKNOWN), "linestyle": "--" if second else "-"}
        angle_deg = curves[f"angle_deg {seat} {side}"]
        angles.plot(percent, angle_deg, label="" if second else seat, **line)
        if (force_n := curves.get(f"force_n {seat} {side}")) is not None:
            by_angle.plot(angle_deg, force_n, **line)
            forces.plot(percent, force_n, **line)
    along = "share of the stroke from the crew's catch (%)"
    by_angle.set(
        title="Gate force against angle" + "; starboard dashed" * sculling, xlabel="angle (°)", ylabel="N"
    )
    forces.set(title="Gate force", xlabel=along, ylabel="N")
    angles.set(title="Angle", xlabel=along, ylabel="degrees")
    forces.legend(*angles.get_legend_handles_labels(), title="seat", loc="upper right", labelspacing=0.25)
    if "surge_m_s2" in curves:
        _plot_surge(surge, outing)
    else:
        surge.remove()
    return figure


def _plot_surge(axis: Any, outing: Outing) -> None:
    axis.axhline(0, color=UNKNOWN, linewidth=0.8)
    axis.plot(100 * outing.curves["share"], outing.curves["surge_m_s2"], color=INK)
    axis.set(title="The boat's acceleration", xlabel="share of the stroke from the catch (%)", ylabel="m/s²")


@picture
def plot_curves(outing: Outing) -> Figure | None:
    """Where there are no oars: the boat's acceleration, or the curves that the device wrote."""
    own = outing.recording.curves
    surge = "surge_m_s2" in outing.curves and not outing.has_oarlocks
    if not own and not surge:
        return None
    figure, axes = panels(1, max(len(own), 1), 2.8)
    if surge:
        _plot_surge(axes[0], outing)
    for axis, (title, curve) in zip(axes, own.items(), strict=False):
        axis.plot(np.linspace(0, 100, len(curve)), curve, color=INK)
        axis.set(title=f"Mean {title}", xlabel="share of the device's curve (%)")
    return figure


@picture
def plot_crew(outing: Outing) -> Figure | None:
    strokes = outing.strokes[outing.strokes["phase"] == "steady"]
    seats = strokes.groupby("seat")
    means = (
        seats[["catch_deg", "finish_deg", "catch_slip_deg", "finish_slip_deg"]]
        .mean()
        .dropna(subset="catch_deg")
    )
    if means.empty:
        return None
    timed = len(means) > 1 and strokes["catch_lag_s"].notna().any()
    figure, axes = panels(1, 3 if timed else 1, 1.2 + 0.27 * len(means), sharey=True)
    colour = [colours(outing.seats)[seat] for seat in means.index]
    entry_deg, exit_deg = (
        means["catch_deg"] + means["catch_slip_deg"],
        means["finish_deg"] - means["finish_slip_deg"],
    )
    axes[0].barh(
        means.index,
        means["finish_deg"] - means["catch_deg"],
        0.6,
        means["catch_deg"],
        color=colour,
        alpha=0.3,
    )
    axes[0].barh(means.index, (exit_deg - entry_deg).fillna(0), 0.6, entry_deg.fillna(0), color=colour)
    axes[0].use_sticky_edges = False
    axes[0].set(title="Arc, with the slips pale", xlabel="angle (°)", ylabel="seat", yticks=means.index)
    for axis, event in zip(axes[1:], ("catch", "finish"), strict=False):
        low, middle, high = (1000 * seats[f"{event}_lag_s"].quantile(q)[means.index] for q in (0.1, 0.5, 0.9))
        axis.axvline(0, color=UNKNOWN, linewidth=0.8)
        axis.hlines(means.index, low, high, color=colour, linewidth=2)
        axis.scatter(middle, means.index, color=colour, zorder=3)
        axis.set(
            title=f"{event.capitalize()} against the stroke seat", xlabel="ms late; median and middle 80%"
        )
    return figure


@picture
def plot_trends(outing: Outing) -> Figure | None:
    strokes = outing.strokes
    shown = [name for name in TRENDS if name in strokes and strokes[name].count() > 1]
    if not shown:
        return None
    by_distance = strokes["distance_m"].notna().mean() > 0.9 and strokes["distance_m"].nunique() > 1
    strokes = strokes.assign(
        along=strokes["distance_m"] if by_distance else strokes["time_s"] - strokes["time_s"].min()
    )
    width = -(-strokes["stroke"].nunique() // MOST_POINTS)
    figure, axes = panels(len(shown), 1, 0.8 + 1.15 * len(shown), sharex=True)
    for axis, name in zip(axes, shown, strict=True):
        apart = name in BY_SEAT and len(outing.seats) > 1
        for seat, rows in strokes.groupby("seat") if apart else [(outing.seats[0], strokes)]:
            bins = rows["stroke"] // max(width, 5 * apart)
            points = rows.groupby([rows["piece"].fillna(1), bins])[["along", name]].mean()
            # A line must not bridge a rest.
            breaks = 1 + np.flatnonzero(np.diff(points.index.get_level_values(0)))
            axis.plot(
                *np.insert(points.to_numpy(), breaks, np.nan, axis=0).T,
                color=colours(outing.seats)[seat] if apart else INK,
            )
        axis.set_ylabel(TRENDS[name])
    axes[0].set_title("Along the outing")
    axes[-1].set_xlabel("distance (m)" if by_distance else "time (s)")
    figure.align_ylabels()
    return figure


def seat_means(outing: Outing) -> list[dict[str, Any]]:
    """Of the steady strokes, or of all where none was."""
    strokes = outing.strokes
    steady = strokes[strokes["phase"] == "steady"]
    names = ["power_w", "catch_deg", "finish_deg", "catch_slip_deg", "finish_slip_deg", "effective_arc_deg"]
    names += ["peak_force_n", "peak_force_deg", "drive_s", "catch_lag_s"]
    means = (steady if len(steady) else strokes).groupby("seat")[names].mean()
    about: pd.DataFrame = strokes.groupby("seat").agg(side=("side", "max"), strokes=("stroke", "size"))
    return list(about.join(means).reset_index().to_dict("records"))
