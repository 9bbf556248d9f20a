"""What the games so far leave to be played.

Results do not say how draws and lots fell, so every way that fits them is kept, as a world. The games
have the same likelihood in each, which leaves only the chances of the draws to weigh the worlds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tournament_ros.engine.draws import TooLargeError, merged, placements, shape
from tournament_ros.engine.standings import games_left, level_teams, standings, wins_so_far
from tournament_ros.schedule import Draw, Match, Pool, World, rewired, spliced, taken

MOST_EVENTS = 60_000
"""In all the worlds that one result makes us look at."""


class ImpossibleError(Exception):
    """Says why two teams cannot have met next."""


def after_pairing(worlds: Sequence[World], pair: tuple[int, int], names: Sequence[str]) -> list[World]:
    """The worlds in which these two meet next."""
    try:
        first_placed = _distinct(_placed(worlds, pair[0]))
        fitting = _distinct([w for w in _placed(first_placed, pair[1]) if _due(w, pair)])
    except TooLargeError:
        raise ImpossibleError(
            "too many draws fit the results so far; write the draw into the format as it was made"
        ) from None
    if not fitting:
        raise ImpossibleError(f"cannot have happened: {_why_not(worlds, pair, names)}")
    return fitting


def after_game(worlds: Sequence[World], winner: int, loser: int, names: Sequence[str]) -> list[World]:
    return _distinct([_played(w, winner, loser) for w in after_pairing(worlds, (winner, loser), names)])


def _distinct(worlds: Sequence[World]) -> list[World]:
    if len(worlds) == 1:
        return [replace(worlds[0], chance=1.0)]
    cases = merged((((shape(w.schedule), w.reached, w.ties), w.chance, w) for w in worlds), len(worlds))
    total = sum(chance for chance, _ in cases)
    return [replace(world, chance=chance / total) for chance, world in cases]


def _next_for(world: World, team: int) -> int | None:
    return next((index for index, event in enumerate(world.schedule) if team in event.inputs), None)


def _placed(worlds: Sequence[World], team: int) -> list[World]:
    """The worlds once every draw that holds this team has placed it."""

    def ways(world: World) -> Iterator[World]:
        index = _next_for(world, team)
        if index is None or not isinstance(world.schedule[index], Draw):
            yield world
            return
        for share, schedule, _ in placements(world.schedule, index, team):
            yield from ways(replace(world, chance=world.chance * share, schedule=schedule))

    found, events = [], 0
    for world in worlds:
        for way in ways(world):
            found.append(way)
            if (events := events + len(way.schedule)) > MOST_EVENTS:
                raise TooLargeError
    return found


def _due(world: World, pair: tuple[int, int]) -> bool:
    index = _next_for(world, pair[0])
    if index is None or pair[1] not in (event := world.schedule[index]).inputs:
        return False
    return (
        not isinstance(event, Pool) or event.played.count(pair) + event.played.count(pair[::-1]) < event.legs
    )


def _played(world: World, winner: int, loser: int) -> World:
    index = _next_for(world, winner)
    assert index is not None
    event, ties = world.schedule[index], world.ties
    lots: list[Draw] = []
    if isinstance(event, Match):
        if score := event.score.after(event.inputs.index(winner), event.best_of):
            return replace(world, schedule=spliced(world.schedule, index, replace(event, score=score)))
        moves = dict(zip(event.outputs, (winner, loser), strict=True))
    else:
        assert isinstance(event, Pool)
        event = replace(event, played=tuple(sorted((*event.played, (winner, loser)))))
        if games_left(event):
            return replace(world, schedule=spliced(world.schedule, index, event))
        moves, lots, kinds = _final_table(event, taken(world.schedule))
        ties |= {(event.name, kinds)}
    reached = {
        (name, team) for team, names in zip(event.inputs, event.milestones, strict=True) for name in names
    }
    schedule = rewired(spliced(world.schedule, index, *lots), moves)
    return World(world.chance, schedule, world.reached | reached, ties)


def _final_table(pool: Pool, needed: set[int]) -> tuple[dict[int, int], list[Draw], tuple[bool, ...]]:
    """The places that are settled, the lots for the others, and the kinds of tie."""
    places = [place for place, slot in enumerate(pool.outputs) if slot in needed]
    ranks, ties = standings(wins_so_far(pool)[..., np.newaxis], pool.head_to_head, places)
    moves, lots = {}, []
    for rank, level in level_teams(ranks[:, 0].tolist()).items():
        teams, slots = tuple(pool.inputs[at] for at in level), pool.outputs[rank : rank + len(level)]
        if len(teams) == 1:
            moves[slots[0]] = teams[0]
        elif needed.intersection(slots):
            lots.append(Draw(teams, slots, pool.where))
    return moves, lots, tuple(ties[:, 0].tolist())


def _why_not(worlds: Sequence[World], pair: tuple[int, int], names: Sequence[str]) -> str:
    for team in pair:
        if all(_next_for(world, team) is None for world in worlds):
            return f"{names[team]} is out"
    states = []
    for team in pair:
        world = next(world for world in worlds if _next_for(world, team) is not None)
        event = next(event for event in world.schedule if team in event.inputs)
        if isinstance(event, Pool) and set(pair) <= set(event.inputs):
            return f"{names[pair[0]]} and {names[pair[1]]} have no game left in {event.where}"
        rivals = [names[slot] for slot in event.inputs if slot != team and slot < len(names)]
        if isinstance(event, Match):
            doing = f"is due to play {rivals[0]}" if rivals else "awaits an opponent"
        else:
            doing = "awaits the draw" if isinstance(event, Draw) else "is still"
        states.append(f"{names[team]} {doing} in {event.where}")
    return ", and ".join(states)
