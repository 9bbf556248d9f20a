"""Fingerprints, the speed model and crews."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from benchmarks.rowing_truth import camp_segments
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier

from rowing_ros.crews import STYLE, rank_crews
from rowing_ros.fingerprint import Ellipse, fingerprint
from rowing_ros.learning.folds import Places, honest_folds, mixed_folds
from rowing_ros.learning.selection import forward_select, predict
from rowing_ros.learning.stepwise import ranked_terms
from rowing_ros.settings import CrewSettings, FingerprintSettings, SpeedSettings
from rowing_ros.simulation import SPEED_PER_ROLL_DEG, SPEED_PER_WATT
from rowing_ros.speed import speed_model
from rowing_ros.squad import rower_segments
from sport_core.errors import InputError

KNN = FingerprintSettings(classifier="knn", features=3)


@pytest.fixture(scope="module")
def segments(races):
    return camp_segments(races)


@pytest.fixture
def blobs():
    random = np.random.default_rng(3)
    labels = np.arange(240) % 4
    return random.normal(size=(240, 8)) + random.normal(0, 0.8, (4, 8))[labels], labels


def test_forward_selection_picks_what_scikit_learn_picks(blobs):
    folds = mixed_folds(blobs[1], 3)
    theirs = SequentialFeatureSelector(KNeighborsClassifier(4), n_features_to_select=3, cv=folds).fit(*blobs)
    assert sorted(forward_select(*blobs, folds, 3)[0]) == theirs.get_support(indices=True).tolist()


def test_the_forest_votes_as_scikit_learns_does(blobs):
    values, labels = blobs[0][:, :4], blobs[1]
    theirs = RandomForestClassifier(300, random_state=0).fit(values[:120], labels[:120]).predict(values[120:])
    assert (predict("forest", values[:120], labels[:120], values[120:]) == theirs).mean() > 0.92


def test_stepwise_takes_the_term_that_least_squares_would(blobs):
    values = blobs[0]
    target = values @ np.linspace(-1, 0.6, 8) + blobs[1]
    chosen = []
    for term in ranked_terms(values, target):
        fits = {c: values[:, [*chosen, c]] for c in range(8) if c not in chosen}
        assert term == max(fits, key=lambda c: LinearRegression().fit(fits[c], target).score(fits[c], target))
        chosen.append(term)
    assert len(chosen) == 8


def test_folds_never_share_an_outing_or_a_neighbour():
    outing, segment = np.repeat(np.arange(4), 12), np.tile(np.arange(12), 4)
    split, folds = honest_folds(Places(outing, segment), outing // 2, 3)
    assert split == "outing"
    assert not any(set(outing[train]) & set(outing[test]) for train, test in folds)
    split, folds = honest_folds(Places(outing, segment), outing, 3)  # each rower has one outing
    assert split == "blocks of time"
    assert min(np.abs(segment[train, None] - segment[test]).min() for train, test in folds) == 2
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(48))


def test_an_ellipse_holds_four_fifths():
    from matplotlib.path import Path

    points = np.random.default_rng(0).multivariate_normal([3, 1], [[4, 1.5], [1.5, 1]], 5000)
    assert Path(Ellipse.around(points).outline()).contains_points(points).mean() == pytest.approx(
        0.8, abs=0.02
    )


def test_three_features_name_the_seat_of_the_real_eight(eight):
    notes = []
    found = fingerprint(rower_segments([eight], None, notes), KNN, notes).summary
    assert found["classifiers"]["knn"]["paper"]["accuracy"][2] >= 0.956
    assert found["classifiers"]["knn"]["honest"]["accuracy"][2] > 0.9
    assert found["folds"] == "blocks of time"
    assert "rower and seat cannot be told apart" in notes[0]


def test_the_camps_planted_traits_are_found(segments):
    found = fingerprint(segments, FingerprintSettings(features=2, shortlist=2), []).summary
    assert (found["candidates"], found["folds"], found["tied_to_a_seat"]) == (130, "outing", [])
    for result in found["classifiers"].values():
        assert set(result["honest"]["features"]) == {"finish_slip_deg", "catch_deg"}
        assert result["honest"]["accuracy"][1] > 0.95
    adaptation = {rower["rower"]: rower["adaptation"] for rower in found["rowers"]}
    assert (min(adaptation, key=adaptation.get), max(adaptation, key=adaptation.get)) == ("A", "D")
    assert min(found["crews"], key=lambda crew: crew["cluster_size"])["crew"] == "A + B"


def test_shuffled_labels_give_chance_only_when_held_out(segments):
    shuffled = segments.assign(rower=np.random.default_rng(0).permutation(segments["rower"]))
    result = fingerprint(shuffled, KNN, []).summary["classifiers"]["knn"]
    assert np.mean(result["honest"]["accuracy"]) == pytest.approx(0.25, abs=0.05)
    assert result["paper"]["accuracy"][-1] > 0.31


def test_slips_of_two_makes_are_never_mixed(segments):
    notes = []
    mixed = segments.assign(slip_rule=segments["slip_rule"].mask(segments["outing"] == "BA", "NK 100 N"))
    assert not any(
        "slip" in name or "effective" in name for name in fingerprint(mixed, KNN, notes).summary["features"]
    )
    assert not any("slip" in name for name in rank_crews(mixed, CrewSettings(), notes).summary["features"])
    assert "thresholds differ" in notes[0]


def test_the_camps_planted_speed_terms_are_found(races):
    model = speed_model(races, SpeedSettings(), []).summary["honest"]
    slopes = {term["feature"]: term["slope"] for term in model["terms"]}
    planted = {"mean_power_w": SPEED_PER_WATT, "last_roll_recovery_deg": SPEED_PER_ROLL_DEG}
    assert slopes == pytest.approx(planted, rel=0.1)
    assert model["reached"]


def test_a_speed_of_pure_noise_is_not_explained(races):
    random = np.random.default_rng(0)
    noisy = [
        replace(race, segments=race.segments.assign(speed_m_s=random.normal(5, 0.2, len(race.segments))))
        for race in races
    ]
    model = speed_model(noisy, SpeedSettings(most_terms=5), []).summary
    assert model["honest"]["error_share"] > 0.97 > model["paper"]["error_share"]


def squad(sides, power_w, style):
    """Twenty segments of each rower, whose every trait is `style` with a scatter of 1."""
    random = np.random.default_rng(1)
    rows = [
        {
            "outing": "x",
            "rower": f"r{n}",
            "seat": n + 1,
            "seats": 8,
            "side": "",
            "can_row": side,
            "slip_rule": "",
            "power_w": watts,
        }
        | dict(zip(STYLE, random.normal(level, 1, len(STYLE)), strict=True))
        for n, (side, watts, level) in enumerate(zip(sides, power_w, style, strict=True))
        for _ in range(20)
    ]
    return pd.DataFrame(rows)


def test_line_ups_are_those_of_brute_force():
    sides = ["port"] * 3 + ["starboard"] * 2 + ["both"] * 2
    style = [0, 3, 9, 1, 20, 2, 14]
    ranking = rank_crews(squad(sides, [300] * 7, style), CrewSettings(boat="4-"), [])
    possible = [
        c for c in combinations(range(7), 4) if all([sides[n] for n in c].count(s) <= 2 for s in sides[2:4])
    ]
    seats = ranking.lineups[["seat1", "seat2", "seat3", "seat4"]].map(lambda name: int(name[1:])).to_numpy()
    assert sorted(map(tuple, np.sort(seats))) == possible
    assert ranking.summary["lineups"] == len(possible)
    assert sorted(seats[0]) == [0, 1, 3, 5]
    assert not any(sides[n] == "starboard" for n in seats[:, 1::2].ravel())
    assert ranking.lineups["best_share"][0] == 1
    assert ranking.lineups.eval("mismatch_low < mismatch < mismatch_high").all()


def test_a_weak_or_lopsided_crew_loses_however_alike():
    rowers = squad(["port", "starboard"] * 3, [200, 200, 300, 300, 380, 250], [0, 0, 4, 8, 20, 20])
    best = rank_crews(rowers, CrewSettings(boat="2-"), []).lineups.iloc[0]
    assert {best["seat1"], best["seat2"]} == {"r2", "r3"}
    with pytest.raises(InputError, match="too few rowers for 8 seats: 3 port, 3 starboard"):
        rank_crews(rowers, CrewSettings(), [])
