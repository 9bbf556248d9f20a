"""report.html, for one tournament and for a comparison of formats."""

from itertools import combinations
from pathlib import Path

import numpy as np

from sport_core.report import write_report
from sport_core.results import Summary
from tournament_ros import plots
from tournament_ros.engine.solver import mean_of

TEMPLATES = Path(__file__).with_name("templates")
MOST_SHOWN, RIVALRIES = 32, 10


def write_odds_report(folder: Path, summary: Summary) -> None:
    teams, meetings = list(summary["win"]), summary["meetings"]
    pairs = [(team, rival, meetings[team][rival]) for team, rival in combinations(teams, 2)]
    games, expected = mean_of(np.array([chances for *_, chances in pairs])), np.zeros((len(teams),) * 2)
    expected[np.triu_indices(len(teams), 1)] = games
    expected = (expected + expected.T)[:MOST_SHOWN, :MOST_SHOWN]
    write_report(
        TEMPLATES / "odds.html",
        folder / "report.html",
        summary=summary,
        favourites=teams[:MOST_SHOWN],
        meetings=(teams[:MOST_SHOWN], expected.tolist(), (expected / (expected.max() or 1)).tolist()),
        rivalries=[pairs[index] for index in np.argsort(-games.round(9), kind="stable")[:RIVALRIES]],
        games=plots.game_totals(summary),
    )


def write_comparison_report(folder: Path, summary: Summary) -> None:
    sweep = summary["sweep"]
    alike: dict[tuple[tuple[str, float], ...], list[str]] = {}
    for name in summary["methods"]:
        if ties := tuple(
            (r["ranks"], round(r["three_way"], 9)) for r in summary["ties"] if r["format"] == name
        ):
            alike.setdefault(ties, []).append(name)
    write_report(
        TEMPLATES / "comparison.html",
        folder / "report.html",
        summary=summary,
        wins=plots.curves(sweep + summary["random_draws"], "chance of winning", "first_wins", "second_wins"),
        games=plots.curves(sweep, "games expected", "rival_games"),
        often=plots.curves(
            sweep, "chance of meeting often", "rivals_meet_4_or_more", "rivals_meet_5_or_more"
        ),
        ties={
            ", ".join(names): plots.ties([row for row in summary["ties"] if row["format"] == names[0]])
            for names in alike.values()
        },
    )
