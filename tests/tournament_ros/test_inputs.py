import numpy as np
import pytest

from tournament_ros.reading.teams import read_teams
from tournament_ros.settings import StrengthSettings

FOUR = "stages:\n  - {name: Cup, play: knockout, teams: 1-4}\n"
POOL = """
stages:
  - {name: Pool, play: round-robin, teams: [Ajax, Bø, NO, Dax]}
  - {name: Final, play: knockout, teams: [Pool.1, Pool.2], best_of: 3}
"""
NAMES = "team,strength\nAjax,1\nBø,1\nNO,1\nDax,1\n"
CYCLE = "Ajax,Bø\nBø,NO\nNO,Ajax\nAjax,Dax\nBø,Dax\nNO,Dax\n"


@pytest.mark.parametrize(
    "text",
    [
        "team,rank\nC,3\nA,1\nB,2\n",
        "Team\nA\nB\nC\n",
        "Club strengths\n\nName;Strength\nB;0,75\nA;1,5\nC;0,5\n",
        "team,rank,Elo\nA,3,1500\nB,2,1379.588002\nC,1,1309.151498\n",
        ",C,A,B\nA,75%,-,0.6666667\nB,0.6,0.3333333,\nC,,0.25,0.4\n",
        "A,B,team,C,seed,remarks\n,,C,,3,\n,0.6666667,A,0.75,1,\n,,B,0.6,2,ill\n",
        "team,opponent,probability\nA,B,0.6666667\nC,a,0.25\nB,C,0.6\n",
        "winner,loser\n" + "A,B\nA,B\nB,A\n" + "A,C\n" * 3 + "C,A\n" + "B,C\n" * 3 + "C,B\n" * 2,
        "date,home,away,home score,away score\n,A,B,2,0\n,B,A,1,1\n,B,A,3,3\n,C,A,0,0\n,C,A,0,9\n,B,C,,\n",
    ],
)
def test_every_kind_of_team_file_gives_strengths_of_six_three_and_two(file, text):
    teams = read_teams(file("teams.csv", text), StrengthSettings(prior_games=0))
    strengths = np.array([6, 3, 2])
    assert teams.names == ("A", "B", "C")
    assert teams.odds == pytest.approx(strengths[:, None] / (strengths[:, None] + strengths), abs=1e-6)


def test_a_seed_column_places_the_teams_and_a_fit_may_know_more_teams(file):
    past = file("past.csv", "winner,loser\n" + "A,X\n" * 5 + "X,B\n" * 5 + "Y,Z\n")
    teams = read_teams(file("teams.csv", "team,seed\nA,2\nB,1\nZ,3\n"), StrengthSettings(fit=past))
    assert teams.names == ("B", "A", "Z")
    assert 0.95 < teams.odds[1, 0] < 0.999
    assert "links Z to A" in teams.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("team,elo\nA,1\nB,2\n a ,3\n", "line 4: a is listed twice"),
        ("team,seed\nA,1\nB,1\n", "line 3: seed 1 is listed twice"),
        ("team,strength\nA,1\nB,0\n", "line 3: the strength must be above 0"),
        ("team,elo\nA,1500\nB,\n", "line 3: the elo is missing"),
        ('team,elo\nA,"1,500"\n', "line 2: the rating 1,500 is ambiguous"),
        ("team,points\nA,3\nB,4\n", "no column named rank, strength or elo"),
        ("team,A,B\nA,,0.6\nB,0.5,\n", "A against B: the odds 0.6 and 0.5 sum to 1.1, not to one"),
        ("team,A,B\nA,,60\nB,40,\n", "A against B: 60 is not between 0 and 1"),
        ("team,A,B\nA,,0.6\nB,0.4,\nC,0.5,0.5\n", "line 4: C has a row but no column"),
        ("team,opponent,odds\nA,B,0.6\nB,C,0.6\n", "A against C: has no odds"),
        ("team,rank\nA,1\nB,2\nC,3\n", "has 3 teams, and"),
        ("team,rank\n" + "".join(f"T{n},1\n" for n in range(300)), "line 258: more than 256 teams"),
        ("", "needs the column team"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_team_file_is_named_with_its_place(file, refusal, text, cause):
    line = refusal("solve", file("cup.yaml", FOUR), "--teams", file("teams.csv", text))
    assert "teams.csv" in line
    assert cause in line


def stages(*rest):
    return "stages:\n  - {name: One, play: round-robin, groups: {A: [1, 2], B: [3, 4]}}\n" + "".join(
        f"  - {{name: Two, {each}}}\n" for each in rest
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (stages("play: knockout, teams: [A.1, C.1]"), "stage 'Two': C.1 refers to nothing"),
        (stages("play: knockout, teams: [A.1, B.3]"), "stage 'Two': B.3 refers to nothing: B has 2 places"),
        (stages("play: knockout, teams: [A.1, 3]"), "3 is listed twice; it is also in stage 'One', group B"),
        (stages("play: knockout, teams: [A.1, a.1]"), "a.1 is listed twice"),
        (stages("play: knockout, teams: [A.1, 6]"), "seed 5 plays in no stage"),
        (stages("play: knockout, teams: [A.1, B.1], pots: [[A.2, B.1]]"), "A.2 is in a pot, but not in"),
        (
            stages("play: knockout, teams: [A.1, B.1], best_of: 2"),
            "stage 'Two': best_of: a series needs an odd",
        ),
        (stages("play: knockout, teams: [A.1, B.1], legs: 2"), "legs does not apply to a knockout"),
        (stages("play: knockout, teams: [A.1, B.1], pots: [[A.1]]"), "pot 1 needs two or more"),
        (stages("play: swiss, teams: [A.1, B.1]"), "stage 'Two': play: Input should be"),
        (stages(), "several groups, so nobody wins"),
        (stages().replace("B:", "A:"), "line 2: 'A' is listed twice"),
        (FOUR.replace("1-4", "1-999999"), "more than 256 teams"),
        ("stages: " + "[" * 40_000, "nested more than 10 deep"),
        ("stages: &loop [*loop]", "more than 20,000 values"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20)),
            "its aliases",
        ),
        ("#" * 100_001, "larger than 100 kB"),
        ("stages: [", "line 1: not valid YAML"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_format_is_named_with_its_place(file, refusal, text, cause):
    line = refusal("solve", file("cup.yaml", text))
    assert "cup.yaml" in line
    assert cause in line


def test_aliases_and_a_named_winner_work(file, run):
    text = """
        winner: Final.1
        stages:
          - &series {name: Semis, play: knockout, best_of: 3, groups: {A: [1, 4], B: [2, 3]}}
          - {<<: *series, name: Medals, groups: {Final: [A.1, B.1], Bronze: [A.2, B.2]}}
    """
    summary = run("solve", file("cup.yaml", text), "--alpha", 0)
    assert summary["games"]["distribution"] == pytest.approx(
        {str(8 + long): ways / 16 for long, ways in enumerate([1, 4, 6, 4, 1])}
    )


@pytest.mark.parametrize(
    ("games", "cause"),
    [
        ("Ajax,Bø\nBø,Ajax\n", "line 3: cannot have happened: Bø and Ajax have no game left in stage 'Pool'"),
        (CYCLE + "Dax,Ajax\n", "line 8: cannot have happened: Dax is out"),
        (CYCLE + "Ajax,Bø\nAjax,NO\n", "line 9: cannot have happened: NO is out"),
        ("Ajax,ajax\n", "line 2: cannot have happened: Ajax plays itself"),
        ("Ajax,Brest\n", "line 2: 'Brest' is not one of the teams"),
    ],
)
def test_a_result_that_cannot_have_happened_is_named_by_its_line(file, refusal, games, cause):
    played = file("played.csv", "winner,loser\n" + games)
    assert f"played.csv: {cause}" in refusal(
        "solve", file("cup.yaml", POOL), "--teams", file("teams.csv", NAMES), "--played", played
    )


def test_a_game_without_a_score_tells_how_the_lot_fell(file, run):
    def win(games):
        rows = "".join(f"{line},2,1\n" for line in CYCLE.splitlines()) + games
        played = file("played.csv", "home,away,home_score,away_score\n" + rows)
        return run("solve", file("cup.yaml", POOL), "--teams", file("teams.csv", NAMES), "--played", played)[
            "win"
        ]

    assert win("") == pytest.approx({"Ajax": 1 / 3, "Bø": 1 / 3, "NO": 1 / 3, "Dax": 0})
    assert win("NO,Bø,,\nTBD,TBD,,\n") == pytest.approx({"Ajax": 0, "Bø": 0.5, "NO": 0.5, "Dax": 0})
    assert win("NO,Bø,0,1\n") == pytest.approx({"Ajax": 0, "Bø": 0.75, "NO": 0.25, "Dax": 0})
