"""A user's text file, within bounds, and the names in it."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

from sport_core.errors import InputError

MOST_BYTES = 400_000_000
MOST_LINES = 20_000_000
LONGEST_LINE = 1_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""The first that fits. By likeness to a language, UTF-8 with a few signs is often taken for another."""


class NotTextError(InputError):
    """The file is something else, as opposed to text with a fault."""


def read_text(path: Path, most_bytes: int = MOST_BYTES) -> str:
    """Every line ends in a line feed alone."""
    import charset_normalizer  # slow to import

    data = bytearray()
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # a pipe states none
            while max(size, len(data)) <= most_bytes and (block := file.read(1 << 20)):
                data += block
    except OSError as error:
        raise InputError(path, error) from None
    if max(size, len(data)) > most_bytes:
        limit = f"{most_bytes // 10**6} MB" if most_bytes >= 10**6 else f"{most_bytes // 1000} kB"
        raise InputError(path, f"larger than {limit}, the limit for such a file")
    readings = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=64, threshold=1000, cp_isolation=ENCODINGS
    )
    found = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if found is None:
        raise NotTextError(path, "not text in UTF-8, UTF-16 or Windows-1252")
    return str(found).replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path, most_bytes: int = MOST_BYTES) -> list[str]:
    text = read_text(path, most_bytes).replace("\0", "")  # a logger that lost power pads its file
    if text.count("\n") > MOST_LINES:
        raise InputError(path, f"has more than {MOST_LINES:,} lines")
    lines = text.split("\n")
    if max(map(len, lines)) > LONGEST_LINE:
        raise NotTextError(path, f"has a line of more than {LONGEST_LINE:,} characters")
    return lines


@lru_cache(4096)
def tidy(name: str) -> str:
    """One spelling of spaces and accents."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def key_of(name: str) -> str:
    """The same for two spellings of one name. Word processors curl apostrophes and lengthen hyphens."""
    return tidy(name).casefold().replace("\u2019", "'").replace("\u2013", "-")


def column_name(cell: str) -> str:
    """``Time (s)`` is ``time_s``."""
    plain = unicodedata.normalize("NFKC", cell).lower().replace("°", " deg ")
    return re.sub(r"[\W_]+", "_", plain).strip("_")
