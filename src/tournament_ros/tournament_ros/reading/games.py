"""Tables of games."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from sport_core.errors import InputError
from sport_core.tables import Table
from sport_core.text import key_of
from tournament_ros.reading.layouts import Layout, TeamSheet, team_name

MOST_GAMES = 1_000_000
SIDES = [
    ("home", "away"),
    ("home_team", "away_team"),
    ("team1", "team2"),
    ("team_1", "team_2"),
    ("team_a", "team_b"),
    ("team", "opponent"),
]
SCORES = [
    ("home_score", "away_score"),
    ("home_runs", "away_runs"),
    ("home_goals", "away_goals"),
    ("score1", "score2"),
    ("score_1", "score_2"),
    ("score_a", "score_b"),
]
GAME_LAYOUTS: list[Layout] = [
    ("winner", "loser"),
    *((*sides, "winner") for sides in SIDES),
    *((*sides, *scores) for sides in SIDES for scores in SCORES),
]


@dataclass(frozen=True)
class GameRow:
    place: str
    first: str
    second: str
    share: float | None
    """The first team's: 1 for a win, a half for a draw, 0 for a loss, and None before the game."""


def game_rows(sheet: TeamSheet, most_games: int = MOST_GAMES) -> Iterator[GameRow]:
    layout = sheet.layout_among(GAME_LAYOUTS)
    if layout is None:
        raise InputError(
            sheet.path, "needs the columns winner and loser, or home, away, home_score and away_score"
        )
    table = Table(sheet, layout)
    for count, (first, second, *result) in enumerate(table):
        if count == most_games:
            raise table.error(f"more than {most_games:,} games")
        share = _share(table, first, second, result)
        if share is not None or (first.strip() and second.strip()):
            if share is not None and key_of(first) == key_of(second):
                raise table.error(f"cannot have happened: {team_name(table, first)} plays itself")
            place = str(table.error("")).rstrip(": ")
            yield GameRow(place, team_name(table, first), team_name(table, second), share)


def _share(table: Table, first: str, second: str, result: list[str]) -> float | None:
    if not result:
        return 1.0 if (first + second).strip() else None
    if len(result) == 1:
        shares = {"draw": 0.5, "tie": 0.5, key_of(first): 1.0, key_of(second): 0.0, "": None}
        if key_of(result[0]) not in shares:
            raise table.error(
                f"cannot have happened: the winner, {result[0][:40]}, is neither of the two teams"
            )
        return shares[key_of(result[0])]
    own, other = map(table.number, result)
    if math.isnan(own) != math.isnan(other):
        raise table.error("has only one of its two scores")
    return None if math.isnan(own) else 0.5 if own == other else float(own > other)
