"""The topics of the odds node, and the messages on them."""

from dataclasses import dataclass

from sport_core.messages import Codec
from tournament_ros.engine.arrays import Floats
from tournament_ros.engine.solver import Odds
from tournament_ros.schedule import WIN
from tournament_ros.tournament import Game, Tournament


@dataclass(frozen=True)
class StageChance:
    team: str
    stage: str
    probability: float
    error: float


@dataclass(frozen=True)
class Bulletin:
    stamp_ns: int
    games_played: int
    method: str
    refusal: str
    win: tuple[StageChance, ...]
    reach: tuple[StageChance, ...]

    @classmethod
    def of(cls, tournament: Tournament, odds: Odds, stamp_ns: int) -> "Bulletin":
        def chances(stage: str, by_seed: Floats) -> tuple[StageChance, ...]:
            names = tournament.teams.names
            return tuple(
                StageChance(names[s], stage, by_seed[s], odds.error(by_seed[s])) for s in odds.favourites
            )

        reach = tuple(chance for stage, by_seed in odds.reach.items() for chance in chances(stage, by_seed))
        return cls(stamp_ns, tournament.games_played, odds.method, "", chances(WIN, odds.win), reach)


RESULTS = Codec(Game, "sport_msgs/msg/GameResult", "results")
ODDS = Codec(Bulletin, "sport_msgs/msg/TournamentOdds", "odds")
