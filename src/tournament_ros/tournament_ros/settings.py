"""The suite's settings, as flags and as the node's parameters."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from sport_core.settings import Settings


class RankSettings(Settings):
    alpha: float = Field(1.0, ge=0, le=10, description="Jackson's exponent: rank r has the strength r^-alpha")


class StrengthSettings(RankSettings):
    fit: Path | None = Field(None, description="past results, to which the teams' strengths are fitted")
    prior_games: float = Field(
        1.0, ge=0, le=1000, description="even games against an average team that a fit adds to each record"
    )


class SamplingSettings(Settings):
    runs: int = Field(100_000, ge=100, le=10**7, description="tournaments to simulate where none is exact")
    seed: int = Field(0, ge=0, description="of the random numbers")
    monte_carlo: bool = Field(False, description="simulate even where exact odds can be had")


class SweepSampling(SamplingSettings):
    runs: int = Field(20_000, ge=100, le=10**7, description="for each point, where no odds are exact")


class TiebreakSettings(Settings):
    method: Literal["default", "paper"] = Field(
        "default", description="paper draws lots for every tie in a pool, whatever the format says"
    )

    @property
    def by_lot(self) -> bool:
        return self.method == "paper"


class StudySettings(Settings):
    most_alpha: float = Field(1.5, gt=0, le=10, description="the sweep runs from equal teams to this alpha")
    steps: int = Field(16, ge=2, le=101, description="values of alpha in the sweep")
    draws: int = Field(100, ge=2, le=10_000, description="random draws to average over")
    noise: float = Field(0.1, ge=0, le=0.3, description="sigma of the noise, as a share of each strength")
    samples: int = Field(100, ge=2, le=10_000, description="sets of noisy strengths")
    editions: int = Field(25, ge=2, le=10_000, description="tournaments in the paper's t-test")


class SeedingSettings(Settings):
    goal: Literal["neutral", "merit"] = Field(
        "neutral",
        description="neutral: chances nearest those under a random draw; merit: the best-ranked champion",
    )
    tries: int = Field(
        3000, ge=100, le=10**6, description="seedings to try, where there are too many for all"
    )


class EventSettings(Settings):
    format: str = Field(description="a format file, or the name of a shipped one")
    teams: Path | None = Field(None, description="the teams and their strengths; the ranks 1 to n if absent")
    played: Path | None = Field(None, description="the games played before the node started")
