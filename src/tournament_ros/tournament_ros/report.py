"""report.html, for one tournament and for a comparison of formats."""

import heapq
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np

from sport_core.report import embedded, write_report
from sport_core.results import Summary
from tournament_ros import plots
from tournament_ros.engine.solver import mean_of

TEMPLATES = Path(__file__).with_name("templates")
RIVALRIES = 10


@contextmanager
def _names_as_text() -> Iterator[None]:
    """A dollar in a name starts no formula, and the browser has fonts that matplotlib lacks."""
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def write_odds_report(folder: Path, summary: Summary) -> None:
    with _names_as_text():
        figures = {"favourites": plots.favourites(summary), "meetings": plots.meetings(summary)}
        if summary["games"]["fewest"] < summary["games"]["most"]:
            figures["games"] = plots.game_totals(summary)
        pictures = {name: embedded(figure) for name, figure in figures.items()}
    pairs = ((a, b, summary["meetings"][a][b]) for a, b in combinations(summary["win"], 2))
    rivalries = heapq.nlargest(RIVALRIES, pairs, key=lambda pair: round(float(mean_of(np.array(pair[2]))), 9))
    write_report(
        TEMPLATES / "odds.html", folder / "report.html", summary=summary, plots=pictures, rivalries=rivalries
    )


def write_comparison_report(folder: Path, summary: Summary) -> None:
    sweep = summary["sweep"]
    alike: dict[tuple[tuple[str, float], ...], list[str]] = {}
    for name in summary["methods"]:
        if ties := tuple(
            (r["ranks"], round(r["three_way"], 9)) for r in summary["ties"] if r["format"] == name
        ):
            alike.setdefault(ties, []).append(name)
    with _names_as_text():
        figures = {
            "wins": plots.curves(
                sweep + summary["random_draws"], "chance of winning", "first_wins", "second_wins"
            ),
            "games": plots.curves(sweep, "games expected", "rival_games"),
            "often": plots.curves(sweep, "chance", "rivals_meet_4_or_more", "rivals_meet_5_or_more"),
        }
        pictures = {name: embedded(figure) for name, figure in figures.items()}
        tie_pictures = {
            ", ".join(names): embedded(
                plots.ties([row for row in summary["ties"] if row["format"] == names[0]])
            )
            for names in alike.values()
        }
    write_report(
        TEMPLATES / "comparison.html",
        folder / "report.html",
        summary=summary,
        plots=pictures,
        ties=tie_pictures,
    )
