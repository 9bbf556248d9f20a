"""The paper's study of noisy strengths: could so many editions tell two formats apart?"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.special import stdtrit

from tournament_ros.engine.solver import Solver
from tournament_ros.settings import StudySettings
from tournament_ros.strengths import jackson, odds_of
from tournament_ros.studies.cases import by_seed, seeding_of
from tournament_ros.studies.sweep import Row

SIGNIFICANCE = 0.05
WEAKEST = 0.01  # normal noise has no floor, and a strength must stay positive


def noisy_wins(solver: Solver, case: str, alpha: float, settings: StudySettings) -> Row:
    """The mean and spread of the top team's chance when every strength is off by its own normal error."""
    teams, seeding = solver.format.teams, seeding_of(solver.format, case)
    errors = np.random.default_rng(solver.sampling.seed).normal(1, settings.noise, (settings.samples, teams))
    log_strengths = jackson(np.arange(1, teams + 1), alpha) + np.log(errors.clip(WEAKEST))
    runs, parts = max(solver.sampling.runs // 10, 100), np.array_split(log_strengths, len(errors) // 100 + 1)
    wins = np.concatenate([solver.win(by_seed(odds_of(part), seeding), runs) for part in parts])[
        :, seeding.argmin()
    ]
    sampling_variance = 0 if solver.exact else (wins * (1 - wins)).mean() / runs
    spread = float(max(wins.var(ddof=1) - sampling_variance, 0) ** 0.5)
    return {
        "format": solver.format.name,
        "case": case,
        "alpha": alpha,
        "mean": float(wins.mean()),
        "sd": spread,
    }


def t_tests(rows: Sequence[Row], editions: int) -> Iterator[Row]:
    """Two samples of `editions` each, for every two formats under the same case and alpha."""
    critical = float(stdtrit(2 * editions - 2, 1 - SIGNIFICANCE / 2))
    for one, other in combinations(rows, 2):
        if (one["case"], one["alpha"]) == (other["case"], other["alpha"]):
            needed = critical * ((one["sd"] ** 2 + other["sd"] ** 2) / editions) ** 0.5
            difference = one["mean"] - other["mean"]
            yield {key: one[key] for key in ("format", "case", "alpha")} | {
                "against": other["format"],
                "difference": difference,
                "needed": needed,
                "significant": abs(difference) > max(needed, 1e-12),
            }
