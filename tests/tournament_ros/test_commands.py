import csv
import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from sport_core.errors import InputError
from tournament_ros.engine.solver import Solver
from tournament_ros.settings import SeedingSettings, StudySettings
from tournament_ros.studies.noise import noisy_wins, t_tests
from tournament_ros.studies.seeding import fairest_seeding
from tournament_ros.studies.sweep import ranked_odds
from tournament_ros.tournament import Game, Tournament
from tournament_ros.wiring import load_format

BAG = Path(__file__).parents[2] / "bags/tournament"


def one_stage(play, teams, more=""):
    return f"stages:\n  - {{name: Cup, play: {play}, teams: 1-{teams}, {more}}}\n"


def test_the_demo_leaves_inputs_that_give_its_result_again(run, tmp_path):
    summary = run("demo", "--out", tmp_path)
    format_file, teams, played = (tmp_path / f"demo_{n}" for n in ("format.yaml", "teams.csv", "played.csv"))
    assert summary == json.loads((tmp_path / "summary.json").read_text())
    assert summary == run("solve", format_file, "--teams", teams, "--played", played)
    assert (summary["games_played"], sum(summary["reach"]["Knockout"].values())) == (32, pytest.approx(8))


def test_names_stay_text_and_inputs_are_not_overwritten(run, refusal, file, tmp_path):
    cup = file("cup.yaml", one_stage("knockout", 2, "best_of: 3"))
    text = "team,elo\n=1+1,1600\n<b>$\\x$ 東京,1500\n"
    run("solve", cup, "--teams", file("teams.csv", text), "--out", tmp_path)
    assert "<b>" not in (tmp_path / "report.html").read_text()
    assert next(csv.DictReader((tmp_path / "odds.csv").read_text().splitlines()))["team"] == "'=1+1"
    assert "would overwrite" in refusal("solve", cup, "--teams", file("odds.csv", text), "--out", tmp_path)
    assert (tmp_path / "odds.csv").read_text() == text


def test_a_format_too_large_is_simulated_says_so_and_repeats(run, file):
    words = "solve", file("cup.yaml", one_stage("double-elimination", 32)), "--alpha", 0, "--runs", 4000
    summary = run(*words)
    assert (summary["method"], summary["runs"]) == ("monte-carlo", 4000)
    assert "too large to enumerate" in summary["notes"][0]
    misses = np.array(
        [(chance - 1 / 32) / summary["win_error"][team] for team, chance in summary["win"].items()]
    )
    assert 0.6 < misses.std() < 1.4
    assert run(*words) == summary != run(*words, "--seed", 1)


def test_a_league_becomes_exact_near_its_end(file):
    league = Tournament.load(file("league.yaml", one_stage("round-robin", 10)))
    for winner in range(1, 11):
        for loser in range(max(winner + 1, 3), 11):
            league.record(Game(str(winner), str(loser)))
    assert (league.odds().method, league.win()["1"]) == ("exact", pytest.approx(2 / 3))


def test_results_can_be_corrected_and_a_repeated_message_counts_once(file):
    cup = Tournament.load(file("cup.yaml", one_stage("knockout", 4)))
    for game in (
        Game("4", "1", stamp_ns=5),
        Game("4", "1", stamp_ns=5),
        Game("2", "3"),
        Game("1", "4", number=1),
    ):
        cup.record(game)
    assert cup.win() == pytest.approx({"1": 2 / 3, "2": 1 / 3, "3": 0, "4": 0})
    cup.record(Game("2", "1"))
    with pytest.raises(InputError, match="1 is out"):
        cup.record(Game("4", "1", number=1))
    assert (cup.games_played, cup.win()["2"]) == (3, 1)


def test_too_many_possible_draws_are_refused_and_not_guessed(file):
    cup = Tournament.load(file("cup.yaml", one_stage("knockout", 128, "draw: open")))
    with pytest.raises(InputError, match="write the draw into the format"):
        list(map(cup.record, (Game(str(n), str(n + 1)) for n in range(1, 128, 2))))


def test_the_shipped_bag_opens_and_has_a_champion(run):
    summary = run("solve", "mde2", "--played", BAG)
    assert (summary["games_played"], max(summary["win"].values()), summary["notes"]) == (39, 1, [])


def test_compare_averages_over_draws_as_an_exact_open_draw_does(run, file, tmp_path):
    pools = "stages:\n  - {play: round-robin, groups: {A: [1, 4, 5], B: [2, 3, 6]}}\n"
    formats = (
        file("ko.yaml", one_stage("knockout", 8)),
        file("pools.yaml", pools + "  - {play: knockout, teams: [A.1, B.1]}"),
    )
    summary = run(
        "compare", *formats, "--steps", 2, "--draws", 1500, "--samples", 10, "--out", tmp_path / "study"
    )
    drawn = summary["random_draws"][1]
    truth = run("solve", file("open.yaml", one_stage("knockout", 8, "draw: open")), "--alpha", 1.5)["win"]
    assert abs(drawn["first_wins"] - truth["1"]) < 4 * drawn["first_error"] < 0.01
    assert summary["seedings"]["ko"]["random_draw"] == pytest.approx(truth)
    assert summary["ties"][0]["three_way"] == pytest.approx(2 / 8)
    assert (tmp_path / "study/report.html").read_text().count("<figure") == 4


def test_noisy_strengths_spread_as_in_the_paper_and_single_out_rr2_in_case_u():
    solvers = [Solver(load_format(name)) for name in ("rr2", "mde2", "mmde2")]
    rows = [noisy_wins(solver, case, 1.0, StudySettings()) for case in "SU" for solver in solvers]
    assert all(0.03 < row["sd"] < 0.05 for row in rows)
    assert {(test["format"], test["case"]) for test in t_tests(rows, 25) if test["significant"]} == {
        ("RR²", "U")
    }


def test_the_fairest_seeding_of_a_few_teams_is_the_best_of_all(run, file):
    cup = file("cup.yaml", one_stage("knockout", 5))
    tournament = Tournament.load(cup)
    wins = [tournament.reseeded(list(order)).win() for order in permutations(range(5))]
    wins = np.array([[win[team] for team in "12345"] for win in wins])
    neutral, merit = (run("seed", cup, "--goal", goal) for goal in ("neutral", "merit"))
    assert neutral["seeding"]["fairest"]["luck"] == pytest.approx(
        np.abs(wins - wins.mean(0)).sum(1).min() / 2
    )
    assert sum(int(team) * p for team, p in merit["win"].items()) == pytest.approx(
        (wins @ np.arange(1, 6)).min()
    )


def test_the_search_beats_as_many_random_seedings():
    solver, odds = Solver(load_format("ko")), ranked_odds(16, 1.0)
    search = fairest_seeding(solver, odds, SeedingSettings(tries=1500))
    orders = np.array([np.random.default_rng(seed).permutation(16) for seed in range(3000)])
    wins = solver.win(odds[orders[:, :, None], orders[:, None]])
    assert search.best.luck < np.abs(wins - search.neutral[orders]).sum(1).min() / 2 < search.given.luck
