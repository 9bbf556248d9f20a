"""When two spellings name the same team or group."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(4096)
def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def key_of(name: str) -> str:
    return tidy(name).casefold()


def numbered(names: Iterable[str]) -> tuple[list[str], dict[str, int]]:
    """Each team once, as it was first spelled; and for every spelling, its place in that list."""
    firsts: dict[str, tuple[int, str]] = {}
    numbers = {name: firsts.setdefault(key_of(name), (len(firsts), name))[0] for name in dict.fromkeys(names)}
    return [name for _, name in firsts.values()], numbers
