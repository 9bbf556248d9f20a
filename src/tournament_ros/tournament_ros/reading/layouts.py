"""Tells the kind of a table from its header."""

import re
from collections.abc import Iterable
from pathlib import Path

from sport_core.sheet import Sheet
from sport_core.tables import Table
from sport_core.text import tidy

MOST_BYTES = 20_000_000
LONGEST_NAME = 100

Layout = tuple[str, ...]


class TeamSheet(Sheet):
    def __init__(self, path: Path) -> None:
        super().__init__(path, MOST_BYTES)
        self._name_sets = [set(header.names) for header in self.headers]

    def layout_among(self, layouts: Iterable[Layout]) -> Layout | None:
        """The first whose columns some line names."""
        return next(
            (each for each in layouts if any(names.issuperset(each) for names in self._name_sets)), None
        )


def team_name(table: Table, cell: str) -> str:
    name = tidy(cell)
    if not 0 < len(name) <= LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise table.error(f"a team needs a printable name of 1 to {LONGEST_NAME} characters")
    return name
