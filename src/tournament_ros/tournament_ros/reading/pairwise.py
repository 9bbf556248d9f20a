"""Tables of the odds between every two teams: square, or with a row for each pair."""

import math
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from sport_core.errors import InputError
from sport_core.tables import Table, column_name
from tournament_ros.engine.arrays import Floats
from tournament_ros.names import numbered
from tournament_ros.reading.format_file import MOST_TEAMS
from tournament_ros.reading.games import SIDES
from tournament_ros.reading.layouts import Layout, team_name

PAIR_LAYOUTS = [(*sides, odds) for sides in SIDES for odds in ("probability", "odds", "chance", "p")]
ROUNDING = 0.0011  # two chances that were each rounded to three decimals

Cell = tuple[str, str, str]


def square_layout(rows: Sequence[Sequence[str]]) -> Layout | None:
    """Of a table with a column whose cells name other columns: that column, and then the others."""
    for index, header in enumerate(rows):
        for column, title in enumerate(header):
            others = [name for name in header if name and name != title]
            below = {row[column] for row in rows[index + 1 : index + 5] if len(row) > column}
            if len(below.intersection(others)) > 1:
                return (title, *others)
    return None


def read_pairs(path: Path, layout: Layout) -> tuple[list[str], Floats]:
    table = Table(path, layout)
    return _odds(table, [(team_name(table, a), team_name(table, b), cell) for a, b, cell in table])


def read_square(path: Path, layout: Layout) -> tuple[list[str], Floats]:
    if len(layout) > 2 * MOST_TEAMS:
        raise InputError(path, f"more than {MOST_TEAMS} teams")
    table, rows = Table(path, layout), {}
    for first, *cells in table:
        name = team_name(table, first)
        if column_name(name) in rows:
            raise table.error(f"{name} is listed twice")
        if column_name(name) not in layout[1:]:
            raise table.error(f"{name} has a row but no column")
        rows[column_name(name)] = name, dict(zip(layout[1:], cells, strict=True))
    pairs = product(rows.values(), rows.items())
    return _odds(table, [(a, b, "" if a == b else row[column]) for (a, row), (column, (b, _)) in pairs])


def _odds(table: Table, cells: Sequence[Cell]) -> tuple[list[str], Floats]:
    """One direction of a pair is enough."""
    names, numbers = numbered(name for cell in cells for name in cell[:2])
    if len(names) > MOST_TEAMS:
        raise InputError(table.path, f"more than {MOST_TEAMS} teams")
    odds = np.full((len(names),) * 2, math.nan)

    def refuse(a: int, b: int, cause: str) -> InputError:
        return InputError(table.path, f"{names[a]} against {names[b]}: {cause}")

    for team, opponent, cell in cells:
        a, b = numbers[team], numbers[opponent]
        try:
            chance = table.number(cell.strip().removesuffix("%")) / (100 if "%" in cell else 1)
        except InputError:
            raise refuse(a, b, f"'{cell[:40]}' is not a number") from None
        if chance < 0 or chance > 1:
            raise refuse(a, b, f"{cell.strip()} is not between 0 and 1; write 0.6 or 60%")
        if not math.isnan(odds[a, b]):
            raise refuse(a, b, "is listed twice")
        odds[a, b] = chance
    np.fill_diagonal(odds, 0.5)
    odds = np.where(np.isnan(odds), 1 - odds.T, odds)
    totals = odds + odds.T
    for a, b in np.argwhere(~(np.abs(totals - 1) <= ROUNDING)):
        wrong = f"the odds {odds[a, b]:g} and {odds[b, a]:g} sum to {totals[a, b]:g}, not to one"
        raise refuse(a, b, "has no odds" if np.isnan(totals[a, b]) else wrong)
    return names, odds / totals
