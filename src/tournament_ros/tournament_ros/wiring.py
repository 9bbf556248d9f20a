"""Turns the stages of a format file into a schedule, and names whatever does not join up."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count, islice
from math import comb
from pathlib import Path

from sport_core.errors import InputError
from sport_core.text import key_of
from tournament_ros.brackets import Line, double_elimination, knockout, seeded
from tournament_ros.reading.format_file import MOST_TEAMS, StageFile, format_path, read_format_file
from tournament_ros.schedule import WIN, Draw, Event, Format, Match, Milestones, Pool, Score, Slots

MOST_POOL_TEAMS = 40
MOST_PAIRINGS = 4000
FINALS = {"double-elimination": 2, "modified-double-elimination": 1, "double-elimination-without-final": 0}
PLACE = re.compile(r"(.+)\.(\d{1,3})")


def load_format(name: str | Path, teams: Sequence[str] = (), ties_by_lot: bool = False) -> Format:
    """`teams`, in the order of their seeds, lets the file name teams as well as seeds."""
    path = format_path(name)
    file, wiring = read_format_file(path), _Wiring(path, teams)
    for stage in file.stages:
        wiring.add(stage.model_copy(update={"tiebreak": "lot"}) if ties_by_lot else stage)
    last = file.stages[-1]
    if file.winner is None and len(last.groups) > 1:
        raise InputError(path, f"stage '{last.name}': the last stage has several groups, so nobody wins")
    return wiring.finish(file.name, file.winner or f"{next(iter(last.groups))}.1")


class _Wiring:
    def __init__(self, path: Path, teams: Sequence[str]) -> None:
        self._path, self._where = path, ""
        self._seeds = {key_of(team): seed for seed, team in enumerate(teams)}
        self._new_slots = count(MOST_TEAMS)
        self._events: list[Event] = []
        self._pairings = 0
        self._places: dict[str, Slots] = {}
        self._entered: dict[int, str] = {}
        self._reached: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
        self._milestones: dict[str, None] = {}
        self._opening_groups: dict[str, Slots] = {}

    def add(self, stage: StageFile) -> None:
        if stage.name in (WIN, *self._milestones):
            raise InputError(self._path, f"stage '{stage.name}': that name is taken")
        lines = {}
        for group, words in stage.groups.items():
            self._look_at(stage, group)
            entrants = [None if word.lower() == "bye" else self._enter(word) for word in words]
            lines[group] = self._lined_up(stage, entrants)
        if not self._opening_groups:
            self._opening_groups = _opening_groups(stage, lines)
        self._look_at(stage, stage.name)
        drawn = self._draw(stage, [_teams_in(line) for line in lines.values()])
        for group, line in lines.items():
            self._look_at(stage, group)
            if key_of(group) in self._places:
                raise self._error("another group has that name")
            line = [None if slot is None else drawn.get(slot, slot) for slot in line]
            self._reach(stage.name, line)
            self._places[key_of(group)] = _teams_in(self._play(stage, group, line))
            if self._pairings > MOST_PAIRINGS:
                raise self._error(f"more than {MOST_PAIRINGS:,} pairings in all")

    def finish(self, name: str, winner: str) -> Format:
        self._where = "winner"
        podium = Pool((self._enter(winner),), self._slots(1), ((WIN,),), "the podium")
        seeds = {slot for slot in self._entered if slot < MOST_TEAMS}
        if absent := min(set(range(max(seeds) + 1)) - seeds, default=-1) + 1:
            team = f" ({list(self._seeds)[absent - 1]})" if absent <= len(self._seeds) else ""
            raise InputError(self._path, f"seed {absent}{team} plays in no stage")
        pools = tuple(event.name for event in self._events if isinstance(event, Pool))
        schedule = (*self._events, podium)
        return Format(name, len(seeds), schedule, (*self._milestones, WIN), pools, self._opening_groups)

    def _look_at(self, stage: StageFile, group: str) -> None:
        self._where = f"stage '{stage.name}'" + f", group {group}" * (group != stage.name)

    def _error(self, cause: str) -> InputError:
        return InputError(self._path, f"{self._where}: {cause}")

    def _slots(self, number: int) -> Slots:
        return tuple(islice(self._new_slots, number))

    def _find(self, word: str) -> int:
        if word.isdecimal():
            if not 1 <= int(word) <= MOST_TEAMS:
                raise self._error(f"seed {word} is not between 1 and {MOST_TEAMS}")
            return int(word) - 1
        place = PLACE.fullmatch(word)
        if place and (places := self._places.get(key_of(place[1]))):
            if not 1 <= int(place[2]) <= len(places):
                raise self._error(f"{word} refers to nothing: {place[1]} has {len(places)} places")
            return places[int(place[2]) - 1]
        if key_of(word) in self._seeds:
            return self._seeds[key_of(word)]
        if place:
            raise self._error(f"{word} refers to nothing: no earlier group is named {place[1]}")
        raise self._error(
            f"'{word}' refers to nothing: it is not a seed, a place such as A.1, or a known team"
        )

    def _enter(self, word: str) -> int:
        slot = self._find(word)
        if slot in self._entered:
            raise self._error(f"{word} is listed twice; it is also in {self._entered[slot]}")
        self._entered[slot] = self._where
        return slot

    def _lined_up(self, stage: StageFile, entrants: Line) -> Line:
        teams = _teams_in(entrants)
        if len(teams) < 2:
            raise self._error("needs at least two teams")
        if stage.play == "round-robin":
            if len(teams) > MOST_POOL_TEAMS:
                raise self._error(f"a pool has at most {MOST_POOL_TEAMS} teams")
            return teams
        fills_a_bracket = len(entrants).bit_count() == 1
        if stage.order == "seeded" or not (fills_a_bracket or stage.order or None in entrants):
            return seeded(teams)
        if not fills_a_bracket:
            raise self._error(f"{len(entrants)} places do not fill a bracket; add byes, or say order: seeded")
        return entrants

    def _draw(self, stage: StageFile, groups: list[Slots]) -> dict[int, int]:
        """Adds the stage's draws, and returns the slot that stands in each entrant's position after them."""
        entrants = [slot for group in groups for slot in group]
        pots = [[self._ball(word, entrants) for word in pot] for pot in stage.pots]
        if stage.draw != "none":
            pots = [[(slot,) for slot in pot] for pot in ([entrants] if stage.draw == "open" else groups)]
        drawn: dict[int, int] = {}
        for number, balls in enumerate(pots, 1):
            inputs = tuple(slot for ball in balls for slot in ball)
            if len(balls) < 2 or len(set(map(len, balls))) > 1:
                raise self._error(f"pot {number} needs two or more entries that each bring as many teams")
            if len(set(inputs) - drawn.keys()) < len(inputs):
                raise self._error(f"pot {number} holds a team that is listed twice in the pots")
            local = any(set(inputs) <= set(group) for group in groups)
            if not (local and stage.play == "round-robin"):
                draw = Draw(inputs, self._slots(len(inputs)), self._where, len(balls[0]), local)
                self._events.append(draw)
                drawn |= dict(zip(inputs, draw.outputs, strict=True))
        return drawn

    def _ball(self, word: str, entrants: list[int]) -> Slots:
        """One entrant, or all who come from the group of that name."""
        slots = self._places.get(key_of(word)) or (self._find(word),)
        if not (ball := tuple(slot for slot in slots if slot in entrants)):
            raise self._error(f"{word} is in a pot, but not in this stage")
        return ball

    def _reach(self, milestone: str, line: Line) -> None:
        self._milestones[milestone] = None
        for slot in _teams_in(line):
            self._reached[slot] += (milestone,)

    def _milestones_of(self, slots: Slots) -> Milestones:
        return tuple(self._reached[slot] for slot in slots)

    def _play(self, stage: StageFile, group: str, line: Line) -> Line:
        match = partial(self._match, stage)
        if stage.play == "knockout":
            return knockout(
                match, line, stage.third_place, lambda name, left: self._reach(f"{stage.name}: {name}", left)
            )
        if stage.play in FINALS:
            return double_elimination(match, line, FINALS[stage.play])
        teams, places = _teams_in(line), self._slots(len(line))
        rules = stage.legs, stage.tiebreak == "head-to-head"
        self._events.append(Pool(teams, places, self._milestones_of(teams), self._where, group, *rules))
        self._pairings += comb(len(teams), 2)
        return places

    def _match(
        self,
        stage: StageFile,
        first: int | None,
        second: int | None,
        final: bool = False,
        spare_life: bool = False,
    ) -> tuple[int | None, int | None]:
        if first is None or second is None:
            return (second if first is None else first), None
        teams, outputs = (first, second), self._slots(2)
        rules = (final and stage.final_best_of) or stage.best_of, Score(spare_life=spare_life)
        self._events.append(Match(teams, outputs, self._milestones_of(teams), self._where, *rules))
        self._pairings += 1
        return outputs[0], outputs[1]


def _teams_in(line: Line) -> Slots:
    return tuple(slot for slot in line if slot is not None)


def _opening_groups(stage: StageFile, lines: dict[str, Line]) -> dict[str, Slots]:
    if len(lines) == 1 and stage.play != "round-robin":
        (line,) = lines.values()
        size = max(len(line) // 4, 4)
        parts = [line[start : start + size] for start in range(0, len(line), size)]
        lines = {f"part {number}": part for number, part in enumerate(parts, 1)}
    groups = {name: tuple(sorted(_teams_in(line))) for name, line in lines.items() if _teams_in(line)}
    return dict(sorted(groups.items(), key=lambda group: group[1]))
