"""Tables of the odds between every two teams: square, or with a row for each pair."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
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
    """The header of a table whose columns are named like its rows."""
    for header, below in pairwise(rows):
        if len(header) > 2 and below[0] and below[0] in header[1:]:
            return (header[0], *filter(None, header[1:]))
    return None


def read_pairs(path: Path, layout: Layout) -> tuple[list[str], Floats]:
    table = Table(path, layout)
    return _odds(table, [(team_name(table, a), team_name(table, b), cell) for a, b, cell in table])


def read_square(path: Path, layout: Layout) -> tuple[list[str], Floats]:
    table, rows = Table(path, layout), {}
    for first, *cells in table:
        name = team_name(table, first)
        if column_name(name) in rows:
            raise table.error(f"{name} is listed twice")
        if column_name(name) not in layout[1:]:
            raise table.error(f"{name} has a row but no column")
        rows[column_name(name)] = name, cells
    if lacking := [column for column in layout[1:] if column not in rows]:
        raise InputError(path, f"{lacking[0]} has a column but no row")

    def cells_in_order() -> Iterator[Cell]:
        for name, cells in rows.values():
            by_column = dict(zip(layout[1:], cells, strict=True))
            for column, (opponent, _) in rows.items():
                yield name, opponent, "" if opponent == name else by_column[column]

    return _odds(table, list(cells_in_order()))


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
