"""The pictures of both reports, drawn from their summaries."""

from collections.abc import Sequence

import numpy as np

from sport_core.plots import SERIES, Axis, Figure, Plot, colours
from sport_core.results import Summary
from tournament_ros.studies.cases import CASES
from tournament_ros.studies.sweep import RANDOM, Row

TITLES = {case: f"Case {case}: {words}" for case, words in CASES.items()} | {RANDOM: "Random draws"}


def game_totals(summary: Summary) -> Figure:
    games, chances = np.array(list(summary["games"]["distribution"].items()), float).T
    plot = Plot(Axis("games in all", scale="whole"), Axis("chance (%)", 0), height_rem=9)
    plot.boxes((games - 0.4, games + 0.4), (0, 100 * chances))
    return Figure("The chance of each number of games", plot)


def _by_case(rows: Sequence[Row], label: str) -> dict[Plot, list[Row]]:
    axes = Axis("alpha"), Axis(label, 0)
    return {
        Plot(*axes, TITLES[case]): [row for row in rows if row["case"] == case]
        for case in dict.fromkeys(row["case"] for row in rows)
    }


def curves(rows: Sequence[Row], label: str, solid: str, dashed: str | None = None) -> Figure:
    """A plot for each case, and a colour for each format."""
    plots = _by_case(rows, label)
    for plot, of_case in plots.items():
        for name, colour in colours(row["format"] for row in rows).items():
            own = [row for row in of_case if row["format"] == name]
            alphas = [row["alpha"] for row in own]
            plot.line(alphas, [row[solid] for row in own], colour, name)
            if dashed:
                plot.line(alphas, [row[dashed] for row in own], colour, dashed=True, width_px=1.3)
    return Figure(f"Against alpha, for each format: {label}", *plots)


def ties(rows: Sequence[Row]) -> Figure:
    """Of one format: a curve for each opening pool, named by the ranks in it."""
    plots = _by_case(rows, "chance of a three-way tie")
    for plot, of_case in plots.items():
        for ranks, colour in zip(dict.fromkeys(row["ranks"] for row in of_case), SERIES, strict=False):
            own = [row for row in of_case if row["ranks"] == ranks]
            plot.line([row["alpha"] for row in own], [row["three_way"] for row in own], colour, ranks)
    return Figure("The chance of a three-way tie, by the ranks in the pool", *plots)
