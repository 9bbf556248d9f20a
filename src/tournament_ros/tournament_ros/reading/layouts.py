"""Tells the kind of a table from its header."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from sport_core.errors import InputError
from sport_core.tables import MOST_TITLE_LINES, SEPARATORS, Table, column_name, read_text
from tournament_ros.names import tidy

MOST_BYTES = 20_000_000
LONGEST_NAME = 100

Layout = tuple[str, ...]


def top_rows(path: Path) -> list[list[str]]:
    """The first rows that are not empty, as column names, split at whichever separator each has most of."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(path, f"larger than {MOST_BYTES // 10**6} MB")
    rows = []
    for line in read_text(path)[:100_000].splitlines()[: MOST_TITLE_LINES + 10]:
        splits = (next(csv.reader([line], delimiter=each, skipinitialspace=True)) for each in SEPARATORS)
        rows.append([column_name(cell) for cell in max(splits, key=len)])
    return [row for row in rows if any(row)]


def layout_in(rows: Sequence[Sequence[str]], layouts: Iterable[Layout]) -> Layout | None:
    return next((layout for layout in layouts if any(set(layout) <= set(row) for row in rows)), None)


def team_name(table: Table, cell: str) -> str:
    name = tidy(cell)
    if not 0 < len(name) <= LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise table.error(f"a team needs a printable name of 1 to {LONGEST_NAME} characters")
    return name
