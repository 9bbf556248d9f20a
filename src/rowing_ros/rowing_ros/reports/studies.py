"""The plots of the fingerprint, the speed model and the crews."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rowing_ros.crews import Ranking
from rowing_ros.fingerprint import Ellipse, Fingerprint
from rowing_ros.learning.selection import CLASSIFIERS
from rowing_ros.reports.style import colours, labelled, panels, picture
from rowing_ros.speed import SpeedModel
from sport_core.report import ALERT, INK, UNKNOWN

MOST_POINTS = 1000
MOST_LABEL = 24


def _short(name: str) -> str:
    return name if len(name) <= MOST_LABEL else name[: MOST_LABEL - 1] + "…"


@picture
def plot_accuracy(found: Fingerprint) -> Figure:
    figure, axes = panels(1, 2, 3.0, sharey=True)
    for axis, protocol, title in zip(
        axes, ("honest", "paper"), ("On segments held out", "By the paper's protocol"), strict=True
    ):
        for name, colour in colours(found.summary["classifiers"]).items():
            accuracy = 100 * np.array(found.summary["classifiers"][name][protocol]["accuracy"])
            axis.plot(
                1 + np.arange(len(accuracy)),
                accuracy,
                "o-",
                markersize=4,
                color=colour,
                label=CLASSIFIERS[name],
            )
        axis.axhline(100 * found.summary["chance"], color=UNKNOWN, linestyle=":", label="chance")
        axis.set(title=title, xlabel="features", xticks=1 + np.arange(len(accuracy)), ylim=(0, 103))
    axes[0].set_ylabel("rowers named rightly (%)")
    axes[0].legend(loc="center right")
    return figure


def _ellipse(axis: Any, rows: pd.DataFrame, **line: Any) -> None:
    if len(rows) > 2:
        axis.plot(*Ellipse.around(rows.to_numpy(float)).outline().T, **line)


@picture
def plot_clusters(found: Fingerprint) -> Figure:
    points, plane = found.points, found.summary["plane"]
    figure, (rowers, within, crews, times) = panels(2, 2, 7.6, gap=0.3)
    colour = colours(sorted(points["rower"].unique()))
    for rower, rows in points.groupby("rower"):
        thinned = rows[plane].iloc[:: -(-len(points) // MOST_POINTS)]
        rowers.plot(*thinned.to_numpy().T, ".", color=colour[rower], markersize=3, alpha=0.5)
        _ellipse(rowers, rows[plane], color=colour[rower])
        rowers.annotate(_short(rower), rows[plane].mean(), ha="center", va="center", weight="bold")
        for _, part in rows.groupby("crew"):
            _ellipse(within, part[plane], color=colour[rower], linewidth=1)
    table = pd.DataFrame(found.summary["crews"])
    for crew, shade in colours(table["crew"]).items():
        _ellipse(crews, points.loc[points["crew"] == crew, plane], color=shade, label=" " + _short(crew))
        for row in table[table["crew"] == crew].dropna().itertuples():
            times.plot(row.cluster_size, row.race_time_s, "o", color=shade)
            times.annotate(
                _short(crew), (row.cluster_size, row.race_time_s), xytext=(5, 4), textcoords="offset points"
            )
    if len(table) <= 8:
        crews.legend(fontsize=8, labelspacing=0.2)
    for axis, title in ((rowers, "By rower"), (within, "Each rower in each crew"), (crews, "By crew")):
        axis.set(title=f"{title}, 80% ellipses", xlabel=labelled(plane[0]), ylabel=labelled(plane[1]))
    times.set(title="A crew's cluster against its pace", xlabel="cluster size", ylabel="time for 2000 m (s)")
    times.margins(0.2)
    if len(table.dropna()) < 2:
        times.remove()
    return figure


@picture
def plot_speed(model: SpeedModel) -> Figure:
    summary, segments = model.summary, model.segments
    figure, (errors, along) = panels(1, 2, 3.2, width_ratios=[1, 2.2])
    for protocol, colour, label in (
        ("honest", INK, "folds kept apart"),
        ("paper", ALERT, "the paper's folds"),
    ):
        curve = [summary["deviation_m_s"], *(term["rmse_m_s"] for term in summary[protocol]["terms"])]
        errors.plot(curve, "o-", markersize=4, color=colour, label=label)
    errors.axhline(summary["goal_m_s"], color=UNKNOWN, linestyle=":", label="goal")
    errors.set(title="Error while selecting", xlabel="terms", ylabel="m/s", ylim=(0, None))
    errors.locator_params("x", integer=True)
    errors.legend()
    breaks = np.flatnonzero(segments["outing"] != segments["outing"].shift())[1:]
    for name, colour, label in (
        ("speed_m_s", UNKNOWN, "measured"),
        ("predicted_m_s", INK, "predicted unseen"),
    ):
        along.plot(np.insert(segments[name].to_numpy(), breaks, np.nan), color=colour, label=label)
    along.set(title="Speed, outing after outing", xlabel="segment", ylabel="m/s")
    along.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 0.98))
    return figure


@picture
def plot_pairs(ranking: Ranking) -> Figure:
    pairs, size = ranking.pairs, len(ranking.pairs)
    figure, (axis,) = panels(1, 1, 1.6 + 0.3 * size)
    axis.set_position([0.2, 1.2 / (1.6 + 0.3 * size), 0.78, 0.3 * size / (1.6 + 0.3 * size)])
    values = np.where(np.eye(size), np.nan, pairs)
    axis.pcolormesh(np.arange(size), np.arange(size), values, cmap="Blues_r", alpha=0.55, edgecolors="white")
    for (row, column), value in np.ndenumerate(values):
        if row != column and size <= 24:
            axis.text(column, row, f"{value:.1f}", ha="center", va="center")
    names = list(map(_short, pairs.index))
    axis.set_xticks(range(size), names, rotation=35, ha="right")
    axis.set_yticks(range(size), names)
    axis.invert_yaxis()
    axis.set_title("The mismatch of each pair; darker is more alike")
    return figure
