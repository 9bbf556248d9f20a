"""The pictures of both reports, drawn from their summaries."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sport_core.report import INK
from sport_core.results import Summary
from tournament_ros.engine.solver import mean_of
from tournament_ros.studies.cases import CASES
from tournament_ros.studies.sweep import RANDOM, Row

MOST_SHOWN = 32
LONGEST_LABEL = 24
TITLES = {case: f"Case {case}: {words}" for case, words in CASES.items()} | {RANDOM: "Random draws"}


def _label(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"


def _panels(count: int, height_in: float) -> tuple[Figure, Any]:
    figure = Figure(figsize=(9, height_in), layout="constrained")
    axes = figure.subplots(*((2, 2) if count == 4 else (1, count)), sharey=True, squeeze=False).ravel()
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def favourites(summary: Summary) -> Figure:
    teams = [team for team, chance in summary["win"].items() if chance][:MOST_SHOWN]
    figure, (axis,) = _panels(1, 0.6 + 0.23 * len(teams))
    chances, errors = (np.array([summary[key][team] for team in teams]) for key in ("win", "win_error"))
    bars = axis.barh(range(len(teams)), chances, xerr=2 * errors if summary["runs"] else None, color=INK)
    axis.bar_label(bars, [f"{chance:.2%}" for chance in chances], padding=3)
    axis.set_yticks(range(len(teams)), map(_label, teams))
    axis.set(ylim=(len(teams) - 0.4, -0.6), xlim=(0, 1.1 * (chances + 2 * errors).max()))
    axis.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def meetings(summary: Summary) -> Figure:
    teams = list(summary["win"])[:MOST_SHOWN]
    expected = [[mean_of(np.array(summary["meetings"][a].get(b, [np.nan]))) for b in teams] for a in teams]
    figure, (axis,) = _panels(1, min(3 + 0.2 * len(teams), 8))
    figure.colorbar(axis.imshow(expected, cmap="Blues", vmin=0, interpolation="none"), label="games expected")
    axis.set_yticks(range(len(teams)), map(_label, teams))
    axis.set_xticks(range(len(teams)), map(_label, teams), rotation=90)
    return figure


def game_totals(summary: Summary) -> Figure:
    figure, (axis,) = _panels(1, 2.6)
    totals = summary["games"]["distribution"]
    axis.bar([int(games) for games in totals], list(totals.values()), color=INK)
    axis.set(xlabel="games in all")
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _by_case(rows: Sequence[Row], height_in: float, label: str) -> tuple[Figure, list[tuple[Any, list[Row]]]]:
    cases = list(dict.fromkeys(row["case"] for row in rows))
    figure, axes = _panels(len(cases), height_in)
    for axis, case in zip(axes, cases, strict=True):
        axis.set_title(TITLES[case], fontsize="medium")
        axis.set_xlabel("alpha")
        axis.grid(alpha=0.25)
    figure.supylabel(label, fontsize="medium")
    return figure, [
        (axis, [row for row in rows if row["case"] == case]) for axis, case in zip(axes, cases, strict=True)
    ]


def curves(rows: Sequence[Row], label: str, solid: str, dashed: str | None = None) -> Figure:
    """A panel for each case, and a colour for each format."""
    colours = {name: f"C{index}" for index, name in enumerate(dict.fromkeys(row["format"] for row in rows))}
    figure, panels = _by_case(rows, 6.8 if rows[-1]["case"] == RANDOM else 3.6, label)
    for axis, of_case in panels:
        for name, colour in colours.items():
            own = [row for row in of_case if row["format"] == name]
            for key, style in ((solid, "-"), (dashed, "--")):
                if key:
                    axis.plot(
                        [r["alpha"] for r in own], [r[key] for r in own], style, color=colour, linewidth=1.2
                    )
    handles = [Line2D([], [], color=colour) for colour in colours.values()]
    labels = [_label(name) for name in colours]
    figure.legend(handles, labels, loc="outside upper center", ncols=5, frameon=False)
    return figure


def ties(rows: Sequence[Row]) -> Figure:
    """Of one format: a curve for each opening pool, named by the ranks in it."""
    figure, panels = _by_case(rows, 3.6, "chance of a three-way tie")
    for axis, of_case in panels:
        for ranks in list(dict.fromkeys(row["ranks"] for row in of_case))[:10]:
            own = [row for row in of_case if row["ranks"] == ranks]
            axis.plot(
                [r["alpha"] for r in own], [r["three_way"] for r in own], label=_label(ranks), linewidth=1.2
            )
        axis.legend(frameon=False, fontsize="small", loc="lower left")
    panels[0][0].set_ylim(0, 1.1 * max(row["three_way"] for row in rows) or 1)
    return figure
