"""The odds of a format: exact where it can be planned, and else by Monte Carlo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tournament_ros.engine.arrays import Floats, Indices
from tournament_ros.engine.exact import run_plan
from tournament_ros.engine.plan import plan
from tournament_ros.engine.sampling import sample
from tournament_ros.engine.standings import TIES
from tournament_ros.engine.tally import Tally
from tournament_ros.schedule import WIN, Format, World
from tournament_ros.settings import SamplingSettings

ROUNDING = 1e-12
CELLS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Odds:
    """Teams are numbered by seed, from 0."""

    reach: dict[str, Floats]
    """By stage and knockout round: [team]."""
    win: Floats
    meetings: Floats
    """[team, team, games between them]"""
    games: Floats
    """[games in all]"""
    ties: dict[str, dict[str, float]]
    """By pool and kind of tie."""
    runs: int | None
    """None where the odds are exact."""

    @property
    def method(self) -> str:
        return "exact" if self.runs is None else "monte-carlo"

    @property
    def favourites(self) -> Indices:
        """The likeliest winner first; of teams that are out, whoever came farthest."""
        return np.lexsort(-np.round([*self.reach.values(), self.win], 12))

    def error(self, chance: float) -> float:
        return standard_error(chance, self.runs)


def standard_error(chance: float, runs: int | None) -> float:
    """A sample that shows nothing still leaves room for one run in all."""
    return 0.0 if runs is None else float(max(chance * (1 - chance), 1 / runs) / runs) ** 0.5


def mean_of(distribution: Floats) -> Floats:
    """Of counts from 0, along the last axis."""
    return distribution @ np.arange(distribution.shape[-1])


class Solver:
    """Plans once. Its methods take tables of odds: [winner, loser] by seed, or a stack of those."""

    def __init__(
        self, format_: Format, sampling: SamplingSettings | None = None, worlds: Sequence[World] = ()
    ) -> None:
        self.format, self.sampling = format_, sampling or SamplingSettings()
        self._worlds = worlds or [World(1.0, format_.schedule)]
        self._random = np.random.default_rng(self.sampling.seed)
        self._plan = None if self.sampling.monte_carlo else plan(tuple(self._worlds), format_.teams)

    @property
    def exact(self) -> bool:
        return self._plan is not None

    @property
    def work(self) -> int:
        """The cells that `win` goes through for one table, where it is exact."""
        steps = self._plan.steps if self._plan else []
        return sum(step.outcomes.size * step.joined.shape[1] for step in steps)

    def win(self, tables: Floats, runs: int | None = None) -> Floats:
        """Only each team's chance of winning, which is much quicker than `solve`."""
        stack = tables.reshape(-1, *tables.shape[-2:])
        tallies = self._tallies(stack, runs or self.sampling.runs, winner_only=True)
        return np.concatenate([tally.reach[WIN].T for tally in tallies]).reshape(tables.shape[:-1])

    def solve(self, table: Floats, played: Indices | None = None) -> Odds:
        """`played` counts the games between each two teams that led to the worlds."""
        return self.solve_each(table[None], played)[0]

    def solve_each(self, tables: Floats, played: Indices | None = None) -> list[Odds]:
        played = np.zeros(tables.shape[1:], int) if played is None else played
        tallies = self._tallies(tables, self.sampling.runs, winner_only=False)
        return [self._odds(tally, at, played) for tally in tallies for at in range(tally.games.shape[-1])]

    def _tallies(self, tables: Floats, runs: int, winner_only: bool) -> list[Tally]:
        if self._plan is None:
            return [self._sampled(table, runs, winner_only) for table in tables]
        tallies, at_once = [], max(CELLS_AT_ONCE // (self.work if winner_only else self._plan.largest), 1)
        for start in range(0, len(tables), at_once):
            odds = np.ascontiguousarray(tables[start : start + at_once].transpose(1, 2, 0))
            tallies.append(Tally.empty(self.format, odds.shape[-1]))
            run_plan(self._plan, odds, tallies[-1], winner_only)
            self._add_the_past(tallies[-1])
        return tallies

    def _sampled(self, table: Floats, runs: int, winner_only: bool) -> Tally:
        tally = Tally.empty(self.format, 1)
        shares = self._random.multinomial(runs, [world.chance for world in self._worlds])
        for world, share in zip(self._worlds, shares, strict=True):
            sample(world.schedule, table, share, self._random, tally, winner_only)
        for counts in (*tally.reach.values(), *tally.ties.values(), tally.meetings, tally.games):
            counts /= runs
        self._add_the_past(tally)
        return tally

    def _add_the_past(self, tally: Tally) -> None:
        for world in self._worlds:
            for milestone, team in world.reached:
                tally.reach[milestone][team] += world.chance
            for pool, kinds in world.ties:
                tally.ties[pool] += world.chance * np.array(kinds)[:, None]

    def _odds(self, tally: Tally, at: int, played: Indices) -> Odds:
        teams = self.format.teams
        to_come = tally.meetings[..., at].T.reshape(teams, teams, -1)
        to_come = to_come + to_come.transpose(1, 0, 2)
        never = 1 - to_come[..., 1:].sum(-1)
        to_come[..., 0] = np.where(never > ROUNDING, never, 0)
        meetings = np.zeros((teams, teams, to_come.shape[-1] + played.max()))
        np.put_along_axis(meetings, played[..., None] + np.arange(to_come.shape[-1]), to_come, -1)
        most = np.flatnonzero(meetings.any((0, 1))).max()
        games = np.trim_zeros(np.concatenate([np.zeros(played.sum() // 2), tally.games[:, at]]), "b")
        reach = {milestone: chances[:, at].clip(0, 1) for milestone, chances in tally.reach.items()}
        ties = {
            pool: dict(zip(TIES, kinds[:, at].tolist(), strict=True)) for pool, kinds in tally.ties.items()
        }
        win = reach.pop(WIN)
        return Odds(
            reach, win, meetings[..., : most + 1], games, ties, None if self.exact else self.sampling.runs
        )
