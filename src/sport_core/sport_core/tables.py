"""CSV tables: read as people really save them, and written so that text stays text."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from sport_core.errors import InputError
from sport_core.notation import unit_of
from sport_core.sheet import FILLER, LONGEST_CELL, Header, Sheet
from sport_core.words import printable

# Where commas are decimal marks, a spreadsheet also starts a cell at a semicolon.
FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+@-])')


class Table:
    """The named columns of a file. Other columns, empty rows, titles, units and totals are skipped."""

    def __init__(
        self, file: Path | Sheet, required: Sequence[str], optional: Sequence[str] = (), ragged: bool = False
    ) -> None:
        """A `ragged` table is one that people type, whose rows may stop before the last cells."""
        self._sheet = file if isinstance(file, Sheet) else Sheet(file)
        self.path, self._ragged = self._sheet.path, ragged
        self._header = self._find_header(required, {*required, *optional})
        self.header, self._line = self._header.names, self._header.line
        self.columns = [name for name in (*required, *optional) if name in self.header]
        if repeated := [name for name in self.columns if self.header.count(name) > 1]:
            raise InputError(self.path, f"has two columns named {repeated[0]}")
        self._notation = self._sheet.notation(self._header)

    def _find_header(self, required: Sequence[str], wanted: set[str]) -> Header:
        missing = list(required)
        for possible in self._sheet.possible_headers():
            header = self._sheet.renamed(possible, wanted.__contains__)
            names = set(header.names)
            missing = min(missing, [name for name in required if name not in names], key=len)
            if not missing:
                return header
        columns = f"column{'s' * (len(missing) > 1)} {', '.join(missing)}"
        raise InputError(self.path, f"not a table with the {columns}{self._sheet.beyond_limits()}")

    def __iter__(self) -> Iterator[list[str]]:
        """Each row's cells, in the order of `columns`."""
        places, width = [self.header.index(name) for name in self.columns], len(self.header)
        units = {place: unit_of(self.header[place]) for place in places}
        again, last = self._sheet.cells(self._header.line, self._header.separator), max(places)
        for cells in self._records(self._sheet.first_row(self._header, units)):
            if not "".join(cells).strip(FILLER) or cells == again:  # files that were joined repeat it
                continue
            if len(cells) <= last:
                if cells[0].startswith("#"):
                    continue
                if self._ragged:
                    yield [cells[place] if place < len(cells) else "" for place in places]
                    continue
            if len(cells) <= last or (len(cells) > width and "".join(cells[width:]).strip()):
                raise self.error(f"{len(cells)} cells, where the header has {width}")
            yield [cells[place] for place in places]

    def _records(self, first: int) -> Iterator[list[str]]:
        """A quoted cell may hold a line break, but a stray quotation mark must not swallow rows."""
        lines, separator, end = self._sheet.lines, self._header.separator, self._sheet.end(self._header)
        ended = (line + "\n" for line in chain(islice(lines, first, end), [""]))
        reader, self._line = csv.reader(ended, delimiter=separator, skipinitialspace=True), first
        try:
            for cells in reader:
                after = first + reader.line_num
                if after > self._line + 1 and (
                    after > end
                    or sum(
                        line.count(separator) >= len(self.header) - 1 for line in lines[self._line : after]
                    )
                    > 1
                ):
                    raise self.error("a quotation mark is not closed")
                yield cells
                self._line = after
        except csv.Error:
            raise self.error(
                f"a cell of over {LONGEST_CELL:,} characters, or an open quotation mark"
            ) from None

    def number(self, cell: str, unit: str = "") -> float:
        """NaN for an empty cell. With a `unit`, the cell may name it."""
        try:
            return self._notation.number(cell, unit)
        except ValueError as error:
            raise self.error(f"'{cell[:40]}' {error}") from None

    def numbers(self) -> Iterator[list[float]]:
        """The rows of a table whose `columns` are all numbers."""
        units = [unit_of(name) for name in self.columns]
        return ([*map(self.number, cells, units)] for cells in self)

    def error(self, cause: str) -> InputError:
        return self._sheet.error(self._line, cause)


def _as_text(cell: str) -> str:
    return FORMULA_START.sub("'", printable(cell))


def write_rows(path: Path, names: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """None is an empty cell. A spreadsheet would run text that starts like a formula, so that is quoted."""
    as_text = lru_cache(4096)(_as_text)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in chain([names], rows)
        )


def write_table(path: Path, names: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    write_rows(path, names, (map(row.__getitem__, names) for row in rows))
