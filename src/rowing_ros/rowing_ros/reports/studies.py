"""The plots of the fingerprint, the speed model and the crews."""

import numpy as np
import pandas as pd

from rowing_ros.crews import Ranking
from rowing_ros.features.crew import base_of
from rowing_ros.fingerprint import Ellipse, Fingerprint
from rowing_ros.learning.selection import CLASSIFIERS
from rowing_ros.speed import SpeedModel
from rowing_ros.squad import DEFINITIONS
from sport_core.camera import Floats
from sport_core.plots import INK, SERIES, UNKNOWN, Axis, Figure, Plot, colours

MOST_POINTS = 1000


def plot_accuracy(found: Fingerprint) -> Figure:
    axes = Axis("features", scale="whole"), Axis("rowers named rightly (%)", 0, 104)
    plots = {"honest": Plot(*axes, "On segments held out"), "paper": Plot(*axes, "By the paper's protocol")}
    for protocol, plot in plots.items():
        for name, colour in colours(found.summary["classifiers"]).items():
            accuracy = 100 * np.array(found.summary["classifiers"][name][protocol]["accuracy"])
            plot.line(1 + np.arange(len(accuracy)), accuracy, colour, CLASSIFIERS[name], dotted=True)
        plot.rule(UNKNOWN, "chance", y=100 * found.summary["chance"], dashed=True)
    return Figure("Accuracy against the number of features", *plots.values())


def _labelled(column: str) -> str:
    unit = DEFINITIONS[base_of(column)].unit
    return f"{column} ({unit})" if unit else column


def _ellipse(plot: Plot, rows: pd.DataFrame, colour: str, label: str = "") -> None:
    if len(rows) > 2:
        x, y = Ellipse.around(rows.to_numpy(float)).outline().T
        plot.line(x, y, colour, label, width_px=1.4)


def plot_clusters(found: Fingerprint) -> Figure:
    points, plane = found.points, found.summary["plane"]
    across, up = (Axis(_labelled(name)) for name in plane)
    rowers, within, crews = (
        Plot(across, up, title, 17) for title in ("By rower", "Each rower in each crew", "By crew")
    )
    colour = colours(sorted(points["rower"].unique()))
    for rower, rows in points.groupby("rower"):
        x, y = rows[plane].iloc[:: -(-len(points) // MOST_POINTS)].to_numpy(float).T
        rowers.dots(x, y, colour[rower], width_px=3, opacity=0.5)
        _ellipse(rowers, rows[plane], colour[rower], rower)
        middle_x, middle_y = rows[plane].mean()
        rowers.text(middle_x, middle_y, rower)
        for _, part in rows.groupby("crew"):
            _ellipse(within, part[plane], colour[rower])
    table = pd.DataFrame(found.summary["crews"])
    times = Plot(
        Axis("cluster size"), Axis("time for 2000 m", scale="clock"), "A crew's cluster against its pace", 17
    )
    for crew, shade in colours(table["crew"]).items():
        label = crew if len(table) <= len(SERIES) else ""
        _ellipse(crews, points.loc[points["crew"] == crew, plane], shade, label)
        for row in table[table["crew"] == crew].dropna().itertuples():
            times.dots(row.cluster_size, row.race_time_s, shade, label, width_px=9)
    return Figure(
        "Ellipses by rower and by crew", rowers, within, crews, *[times] * (len(table.dropna()) > 1)
    )


def plot_speed(model: SpeedModel) -> Figure:
    summary, segments = model.summary, model.segments
    errors = Plot(Axis("terms", scale="whole"), Axis("error (m/s)", 0), "While selecting")
    labels = {"honest": "folds kept apart", "paper": "the paper's folds"}
    for protocol, colour in colours(labels).items():
        curve = [summary["deviation_m_s"], *(term["rmse_m_s"] for term in summary[protocol]["terms"])]
        errors.line(np.arange(len(curve)), curve, colour, labels[protocol], dotted=True)
    errors.rule(UNKNOWN, "goal", y=summary["goal_m_s"], dashed=True)
    along = Plot(Axis("segment", scale="whole"), Axis("speed (m/s)"), "Outing after outing")
    breaks = np.flatnonzero(segments["outing"] != segments["outing"].shift())[1:]
    for name, colour, label in (
        ("speed_m_s", UNKNOWN, "measured"),
        ("predicted_m_s", INK, "predicted unseen"),
    ):
        speeds_m_s = np.insert(segments[name].to_numpy(), breaks, np.nan)
        along.line(np.arange(len(speeds_m_s)), speeds_m_s, colour, label, width_px=1.2)
    return Figure(
        "The error against the number of terms, and measured against predicted speed", errors, along
    )


def pair_matrix(ranking: Ranking) -> tuple[list[str], Floats, Floats]:
    """The rowers, each pair's mismatch, and how alike it is among these pairs."""
    mismatches = ranking.pairs.to_numpy(float)
    apart = mismatches[~np.eye(len(mismatches), dtype=bool)]
    worst, best = apart.max(initial=0), apart.min(initial=np.inf)
    return list(ranking.pairs.index), mismatches, (worst - mismatches) / (worst - best or 1)
