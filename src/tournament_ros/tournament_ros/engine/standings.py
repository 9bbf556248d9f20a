"""The table of a round robin. Every function takes many pools at once, along the last axis."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tournament_ros.schedule import Pool

TIES = ("three_way", "any", "by_lot")
"""Three or more teams level on wins (the paper's tie); two or more; a lot decides who goes where."""

Counts = NDArray[np.int16]


def wins_so_far(pool: Pool) -> Counts:
    """[winner, loser], by position in the pool."""
    wins = np.zeros((len(pool.inputs),) * 2, np.int16)
    for winner, loser in pool.played:
        wins[pool.inputs.index(winner), pool.inputs.index(loser)] += 1
    return wins


def games_left(pool: Pool) -> list[tuple[int, int, int]]:
    """(position, position, games) for each pair that has yet to finish."""
    wins = wins_so_far(pool)
    left = np.triu(pool.legs - wins - wins.T, 1)
    return [(int(a), int(b), int(left[a, b])) for a, b in zip(*np.nonzero(left), strict=True)]


def _ranks(points: Counts) -> Counts:
    ranks: Counts = (points[None] > points[:, None]).sum(1, dtype=np.int16)
    return ranks


def standings(wins: Counts, head_to_head: bool, places: Sequence[int]) -> tuple[Counts, NDArray[np.bool_]]:
    """From wins[winner, loser, pool]: how many teams stand above each, and which of TIES each pool has.

    Teams of equal rank are left to a lot, which counts as a tie where it fills one of `places`.
    """
    ranks = _ranks(wins.sum(1, dtype=np.int16))
    level = ranks[None] == ranks[:, None]
    most_level = level.sum(1, dtype=np.int16).max(0)
    unsettled = np.flatnonzero(most_level > 1) if head_to_head else np.empty(0, int)
    while len(unsettled):
        before = ranks[:, unsettled]
        same = before[None] == before[:, None]
        among = (wins[..., unsettled] * same).sum(1, dtype=np.int16)
        after = before + (same & (among[None] > among[:, None])).sum(1, dtype=np.int16)
        ranks[:, unsettled] = after
        unsettled = unsettled[(after != before).any(0)]
    sharing = (ranks[None] == ranks[:, None]).sum(1, dtype=np.int16)
    places_above = np.searchsorted(places, np.arange(len(ranks) + 1))
    by_lot = ((sharing > 1) & (places_above[ranks + sharing] > places_above[ranks])).any(0)
    return ranks, np.array([most_level > 2, most_level > 1, by_lot])


def level_teams(ranks: Sequence[int]) -> dict[int, list[int]]:
    """The positions that share each rank of one pool."""
    return {rank: [at for at, own in enumerate(ranks) if own == rank] for rank in sorted(set(ranks))}
