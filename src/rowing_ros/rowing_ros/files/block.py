"""The columns of a long table, read at pandas' speed."""

import io
import warnings
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from rowing_ros.recording import Floats
from sport_core.notation import LARGEST, UNKNOWN
from sport_core.sheet import Header, Sheet


class Block:
    """Some columns of the given lines. Those among `texts` are never taken for numbers."""

    def __init__(
        self,
        sheet: Sheet,
        header: Header,
        lines: Iterable[int],
        places: Iterable[int],
        texts: Iterable[int] = (),
    ) -> None:
        self._sheet, self._header, self._lines = sheet, header, list(lines)
        self._notation = sheet.notation(header)
        separator, width = header.separator, len(header.names)
        sheet.check_size(len(self._lines), width)
        rows = (sheet.lines[line].rstrip(separator + " ") for line in self._lines)
        text = "\n".join([separator.join(map(str, range(width))), *rows])
        try:
            # Read in chunks to spare memory, a column may come out part text; `numbers` sees to that.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                self._cells = pd.read_csv(
                    io.BytesIO(text.encode(errors="replace")),
                    sep=separator,
                    decimal="." if "." in self._notation.marks else ",",
                    usecols=sorted(set(places)),
                    dtype={str(place): str for place in texts},
                    index_col=False,
                    skipinitialspace=True,
                    keep_default_na=False,
                    na_values=sorted(UNKNOWN),
                )
        except (ValueError, OverflowError) as error:
            raise sheet.error(header.line, f"the table below is damaged: {error}") from None
        if len(self._cells) != len(self._lines):
            raise sheet.error(header.line, "a cell below has an open quotation mark, or a line break")

    def __len__(self) -> int:
        return len(self._lines)

    def texts(self, place: int) -> pd.Series:
        return self._cells[str(place)].astype(object).fillna("").astype(str).str.strip()

    def numbers(self, place: int, unit: str = "") -> Floats:
        cells = self._cells[str(place)]
        if cells.dtype.kind in "fiu" and not (cells.abs() > LARGEST).any():
            return np.array(cells, float)
        values, number = np.empty(len(cells)), cache(self._notation.number)
        for row, cell in enumerate(cells.tolist()):
            try:
                values[row] = (
                    cell if type(cell) is float and not abs(cell) > LARGEST else number(str(cell), unit)
                )
            except ValueError as error:
                cause = f"'{str(cell)[:40]}' under {self._header.names[place]} {error}"
                raise self._sheet.error(self._lines[row], cause) from None
        return values
