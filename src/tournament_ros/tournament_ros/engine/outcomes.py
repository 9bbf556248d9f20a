"""All the ways in which one event can end, whoever plays in it."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import chain, permutations, product
from math import comb, perm, prod
from typing import NamedTuple

import numpy as np

from tournament_ros.engine.arrays import Floats, Indices, distinct_columns, sum_by
from tournament_ros.engine.draws import TooLargeError
from tournament_ros.engine.standings import games_left, level_teams, standings, wins_so_far
from tournament_ros.schedule import Pool, Score

MOST_PATTERNS = 70_000
MOST_LOTS = 100_000
MOST_DIRECT_CELLS = 100_000
LOG_OF_ZERO = -1e4  # exp gives exactly 0, and a result that is not needed multiplies it by 0


class Factor(NamedTuple):
    """The patterns of some of an event's games."""

    counts: Floats
    """[pattern, result]: how often that result occurs."""
    ways: Floats
    """[pattern]: in how many orders."""


@dataclass(frozen=True)
class Outcomes:
    """A pattern says who wins how many games. An ending says only what later events need to know."""

    places: Indices
    """[ending, output]: the input that fills it."""
    games: Indices
    """[ending]: the games that it adds to `pairs`, each as often as it is listed there."""
    pairs: Indices
    """[2, pair]: positions."""
    beats: Indices
    """[2, result]: the positions of a winner and a loser."""
    factors: tuple[Factor, ...]
    """A pattern takes one from each, which spares most of the exponentials. A single game has none."""
    tables: Indices | None = None
    """[pattern]: the standings that it gives, where a pool has too many patterns to go without."""
    shares: Floats | None = None
    """[ending, standings or pattern]: by lot. None where each pattern is an ending."""
    ties: Floats | None = None
    """[kind of tie, pattern]"""

    @property
    def size(self) -> int:
        return max(prod(len(factor.ways) for factor in self.factors), len(self.places))

    def patterns(self, odds: Floats) -> Floats:
        """From the chance of each result to that of each pattern, along the first axis."""
        if not self.factors:
            return odds
        logs = np.log(odds, out=np.full_like(odds, LOG_OF_ZERO), where=odds > 0)
        chances: list[Floats] = [np.exp(counts @ logs) * ways[:, None] for counts, ways in self.factors]
        return reduce(lambda one, other: (one[:, None] * other).reshape(-1, odds.shape[1]), chances)

    def endings(self, patterns: Floats) -> Floats:
        if self.shares is None:
            return patterns
        if self.tables is not None:
            patterns = sum_by(self.tables, patterns, self.shares.shape[1])
        return self.shares @ patterns


@lru_cache(256)
def of_match(best_of: int, score: Score, places: tuple[int, ...]) -> Outcomes:
    open_ways = Counter({(score, 0, 0): 1})
    ways: Counter[tuple[int, int, int]] = Counter()
    while open_ways:
        before, open_ways = open_ways, Counter()
        for ((now, first, second), number), side in product(before.items(), (0, 1)):
            wins = first + (side == 0), second + (side == 1)
            if after := now.after(side, best_of):
                open_ways[(after, *wins)] += number
            else:
                ways[(side, *wins)] += number
    patterns = np.array(sorted(ways))
    winner, counts = patterns[:, :1], patterns[:, 1:]
    factor = Factor(counts.astype(float), np.array([ways[key] for key in sorted(ways)], float))
    return Outcomes(
        places=winner ^ np.array(places, int),
        games=counts.sum(1),
        pairs=np.array([[0], [1]]),
        beats=np.array([[0, 1], [1, 0]]),
        factors=(factor,) if counts.max() > 1 else (),
    )


def of_draw(chances: list[float], places: list[list[int]]) -> Outcomes:
    nobody, endings = np.empty((2, 0), int), len(chances)
    orders = np.array(places, int).reshape(endings, -1)
    factor = Factor(np.empty((endings, 0)), np.array(chances))
    return Outcomes(orders, np.zeros(endings, int), nobody, nobody, (factor,))


def of_pool(pool: Pool, places: tuple[int, ...]) -> Outcomes:
    wins = tuple(map(tuple, wins_so_far(pool).tolist()))
    return _of_pool(wins, tuple(games_left(pool)), pool.head_to_head, places)


@lru_cache(32)
def _of_pool(
    so_far: tuple[tuple[int, ...], ...],
    left: tuple[tuple[int, int, int], ...],
    head_to_head: bool,
    places: tuple[int, ...],
) -> Outcomes:
    patterns = prod(games + 1 for _, _, games in left)
    if patterns > MOST_PATTERNS or patterns * len(so_far) ** 2 > 100 * MOST_PATTERNS:
        raise TooLargeError
    first, second, games = np.array(left, int).reshape(-1, 3).T
    won = _scores(games)
    wins = np.repeat(np.array(so_far, np.int16)[..., None], patterns, axis=2)
    wins[first, second] += won
    wins[second, first] += games[:, None] - won
    ranks, ties = standings(wins, head_to_head, places)
    distinct, tables = distinct_columns(np.minimum(ranks, max(places, default=-1) + 1).astype(int))
    endings, shares = _lots(distinct.T.tolist(), places)
    direct = len(endings) * patterns <= MOST_DIRECT_CELLS
    return Outcomes(
        places=endings,
        games=np.ones(len(endings), int),
        pairs=np.repeat([first, second], games, axis=1),
        beats=np.array([[*first, *second], [*second, *first]], int),
        factors=tuple(_factor(games, half) for half in np.array_split(np.arange(len(games)), 2)),
        tables=None if direct else tables,
        shares=shares[:, tables] if direct else shares,
        ties=ties.astype(float),
    )


def _scores(games: Indices) -> Indices:
    """[pair, pattern]: the first team's wins."""
    return np.indices(tuple(games + 1), np.intp).reshape(len(games), (games + 1).prod())


def _factor(games: Indices, pairs: Indices) -> Factor:
    won = _scores(games[pairs])
    counts, ways = np.zeros((won.shape[1], 2, len(games))), np.ones(won.shape[1])
    for pair, own in zip(pairs, won, strict=True):
        counts[:, :, pair] = np.transpose([own, games[pair] - own])
        ways *= np.array([comb(games[pair], wins) for wins in range(games[pair] + 1)])[own]
    return Factor(counts.reshape(len(ways), -1), ways)


def _lots(tables: list[list[int]], places: tuple[int, ...]) -> tuple[Indices, Floats]:
    """Who can fill `places`, and the chance of each such ending under each table of ranks."""
    endings: dict[tuple[int, ...], int] = {}
    cells: list[tuple[int, int, float]] = []
    for table, ranks in enumerate(tables):
        lots = [
            (level, sum(rank <= place < rank + len(level) for place in places))
            for rank, level in level_teams(ranks).items()
        ]
        number = prod(perm(len(level), drawn) for level, drawn in lots)
        if len(cells) + number > MOST_LOTS or len(endings) * len(tables) > 40 * MOST_LOTS:
            raise TooLargeError
        for parts in product(*(permutations(level, drawn) for level, drawn in lots)):
            cells.append((endings.setdefault(tuple(chain(*parts)), len(endings)), table, 1 / number))
    shares = np.zeros((len(endings), len(tables)))
    ending, of_table, share = zip(*cells, strict=True)
    shares[ending, of_table] = share
    return np.array(list(endings), int).reshape(len(endings), len(places)), shares
