"""Strengths from a table of past results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sport_core.errors import InputError
from sport_core.text import key_of
from tournament_ros.engine.arrays import Floats
from tournament_ros.names import numbered
from tournament_ros.reading.games import game_rows
from tournament_ros.reading.layouts import TeamSheet
from tournament_ros.strengths import fit_bradley_terry, reachable

MOST_PAST_TEAMS = 2000


@dataclass(frozen=True)
class Fit:
    names: tuple[str, ...]
    log_strengths: Floats
    games: int
    notes: tuple[str, ...]


def fitted(sheet: TeamSheet, prior_games: float, entrants: Sequence[str] = ()) -> Fit:
    """Every team in the file is fitted; only `entrants` are returned, if there are any."""
    names, wins, games = _wins(sheet)
    numbers = {key_of(name): number for number, name in enumerate(names)}
    if absent := [name for name in entrants if key_of(name) not in numbers]:
        raise InputError(sheet.path, f"{absent[0]} has no game here, so its strength is unknown")
    chosen = [numbers[key_of(name)] for name in entrants or names]
    if not prior_games and not (linked := reachable(wins) & reachable(wins.T)).all():
        pair = f"{names[0]} and {names[int(np.argmin(linked))]}"
        raise InputError(
            sheet.path, f"no chain of wins leads both ways between {pair}; the fit needs prior games"
        )
    compared = reachable(wins + wins.T, chosen[0])
    strangers = [names[team] for team in chosen if not compared[team]][:1]
    notes = [
        f"No chain of past games links {name} to {names[chosen[0]]}; their odds are a guess."
        for name in strangers
    ]
    return Fit(tuple(entrants or names), fit_bradley_terry(wins, prior_games)[chosen], games, tuple(notes))


def _wins(sheet: TeamSheet) -> tuple[list[str], Floats, int]:
    """A draw is half a win for each."""
    played, seen = Counter[tuple[str, str, float]](), set[str]()
    for row in game_rows(sheet):
        if row.share is not None:
            played[row.first, row.second, row.share] += 1
            seen.update((key_of(row.first), key_of(row.second)))
        if len(seen) > MOST_PAST_TEAMS:
            raise InputError(sheet.path, f"more than {MOST_PAST_TEAMS:,} teams")
    if not played:
        raise InputError(sheet.path, "holds no result")
    names, numbers = numbered(name for game in played for name in game[:2])
    wins = np.zeros((len(names),) * 2)
    for (first, second, share), games in played.items():
        a, b = numbers[first], numbers[second]
        wins[a, b] += share * games
        wins[b, a] += (1 - share) * games
    return names, wins, sum(played.values())
