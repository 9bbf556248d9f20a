"""A Classic of invented teams, with its pools nearly over."""

from itertools import combinations
from pathlib import Path

import numpy as np

from sport_core.results import Summary, result_folder
from sport_core.tables import write_table
from tournament_ros.analysis import solve, write_odds
from tournament_ros.reading.format_file import format_path
from tournament_ros.settings import SamplingSettings
from tournament_ros.tournament import Tournament

BIRDS = (
    "Falcons Herons Ospreys Ravens Kestrels Cranes Swifts Owls Gannets Magpies "
    "Terns Plovers Puffins Larks Wrens Finches Robins Dippers Coots Doves"
)
GAMES_IN_EACH_POOL = 8


def run_demo(out: Path) -> Summary:
    """Leaves its inputs beside the results, as files to start from."""
    with result_folder(out) as folder:
        format_file, teams, played = (
            folder / f"demo_{name}" for name in ("format.yaml", "teams.csv", "played.csv")
        )
        format_file.write_bytes(format_path("classic").read_bytes())
        ratings = ({"team": team, "elo": 1750 - 20 * rank} for rank, team in enumerate(BIRDS.split()))
        write_table(teams, ["team", "elo"], ratings)
        tournament, random, games = Tournament.load(format_file, teams), np.random.default_rng(3), []
        for seeds in tournament.format.opening_groups.values():
            for pair in list(combinations(seeds, 2))[-GAMES_IN_EACH_POOL:]:
                winner, loser = pair if random.random() < tournament.teams.odds[pair] else pair[::-1]
                games.append(
                    {"winner": tournament.teams.names[winner], "loser": tournament.teams.names[loser]}
                )
        write_table(played, ["winner", "loser"], games)
        summary = solve(tournament, SamplingSettings(), played)
        write_odds(folder, summary)
    return summary
