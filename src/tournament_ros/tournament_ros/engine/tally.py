"""What either method adds up. The last axis of every array runs over the sets of strengths."""

from dataclasses import dataclass

import numpy as np

from tournament_ros.engine.arrays import Floats
from tournament_ros.engine.standings import TIES
from tournament_ros.schedule import Format


@dataclass
class Tally:
    reach: dict[str, Floats]
    """By milestone: [team]."""
    ties: dict[str, Floats]
    """By pool: [kind of tie]."""
    meetings: Floats
    """[games still to play, team x team], from one game on. A pair lies on either side of the diagonal."""
    games: Floats
    """[games still to play in all]"""

    @classmethod
    def empty(cls, format_: Format, batch: int) -> "Tally":
        return cls(
            {milestone: np.zeros((format_.teams, batch)) for milestone in format_.milestones},
            {pool: np.zeros((len(TIES), batch)) for pool in format_.pools},
            np.zeros((1, format_.teams**2, batch)),
            np.zeros((1, batch)),
        )
