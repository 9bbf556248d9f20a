"""Lays out an exact calculation once, as indices, so that any strengths and seeding can be run through it.

A table lists who may stand in some slots, a row for each case. Slots whose teams have no history in
common are independent and stay in separate tables. An event joins the tables of its inputs, forgets
the teams that it puts out, and merges the rows that have become alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import comb, prod

import numpy as np

from tournament_ros.engine import outcomes
from tournament_ros.engine.arrays import Indices, distinct_columns
from tournament_ros.engine.draws import TooLargeError, arrangements
from tournament_ros.engine.outcomes import Outcomes
from tournament_ros.schedule import Draw, Event, Match, Schedule, Slots, World, rewired, taken

MOST_STEPS = 8000
MOST_CELLS = 12_000_000
"""In the largest array of one step; ten times as many in all."""
PRODUCTS_PER_CELL = 25  # a convolution costs time, but no memory


@dataclass(frozen=True)
class Step:
    event: Event
    chance: float
    """Of the world, and of the draws between groups, under which it takes place."""
    outcomes: Outcomes
    sources: tuple[tuple[int, Indices], ...]
    """Each earlier step whose table it joins, and that table's row in each joined row."""
    joined: Indices
    """[column, joined row]: teams. The sources' columns come first, in their order."""
    inputs: Indices
    """The columns of the event's inputs."""
    results: Indices
    """[result, joined row]: places in the flattened table of odds."""
    kept: Indices
    """[ending, new column]: the column that it comes from."""
    targets: Indices
    """[ending x joined row]: the new row."""
    rows: int


@dataclass
class Plan:
    teams: int
    steps: list[Step] = field(default_factory=list)
    ends: list[tuple[float, list[int]]] = field(default_factory=list)
    """For each way through: its chance, and the steps whose tables nothing joined."""
    largest: int = 1
    """Cells of the largest array, for one set of strengths and with meetings counted."""


@dataclass(frozen=True)
class _Table:
    step: int
    slots: Slots
    teams: Indices
    meetings: Indices
    """[column, column]: the most games that there can have been between the two."""
    totals: int
    """How many values the number of games so far can take."""


@lru_cache(8)
def plan(worlds: tuple[World, ...], teams: int) -> Plan | None:
    """None where there are too many cases."""
    try:
        planner = _Planner(teams, sum(len(world.schedule) for world in worlds))
        for world in worlds:
            planner.follow(world.schedule, world.chance, [])
    except TooLargeError:
        return None
    return planner.plan


class _Planner:
    def __init__(self, teams: int, steps: int) -> None:
        self.plan, self._cells, self._steps = Plan(teams), 0, 0
        self._expect(steps)

    def _expect(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise TooLargeError

    def follow(self, schedule: Schedule, chance: float, tables: list[_Table]) -> None:
        needed = taken(schedule)
        for index, event in enumerate(schedule):
            places = tuple(place for place, slot in enumerate(event.outputs) if slot in needed)
            if isinstance(event, Draw):
                cases = arrangements(schedule[index:])
                if not event.local:  # its table would join every group, so each case is followed apart
                    self._expect((len(cases) - 1) * len(schedule[index:]))
                    for share, moves in cases:
                        self.follow(rewired(schedule[index + 1 :], moves), chance * share, tables)
                    return
                orders = [[event.inputs.index(moves[event.outputs[p]]) for p in places] for _, moves in cases]
                endings = outcomes.of_draw([share for share, _ in cases], orders)
            elif isinstance(event, Match):
                endings = outcomes.of_match(event.best_of, event.score, places)
            else:
                endings = outcomes.of_pool(event, places)
            tables = self._add(event, chance, endings, tuple(event.outputs[p] for p in places), tables)
        self.plan.ends.append((chance, [table.step for table in tables]))

    def _add(
        self, event: Event, chance: float, endings: Outcomes, outputs: Slots, tables: list[_Table]
    ) -> list[_Table]:
        sources = [table for table in tables if not set(table.slots).isdisjoint(event.inputs)]
        slots = [slot for table in sources for slot in table.slots]
        seeds = [slot for slot in event.inputs if slot not in slots]
        slots += seeds
        inputs = np.array([slots.index(slot) for slot in event.inputs])
        sizes, meetings = [table.teams.shape[1] for table in sources], _meetings(sources, len(slots))
        first, second = inputs[endings.pairs]
        np.add.at(meetings, (np.append(first, second), np.append(second, first)), endings.games.max())
        meeting_cells = len(endings.places) * comb(len(slots), 2) * (int(meetings.max()) + 1)
        totals = 1 + sum(table.totals - 1 for table in sources) + int(np.ptp(endings.games))
        total_cells = max(2 * totals, prod(table.totals for table in sources) // PRODUCTS_PER_CELL)
        self._afford(prod(sizes) * max(endings.size, meeting_cells, total_cells))

        picks = np.indices(sizes).reshape(len(sizes), prod(sizes))
        constant = np.broadcast_to(np.array(seeds, int)[:, None], (len(seeds), prod(sizes)))
        joined = np.concatenate(
            [*(t.teams[:, rows] for t, rows in zip(sources, picks, strict=True)), constant]
        )
        bystanders = np.array([at for at, slot in enumerate(slots) if slot not in event.inputs], int)
        kept = np.hstack([inputs[endings.places], np.tile(bystanders, (len(endings.places), 1))])
        teams, targets = distinct_columns(joined[kept.T].reshape(kept.shape[1], len(kept) * prod(sizes)))
        winners, losers = joined[inputs[endings.beats]]
        step = Step(
            event,
            chance,
            endings,
            tuple((table.step, rows) for table, rows in zip(sources, picks, strict=True)),
            joined,
            inputs,
            winners * self.plan.teams + losers,
            kept,
            targets,
            teams.shape[1],
        )
        new_slots = (*outputs, *(slots[at] for at in bystanders))
        table = _Table(
            len(self.plan.steps), new_slots, teams, meetings[kept[..., None], kept[:, None]].max(0), totals
        )
        self.plan.steps.append(step)
        return [*(old for old in tables if set(old.slots).isdisjoint(event.inputs)), table]

    def _afford(self, cells: int) -> None:
        self._cells += cells
        self.plan.largest = max(self.plan.largest, cells)
        if cells > MOST_CELLS or self._cells > 10 * MOST_CELLS:
            raise TooLargeError


def _meetings(sources: Sequence[_Table], columns: int) -> Indices:
    meetings, start = np.zeros((columns, columns), int), 0
    for table in sources:
        own = slice(start, start + len(table.slots))
        meetings[own, own], start = table.meetings, own.stop
    return meetings
