"""The colours of every report."""

from collections.abc import Hashable, Iterable
from itertools import cycle
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

TEXT, INK, ALERT, UNKNOWN, EXEMPT = "#1c2430", "#1f5fa8", "#c0392b", "#9aa3ad", "#e0b84a"
GRID_LINE = "#d9dee5"
SERIES = (INK, "#e08e0b", "#2e8b57", ALERT, "#7b52ab", "#00a6c0", "#8c5a3c", "#d264b6", "#333a44", "#8aa51e")


def colours(keys: Iterable[K]) -> dict[K, str]:
    return dict(zip(dict.fromkeys(keys), cycle(SERIES)))
