"""The few features that the boat's speed goes with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rowing_ros.features.crew import base_of, crew_segments
from rowing_ros.learning.folds import Places, honest_folds, mixed_folds
from rowing_ros.learning.stepwise import predicted, stepwise, weights
from rowing_ros.outing import Outing
from rowing_ros.recording import Floats, Ints
from rowing_ros.settings import SpeedSettings
from rowing_ros.squad import DEFINITIONS, places_of, usable, with_oarlocks
from sport_core.errors import InputError

FEWEST_SEGMENTS = 15
HONEST_FOLDS, PAPER_FOLDS = 6, 10


@dataclass(frozen=True)
class SpeedModel:
    summary: dict[str, Any]
    segments: pd.DataFrame
    """Each with its speed, and the speed predicted by a model that never saw it."""


def speed_model(outings: Sequence[Outing], settings: SpeedSettings, notes: list[str]) -> SpeedModel:
    outings = _alike(with_oarlocks(outings, notes), notes)
    table = pd.concat([_with_last(outing) for outing in outings], ignore_index=True)
    table = table[table["speed_m_s"].notna()].reset_index(drop=True)
    subject = outings[0].recording.path
    if len(table) < FEWEST_SEGMENTS or table["speed_m_s"].std() < 1e-6:
        raise InputError(
            subject, f"a speed model needs {FEWEST_SEGMENTS} segments of known speed, and has {len(table)}"
        )
    names = [name for name in table if (base := base_of(name)) and not DEFINITIONS[base].from_speed]
    features = usable(
        table, names, {rule for o in outings for rule in o.strokes["slip_rule"].unique()}, notes
    )
    if features.empty:
        raise InputError(subject, "the outings share no feature other than speed")
    half_range = (features.max() - features.min()) / 2
    values = ((features - features.min()) / half_range - 1).to_numpy(float)
    speed_m_s, places = table["speed_m_s"].to_numpy(float), places_of(table)

    def described(terms: list[int], errors_m_s: list[float]) -> dict[str, Any]:
        constant, *fitted = weights(values[:, terms], speed_m_s)
        rows = zip(features.columns[terms], fitted, errors_m_s, strict=True)
        return {
            "constant_m_s": constant,
            "terms": [
                {"feature": name, "weight_m_s": weight, "slope": weight / half_range[name], "rmse_m_s": error}
                for name, weight, error in rows
            ],
        }

    split, folds = honest_folds(places, None, HONEST_FOLDS)
    unseen_m_s = np.full(len(table), np.nan)
    picked: Counter[str] = Counter()
    for train, test in folds:
        terms = _select(values, speed_m_s, places, train, settings)[0]
        unseen_m_s[test] = predicted(values[:, terms], speed_m_s, (train, test))
        picked.update(features.columns[terms])
    honest = described(*_select(values, speed_m_s, places, np.arange(len(table)), settings))
    honest["rmse_m_s"] = np.sqrt(np.nanmean((unseen_m_s - speed_m_s) ** 2))
    for term in honest["terms"]:
        term["picked_in_folds"] = picked[term["feature"]] / len(folds)

    goal_m_s = settings.target * speed_m_s.std()
    mixed = mixed_folds(np.zeros(len(table), np.intp), PAPER_FOLDS)
    terms, errors_m_s = stepwise(values, speed_m_s, mixed, goal_m_s, settings.most_terms)
    paper = described(terms, errors_m_s) | {"rmse_m_s": errors_m_s[-1] if terms else speed_m_s.std()}
    for model in (honest, paper):
        model |= {
            "error_share": model["rmse_m_s"] / speed_m_s.std(),
            "reached": bool(model["rmse_m_s"] < goal_m_s),
        }
    if honest["error_share"] > 0.9:
        notes.append("on segments that it has not seen, the model is little or no better than the mean speed")
    summary = {
        "segments": len(table),
        "candidates": features.shape[1],
        "speed_m_s": speed_m_s.mean(),
        "deviation_m_s": speed_m_s.std(),
        "goal_m_s": goal_m_s,
        "folds": split,
        "honest": honest,
        "paper": paper,
    }
    return SpeedModel(
        summary, table[["outing", "segment", "time_s", "speed_m_s"]].assign(predicted_m_s=unseen_m_s)
    )


def _select(
    values: Floats, speed_m_s: Floats, places: Places, rows: Ints, settings: SpeedSettings
) -> tuple[list[int], list[float]]:
    folds = honest_folds(places[rows], None, HONEST_FOLDS)[1]
    goal_m_s = settings.target * speed_m_s[rows].std()
    return stepwise(values[rows], speed_m_s[rows], folds, goal_m_s, settings.most_terms)


def _alike(outings: Sequence[Outing], notes: list[str]) -> list[Outing]:
    """One kind of boat: that with the most segments. An eight's speed says nothing of a pair's."""

    def kind(outing: Outing) -> tuple[bool, int]:
        return outing.recording.indoor, len(outing.seats)

    sizes: Counter[tuple[bool, int]] = Counter()
    for outing in outings:
        sizes[kind(outing)] += outing.segments["speed_m_s"].count() / max(len(outing.seats), 1)
    chosen = max(sizes, key=lambda each: (not each[0] and sizes[each] > 0, sizes[each]))
    if others := [outing.name for outing in outings if kind(outing) != chosen]:
        notes.append(f"left out, as another kind of boat: {', '.join(others[:12])}")
    outings = [outing for outing in outings if kind(outing) == chosen]
    if chosen[0]:
        notes.append("an ergometer computes its speed from power, so the model can only find that again")
    if any((outing.strokes["speed_source"] == "ground").mean() > 0.1 for outing in outings):
        notes.append("speed over the ground is used where no impeller worked, so it includes any stream")
    return outings


def _with_last(outing: Outing) -> pd.DataFrame:
    """The segments that directly follow another, each with that one's features beside its own."""
    table = crew_segments(outing.segments)
    if len(outing.seats) == 1:  # the crew's features are then the seat's, whichever it is
        table = table.loc[:, ~table.columns.str.match(r"seat\d|min_|max_")]
    follows = table["segment"].diff().eq(1) & table["piece"].diff().eq(0)
    last = table[[name for name in table if base_of(name)]].shift().add_prefix("last_")
    return pd.concat([pd.DataFrame({"outing": outing.name}, table.index), table, last], axis=1)[follows]
