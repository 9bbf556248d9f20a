"""Where the tables of a text file are: their headers, separators, units and last rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from sport_core.errors import InputError
from sport_core.notation import UNITS, UNKNOWN, Notation, is_unit
from sport_core.text import MOST_BYTES, column_name, read_lines

MOST_LINES_ABOVE = 500
MOST_COLUMNS = 2000
MOST_CELLS = 100_000_000
LONGEST_CELL = 100_000
SEPARATORS = ",;\t|"
FILLER = " \t\xa0-:`"  # all that a rule, a code fence or an empty row consists of
TELLING_ROWS = 100
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # and not a spreadsheet's error
_FOOTER = re.compile(r"(grand_)?(totals?|sum|average|mean)")
_ANY_NUMBER = re.compile(r"[-+]?[\d.,: ]*\d[\d.,e+ -]*")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]

    def place(self, source: str) -> int | None:
        """`source` may list several spellings, as ``Pace | Split``."""
        wanted = [column_name(spelling) for spelling in source.split(" | ")]
        places = (self._places.get(key) for name in wanted for key in (name, name.replace("_", "")))
        return next((place for place in places if place is not None), None)

    @cached_property
    def _places(self) -> dict[str, int]:
        """The first of each name; and of each without its spaces, as Total Time for TotalTime."""
        places = list(enumerate(self.names))[::-1]
        return {name.replace("_", ""): place for place, name in places} | {
            name: place for place, name in places
        }


class Sheet:
    """A text file, which may hold several tables between titles and settings. Lines count from 0."""

    def __init__(self, path: Path, most_bytes: int = MOST_BYTES) -> None:
        self.path, self.lines = path, read_lines(path, most_bytes)

    def error(self, line: int, cause: object) -> InputError:
        return InputError(self.path, f"line {line + 1}: {cause}")

    def cells(self, line: int, separator: str) -> list[str]:
        text = self.lines[line][:LONGEST_CELL] if line < len(self.lines) else ""
        text = text.lstrip("#% ") if separator == " " else text  # as NumPy writes a header
        return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]

    def header(self, line: int, separator: str) -> Header:
        return Header(line, separator, [column_name(cell) for cell in self.cells(line, separator)])

    def separators(self, line: int) -> list[str]:
        """Those that the line could be split at, the likeliest first."""
        text = self.lines[line]
        found = sorted((mark for mark in SEPARATORS if mark in text), key=text.count, reverse=True)
        # Only names like ours tell a header of words from a title.
        if not found and "_" in text and (width := len(self.cells(line, " "))) <= MOST_COLUMNS:
            return [" " if width == len(self.cells(self.after(line), " ")) else ","]
        return [mark for mark in found if text.count(mark) < MOST_COLUMNS] if found else [","]

    def possible_headers(self) -> Iterator[Header]:
        """The lines near the top, split in each way that they could be."""
        for line, text in enumerate(self.lines[:MOST_LINES_ABOVE]):
            if text.strip(SEPARATORS + FILLER):
                yield from (self.header(line, separator) for separator in self.separators(line))

    @cached_property
    def headers(self) -> list[Header]:
        """Those that begin with words, for a search among many layouts."""
        return [
            self.header(line, separator)
            for line, text in enumerate(self.lines[:MOST_LINES_ABOVE])
            if re.search(r"[^\W\deE]", text[:200])
            for separator in self.separators(line)
        ]

    def find(self, sources: Iterable[str]) -> Header | None:
        sources = list(sources)
        return next((h for h in self.headers if all(h.place(s) is not None for s in sources)), None)

    def beyond_limits(self) -> str:
        """For a message that no header was found: the limit that may be the reason."""
        if any(
            text.count(mark) >= MOST_COLUMNS for text in self.lines[:MOST_LINES_ABOVE] for mark in SEPARATORS
        ):
            return f"; the limit is {MOST_COLUMNS:,} columns"
        return f" in its first {MOST_LINES_ABOVE} lines" * (len(self.lines) > MOST_LINES_ABOVE)

    def filled(self, first: int, end: int | None = None) -> Iterator[int]:
        """The lines that hold something and are no comment."""
        lines, blank = self.lines, SEPARATORS + FILLER + '"'
        for line in range(first, len(lines) if end is None else end):
            if (text := lines[line].lstrip(blank)) and not (text[0] == "#" and _COMMENT.match(text)):
                yield line

    def after(self, line: int) -> int:
        return next(self.filled(line + 1), len(self.lines))

    def words(self) -> Iterator[tuple[int, list[str]]]:
        """Of a file without a header, whose values stand between spaces."""
        for line in self.filled(0):
            text = self.lines[line].strip(SEPARATORS + " ")
            spaced = re.split(r",?[\s;]+", text)
            yield line, spaced if len(spaced) > 1 else text.split(",")

    def renamed(self, header: Header, wanted: Callable[[str], bool]) -> Header:
        """``Time (seconds)``, and ``Time`` above ``s``, become ``time_s`` if that is wanted."""
        below = dict(enumerate(self.cells(self.after(header.line), header.separator)))

        def spellings(name: str, cell: str) -> Iterator[str]:
            stem, _, ending = name.rpartition("_")
            yield name
            yield f"{stem}_{UNITS.get(ending, ending)}"
            yield f"{name}_{UNITS.get(column_name(cell), '')}"

        names = [next(filter(wanted, spellings(n, below.get(p, ""))), n) for p, n in enumerate(header.names)]
        return replace(header, names=names)

    def first_row(self, header: Header, units: Mapping[int, str]) -> int:
        """The line where the values start: after any row of units, which must be these, by place."""
        line = self.after(header.line)
        cells = self.cells(line, header.separator)
        given = {
            p: cells[p]
            for p, unit in units.items()
            if unit and p < len(cells) and cells[p].lower() not in UNKNOWN
        }
        if not given or any(
            _ANY_NUMBER.match(cell) and not is_unit(cell, units[p]) for p, cell in given.items()
        ):
            return header.line + 1
        for place, cell in given.items():
            if not is_unit(cell, units[place]):
                raise self.error(
                    line, f"'{cell[:40]}' under {header.names[place]} is not a number, nor its unit"
                )
        return line + 1

    def end(self, header: Header) -> int:
        """The line after the last row, which leaves out a spreadsheet's totals."""
        end = len(self.lines)
        for line in range(end - 1, max(header.line, end - MOST_LINES_ABOVE), -1):
            if cells := [cell for cell in self.cells(line, header.separator) if cell.strip(FILLER)]:
                summed = len(header.names) > 1 and all(map(_ANY_NUMBER.fullmatch, cells[1:]))
                if not (summed and _FOOTER.fullmatch(column_name(cells[0]))):
                    break
            end = line
        return end

    def notation(self, header: Header) -> Notation:
        lines = islice(self.filled(header.line + 1), TELLING_ROWS)
        cells = (cell for line in lines for cell in self.cells(line, header.separator))
        return Notation.shown_by(cells, header.separator)

    def check_size(self, rows: int, columns: int) -> None:
        """Rows may be cut short, so a small file can stand for a huge table."""
        if rows * columns > MOST_CELLS:
            raise InputError(self.path, f"its rows times its columns are more than {MOST_CELLS:,}")
