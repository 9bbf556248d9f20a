"""Draws, one ball at a time. Outcomes that leave the same tournament to play count as one.

That is what turns the 24 orders of four teams in a bracket into the paper's three draws.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from tournament_ros.schedule import Draw, Event, Match, Schedule, Slots, rewired, spliced

T = TypeVar("T")

MOST_BALLS = 12
MOST_ARRANGEMENTS = 400


class TooLargeError(Exception):
    """There are too many cases to go through them all."""


def _rules(event: Event) -> Hashable:
    if isinstance(event, Draw):
        return "draw", event.width
    if isinstance(event, Match):
        return "match", event.best_of, event.score
    return "pool", event.name, event.legs, event.head_to_head, event.played


def _entries(event: Event) -> list[tuple[Hashable, Slots]]:
    """The inputs, as a bag whose order does not matter. Each has a label that says what does."""
    if isinstance(event, Draw):
        return [((), ball) for ball in event.balls(event.inputs)]
    sided = isinstance(event, Match) and any(event.score)
    return [((event.milestones[side], side * sided), (slot,)) for side, slot in enumerate(event.inputs)]


def shape(schedule: Schedule) -> Hashable:
    """Equal only for schedules that differ in nothing but the order of events and the numbers of slots."""
    colours: dict[int, int] = {}  # a hash of where a slot's team comes from; it only orders the walk below
    sources: dict[int, tuple[int, int, int]] = {}  # slot: (event, ball, place within the ball)
    ordered, event_colours = [], []
    for index, event in enumerate(schedule):
        entries = sorted(
            (
                (hash((label, *[colours.get(s, s) for s in slots])), label, slots)
                for label, slots in _entries(event)
            ),
            key=lambda entry: entry[0],
        )
        ordered.append(entries)
        event_colours.append(hash((_rules(event), *[entry[0] for entry in entries])))
        width = event.width if isinstance(event, Draw) else len(event.outputs)
        for position, slot in enumerate(event.outputs):
            sources[slot] = (index, *divmod(position, width))
            colours[slot] = hash((event_colours[-1], position % width))

    feeders = {sources[slot][0] for event in schedule for slot in event.inputs if slot in sources}
    walk = sorted(set(range(len(schedule))) - feeders, key=event_colours.__getitem__)
    numbers = {index: number for number, index in enumerate(walk)}
    balls: dict[tuple[int, int], int] = {}
    words: list[Hashable] = []
    for index in walk:  # grows as it goes, so that events are numbered in the order in which they are met
        words.append(_rules(schedule[index]))
        for _, label, slots in ordered[index]:
            words.append(label)
            for slot in slots:
                if slot not in sources:
                    words.append(slot)
                    continue
                source, ball, place = sources[slot]
                if source not in numbers:
                    numbers[source] = len(walk)
                    walk.append(source)
                words.append((numbers[source], balls.setdefault((source, ball), len(balls)), place))
    return tuple(words)


def merged(cases: Iterable[tuple[Hashable, float, T]], most: int) -> list[tuple[float, T]]:
    """One case for each key, with the sum of its chances."""
    found: dict[Hashable, tuple[float, T]] = {}
    for key, chance, case in cases:
        before, first = found.get(key, (0.0, case))
        found[key] = before + chance, first
        if len(found) > most:
            raise TooLargeError
    return list(found.values())


def placements(schedule: Schedule, index: int, slot: int) -> Iterator[tuple[float, Schedule, dict[int, int]]]:
    """Each way in which the draw at `index` can place the ball that holds `slot`, with the moves it made."""
    draw = schedule[index]
    assert isinstance(draw, Draw)
    ball = next(ball for ball in draw.balls(draw.inputs) if slot in ball)
    others = tuple(each for each in draw.inputs if each not in ball)
    for position in draw.balls(draw.outputs):
        free = tuple(each for each in draw.outputs if each not in position)
        moves, rest = dict(zip(position, ball, strict=True)), [replace(draw, inputs=others, outputs=free)]
        if len(others) <= draw.width:
            moves, rest = moves | dict(zip(free, others, strict=True)), []
        yield draw.width / len(draw.inputs), rewired(spliced(schedule, index, *rest), moves), moves


def arrangements(schedule: Schedule) -> list[tuple[float, dict[int, int]]]:
    """The distinct outcomes of the draw that opens `schedule`: a chance, and the input for each output."""
    draw = schedule[0]
    assert isinstance(draw, Draw)
    balls = draw.balls(draw.inputs)
    if len(balls) > MOST_BALLS:
        raise TooLargeError
    cases: list[tuple[float, tuple[Schedule, dict[int, int]]]] = [(1.0, (schedule, {}))]
    for ball in balls[:-1]:
        cases = merged(
            (
                (shape(after), chance * share, (after, moves | more))
                for chance, (before, moves) in cases
                for share, after, more in placements(before, 0, ball[0])
            ),
            MOST_ARRANGEMENTS,
        )
    return [(chance, moves) for chance, (_, moves) in cases]
