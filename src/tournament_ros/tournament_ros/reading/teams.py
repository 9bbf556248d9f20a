"""Team files. The columns say where the strength comes from."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sport_core.errors import InputError
from sport_core.tables import Table
from sport_core.text import key_of
from tournament_ros.engine.arrays import Floats
from tournament_ros.reading.format_file import MOST_TEAMS
from tournament_ros.reading.games import GAME_LAYOUTS
from tournament_ros.reading.layouts import Layout, TeamSheet, team_name
from tournament_ros.reading.pairwise import PAIR_LAYOUTS, read_pairs, read_square, square_layout
from tournament_ros.reading.past import fitted
from tournament_ros.settings import StrengthSettings
from tournament_ros.strengths import LOG_STRENGTH_PER_ELO, jackson, odds_of

NAMES = ("team", "team_name", "name", "player", "country", "club")
MODELS = {
    "elo": "elo",
    "elo_rating": "elo",
    "strength": "strength",
    "rating": "elo",
    "rank": "rank",
    "ranking": "rank",
    "seed": "rank",
}
"""By column. Of several, the first counts."""
SEEDS = "seed"


@dataclass(frozen=True)
class Teams:
    """In the order of their seeds."""

    names: tuple[str, ...]
    odds: Floats
    """[winner, loser], for one game."""
    model: str
    """Where the odds come from, in words."""
    notes: tuple[str, ...] = ()

    def reseeded(self, seeding: Sequence[int]) -> "Teams":
        names = tuple(self.names[team] for team in seeding)
        return Teams(names, self.odds[np.ix_(seeding, seeding)], self.model, self.notes)

    def strongest_first(self) -> list[int]:
        """By the mean chance of a win; equals keep their order."""
        return list(np.argsort(-self.odds.mean(1).round(12), kind="stable"))


def ranked_teams(number: int, alpha: float) -> Teams:
    """Each is named by its rank."""
    ranks = np.arange(1, number + 1)
    return Teams(tuple(map(str, ranks)), odds_of(jackson(ranks, alpha)), _jackson(alpha))


def _jackson(alpha: float) -> str:
    return f"Jackson's ranks with alpha {alpha:g}"


def read_teams(path: Path, settings: StrengthSettings | None = None) -> Teams:
    """Without a seed column, the strongest team is seed 1."""
    settings, sheet, seeds = settings or StrengthSettings(), TeamSheet(path), None
    rated = [(name, column) for column in MODELS for name in NAMES if column != SEEDS]
    unrated = [*((name, SEEDS) for name in NAMES), *((name,) for name in NAMES)]
    if layout := sheet.layout_among(PAIR_LAYOUTS):
        teams = _tabled(read_pairs, sheet, layout)
    elif sheet.layout_among(GAME_LAYOUTS):
        teams = _fitted(sheet, settings)
    elif not sheet.layout_among(rated) and (layout := square_layout(sheet)):
        teams = _tabled(read_square, sheet, layout)
        if SEEDS in layout:
            _, seeds = _listed(sheet, (layout[0], SEEDS), settings)
    elif layout := sheet.layout_among([*rated, *unrated]):
        teams, seeds = _listed(sheet, layout, settings)
    else:
        raise InputError(
            path, "needs the column team with rank, strength or elo; or a table of odds; or winner and loser"
        )
    if len(teams.names) < 2:
        raise InputError(path, "needs at least two teams")
    if settings.fit:
        teams = _fitted(TeamSheet(settings.fit), settings, teams.names)
    return teams.reseeded(seeds or teams.strongest_first())


def _tabled(
    read: Callable[[TeamSheet, Layout], tuple[list[str], Floats]], sheet: TeamSheet, layout: Layout
) -> Teams:
    names, odds = read(sheet, layout)
    return Teams(tuple(names), odds, "a table of odds")


def _fitted(sheet: TeamSheet, settings: StrengthSettings, entrants: Sequence[str] = ()) -> Teams:
    fit = fitted(sheet, settings.prior_games, entrants)
    return Teams(fit.names, odds_of(fit.log_strengths), f"a fit to {fit.games} past games", fit.notes)


def _listed(sheet: TeamSheet, layout: Layout, settings: StrengthSettings) -> tuple[Teams, list[int] | None]:
    """The teams as listed, and which of them takes each seed if the file says so."""
    table = Table(sheet, layout, [SEEDS] * (SEEDS not in layout))
    model = MODELS.get(layout[-1])
    if model is None and settings.fit is None and sum(map(bool, table.header)) > 1:
        raise InputError(sheet.path, "has no column named rank, strength or elo, nor a column for each team")
    names: dict[str, str] = {}
    values: list[float] = []
    seeds: dict[float, int] = {}
    for cells in table:
        row = dict(zip(table.columns, cells, strict=True))
        name = team_name(table, cells[0])
        if key_of(name) in names:
            raise table.error(f"{name} is listed twice")
        if len(names) == MOST_TEAMS:
            raise table.error(f"more than {MOST_TEAMS} teams")
        if SEEDS in row and seeds.setdefault(_value(table, SEEDS, row[SEEDS]), len(names)) != len(names):
            raise table.error(f"seed {row[SEEDS].strip()} is listed twice")
        names[key_of(name)] = name
        values.append(_value(table, model, row[layout[-1]]) if model else len(names))
    if free := [seed for seed in range(1, len(seeds) + 1) if seed not in seeds]:
        raise InputError(sheet.path, f"no team has seed {free[0]}")

    if model == "elo":
        log_strengths, words = LOG_STRENGTH_PER_ELO * np.array(values), "Elo ratings"
    elif model == "strength":
        log_strengths, words = np.log(values), "Bradley-Terry strengths"
    else:
        log_strengths, words = jackson(values, settings.alpha), _jackson(settings.alpha)
    teams = Teams(tuple(names.values()), odds_of(log_strengths), words)
    if seeds:
        return teams, [seeds[seed] for seed in sorted(seeds)]
    # Ranks still seed the teams where alpha is 0 and makes them equal.
    return teams, list(np.argsort(values, kind="stable")) if model == "rank" else None


def _value(table: Table, kind: str, cell: str) -> float:
    if kind == "elo" and re.fullmatch(r"\s*[1-9][.,]\d{3}\s*", cell):
        raise table.error(f"the rating {cell.strip()} is ambiguous; write it without a thousands separator")
    value = table.number(cell)
    if math.isnan(value):
        raise table.error(f"the {kind} is missing")
    if kind != "elo" and value <= 0:
        raise table.error(f"the {kind} must be above 0, and is {value:g}")
    if kind == "elo" and abs(value) > 10_000:
        raise table.error(f"{value:g} is not an Elo rating")
    return value
