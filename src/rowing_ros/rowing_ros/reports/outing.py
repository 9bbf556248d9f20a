"""One outing's plots and its table of seats."""

from typing import Any

import numpy as np
import pandas as pd

from rowing_ros.outing import Outing
from rowing_ros.recording import STARBOARD
from sport_core.plots import INK, TEXT, UNKNOWN, Axis, Figure, Plot, colours

TRENDS = {
    "speed_m_s": "speed (m/s)",
    "rate_spm": "rate (/min)",
    "power_w": "power (W)",
    "effective_arc_deg": "effective arc (°)",
    "heart_rate_bpm": "heart (/min)",
}
BY_SEAT = ("power_w", "effective_arc_deg")
MOST_POINTS = 400


def figures(outing: Outing) -> list[Figure]:
    return list(filter(None, (_oars(outing), _curves(outing), _crew(outing), _trends(outing))))


def _oars(outing: Outing) -> Figure | None:
    curves = outing.curves
    oars = [name.split(" ")[1:] for name in curves if name.startswith("angle_deg")]
    if not oars:
        return None
    colour, percent = colours(outing.seats), 100 * curves["share"]
    sculling = len(oars) > len({seat for seat, _ in oars})
    along, force = Axis("share of the stroke from the crew's catch (%)"), Axis("force (N)")
    by_angle = Plot(Axis("angle (°)"), force, "Gate force against angle")
    forces, angles = Plot(along, force, "Gate force"), Plot(along, Axis("angle (°)"), "Angle")
    for seat, side in oars:
        dashed, shade = sculling and side == STARBOARD, colour.get(int(seat), UNKNOWN)
        angle_deg = curves[f"angle_deg {seat} {side}"]
        angles.line(percent, angle_deg, shade, f"seat {seat}" + f", {side}" * sculling, dashed=dashed)
        if (force_n := curves.get(f"force_n {seat} {side}")) is not None:
            by_angle.line(angle_deg, force_n, shade, dashed=dashed)
            forces.line(percent, force_n, shade, dashed=dashed)
    forced = [by_angle, forces] * any(name.startswith("force_n") for name in curves)
    return Figure("Force, angle and acceleration through the stroke", *forced, angles, *_surge(outing))


def _surge(outing: Outing) -> list[Plot]:
    if "surge_m_s2" not in outing.curves:
        return []
    along = Axis("share of the stroke from the catch (%)")
    plot = Plot(along, Axis("acceleration (m/s²)"), "The boat")
    plot.rule(y=0)
    plot.line(100 * outing.curves["share"], outing.curves["surge_m_s2"], TEXT if outing.has_oarlocks else INK)
    return [plot]


def _curves(outing: Outing) -> Figure | None:
    """Where there are no oars: the boat's acceleration, and the curves that the device wrote."""
    plots = [] if outing.has_oarlocks else _surge(outing)
    for title, curve in outing.recording.curves.items():
        plots.append(Plot(Axis("share of the device's curve (%)", 0, 100), Axis(), f"Mean {title}"))
        plots[-1].line(np.linspace(0, 100, len(curve)), curve)
    return Figure("The mean stroke", *plots) if plots else None


def _crew(outing: Outing) -> Figure | None:
    angles = ["catch_deg", "finish_deg", "catch_slip_deg", "finish_slip_deg"]
    lags = {"catch_lag_s": "Catch against the stroke seat", "finish_lag_s": "Finish against the stroke seat"}
    strokes = outing.strokes.loc[outing.strokes["phase"] == "steady", ["seat", *angles, *lags]]
    seats, colour = strokes.groupby("seat"), colours(outing.seats)
    means = seats[angles].mean().dropna(subset="catch_deg")
    if means.empty:
        return None
    rows = Axis("seat", -0.6, len(means) - 0.4, names=dict(enumerate(map(str, means.index))))
    height_rem = 1 + 1.5 * len(means)
    plots = [Plot(Axis("angle (°)"), rows, "Arc, with the slips pale", height_rem)]
    for row, (seat, catch_deg, finish_deg, entry_deg, exit_deg) in enumerate(means.itertuples()):
        bar = row - 0.3, row + 0.3
        plots[0].boxes((catch_deg, finish_deg), bar, colour[seat], opacity=0.3)
        plots[0].boxes((catch_deg + entry_deg, finish_deg - exit_deg), bar, colour[seat])
    if len(means) > 1 and strokes["catch_lag_s"].notna().any():
        late, lags_ms = (
            Axis("ms late; median and middle 80%"),
            1000 * seats[list(lags)].quantile([0.1, 0.5, 0.9]),
        )
        for name, title in lags.items():
            plots.append(plot := Plot(late, rows, title, height_rem))
            plot.rule(x=0)
            for row, seat in enumerate(means.index):
                low_ms, middle_ms, high_ms = lags_ms[name].loc[seat]
                plot.line((low_ms, high_ms), row, colour[seat], width_px=2.5)
                plot.dots(middle_ms, row, colour[seat], width_px=9)
    return Figure("Arcs and timing by seat", *plots)


def _trends(outing: Outing) -> Figure | None:
    strokes = outing.strokes
    shown = [name for name in TRENDS if name in strokes and strokes[name].count() > 1]
    if not shown:
        return None
    by_distance = strokes["distance_m"].notna().mean() > 0.9 and strokes["distance_m"].nunique() > 1
    along = Axis("distance (m)") if by_distance else Axis("time", scale="clock")
    values = strokes[shown].assign(
        along=strokes["distance_m"] if by_distance else strokes["time_s"] - strokes["time_s"].min()
    )
    width, colour = -(-strokes["stroke"].nunique() // MOST_POINTS), colours(outing.seats)
    plots = {name: Plot(along, Axis(TRENDS[name]), height_rem=5.5) for name in shown}
    plots[shown[0]].title = "Along the outing"
    for apart in (False, True):
        names = [name for name in shown if apart == (name in BY_SEAT and len(outing.seats) > 1)]
        if not names:
            continue
        keys = [
            strokes["seat"] * apart,
            strokes["piece"].fillna(1),
            strokes["stroke"] // max(width, 5 * apart),
        ]
        for seat, points in values.groupby(keys).mean().groupby(level=0):
            # A line must not bridge a rest.
            breaks = 1 + np.flatnonzero(np.diff(points.index.get_level_values(1)))
            columns = dict(
                zip(points, np.insert(points.to_numpy(float), breaks, np.nan, axis=0).T, strict=True)
            )
            pen = (colour[seat], f"seat {seat}") if apart else (TEXT if len(colour) > 1 else INK, "")
            for name in names:
                plots[name].line(columns["along"], columns[name], *pen, width_px=1.4)
    return Figure("Speed, rate and power along the outing", *plots.values(), stacked=True)


def seat_means(outing: Outing) -> list[dict[str, Any]]:
    """Of the steady strokes, or of all where none was."""
    strokes = outing.strokes
    steady = strokes[strokes["phase"] == "steady"]
    names = ["power_w", "catch_deg", "finish_deg", "catch_slip_deg", "finish_slip_deg", "effective_arc_deg"]
    names += ["peak_force_n", "peak_force_deg", "drive_s", "catch_lag_s"]
    means = (steady if len(steady) else strokes).groupby("seat")[names].mean()
    about: pd.DataFrame = strokes.groupby("seat").agg(side=("side", "max"), strokes=("stroke", "size"))
    return list(about.join(means).reset_index().to_dict("records"))
