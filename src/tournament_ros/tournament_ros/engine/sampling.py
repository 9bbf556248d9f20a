"""Monte Carlo, for what is too large to plan: many tournaments side by side, an event at a time."""

import numpy as np

from tournament_ros.engine.arrays import Floats, Indices, padded_sum
from tournament_ros.engine.outcomes import of_match
from tournament_ros.engine.standings import games_left, standings, wins_so_far
from tournament_ros.engine.tally import Tally
from tournament_ros.schedule import Draw, Match, Pool, Schedule, taken

CELLS_AT_ONCE = 2_000_000
GAMES_BASE = 32  # above the longest match, so that a pair and its games sort as one number


def sample(
    schedule: Schedule, odds: Floats, runs: int, random: np.random.Generator, tally: Tally, winner_only: bool
) -> None:
    """Adds the counts of `runs` tournaments to a tally of one batch. `odds` is [winner, loser]."""
    at_once = max(CELLS_AT_ONCE // sum(len(e.inputs) ** (1 + isinstance(e, Pool)) for e in schedule), 1)
    for start in range(0, runs, at_once):
        side_by_side = _Runs(odds, min(at_once, runs - start), random, tally)
        side_by_side.play(schedule)
        if not winner_only:
            side_by_side.count_games()


class _Runs:
    def __init__(self, odds: Floats, runs: int, random: np.random.Generator, tally: Tally) -> None:
        self._odds, self._runs, self._random, self._tally = odds, runs, random, tally
        self._met: list[tuple[Indices, Indices, Indices]] = []

    def play(self, schedule: Schedule) -> None:
        slots = {team: np.full(self._runs, team) for team in range(len(self._odds))}
        needed = taken(schedule)
        for event in schedule:
            teams = np.array([slots.pop(slot) for slot in event.inputs])
            if isinstance(event, Draw):
                slots.update(zip(event.outputs, self._draw(event, teams), strict=True))
                continue
            for entrants, milestones in zip(teams, event.milestones, strict=True):
                for milestone in milestones:
                    self._tally.reach[milestone][:, 0] += np.bincount(entrants, minlength=len(self._odds))
            if isinstance(event, Match):
                placed = self._match(event, teams)
            else:
                placed = self._pool(event, teams, [at for at, s in enumerate(event.outputs) if s in needed])
            slots.update(zip(event.outputs, placed, strict=True))

    def _draw(self, draw: Draw, teams: Indices) -> Indices:
        balls = teams.reshape(-1, draw.width, self._runs)
        order = self._random.random((self._runs, len(balls))).argsort().T
        return np.take_along_axis(balls, order[:, None], 0).reshape(teams.shape)

    def _match(self, match: Match, teams: Indices) -> Indices:
        outcomes = of_match(match.best_of, match.score, (0, 1))
        first_wins = self._odds[teams[0], teams[1]]
        chances = outcomes.patterns(np.array([first_wins, 1 - first_wins]))
        ending = (chances[:-1].cumsum(0) <= self._random.random(self._runs)).sum(0)
        self._met.append((teams[:1], teams[1:], outcomes.games[ending][None]))
        return np.where(outcomes.places[ending, 0], teams[::-1], teams)

    def _pool(self, pool: Pool, teams: Indices, places: list[int]) -> Indices:
        first, second, games = np.array(games_left(pool), int).reshape(-1, 3).T
        chances = self._odds[teams[first], teams[second]]
        won = np.zeros(chances.shape, np.int16)
        for leg in range(games.max(initial=0)):
            won += (self._random.random(chances.shape) < chances) & (games[:, None] > leg)
        wins = np.repeat(wins_so_far(pool)[..., None], self._runs, axis=2)
        wins[first, second] += won
        wins[second, first] += games[:, None] - won
        self._met.append((teams[first], teams[second], games[:, None]))
        ranks, ties = standings(wins, pool.head_to_head, places)
        if pool.name:
            self._tally.ties[pool.name][:, 0] += ties.sum(1)
        return np.take_along_axis(teams, (ranks + self._random.random(ranks.shape)).argsort(0), 0)

    def count_games(self) -> None:
        teams, tally = len(self._odds), self._tally
        coded = [
            (np.minimum(a, b) * teams + np.maximum(a, b)) * GAMES_BASE + games for a, b, games in self._met
        ]
        by_run = np.sort(np.ascontiguousarray(np.concatenate(coded).T, np.int32))
        pairs, games = np.divmod(by_run, GAMES_BASE)
        tally.games = padded_sum(tally.games, np.bincount(games.sum(1)).astype(float)[:, None])
        if pairs.size:
            starts = np.flatnonzero(np.diff(pairs, prepend=-1))
            meetings = np.add.reduceat(games.ravel(), starts)
            cells = meetings * teams**2 + pairs.ravel()[starts]
            counts = np.bincount(cells, minlength=(meetings.max() + 1) * teams**2)
            tally.meetings = padded_sum(tally.meetings, counts.reshape(-1, teams**2, 1).astype(float))
