"""A text export, which may hold several tables between titles and settings."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from rowing_ros.recording import Floats
from sport_core.errors import InputError
from sport_core.tables import SEPARATORS, UNKNOWN, column_name, read_text

MOST_LINES_ABOVE = 500
LONGEST_HEADER = 20_000
MISSING = UNKNOWN | {"--", "---"}
CLOCK = r"^(?:(\d+):)?(\d+):(\d+(?:\.\d*)?)$"
THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"
DATE = r"^\d{4}-\d\d-\d\d[t ]\d\d:"


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]

    def place(self, source: str) -> int | None:
        """`source` may list several spellings, as ``Pace | Split``."""
        wanted = [column_name(spelling) for spelling in source.split(" | ")]
        return next((self.names.index(name) for name in wanted if name in self.names), None)


class Sheet:
    def __init__(self, path: Path) -> None:
        self.path, self.lines = path, read_text(path).splitlines()

    def cells(self, line: int, separator: str) -> list[str]:
        text = self.lines[line][:LONGEST_HEADER].replace("\0", "") if line < len(self.lines) else ""
        return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]

    def header(self, line: int, separator: str) -> Header:
        return Header(line, separator, [column_name(cell) for cell in self.cells(line, separator)])

    @cached_property
    def headers(self) -> list[Header]:
        """The lines near the top that could name columns, split in each way that they could be."""
        return [
            self.header(line, separator)
            for line, text in enumerate(self.lines[:MOST_LINES_ABOVE])
            if re.search(r"[^\W\deE]", text[:200])
            for separator in SEPARATORS
            if separator in text
        ]

    def find(self, sources: Iterable[str]) -> Header | None:
        sources = list(sources)
        return next((h for h in self.headers if all(h.place(s) is not None for s in sources)), None)

    def filled(self, first: int, end: int | None = None) -> Iterator[int]:
        """The lines that hold something and are no comment."""
        for line in range(first, len(self.lines) if end is None else end):
            if self.lines[line].lstrip(SEPARATORS + ' "')[:1] not in ("", "#"):
                yield line

    def after(self, line: int) -> int:
        return next(self.filled(line + 1), len(self.lines))


class Block:
    """Some columns of the given lines."""

    def __init__(self, sheet: Sheet, header: Header, lines: Iterable[int], places: Iterable[int]) -> None:
        self._path, self._header, self._lines = sheet.path, header, list(lines)
        separator = header.separator
        numbering = separator.join(map(str, range(len(header.names))))
        text = "\n".join([numbering, *(sheet.lines[line].rstrip(separator) for line in self._lines)])
        try:
            # Read in chunks to spare memory, a column may come out part text; `numbers` sees to that.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                self._cells = pd.read_csv(
                    io.BytesIO(text.encode(errors="replace")),
                    sep=separator,
                    usecols=sorted(set(places)),
                    index_col=False,
                    skipinitialspace=True,
                    na_values=["---"],
                )
        except ValueError as error:
            raise InputError(
                sheet.path, f"the table from line {header.line + 1} is damaged: {error}"
            ) from None
        if len(self._cells) != len(self._lines):
            raise InputError(sheet.path, f"a quotation mark below line {header.line + 1} is not closed")

    def __len__(self) -> int:
        return len(self._lines)

    def texts(self, place: int) -> pd.Series:
        return self._cells[str(place)].astype(object).fillna("").astype(str).str.strip()

    def numbers(self, place: int) -> Floats:
        """The decimal mark may be a comma. A time of the clock or an ISO date becomes seconds."""
        cells = self._cells[str(place)]
        if cells.dtype.kind in "fiu":
            values: Floats = np.array(cells, float)
            wrong = np.isinf(values)
        else:
            texts = self.texts(place).str.lower()
            commas = texts.str.contains(",")
            if (
                self._header.separator == ","
                and commas.any()
                and texts[commas].str.fullmatch(THOUSANDS).all()
            ):
                raise self.error(
                    int(commas.argmax()), place, "may hold thousands or decimals; save it without"
                )
            texts = texts.str.replace(",", ".")
            values = np.array(pd.to_numeric(texts, errors="coerce"), float)
            unread = np.isnan(values) & ~texts.isin(MISSING).to_numpy()
            values[unread] = _seconds(texts[unread])
            wrong = np.isinf(values) | (unread & np.isnan(values))
        if wrong.any():
            raise self.error(int(wrong.argmax()), place, "is not a number")
        return values

    def error(self, row: int, place: int, cause: str) -> InputError:
        cell, name = self.texts(place).iloc[row][:40], self._header.names[place]
        return InputError(self._path, f"line {self._lines[row] + 1}: '{cell}' under {name} {cause}")


def _seconds(texts: pd.Series) -> Floats:
    parts = texts.str.extract(CLOCK).astype(float)
    seconds: Floats = np.array(3600 * parts[0].fillna(0) + 60 * parts[1] + parts[2], float)
    if (dated := texts.str.match(DATE).to_numpy(bool)).any():
        dates = pd.to_datetime(texts[dated].str.upper(), format="ISO8601", utc=True, errors="coerce")
        seconds[dated] = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return seconds
