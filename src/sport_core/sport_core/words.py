"""Names and numbers as people read them, on a page or a terminal."""

import math
import re

# Control characters, line separators, the marks that reverse the text after them, and a file name's bytes
# that are not UTF-8.
_COMMANDS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
MINUS, NO_BREAK = "\N{MINUS SIGN}", "\N{NO-BREAK SPACE}"


def printable(text: object) -> str:
    """One line that can move no cursor and recolour nothing: such characters are spelled out."""
    return _COMMANDS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def is_known(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def number(value: float | None, digits: int = 1, unit: str = "", times: float = 1, sign: str = "") -> str:
    if value is None or not is_known(value):
        return "unknown"
    text = f"{round(float(value) * times, digits) + 0.0:{sign}.{digits}f}".replace("-", MINUS)
    return text + (unit if unit in ("", "%", "°") else NO_BREAK + unit)


def percent(share: float | None, digits: int = 1) -> str:
    return number(share, digits, "%", 100)


def clock(time_s: float | None, digits: int = 1) -> str:
    """As 4:05.3, or 1:04:05.3."""
    if time_s is None or not is_known(time_s):
        return "unknown"
    minutes, seconds = divmod(round(abs(float(time_s)), digits), 60)
    whole = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if minutes >= 60 else f"{minutes:.0f}"
    return f"{MINUS * bool(time_s < 0)}{whole}:{seconds:0{2 + digits + bool(digits)}.{digits}f}"


def noun(how_many: int | None, one: str, many: str = "") -> str:
    return one if how_many == 1 else many or one + "s"
