import numpy as np
import pytest

from tournament_ros.engine.solver import Solver
from tournament_ros.studies.cases import seeding_of
from tournament_ros.studies.sweep import sweep
from tournament_ros.wiring import load_format

FORMATS = ["rr2", "rr-mde", "mde2", "mmde2"]
ENUMERATED = {
    ("S", 0.5): [(0.312189, 0.173362), (0.319219, 0.175280), (0.326547, 0.177955), (0.325511, 0.177183)],
    ("F", 1.5): [(0.667402, 0.200203), (0.677158, 0.199708), (0.680485, 0.199480), (0.678167, 0.198799)],
    ("U", 1.5): [(0.694855, 0.176532), (0.700507, 0.177983), (0.716524, 0.172861), (0.715674, 0.173193)],
}


@pytest.mark.parametrize(("case", "alpha"), ENUMERATED)
def test_the_top_two_win_as_two_other_enumerations_found(run, case, alpha):
    for name, expected in zip(FORMATS, ENUMERATED[case, alpha], strict=True):
        summary = run("wbc", "--format", name, "--case", case, "--alpha", alpha)
        assert summary["method"] == "exact"
        assert (round(summary["win"]["1"], 6), round(summary["win"]["2"], 6)) == expected


@pytest.mark.parametrize(
    ("name", "teams", "games", "most_meetings"),
    [
        ("rr2", 16, 39, 3),
        ("rr-mde", 16, 39, 4),
        ("mde2", 16, 39, 5),
        ("mmde2", 16, 33, 3),
        ("ko", 16, 15, 1),
        ("classic", 20, 47, 2),
    ],
)
def test_equal_teams_have_equal_chances_and_the_games_of_the_paper(run, name, teams, games, most_meetings):
    summary = run("wbc", "--format", name, "--alpha", 0)
    assert summary["win"] == pytest.approx({str(rank): 1 / teams for rank in range(1, teams + 1)}, abs=1e-13)
    assert summary["games"]["distribution"] == pytest.approx({str(games): 1})
    assert summary["most_meetings"] == most_meetings
    assert summary["meetings"]["1"]["8"][most_meetings] > 0
    if name == "rr2":
        assert [pool["three_way"] for pool in summary["ties"].values()] == pytest.approx([0.25] * 6)


def test_the_cases_are_those_of_figure_3():
    for name in ("rr2", "ko"):
        format_ = load_format(name)
        pools = {
            case: [
                (seeding_of(format_, case)[list(seeds)] + 1).tolist()
                for seeds in format_.opening_groups.values()
            ]
            for case in "SFU"
        }
        assert pools["S"] == [[1, 8, 9, 16], [2, 7, 10, 15], [3, 6, 11, 14], [4, 5, 12, 13]]
        assert pools["F"] == [[1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15], [4, 8, 12, 16]]
        assert pools["U"] == [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]


def test_a_sweep_gives_each_alpha_what_it_gets_alone(run):
    rows, _ = sweep(Solver(load_format("mde2")), "U", np.array([0, 0.7, 1.5]))
    alone = run("wbc", "--format", "mde2", "--case", "U", "--alpha", 1.5)
    assert rows[2]["second_wins"] == pytest.approx(alone["win"]["2"], abs=1e-12)
    assert rows[2]["rivals_meet_4_or_more"] == pytest.approx(sum(alone["meetings"]["1"]["2"][4:]), abs=1e-12)


def test_the_papers_method_draws_lots_for_two_way_ties_too(run):
    usual, paper = (run("wbc", "--format", "rr2", "--alpha", 0, "--method", m) for m in ("default", "paper"))
    # Of the 64 results, 16 are three-way ties, and in 24 the top two are level.
    assert (usual["ties"]["A"]["by_lot"], paper["ties"]["A"]["by_lot"]) == pytest.approx((16 / 64, 40 / 64))
