"""Numbers for teams, however their names are spelled."""

from collections.abc import Iterable

from sport_core.text import key_of


def numbered(names: Iterable[str]) -> tuple[list[str], dict[str, int]]:
    """Each team once, as it was first spelled; and for every spelling, its place in that list."""
    firsts: dict[str, tuple[int, str]] = {}
    numbers = {name: firsts.setdefault(key_of(name), (len(firsts), name))[0] for name in dict.fromkeys(names)}
    return [name for _, name in firsts.values()], numbers
