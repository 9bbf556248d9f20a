"""Runs the odds of single games through a plan."""

from functools import reduce

import numpy as np

from tournament_ros.engine.arrays import Floats, padded_sum, sum_by
from tournament_ros.engine.meetings import MeetingCounter
from tournament_ros.engine.plan import Plan, Step
from tournament_ros.engine.tally import Tally
from tournament_ros.schedule import WIN, Draw, Pool


def run_plan(plan: Plan, odds: Floats, tally: Tally, winner_only: bool) -> None:
    """Adds to `tally`. `odds` is [winner, loser, batch]."""
    batch = odds.shape[-1]
    flat, certain = odds.reshape(-1, batch), np.ones((1, batch))
    tables: list[Floats] = []
    meetings, games = MeetingCounter(plan.teams, tally), _GameCounter(batch)
    for step in plan.steps:
        parts = [tables[source].take(rows, 0) for source, rows in step.sources]
        weights = reduce(np.multiply, parts) if parts else certain
        patterns = step.outcomes.patterns(flat.take(step.results, 0).reshape(len(step.results), weights.size))
        endings = step.outcomes.endings(patterns).reshape(-1, *weights.shape)
        tables.append(sum_by(step.targets, (endings * weights).reshape(-1, batch), step.rows))
        if not isinstance(step.event, Draw):
            for column, milestones in zip(step.inputs, step.event.milestones, strict=True):
                for milestone in milestones:
                    if milestone == WIN or not winner_only:
                        tally.reach[milestone] += step.chance * sum_by(
                            step.joined[column], weights, plan.teams
                        )
        if winner_only:
            continue
        if isinstance(step.event, Pool) and step.event.name and step.outcomes.ties is not None:
            ties = (step.outcomes.ties @ patterns).reshape(-1, *weights.shape)
            tally.ties[step.event.name] += step.chance * (ties * weights).sum(1)
        meetings.update(step, parts, weights, endings)
        games.update(step, endings)
    if not winner_only:
        for chance, last_steps in plan.ends:
            fewest, spread = games.total(last_steps)
            tally.games = padded_sum(tally.games, chance * spread, fewest)


class _GameCounter:
    """Beside each table: the fewest games that can lead to it, and weights[further games, row, batch]."""

    def __init__(self, batch: int) -> None:
        self._tables: list[tuple[int, Floats]] = []
        self._certain = np.ones((1, 1, batch))

    def update(self, step: Step, endings: Floats) -> None:
        fewest = sum(self._tables[source][0] for source, _ in step.sources)
        parts = [self._tables[source][1][:, rows] for source, rows in step.sources]
        weights = reduce(_convolved, parts, self._certain)
        games = step.outcomes.games * step.outcomes.pairs.shape[1]
        targets, table = step.targets.reshape(len(games), -1), np.zeros((1, step.rows, weights.shape[-1]))
        for number in np.unique(games):
            part = (weights[:, None] * endings[games == number]).reshape(len(weights), -1, weights.shape[-1])
            table = padded_sum(
                table, sum_by(targets[games == number].ravel(), part, step.rows), number - games.min()
            )
        self._tables.append((fewest + int(games.min()), table))

    def total(self, steps: list[int]) -> tuple[int, Floats]:
        fewest, tables = zip(*(self._tables[step] for step in steps), strict=True)
        return sum(fewest), reduce(_convolved, tables)[:, 0]


def _convolved(first: Floats, second: Floats) -> Floats:
    total = np.zeros((len(first) + len(second) - 1, *second.shape[1:]))
    for shift, plane in enumerate(first):
        total[shift : shift + len(second)] += plane * second
    return total
