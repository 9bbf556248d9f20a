"""The paper's Figures 4 to 7 as numbers: one format and case over a range of alpha."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tournament_ros.engine.arrays import Floats
from tournament_ros.engine.solver import Solver, mean_of
from tournament_ros.strengths import jackson, odds_of
from tournament_ros.studies.cases import by_seed, seeding_of
from tournament_ros.studies.random_draws import mean_over_draws, random_seedings

RANDOM = "random"
OFTEN = 4

Row = dict[str, Any]


def ranked_odds(teams: int, alphas: Floats | float) -> Floats:
    return odds_of(jackson(np.arange(1, teams + 1), alphas))


def sweep(solver: Solver, case: str, alphas: Floats) -> tuple[list[Row], list[Row]]:
    """A row for each alpha, and a row of ties for each alpha and opening pool.

    The rivals are the paper's A1 and A2, the best two teams of the first group.
    """
    format_, seeding = solver.format, seeding_of(solver.format, case)
    first, second = seeding.argsort()[:2]
    rivals = next((seeds[:2] for seeds in format_.opening_groups.values() if len(seeds) > 1), (first, second))
    rows, ties = [], []
    solved = solver.solve_each(by_seed(ranked_odds(format_.teams, alphas), seeding))
    for alpha, odds in zip(alphas.tolist(), solved, strict=True):
        point, meetings = {"format": format_.name, "case": case, "alpha": alpha}, odds.meetings[rivals]
        rows.append(
            point
            | {
                "first_wins": float(odds.win[first]),
                "second_wins": float(odds.win[second]),
                "first_error": odds.error(odds.win[first]),
                "second_error": odds.error(odds.win[second]),
                "rival_games": float(mean_of(meetings)),
                "rivals_meet_4_or_more": float(meetings[OFTEN:].sum()),
                "rivals_meet_5_or_more": float(meetings[OFTEN + 1 :].sum()),
                "most_meetings": odds.meetings.shape[-1] - 1,
                "games": float(mean_of(odds.games)),
            }
        )
        for pool, seeds in format_.opening_groups.items():
            if pool in odds.ties:
                ranks = " ".join(str(team + 1) for team in seeding[list(seeds)])
                ties.append(point | {"pool": pool, "ranks": ranks} | odds.ties[pool])
    return rows, ties


def sweep_random_draws(solver: Solver, alphas: Floats, draws: int) -> Iterator[Row]:
    """Every alpha, and every format of as many teams, gets the same draws, which steadies the differences."""
    teams = solver.format.teams
    seedings = random_seedings(teams, draws, np.random.default_rng(solver.sampling.seed))
    for alpha in alphas.tolist():
        wins, errors = mean_over_draws(solver, ranked_odds(teams, alpha), seedings)
        values = zip(
            ("first_wins", "second_wins", "first_error", "second_error"),
            (*wins[:2], *errors[:2]),
            strict=True,
        )
        yield {"format": solver.format.name, "case": RANDOM, "alpha": alpha} | {
            k: float(v) for k, v in values
        }
