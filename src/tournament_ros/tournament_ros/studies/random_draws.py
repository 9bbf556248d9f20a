"""Winning chances when the teams are put into the format at random."""

from itertools import permutations

import numpy as np

from tournament_ros.engine.arrays import Floats, Indices
from tournament_ros.engine.solver import Solver
from tournament_ros.studies.cases import by_seed

CELLS_AT_ONCE = 1_000_000
FEWEST_RUNS = 100


def wins_under(solver: Solver, table: Floats, seedings: Indices) -> Floats:
    """[seeding, team]. A format that must be simulated shares its runs among the seedings."""
    runs = max(solver.sampling.runs // len(seedings), FEWEST_RUNS)
    parts = np.array_split(seedings, min(len(seedings) * table.size // CELLS_AT_ONCE + 1, len(seedings)))
    wins = np.concatenate([solver.win(by_seed(table, part), runs) for part in parts])
    return np.take_along_axis(wins, seedings.argsort(), 1)


def all_seedings(teams: int) -> Indices:
    return np.array(list(permutations(range(teams))))


def random_seedings(teams: int, number: int, random: np.random.Generator) -> Indices:
    return random.permuted(np.tile(np.arange(teams), (number, 1)), axis=1)


def mean_over_draws(solver: Solver, table: Floats, seedings: Indices) -> tuple[Floats, Floats]:
    """Each team's mean chance, and the standard error that comes of sampling the draws."""
    wins = wins_under(solver, table, seedings)
    return wins.mean(0), wins.std(0, ddof=1) / len(wins) ** 0.5
