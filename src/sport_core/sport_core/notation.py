"""How people and their programs write numbers, times and units."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timezone
from functools import lru_cache

from sport_core.text import column_name

UNKNOWN = {"", "nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "--", "---", "\u2013", "\u2014"}
LONGEST_NUMBER = 100
LARGEST = 1e100  # so that no product of two overflows
_SPELLINGS = {  # a unit comes before any that it ends with
    "m_s2": ["m_s_2"],
    "m_s": ["mps"],
    "rad_s": [],
    "deg_s": ["dps"],
    "s": ["sec", "secs", "second", "seconds"],
    "m": ["meter", "meters", "metre", "metres"],
    "deg": ["degree", "degrees"],
    "px": ["pixel", "pixels"],
    "nm": ["n_m"],
    "n": ["newton", "newtons"],
    "w": ["watt", "watts"],
    "j": ["joule", "joules"],
    "rpm": ["1_min"],
    "spm": [],
    "bpm": [],
}
UNITS = {spelling: unit for unit, others in _SPELLINGS.items() for spelling in (unit, *others)}

_DIGITS = re.compile(r"([-+]?[.,]?\d(?:[\d.,' ]*\d)?[.,]?(?:e[-+]?\d+)?) ?(\D.*)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d*)?)")
_MOMENT = re.compile(
    r"(?:(.*\d{4}.*?)[t ,]+)?(\d\d?):([0-5]\d):([0-5]\d(?:[.,]\d*)?) ?(?:([ap])\.?m\.?)? ?"
    r"(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?"
)
_MARKS = str.maketrans("\N{MINUS SIGN}\N{RIGHT SINGLE QUOTATION MARK}", "-'")


class AmbiguousError(ValueError):
    """A cell that has two readings."""


def unit_of(name: str) -> str:
    """``speed_m_s`` gives ``m_s``. Empty for a name without a unit."""
    return next((unit for unit in _SPELLINGS if name.endswith("_" + unit)), "")


def is_unit(text: str, unit: str) -> bool:
    spelled = column_name(text)
    return bool(spelled) and column_name(unit) in (spelled, UNITS.get(spelled))


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell.strip()[: LONGEST_NUMBER + 1]).lower().translate(_MARKS)


def _decimal_mark(cell: str) -> str:
    """The one that the cell proves: 1,5 and 1.234,5 prove the comma, and 1,234 proves nothing."""
    if not (parts := _DIGITS.fullmatch(_plain(cell))):
        return ""
    if grouped := _GROUPED.fullmatch(parts[1]):
        return grouped[2] or ""
    marks = re.findall(r"[.,](?=\d)", parts[1])
    return marks[0] if len(marks) == 1 else ""


class Notation:
    """Reads the numbers of one file. Its `marks` decide only what 1.234 and 1,234 are."""

    def __init__(self, marks: str = ".") -> None:
        self.marks = marks

    @classmethod
    def shown_by(cls, cells: Iterable[str], separator: str) -> "Notation":
        """Where no cell tells, semicolons stand for a country of decimal commas."""
        marks = {_decimal_mark(cell) for cell in set(cells) if "." in cell or "," in cell}
        return cls("".join(sorted(marks)) or ("," if separator == ";" else "."))

    def number(self, cell: str, unit: str = "") -> float:
        """NaN for an unknown value. The cause of a ValueError reads on from the cell.

        The number may be followed by `unit`. Seconds may be a time of the clock, with or without a date.
        """
        try:
            value = float(cell) if "." in self.marks or "." not in cell else self._spelled_out(cell, unit)
        except ValueError:
            value = self._spelled_out(cell, unit)
        if abs(value) > LARGEST:
            raise ValueError("is not a finite number" if math.isinf(value) else "is too large")
        return value

    def _spelled_out(self, cell: str, unit: str) -> float:
        if "," in self.marks and "." not in cell:
            try:
                return float(cell.replace(",", "."))  # the usual case, made quick
            except ValueError:
                pass
        if (text := _plain(cell)) in UNKNOWN:
            return math.nan
        if len(text) > LONGEST_NUMBER:
            raise ValueError("is not a number")
        if unit == "s" and ":" in text:
            return _seconds(text)
        parts = _DIGITS.fullmatch(text)
        if not parts or (parts[2] and not is_unit(parts[2], unit)):
            raise ValueError("is not a number" + f" in {unit.replace('_', '/')}" * bool(parts and unit))
        digits = parts[1]
        if grouped := _GROUPED.fullmatch(digits):
            if grouped[2] or grouped[1] in " '":
                digits = digits.replace(grouped[1], "")
            elif grouped[1] not in self.marks or digits.count(grouped[1]) > 1:
                raise AmbiguousError("may hold thousands or decimals; save it without a thousands separator")
        try:
            return float(digits.replace(",", "."))
        except ValueError:
            raise ValueError("is not a number") from None


EITHER_MARK = Notation(".,")
"""For values that are never written with thousands."""


def number_or_nan(cell: str) -> float:
    """Of a setting or a label, which need not be a number at all."""
    try:
        return EITHER_MARK.number(cell)
    except ValueError:
        return math.nan


def _seconds(text: str) -> float:
    """Since midnight, or with a date since 1970. Without a zone, the time is taken as UTC."""
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if not (moment := _MOMENT.fullmatch(text)):
        raise ValueError("is not a number, nor a time such as 07:15:30.5")
    date, hours, minutes, seconds, half, sign, zone_hours, zone_minutes = moment.groups()
    hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours)
    zone_s = int(f"{sign}1") * (3600 * int(zone_hours) + 60 * int(zone_minutes or 0)) if sign else 0
    whole_s = (_midnight_s(date) if date else 0) + 3600 * hour + 60 * int(minutes) - zone_s
    return whole_s + float(seconds.replace(",", "."))


@lru_cache(64)
def _midnight_s(date: str) -> float:
    from dateutil import parser  # slow to import

    date = date.strip(" ,")
    orders = [False] if date[:4].isdigit() else [True] if "." in date else [False, True]
    try:
        days: set[datetime] = {
            parser.parse(date, default=datetime(2000, 1, 1), dayfirst=first, ignoretz=True)
            for first in orders
        }
    except (ValueError, ArithmeticError):
        raise ValueError("does not begin with a date") from None
    if len(days) > 1:
        raise AmbiguousError("may give the day or the month first; write dates as 2024-01-31")
    return days.pop().replace(tzinfo=timezone.utc).timestamp()
