"""The exact distribution of the games between any two teams.

Beside each table goes, for each pair of its columns, each row's weight split by how often those two
teams have met. When either is put out the count is final, and moves to the tally. So the work grows
with the teams that are still in, not with all pairs of teams.
"""

from functools import reduce

import numpy as np

from tournament_ros.engine.arrays import Floats, padded_sum, sum_by
from tournament_ros.engine.plan import Step
from tournament_ros.engine.tally import Tally


class MeetingCounter:
    def __init__(self, teams: int, tally: Tally) -> None:
        self._teams, self._tally = teams, tally
        self._tables: list[tuple[int, Floats]] = []
        """For each step: its columns, and weights[meetings, pair of columns, row, batch]."""

    def update(self, step: Step, parts: list[Floats], weights: Floats, endings: Floats) -> None:
        """`parts` are the sources' weights in each joined row, and `weights` their product."""
        columns, batch = len(step.joined), weights.shape[-1]
        first, second = np.triu_indices(columns, 1)
        pair_of = np.zeros((columns, columns), int)
        pair_of[first, second] = pair_of[second, first] = np.arange(len(first))
        met = self._joined(step, parts, weights, pair_of)
        playing = np.bincount(pair_of[tuple(step.inputs[step.outcomes.pairs])], minlength=len(first))
        kept_first, kept_second = np.triu_indices(step.kept.shape[1], 1)
        kept_pairs = pair_of[step.kept[:, kept_first], step.kept[:, kept_second]]
        parted = np.ones((len(endings), len(first)))
        np.put_along_axis(parted, kept_pairs, 0, axis=1)
        pairs_of_teams = (step.joined[first] * self._teams + step.joined[second]).ravel()
        targets = step.targets.reshape(len(endings), -1)

        table = np.zeros((1, len(kept_first), step.rows, batch))
        for games in np.unique(step.outcomes.games):
            these = step.outcomes.games == games
            after = _shifted(met, games * playing)
            if len(after) > 1:
                final = after[1:] * np.tensordot(parted[these].T, endings[these], 1)
                final = sum_by(pairs_of_teams, final.reshape(len(final), -1, batch), self._teams**2)
                self._tally.meetings = padded_sum(self._tally.meetings, step.chance * final, 1)
            if len(kept_first):
                going_on = after[:, kept_pairs[these].T] * endings[these]
                going_on = going_on.reshape(len(after), len(kept_first), -1, batch)
                table = padded_sum(table, sum_by(targets[these].ravel(), going_on, step.rows))
        while len(table) > 1 and not table[-1].any():
            table = table[:-1]
        self._tables.append((step.kept.shape[1], table))

    def _joined(self, step: Step, parts: list[Floats], weights: Floats, pair_of: np.ndarray) -> Floats:
        """Teams from different tables have not met."""
        depth = max((len(self._tables[source][1]) for source, _ in step.sources), default=1)
        met = np.zeros((depth, len(pair_of) * (len(pair_of) - 1) // 2, *weights.shape))
        met[0], start = weights, 0
        for index, (source, rows) in enumerate(step.sources):
            columns, table = self._tables[source]
            pairs = pair_of[start:, start:][np.triu_indices(columns, 1)]
            met[: len(table), pairs] = reduce(
                np.multiply, parts[:index] + parts[index + 1 :], table[:, :, rows]
            )
            start += columns
        return met


def _shifted(met: Floats, games: np.ndarray) -> Floats:
    """Each pair has met so many more times."""
    after = np.zeros((len(met) + games.max(initial=0), *met.shape[1:]))
    for number in np.unique(games):
        after[number : number + len(met), games == number] = met[:, games == number]
    return after
