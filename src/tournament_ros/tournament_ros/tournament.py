"""A format with its teams and the games so far: what Python, the command and the node all use."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sport_core.errors import InputError
from sport_core.text import key_of
from tournament_ros.engine.history import ImpossibleError, after_game, after_pairing
from tournament_ros.engine.solver import Odds, Solver
from tournament_ros.reading.teams import Teams, ranked_teams, read_teams
from tournament_ros.schedule import Format, World
from tournament_ros.settings import SamplingSettings, StrengthSettings
from tournament_ros.wiring import load_format


@dataclass(frozen=True)
class Game:
    winner: str
    loser: str
    upcoming: bool = False
    """Not played yet; these two are only known to meet next."""
    number: int = 0
    """From 1. That of an earlier game corrects it; 0 means the next."""
    stamp_ns: int = 0


class Tournament:
    def __init__(self, format_: Format, teams: Teams) -> None:
        self.format, self.teams = format_, teams
        self._seeds = {key_of(name): seed for seed, name in enumerate(teams.names)}
        self._worlds = [World(1.0, format_.schedule)]
        self._played: list[tuple[int, int]] = []
        self._heard: set[Game] = set()

    @classmethod
    def load(
        cls,
        format_file: str | Path,
        teams_file: str | Path | None = None,
        strengths: StrengthSettings | None = None,
        ties_by_lot: bool = False,
    ) -> "Tournament":
        """Without a team file, the teams are named by their ranks."""
        strengths = strengths or StrengthSettings()
        if teams_file is None and strengths.fit:
            teams_file, strengths = strengths.fit, strengths.model_copy(update={"fit": None})
        teams = read_teams(Path(teams_file), strengths) if teams_file else None
        format_ = load_format(format_file, teams.names if teams else (), ties_by_lot)
        if teams and len(teams.names) != format_.teams:
            raise InputError(
                teams_file, f"has {len(teams.names)} teams, and {format_file} needs {format_.teams}"
            )
        return cls(format_, teams or ranked_teams(format_.teams, strengths.alpha))

    @property
    def games_played(self) -> int:
        return len(self._played)

    def record(self, game: Game, place: str = "result") -> None:
        """Raises `InputError`, which names `place`, and changes nothing, if the game cannot have happened."""
        if game in self._heard:  # a latched topic delivers again when it is subscribed to anew
            return
        pair = self._seed_of(game.winner, place), self._seed_of(game.loser, place)
        try:
            self._record(game, pair)
        except ImpossibleError as error:
            raise InputError(place, error) from None
        if game.stamp_ns:
            self._heard.add(game)

    def win(self, sampling: SamplingSettings | None = None) -> dict[str, float]:
        """Only the chances of winning, which take a fraction of the time."""
        chances = Solver(self.format, sampling, self._worlds).win(self.teams.odds)
        return dict(zip(self.teams.names, chances.tolist(), strict=True))

    def odds(self, sampling: SamplingSettings | None = None) -> Odds:
        played = np.zeros_like(self.teams.odds, int)
        for pair in self._played:
            played[pair] += 1
        return Solver(self.format, sampling, self._worlds).solve(self.teams.odds, played + played.T)

    def reseeded(self, seeding: list[int]) -> "Tournament":
        """Before any game. `seeding` has the team that is to take each seed."""
        return Tournament(self.format, self.teams.reseeded(seeding))

    def _seed_of(self, name: str, place: str) -> int:
        if key_of(name) not in self._seeds:
            raise InputError(place, f"'{name[:100]}' is not one of the teams")
        return self._seeds[key_of(name)]

    def _record(self, game: Game, pair: tuple[int, int]) -> None:
        names, index = self.teams.names, (game.number or self.games_played + 1) - 1
        if pair[0] == pair[1]:
            raise ImpossibleError(f"cannot have happened: {names[pair[0]]} plays itself")
        if game.upcoming:
            self._worlds = after_pairing(self._worlds, pair, names)
            return
        if self.teams.odds[pair] == 0:
            raise ImpossibleError(
                f"cannot have happened: {names[pair[0]]} has no chance against {names[pair[1]]}"
            )
        if index > self.games_played:
            raise ImpossibleError(f"game {game.number} comes before game {self.games_played + 1}")
        if index == self.games_played:
            self._worlds = after_game(self._worlds, *pair, names)
            self._played.append(pair)
        elif pair != self._played[index]:
            played = [*self._played[:index], pair, *self._played[index + 1 :]]
            worlds = [World(1.0, self.format.schedule)]
            for winner, loser in played:
                worlds = after_game(worlds, winner, loser, names)
            self._worlds, self._played = worlds, played
