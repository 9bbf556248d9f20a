"""The search for the fairest seeding."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from math import factorial

import numpy as np

from tournament_ros.engine.arrays import Floats, Indices
from tournament_ros.engine.solver import Solver
from tournament_ros.settings import SeedingSettings
from tournament_ros.studies.cases import CASES, seeding_of
from tournament_ros.studies.random_draws import all_seedings, random_seedings, wins_under

SWAPS_AT_ONCE = 60
MOST_WORK = 1_000_000_000
"""Cells over all the seedings that are tried: some ten seconds."""
MOST_SEEDINGS = factorial(8)
GAIN = 1e-12


@dataclass(frozen=True)
class Fairness:
    seeding: Indices
    """The team that takes each seed."""
    win: Floats
    luck: float
    """The share of the title that the seeding moves between teams, against a random draw."""
    champion_rank: float
    """The winner's expected rank by strength."""
    inversions: int
    """Pairs in which the weaker team has the better chance."""


@dataclass(frozen=True)
class Search:
    given: Fairness
    best: Fairness
    neutral: Floats
    """Each team's chance under a random draw."""
    neutral_error: float
    """The `luck` that sampling those draws alone would show."""
    tried: int
    exhaustive: bool


def fairest_seeding(solver: Solver, table: Floats, settings: SeedingSettings) -> Search:
    """`solver` must be exact. The teams of `table` are numbered by the seeds that they have now."""
    teams, random = len(table), np.random.default_rng(solver.sampling.seed)
    affordable = max(MOST_WORK // solver.work, SWAPS_AT_ONCE)
    exhaustive, tries = factorial(teams) <= min(affordable, MOST_SEEDINGS), min(settings.tries, affordable)
    drawn = all_seedings(teams) if exhaustive else random_seedings(teams, tries, random)
    wins = wins_under(solver, table, drawn)
    neutral, power = wins.mean(0), table.mean(1).round(12)
    stronger = power[:, None] > power
    ranks = 1 + stronger.sum(0)

    def luck(chances: Floats) -> Floats:
        moved: Floats = np.abs(chances - neutral).sum(-1) / 2
        return moved

    def cost(chances: Floats) -> Floats:
        return luck(chances) if settings.goal == "neutral" else chances @ ranks

    def fairness(seeding: Indices) -> Fairness:
        (win,) = wins_under(solver, table, seeding[None])
        inversions = int((stronger & (win[:, None] < win - GAIN)).sum())
        return Fairness(seeding, win, float(luck(win)), float(win @ ranks), inversions)

    by_strength = np.argsort(ranks, kind="stable")
    starts = [np.arange(teams), drawn[cost(wins).argmin()]]
    starts += [by_strength[seeding_of(solver.format, case)] for case in CASES]
    swaps = 0 if exhaustive else tries
    best = _improved(
        np.array(starts), lambda seedings: cost(wins_under(solver, table, seedings)), swaps, random
    )
    error = 0.0 if exhaustive else float(wins.std(0).sum() / (2 * np.pi * len(wins)) ** 0.5)
    return Search(fairness(starts[0]), fairness(best), neutral, error, len(drawn) + swaps, exhaustive)


def _improved(
    starts: Indices, costs_of: Callable[[Indices], Floats], tries: int, random: np.random.Generator
) -> Indices:
    """Swaps two teams while that helps; where nothing does, shakes the best seeding and goes on."""
    costs = costs_of(starts)
    first_best = int(np.argmax(costs <= costs.min() + GAIN))
    best = current = starts[first_best]
    lowest = cost = costs[first_best]
    pairs = np.array(list(combinations(range(starts.shape[1]), 2)))
    untried = random.permutation(pairs)
    while tries > 0:
        some, untried = untried[:SWAPS_AT_ONCE], untried[SWAPS_AT_ONCE:]
        swapped = np.tile(current, (len(some), 1))
        np.put_along_axis(swapped, some, current[some[:, ::-1]], 1)
        costs, tries = costs_of(swapped), tries - len(some)
        if costs.min() < cost - GAIN:
            current, cost, untried = swapped[costs.argmin()], costs.min(), random.permutation(pairs)
            if cost < lowest - GAIN:
                best, lowest = current, cost
        elif not len(untried):
            current, cost, untried = best.copy(), np.inf, random.permutation(pairs)
            shaken = random.permutation(len(best))[:5]
            current[shaken] = best[np.roll(shaken, 1)]
    found: Indices = best
    return found
