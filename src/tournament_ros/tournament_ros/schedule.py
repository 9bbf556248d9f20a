"""Every format is a schedule: matches, pools and draws that take teams from slots and fill new ones.

Slots below the number of teams hold those teams, in the order of their seeds. A slot is filled once
and emptied at most once; a team whose slot nobody empties is out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

WIN = "win"

Slots = tuple[int, ...]
Milestones = tuple[tuple[str, ...], ...]
"""For each input, the stages and rounds that a team has reached by getting there."""


class Score(NamedTuple):
    """Of a series. With a spare life, the first team may lose one whole series and start again."""

    first: int = 0
    second: int = 0
    spare_life: bool = False

    def after(self, side: int, best_of: int) -> "Score | None":
        """None if that side's win decides the match."""
        score = Score(self.first + (side == 0), self.second + (side == 1), self.spare_life)
        if 2 * score[side] < best_of:
            return score
        return Score() if side == 1 and self.spare_life else None


@dataclass(frozen=True)
class Match:
    """Its outputs are the winner and the loser."""

    inputs: Slots
    outputs: Slots
    milestones: Milestones
    where: str
    best_of: int = 1
    score: Score = field(default_factory=Score)


@dataclass(frozen=True)
class Pool:
    """A round robin. Its outputs are the places; `played` holds (winner, loser) pairs of teams."""

    inputs: Slots
    outputs: Slots
    milestones: Milestones
    where: str
    name: str = ""
    legs: int = 1
    head_to_head: bool = True
    played: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Draw:
    """Shuffles balls, each of `width` slots that stay together. A local draw stays within one group."""

    inputs: Slots
    outputs: Slots
    where: str
    width: int = 1
    local: bool = True

    def balls(self, slots: Slots) -> list[Slots]:
        return [slots[start : start + self.width] for start in range(0, len(slots), self.width)]


Event = Match | Pool | Draw
Schedule = tuple[Event, ...]
"""In an order in which it can be played. It ends with the podium: a pool of one, which has reached WIN."""


def taken(schedule: Schedule) -> set[int]:
    return {slot for event in schedule for slot in event.inputs}


def rewired(schedule: Schedule, moves: Mapping[int, int]) -> Schedule:
    """Whatever took its team from a key of `moves` now takes it from the value."""
    return tuple(
        event
        if moves.keys().isdisjoint(event.inputs)
        else replace(event, inputs=tuple(moves.get(slot, slot) for slot in event.inputs))
        for event in schedule
    )


def spliced(schedule: Schedule, index: int, *events: Event) -> Schedule:
    return (*schedule[:index], *events, *schedule[index + 1 :])


@dataclass(frozen=True)
class Format:
    name: str
    teams: int
    schedule: Schedule
    milestones: tuple[str, ...]
    """The stages and knockout rounds, in order, and then WIN."""
    pools: tuple[str, ...]
    opening_groups: Mapping[str, Slots]
    """The seeds of the first stage by group; a single bracket counts as its quarters."""


@dataclass(frozen=True)
class World:
    """One way in which the draws and lots so far may have fallen, and what is then left to play."""

    chance: float
    schedule: Schedule
    reached: frozenset[tuple[str, int]] = frozenset()
    """(milestone, team), from the events that are over."""
    ties: frozenset[tuple[str, tuple[bool, ...]]] = frozenset()
    """(pool, which kinds of tie it had), from the pools that are over."""
