"""Tables of the odds between every two teams: square, or with a row for each pair."""

import math
from collections.abc import Sequence
from itertools import islice, product

import numpy as np

from sport_core.errors import InputError
from sport_core.sheet import Sheet
from sport_core.tables import Table
from sport_core.text import column_name
from tournament_ros.engine.arrays import Floats
from tournament_ros.names import numbered
from tournament_ros.reading.format_file import MOST_TEAMS
from tournament_ros.reading.games import SIDES
from tournament_ros.reading.layouts import Layout, team_name

PAIR_LAYOUTS = [(*sides, odds) for sides in SIDES for odds in ("probability", "odds", "chance", "p")]
ROUNDING = 0.0011  # two chances that were each rounded to three decimals
MOST_SQUARES_TRIED = 60

Cell = tuple[str, str, str]


def square_layout(sheet: Sheet) -> Layout | None:
    """Of a table with a column whose cells name other columns: that column, and then the others."""
    for header in islice(sheet.possible_headers(), MOST_SQUARES_TRIED):
        rows = [
            sheet.header(line, header.separator).names for line in islice(sheet.filled(header.line + 1), 4)
        ]
        names = set(header.names)
        for column, title in enumerate(header.names):
            below = {row[column] for row in rows if len(row) > column} - {"", title}
            if len(below & names) > 1:
                return (title, *(name for name in header.names if name and name != title))
    return None


def read_pairs(sheet: Sheet, layout: Layout) -> tuple[list[str], Floats]:
    table = Table(sheet, layout)
    rows = islice(table, MOST_TEAMS**2 + 1)  # with so many, a team is too many or a pair is repeated
    return _odds(table, [(team_name(table, a), team_name(table, b), cell) for a, b, cell in rows])


def read_square(sheet: Sheet, layout: Layout) -> tuple[list[str], Floats]:
    if len(layout) > 2 * MOST_TEAMS:
        raise InputError(sheet.path, f"more than {MOST_TEAMS} teams")
    table, rows = Table(sheet, layout), {}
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
    odds, listed = np.full((len(names),) * 2, math.nan), set[tuple[int, int]]()

    def refuse(a: int, b: int, cause: str) -> InputError:
        return InputError(table.path, f"{names[a]} against {names[b]}: {cause}")

    for team, opponent, cell in cells:
        a, b = numbers[team], numbers[opponent]
        try:
            chance = table.number(cell.strip().removesuffix("%")) / (100 if "%" in cell else 1)
        except InputError as error:
            raise refuse(a, b, error.cause.partition(": ")[2]) from None
        if chance < 0 or chance > 1:
            raise refuse(a, b, f"{cell.strip()} is not between 0 and 1; write 0.6 or 60%")
        if (a, b) in listed:
            raise refuse(a, b, "is listed twice")
        listed.add((a, b))
        odds[a, b] = chance
    np.fill_diagonal(odds, 0.5)
    odds = np.where(np.isnan(odds), 1 - odds.T, odds)
    totals = odds + odds.T
    for a, b in np.argwhere(~(np.abs(totals - 1) <= ROUNDING)):
        wrong = f"the odds {odds[a, b]:g} and {odds[b, a]:g} sum to {totals[a, b]:g}, not to one"
        raise refuse(a, b, "has no odds" if np.isnan(totals[a, b]) else wrong)
    return names, odds / totals
