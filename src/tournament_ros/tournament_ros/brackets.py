"""The matches of knockouts and double eliminations. None is a bye."""

from collections.abc import Callable, Sequence
from typing import Protocol

Line = Sequence[int | None]
ROUNDS = {2: "final", 4: "semi-finals", 8: "quarter-finals"}


class Play(Protocol):
    def __call__(
        self, first: int | None, second: int | None, final: bool = False, spare_life: bool = False
    ) -> tuple[int | None, int | None]:
        """Adds a match, and returns the slots of its winner and its loser."""


def seeded(entrants: Line) -> Line:
    """The standard bracket: best against worst, byes for the best, and the top two in different halves."""
    order = [0]
    while len(order) < len(entrants):
        order = [place for seed in order for place in (seed, 2 * len(order) - 1 - seed)]
    return [entrants[seed] if seed < len(entrants) else None for seed in order]


def _round(play: Play, line: Line, final: bool = False) -> tuple[Line, Line]:
    results = [play(first, second, final) for first, second in zip(line[::2], line[1::2], strict=True)]
    return [winner for winner, _ in results], [loser for _, loser in results]


def knockout(play: Play, line: Line, third_place: bool, reach: Callable[[str, Line], None]) -> Line:
    """The places. Those who lose in the same round stand in the order of the bracket."""
    out: Line = []
    while len(line) > 1:
        line, losers = _round(play, line, final=len(line) == 2)
        out = [*(play(losers[0], losers[1]) if third_place and len(line) == 2 else losers), *out]
        if len(line) > 1:
            reach(ROUNDS.get(len(line), f"last {len(line)}"), line)
    return [*line, *out]


def double_elimination(play: Play, line: Line, finals: int) -> Line:
    """The places. The two brackets' winners play at most `finals` matches: 2, 1 or none."""
    upper, lower = _round(play, line)
    out: Line = []
    crossing = (
        True  # losers drop into the far side of the lower bracket every other round, to delay rematches
    )
    while len(upper) > 1:
        lower, beaten = _round(play, lower)
        upper, dropped = _round(play, upper)
        pairs = zip(dropped[::-1] if crossing else dropped, lower, strict=True)
        lower, beaten_next = _round(play, [slot for pair in pairs for slot in pair])
        out, crossing = [*beaten_next, *beaten, *out], not crossing
    top = play(upper[0], lower[0], True, finals == 2) if finals else (upper[0], lower[0])
    return [*top, *out]
