"""The few features that tell rowers apart, and how each rower's cluster moves from crew to crew."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rowing_ros.features.crew import BOAT, OAR, with_deviations
from rowing_ros.learning.folds import BY_OUTING, Places, honest_folds, mixed_folds
from rowing_ros.learning.selection import CLASSIFIERS, forward_select, predict
from rowing_ros.recording import Floats, Ints
from rowing_ros.settings import FingerprintSettings
from rowing_ros.squad import places_of, usable
from sport_core.errors import InputError
from sport_core.results import progress

FOLDS = 3
FEWEST_SEGMENTS = 8
MOST_ROWS = 900
ELLIPSE_SHARE = 0.8
RACE_M = 2000


@dataclass(frozen=True)
class Ellipse:
    """Holds 80% of a normal cloud."""

    centre: Floats
    covariance: Floats

    @classmethod
    def around(cls, points: Floats) -> "Ellipse":
        return cls(points.mean(axis=0), np.cov(points.T) * -2 * np.log(1 - ELLIPSE_SHARE))

    @property
    def area(self) -> float:
        return float(np.pi * np.sqrt(max(np.linalg.det(self.covariance), 0)))

    def outline(self) -> Floats:
        sizes, axes = np.linalg.eigh(self.covariance)
        turn = np.linspace(0, 2 * np.pi, 73)
        return np.asarray(
            self.centre + (np.sqrt(sizes.clip(0)) * np.column_stack([np.cos(turn), np.sin(turn)])) @ axes.T
        )


@dataclass(frozen=True)
class Fingerprint:
    summary: dict[str, Any]
    points: pd.DataFrame
    """Each segment's outing, seat, rower and crew, and then the features that were picked."""


def fingerprint(table: pd.DataFrame, settings: FingerprintSettings, notes: list[str]) -> Fingerprint:
    """`table` is from `squad.rower_segments`."""
    enough = table.groupby("rower")["rower"].transform("size") >= FEWEST_SEGMENTS
    if few := sorted(set(table.loc[~enough, "rower"])):
        notes.append(f"left out, with fewer than {FEWEST_SEGMENTS} segments: {', '.join(few)}")
    subject, table = ", ".join(table["outing"].unique()[:3]), table[enough].reset_index(drop=True)
    if table["rower"].nunique() < 2:
        raise InputError(subject, f"a fingerprint needs two rowers with {FEWEST_SEGMENTS} segments each")
    features = usable(table, with_deviations(OAR) + with_deviations(BOAT), set(table["slip_rule"]), notes)
    if features.shape[1] < 2:
        raise InputError(
            subject, "the outings share fewer than two features; they may be from different devices"
        )
    rows = _thinned(table, notes)
    labels, places = pd.factorize(table["rower"], sort=True)[0][rows], places_of(table)[rows]
    wanted = list(CLASSIFIERS) if settings.classifier == "all" else [settings.classifier]
    results = {
        classifier: validate(features.iloc[rows], labels, places, classifier, settings)
        for classifier in progress(wanted, len(wanted), "selecting", "classifiers")
    }
    split = honest_folds(places, labels, FOLDS)[0]
    tied = _tied_to_a_seat(table)
    notes += _cautions(table, split, tied)
    picks = results[wanted[0]]["honest"]["features"]
    points = pd.concat([table[["outing", "segment", "seat", "rower", "crew"]], features[picks]], axis=1)
    summary = {
        "segments": len(table),
        "candidates": features.shape[1],
        "chance": float(np.bincount(labels).max() / len(labels)),
        "folds": split,
        "tied_to_a_seat": tied,
        "features": picks,
        "classifiers": results,
    }
    return Fingerprint(summary | _clusters(points, picks[:2], table["speed_m_s"]), points)


def _thinned(table: pd.DataFrame, notes: list[str]) -> Ints:
    """The classifiers' cost grows with the square of the rows, and a few hundred are as good as thousands."""
    each = max(MOST_ROWS // table["rower"].nunique(), FEWEST_SEGMENTS)
    if len(table) <= MOST_ROWS:
        return np.arange(len(table))
    notes.append(f"the classifiers see at most {each} evenly spread segments of each rower")
    kept = (
        rows[np.linspace(0, len(rows) - 1, each).astype(int)]
        for rows in table.groupby("rower").indices.values()
    )
    return np.unique(np.concatenate(list(kept)))


def _scaled(values: Floats, by: Floats) -> Floats:
    return np.asarray((values - by.mean(axis=0)) / by.std(axis=0).clip(1e-9))


def validate(
    features: pd.DataFrame, labels: Ints, places: Places, classifier: str, settings: FingerprintSettings
) -> dict[str, dict[str, Any]]:
    """The accuracy after each pick: honestly, and by the paper's protocol."""
    values, names = features.to_numpy(float), features.columns
    how = settings.features, classifier, settings.shortlist

    def select(rows: Ints) -> list[int]:
        folds = honest_folds(places[rows], labels[rows], FOLDS)[1] or mixed_folds(labels[rows], FOLDS)
        return forward_select(_scaled(values[rows], values[rows]), labels[rows], folds, *how)[0]

    hits, picked = [], []
    for train, test in honest_folds(places, labels, FOLDS)[1]:
        picked.append(picks := select(train))
        scaled = _scaled(values, values[train])
        named = (
            predict(classifier, scaled[train][:, picks[:n]], labels[train], scaled[test][:, picks[:n]])
            for n in range(1, len(picks) + 1)
        )
        hits.append([guess == labels[test] for guess in named])
    picks = select(np.arange(len(values)))
    paper_picks, paper_accuracy = forward_select(
        _scaled(values, values), labels, mixed_folds(labels, FOLDS), *how
    )
    return {
        "honest": {
            "features": list(names[picks]),
            "accuracy": np.concatenate(hits, axis=1).mean(axis=1).tolist(),
            "picked_in_folds": [float(np.mean([pick in others for others in picked])) for pick in picks],
        },
        "paper": {"features": list(names[paper_picks]), "accuracy": paper_accuracy},
    }


def _tied_to_a_seat(table: pd.DataFrame) -> list[str]:
    """Those who had one seat only, in a crew boat."""
    rowers = table[table["seats"] > 1].groupby("rower")["seat"].nunique()
    return list(rowers.index[rowers == 1])


def _cautions(table: pd.DataFrame, split: str, tied: list[str]) -> list[str]:
    notes = []
    if tied:
        who = "everybody" if len(tied) == table["rower"].nunique() else ", ".join(tied)
        notes.append(
            f"rower and seat cannot be told apart: {who} kept one seat, "
            "so its rigging and its oarlock pass for technique"
        )
    if split != BY_OUTING and table["outing"].nunique() > 1:
        outings = table.groupby("rower")["outing"].nunique()
        notes.append(
            f"the folds are blocks of time, as {', '.join(outings.index[outings == 1][:8])} rowed only once; "
            "the day's conditions can then pass for technique"
        )
    return notes


def _clusters(points: pd.DataFrame, plane: list[str], speed_m_s: pd.Series) -> dict[str, Any]:
    """In the plane of the first two features, in units of a rower's scatter within one crew."""
    within = points[plane] - points.groupby(["rower", "crew"])[plane].transform("mean")
    scaled = points[plane] / within.std().clip(1e-9)

    def area(rows: pd.DataFrame) -> float:
        return Ellipse.around(rows.to_numpy()).area if len(rows) > 2 else np.nan

    rowers = []
    for rower, rows in scaled.groupby(points["rower"]):
        centres = rows.groupby(points["crew"]).mean()
        shifts = np.linalg.norm(centres - centres.mean(), axis=1)
        rowers.append(
            {
                "rower": rower,
                "means": points.loc[rows.index].iloc[:, 5:].mean().to_dict(),
                "cluster_size": area(rows),
                "adaptation": float(np.sqrt((shifts**2).sum() / (len(shifts) - 1)))
                if len(shifts) > 1
                else np.nan,
                "crews": [
                    {"crew": crew, "cluster_size": area(part), "shift": shift}
                    for (crew, part), shift in zip(rows.groupby(points["crew"]), shifts, strict=True)
                ],
            }
        )
    crews = pd.DataFrame(
        {"crew": crew, "cluster_size": area(rows), "race_time_s": RACE_M * (1 / speed_m_s[rows.index]).mean()}
        for crew, rows in scaled.groupby(points["crew"])
    )
    timed = crews.dropna()
    varied = len(timed) > 2 and (timed.nunique() > 1).all()
    correlation = timed["cluster_size"].corr(timed["race_time_s"], "spearman") if varied else np.nan
    return {
        "plane": plane,
        "rowers": rowers,
        "crews": crews.to_dict("records"),
        "size_time_correlation": correlation,
    }
