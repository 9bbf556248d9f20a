"""CSV tables: read as people really save them, and written so that text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import charset_normalizer

from sport_core.errors import InputError

MAX_TABLE_BYTES = 400_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # among many, a short text is often taken for the wrong one
MOST_TITLE_LINES = 30
SEPARATORS = ",;\t|"
UNKNOWN = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def column_name(cell: str) -> str:
    """``Time (s)`` is ``time_s``."""
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(path, f"larger than {MAX_TABLE_BYTES // 10**6} MB")
    return str(charset_normalizer.from_path(path, cp_isolation=ENCODINGS).best() or "")


class Table:
    """The named columns of a file. Other columns, empty rows and titles above the header are skipped."""

    def __init__(
        self, path: Path, required: Sequence[str], optional: Sequence[str] = (), ragged: bool = False
    ) -> None:
        """A `ragged` table is one that people type, whose rows may stop before the last cells."""
        self.path, self._ragged = path, ragged
        self._lines = io.StringIO(read_text(path), newline=None)
        self._header_line, self._separator, header = self._find_header(required)
        self.columns = [name for name in (*required, *optional) if name in header]
        if repeated := [name for name in self.columns if header.count(name) > 1]:
            raise InputError(path, f"has two columns named {repeated[0]}")
        self.header, self._line = header, self._header_line

    def _find_header(self, required: Sequence[str]) -> tuple[int, str, list[str]]:
        missing = list(required)
        for number, line in enumerate(islice(self._lines, MOST_TITLE_LINES), 1):
            for separator in SEPARATORS:
                header = [
                    column_name(cell) for cell in next(csv.reader([line[:10_000]], delimiter=separator))
                ]
                missing = min(missing, [name for name in required if name not in header], key=len)
                if not missing:
                    return number, separator, header
        raise InputError(
            self.path, f"not a table with the column{'s' * (len(missing) > 1)} {', '.join(missing)}"
        )

    def __iter__(self) -> Iterator[list[str]]:
        """Each row's cells, in the order of `columns`. Read it once."""
        places, width = [self.header.index(name) for name in self.columns], len(self.header)
        reader, last = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True), max(places)
        try:
            for cells in reader:
                self._line = self._header_line + reader.line_num
                if not "".join(cells).strip() or (cells[0].startswith("#") and len(cells) <= last):
                    continue
                cells += [""] * (width - len(cells)) * self._ragged
                if len(cells) <= last or (len(cells) > width and "".join(cells[width:]).strip()):
                    raise self.error(f"{len(cells)} cells, where the header has {width}")
                yield [cells[place] for place in places]
        except csv.Error as error:
            raise self.error(str(error)) from None

    def number(self, cell: str) -> float:
        """NaN for an empty cell. The decimal mark may be a comma."""
        try:
            value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            if cell.strip().lower() not in UNKNOWN:
                raise self.error(f"'{cell[:40]}' is not a number") from None
            return math.nan
        if math.isinf(value):
            raise self.error(f"'{cell[:40]}' is not a finite number")
        return value

    def error(self, cause: str) -> InputError:
        return InputError(self.path, f"line {self._line}: {cause}")


def write_table(path: Path, names: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """None is an empty cell. A spreadsheet would run text that starts like a formula, so that is quoted."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(names)
        for row in rows:
            cells = (row[name] for name in names)
            writer.writerow(
                f"'{c}" if isinstance(c, str) and c.startswith(FORMULA_STARTS) else c for c in cells
            )
