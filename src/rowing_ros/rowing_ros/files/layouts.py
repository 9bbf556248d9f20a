"""Layouts as data: which column of a file is which of ours, and in what unit."""

import ast
from collections.abc import Mapping
from functools import cache
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from pydantic import Field

from rowing_ros.files.block import Block
from rowing_ros.files.units import PACES_M, converted
from rowing_ros.recording import Floats
from sport_core.errors import InputError
from sport_core.notation import unit_of
from sport_core.settings import Settings
from sport_core.sheet import Header, Sheet

Source = str | tuple[str, str | float]
TEXTS = ("side", "characteristic", "payload")
FROM_UNIT_ROW = ("_m", "_m_s", "_n")
CURVE_PADDING = -32768
LONGEST_CELL = 20_000


class Layout(Settings):
    """See layouts.yaml."""

    device: str
    needs: dict[str, Source]
    also: dict[str, Source] = Field(default_factory=dict)
    totals: dict[str, Source] = Field(default_factory=dict)
    facts: dict[str, str] = Field(default_factory=dict)
    curves: dict[str, str] = Field(default_factory=dict)
    seats: dict[str, Source] = Field(default_factory=dict)
    seats_in: str = ""
    until: str = ""
    slips: str = ""
    unit_row: bool = False
    unnamed_columns: bool = False
    indoor: bool = False

    def header_in(self, sheet: Sheet) -> Header | None:
        return sheet.find(split(source)[0] for source in self.needs.values())


@cache
def known_layouts() -> list[Layout]:
    listed = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return [Layout.model_validate(layout) for layout in listed]


def split(source: Source) -> tuple[str, str]:
    """The column and its unit."""
    return (source, "") if isinstance(source, str) else (source[0], str(source[1]))


class Export:
    """A file, seen through its layout."""

    def __init__(self, sheet: Sheet, layout: Layout, header: Header) -> None:
        self.sheet, self.layout, self.header = sheet, layout, header
        self.lines = self._lines_below(header)
        if layout.until:
            ending = layout.until.lower()
            self.lines = list(
                takewhile(lambda n: not sheet.lines[n].lstrip('" ').lower().startswith(ending), self.lines)
            )
        if not self.lines:
            raise InputError(sheet.path, f"the header of {layout.device}, with no rows")

    def _lines_below(self, header: Header) -> list[int]:
        if self.layout.unit_row:
            first = self.sheet.after(header.line) + 1
        else:
            sources = (self.layout.needs | self.layout.also).items()
            units = {
                header.place(split(source)[0]): split(source)[1] or unit_of(name) for name, source in sources
            }
            first = self.sheet.first_row(header, {p: unit for p, unit in units.items() if p is not None})
        return list(self.sheet.filled(first, self.sheet.end(header)))

    def _read(self, header: Header, lines: list[int], sources: Mapping[str, Source]) -> pd.DataFrame:
        found = {name: header.place(split(source)[0]) for name, source in sources.items()}
        places = {name: place for name, place in found.items() if place is not None}
        block = Block(
            self.sheet, header, lines, places.values(), [places[name] for name in TEXTS if name in places]
        )
        units = dict(enumerate(self.sheet.cells(self.sheet.after(header.line), header.separator)))
        columns = {}
        for name, place in places.items():
            given = self.layout.unit_row and name.endswith(FROM_UNIT_ROW)
            unit = units.get(place, "") if given else split(sources[name])[1]
            # A pace may be written as a clock's time, and so may what only puts the rows in order.
            written = "s" if unit in PACES_M or name == "order" else unit or unit_of(name)
            try:
                columns[name] = (
                    block.texts(place)
                    if name in TEXTS
                    else converted(block.numbers(place, written), unit, name)
                )
            except ValueError as error:
                raise InputError(self.sheet.path, error) from None
        return pd.DataFrame(columns)

    def table(self) -> pd.DataFrame:
        sheet, separator, width = self.sheet, self.header.separator, len(self.header.names)
        for line in () if self.layout.unnamed_columns else self.lines:
            text = sheet.lines[line].rstrip(separator)
            if text.count(separator) >= width and any(sheet.cells(line, separator)[width:]):
                raise InputError(sheet.path, f"line {line + 1} has more cells than the header")
        return self._read(self.header, self.lines, self.layout.needs | self.layout.also)

    def totals(self) -> dict[str, float]:
        """What the file says of itself, where it has a summary above its rows."""
        header = self.sheet.find(split(source)[0] for source in list(self.layout.totals.values())[:2])
        if not self.layout.totals or not header or header.line >= self.header.line:
            return {}
        row = self._read(header, self._lines_below(header)[:1], self.layout.totals).iloc[0]
        return {name: float(value) for name, value in row.items() if value > 0}

    def facts(self) -> dict[str, str]:
        above = (
            h
            for h in self.sheet.headers
            if h.line < self.header.line and h.separator == self.header.separator
        )
        return {
            name: [*self.sheet.cells(header.line, header.separator), ""][place + 1]
            for header in above
            for name, key in self.layout.facts.items()
            if (place := header.place(key)) is not None
        }

    def _texts(self, source: str) -> list[str]:
        place = self.header.place(source) if source else None
        return (
            []
            if place is None
            else list(Block(self.sheet, self.header, self.lines, [place], [place]).texts(place))
        )

    def curves(self) -> dict[str, list[Floats]]:
        def points(cell: str) -> Floats:
            values = np.asarray(pd.to_numeric(np.array(cell.split(","), object), errors="coerce"), float)
            return np.asarray(values[np.isfinite(values) & (values != CURVE_PADDING)])

        return {title: list(map(points, self._texts(source))) for title, source in self.layout.curves.items()}

    def seats(self) -> pd.DataFrame:
        """A row for each seat's record, indexed by the row of the table that holds it."""
        rows, records = [], []
        try:
            for row, cell in enumerate(self._texts(self.layout.seats_in)):
                for record in ast.literal_eval(cell[:LONGEST_CELL] or "[]"):
                    rows.append(row)
                    records.append([record.get(split(source)[0]) for source in self.layout.seats.values()])
            table = pd.DataFrame(records, rows, list(self.layout.seats), float)
        except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError, MemoryError):
            raise InputError(
                self.sheet.path, f"a cell under {self.layout.seats_in} is not a list of records"
            ) from None
        return table.assign(**{n: converted(table[n], split(s)[1], n) for n, s in self.layout.seats.items()})
