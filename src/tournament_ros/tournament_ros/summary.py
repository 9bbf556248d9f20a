"""The odds of one tournament as summary.json and as tables."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from sport_core.results import Summary, versioned
from sport_core.tables import write_table
from tournament_ros.engine.arrays import Floats
from tournament_ros.engine.solver import Odds, mean_of, standard_error
from tournament_ros.settings import SamplingSettings
from tournament_ros.tournament import Tournament

FORMAT_VERSION = 1


def sampling_note(subject: str, sampling: SamplingSettings) -> str:
    why = "" if sampling.monte_carlo else ", as it is too large to enumerate"
    return (
        f"{subject} was simulated {sampling.runs:,} times (Monte Carlo, seed {sampling.seed}){why}. "
        f"The standard error of a chance is at most {0.5 / sampling.runs**0.5:.2g}."
    )


def summarised(
    tournament: Tournament, odds: Odds, sampling: SamplingSettings, notes: Sequence[str] = ()
) -> Summary:
    names = tournament.teams.names

    def by_team(values: Floats) -> dict[str, Any]:
        return {names[seed]: values[seed].tolist() for seed in odds.favourites}

    possible = np.flatnonzero(odds.games)
    return versioned(
        FORMAT_VERSION,
        format=tournament.format.name,
        strengths=tournament.teams.model,
        seeds={name: seed for seed, name in enumerate(names, 1)},
        games_played=tournament.games_played,
        method=odds.method,
        runs=odds.runs,
        random_seed=sampling.seed if odds.runs else None,
        win=by_team(odds.win),
        win_error=by_team(np.array([odds.error(chance) for chance in odds.win])),
        reach={stage: by_team(chances) for stage, chances in odds.reach.items()},
        games={
            "expected": float(mean_of(odds.games)),
            "fewest": int(possible[0]),
            "most": int(possible[-1]),
            "distribution": {str(games): float(odds.games[games]) for games in possible},
        },
        ties=odds.ties,
        most_meetings=odds.meetings.shape[-1] - 1,
        meetings={
            team: {rival: chances for rival, chances in zip(names, row, strict=True) if rival != team}
            for team, row in zip(names, odds.meetings.tolist(), strict=True)
        },
        notes=[
            *tournament.teams.notes,
            *notes,
            *([sampling_note(tournament.format.name, sampling)] if odds.runs else []),
        ],
    )


def write_tables(folder: Path, summary: Summary) -> None:
    def write(name: str, keys: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
        """Each row ends in a chance."""
        names = [*keys, "probability", "error"]
        cells = ((*row, standard_error(row[-1], summary["runs"])) for row in rows)
        write_table(folder / name, names, (dict(zip(names, each, strict=True)) for each in cells))

    seeds, stages = summary["seeds"], summary["reach"] | {"win": summary["win"]}
    reach = ((team, seeds[team], stage, stages[stage][team]) for team in summary["win"] for stage in stages)
    meetings = (
        (team, rival, games, chance)
        for team, rival in combinations(seeds, 2)
        for games, chance in enumerate(summary["meetings"][team][rival])
        if chance
    )
    ties = ((pool, *tie) for pool, kinds in summary["ties"].items() for tie in kinds.items())
    write("odds.csv", ["team", "seed", "stage"], reach)
    write("meetings.csv", ["team", "opponent", "games"], meetings)
    write("game_totals.csv", ["games"], summary["games"]["distribution"].items())
    write("ties.csv", ["pool", "tie"], ties)
