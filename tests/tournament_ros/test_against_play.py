"""The engine against tournaments that are played out game by game."""

import os
import random
from itertools import combinations

import numpy as np
import pytest
import yaml
from scipy.stats import binom

from sport_core.errors import InputError
from tournament_oracle import enumerated, figures, invented, sampled
from tournament_ros.reading.format_file import format_path
from tournament_ros.reading.teams import Teams
from tournament_ros.settings import SamplingSettings
from tournament_ros.tournament import Game, Tournament
from tournament_ros.wiring import load_format

THOROUGH = int(os.environ.get("THOROUGH", "1"))
RUNS = 1000 * THOROUGH
SMALL = {
    "a full double elimination with a drawn bye": """
        - {name: D, play: double-elimination, teams: [1, bye, 2, 3], draw: open, final_best_of: 3}""",
    "a pool, its lots and a series": """
        - {name: P, play: round-robin, teams: [1, 2, 3, 4]}
        - {name: K, play: knockout, teams: [P.1, bye, P.2, P.3], final_best_of: 3}""",
    "a pot between groups": """
        - {name: P, play: round-robin, groups: {A: [1, 3, 5], B: [2, 4]}, pots: [[3, 4]], tiebreak: lot}
        - {name: K, play: knockout, teams: [A.1, B.2, B.1, A.2], third_place: true}""",
    "groups that are drawn whole": """
        - {name: R, play: knockout, groups: {A: [1, 2], B: [3, 4], C: [5, 6]}}
        - {name: S, play: knockout, groups: {E: [A.1, B.2], F: [B.1, C.2], G: [C.1, A.2]}, pots: [[A, B, C]]}
        - {name: K, play: knockout, teams: [E.1, bye, F.1, G.1]}""",
    "an open draw into two legs": """
        - {name: R, play: knockout, groups: {A: [1, 2], B: [3, 4]}, draw: open}
        - {name: P, play: round-robin, teams: [A.1, B.1], legs: 2}""",
}


def uneven_odds(teams, seed):
    """No ranking explains them."""
    odds = np.triu(np.random.default_rng(seed).uniform(0.1, 0.9, (teams, teams)), 1)
    return odds + np.tril(1 - odds.T, -1) + np.eye(teams) / 2


def set_up(spec, seed, folder):
    (folder / "format.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    format_ = load_format(folder / "format.yaml")
    odds = uneven_odds(format_.teams, seed)
    return Tournament(format_, Teams(tuple(map(str, range(format_.teams))), odds, "")), odds.tolist()


def side_by_side(odds, played):
    """The engine's chances and the played ones, of everything that either holds possible."""
    ours = {("win", team): chance for team, chance in enumerate(odds.win)}
    ours |= {("games", games): chance for games, chance in enumerate(odds.games)}
    ours |= {("tie", pool): ties["three_way"] for pool, ties in odds.ties.items()}
    for stage in {fact[1] for fact in played if fact[0] == "reach"}:
        ours |= {("reach", stage, team): chance for team, chance in enumerate(odds.reach[stage])}
    for pair in combinations(range(len(odds.win)), 2):
        assert odds.meetings[pair].sum() == pytest.approx(1)
        ours |= {("meet", *pair, games): chance for games, chance in enumerate(odds.meetings[pair]) if games}
    return np.array([(ours.get(fact, 0), played[fact]) for fact in ours.keys() | played.keys()]).T


def assert_a_sample_of(truth, shares, runs):
    counts, truth = np.round(shares * runs), truth.clip(0, 1)
    assert np.minimum(binom.cdf(counts, runs, truth), binom.sf(counts - 1, runs, truth)).min() > 1e-6


@pytest.mark.parametrize("name", SMALL)
def test_small_formats_equal_brute_force_before_and_after_every_game(name, tmp_path):
    spec = {"stages": yaml.safe_load(SMALL[name])}
    tournament, odds = set_up(spec, 1, tmp_path)
    every_way = enumerated(spec, odds)
    assert np.subtract(*side_by_side(tournament.odds(), figures(every_way))) == pytest.approx(0, abs=1e-12)
    for _, played in random.Random(2).sample(every_way, THOROUGH):
        tournament, fitting = Tournament(tournament.format, tournament.teams), every_way
        for number, game in enumerate(played.games, 1):
            tournament.record(Game(*map(str, game)))
            fitting = [case for case in fitting if case[1].can_begin_with(played.games[:number])]
            assert np.subtract(*side_by_side(tournament.odds(), figures(fitting))) == pytest.approx(
                0, abs=1e-12
            )


@pytest.mark.parametrize("name", SMALL)
def test_a_result_is_refused_just_when_no_way_of_playing_has_it(name, tmp_path):
    spec = {"stages": yaml.safe_load(SMALL[name])}
    tournament, odds = set_up(spec, 1, tmp_path)
    fitting, so_far, chooser = enumerated(spec, odds), [], random.Random(3)
    pairs = [pair for a, b in combinations(range(len(odds)), 2) for pair in ((a, b), (b, a))]
    for _ in range(3):
        for pair in chooser.sample(pairs, len(pairs)):
            if left := [case for case in fitting if case[1].can_begin_with([*so_far, pair])]:
                tournament.record(Game(*map(str, pair)))
                fitting, so_far = left, [*so_far, pair]
            else:
                with pytest.raises(InputError, match="cannot have happened"):
                    tournament.record(Game(*map(str, pair)))
    assert len(so_far) >= 3


@pytest.mark.parametrize("name", ["rr2", "rr-mde", "mde2", "mmde2", "ko", "classic"])
def test_shipped_formats_agree_with_simulation(name, tmp_path):
    spec = yaml.safe_load(format_path(name).read_text(encoding="utf-8"))
    tournament, odds = set_up(spec, 4, tmp_path)
    played = figures(sampled(spec, odds, RUNS, random.Random(5)))
    assert_a_sample_of(*side_by_side(tournament.odds(), played), RUNS)


@pytest.mark.parametrize("seed", range(8 * THOROUGH))
def test_invented_formats_agree_with_simulation_and_so_does_monte_carlo(seed, tmp_path):
    chooser = random.Random(seed)
    spec = invented(chooser, chooser.randint(4, 10))
    tournament, odds = set_up(spec, seed, tmp_path)
    cases, solved = sampled(spec, odds, 500, chooser), tournament.odds(SamplingSettings(runs=20_000))
    ours, played = side_by_side(solved, figures(cases))
    if solved.runs:  # what is rare may be missing from either sample
        assert (np.abs(ours - played) < 5 * np.sqrt(ours * (1 - ours).clip(0) / 500) + 0.01).all()
        return
    assert_a_sample_of(ours, played, 500)
    games = cases[0][1].games
    for game in games[: len(games) // 3]:
        tournament.record(Game(*map(str, game)))
    exact, simulated = (
        tournament.odds(SamplingSettings(runs=5000, monte_carlo=way)) for way in (False, True)
    )
    assert_a_sample_of(exact.win, simulated.win, 5000)
    assert_a_sample_of(exact.meetings[..., 1], simulated.meetings[..., 1], 5000)
