"""Every line-up that a squad allows, ranked by how alike its rowers' styles are."""

import math
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd

from rowing_ros.features.oar import OAR_FEATURES
from rowing_ros.recording import BOTH, PORT, STARBOARD, Floats, Ints
from rowing_ros.settings import CrewSettings
from rowing_ros.squad import usable
from sport_core.errors import InputError

STYLE = [feature.name for feature in OAR_FEATURES if feature.style]
MOST_LINEUPS = 5_000_000
KEPT, DRAWS = 1000, 400
BLOCK_SEGMENTS = 5


@dataclass(frozen=True)
class Ranking:
    summary: dict[str, Any]
    lineups: pd.DataFrame
    pairs: pd.DataFrame
    """The mismatch of each two rowers."""


def rank_crews(table: pd.DataFrame, settings: CrewSettings, notes: list[str]) -> Ranking:
    """`table` is from `squad.rower_segments`."""
    subject = ", ".join(table["outing"].unique()[:3])
    seats, sculling = _boat(table, settings)
    table = _comparable(table, sculling, notes)
    style = usable(table, STYLE, set(table["slip_rule"]), notes)
    if style.empty:
        raise InputError(
            subject, "the outings share no feature of style; that takes oarlocks or force curves"
        )
    # The unit is a rower's own scatter, so a steady trait weighs more than a noisy one.
    scatter = (style - style.groupby([table["outing"], table["rower"]]).transform("mean")).std()
    style = style / scatter.where(scatter > 1e-9, style.std())
    rowers, profiles = _profiles(table, style.assign(power_w=table["power_w"]))
    styles, power_w = profiles[..., :-1], profiles[..., -1]
    squares = ((styles[:, :, None] - styles[:, None]) ** 2).mean(axis=-1)
    sides = _sides(table, rowers, sculling)
    crews = _lineups(sides, seats, sculling, subject)

    if np.isnan(power_w[0]).any():
        notes.append(
            "power is not respected, as it is unknown for " + ", ".join(rowers[np.isnan(power_w[0])])
        )
    mismatch, crew_w, imbalance = (each[0] for each in _score(crews, squares[:1], power_w[:1], sculling))
    balanced = ~(imbalance > settings.imbalance)
    if not balanced.any():
        notes.append(f"no line-up has its sides within {settings.imbalance:.0%} of each other in power")
    strongest_w = crew_w[balanced].max() if balanced.any() else crew_w.max()
    fit = (balanced | ~balanced.any()) & ~(crew_w < (1 - settings.power_margin) * strongest_w)
    order = np.lexsort((np.nan_to_num(imbalance), mismatch.round(9), ~fit))
    # Those who row either side can make one crew in several ways; the best balanced stands for them.
    order = order[~pd.DataFrame(np.sort(crews[order])).duplicated().to_numpy()]
    count, order = len(order), order[:KEPT]

    drawn, drawn_w, drawn_imbalance = _score(crews[order], squares[1:], power_w[1:], sculling)
    unfit = (drawn_imbalance > settings.imbalance) & balanced.any()
    unfit |= drawn_w < (1 - settings.power_margin) * np.where(unfit, 0, drawn_w).max(axis=1, keepdims=True)
    winners = np.bincount((drawn + 1e6 * unfit).argmin(axis=1), minlength=len(order))
    low, high = np.quantile(drawn, [0.1, 0.9], axis=0)
    lineups = pd.DataFrame(
        _seated(crews[order], table, rowers, sculling), columns=[f"seat{n + 1}" for n in range(seats)]
    )
    lineups.insert(0, "rank", np.arange(1, len(order) + 1))
    lineups = lineups.assign(
        stroke_side="" if sculling else _stroke_side(table),
        mismatch=mismatch[order],
        mismatch_low=low,
        mismatch_high=high,
        best_share=winners / DRAWS,
        power_w=crew_w[order],
        imbalance_share=imbalance[order],
        strong_enough=fit[order],
    )
    outings = table.groupby("rower")["outing"].nunique()
    if (outings == 1).any():
        who = "everybody" if (outings == 1).all() else ", ".join(outings.index[outings == 1])
        notes.append(
            f"{who} rowed one outing only, so the ranges leave out how style changes with seat, crew and day"
        )
    squad = [
        {"rower": rower, "side": side, "power_w": watts, "outings": outings[rower]}
        for rower, side, watts in zip(rowers, sides, power_w[0], strict=True)
    ]
    summary = {
        "seats": seats,
        "sculling": sculling,
        "lineups": count,
        "features": list(style),
        "squad": squad,
        "ranking": lineups.head(20).to_dict("records"),
    }
    return Ranking(summary, lineups, pd.DataFrame(np.sqrt(squares[0]), rowers, rowers))


def _boat(table: pd.DataFrame, settings: CrewSettings) -> tuple[int, bool]:
    if settings.boat != "auto":
        return int(settings.boat[0]), settings.boat[1] == "x"
    seats = next((size for size in (2, 4) if table["seats"].max() <= size), 8)
    swept = table["side"].isin([PORT, STARBOARD]) | ((table["side"] == "") & (table["seats"] == 8))
    return seats, bool(swept.mean() < 0.5)


def _comparable(table: pd.DataFrame, sculling: bool, notes: list[str]) -> pd.DataFrame:
    """A scull's arc is some 20 degrees longer than a sweep oar's, whoever holds it."""
    other = table["side"].isin([PORT, STARBOARD]) if sculling else table["side"] == BOTH
    if other.any() and not other.all():
        notes.append(
            f"left out, as rigged the other way: {', '.join(table.loc[other, 'outing'].unique()[:12])}"
        )
        return table[~other]
    return table


def _profiles(table: pd.DataFrame, values: pd.DataFrame) -> tuple[np.ndarray, Floats]:
    """The rowers, and their means by draw, rower and column. Draw 0 is the data as it stands.

    A draw takes a rower's outings at random, and within each, blocks of neighbouring segments.
    """
    random, profiles = np.random.default_rng(0), {}
    for rower, rows in values.groupby(table["rower"]):
        means = []
        for _, outing in rows.groupby(table["outing"]):
            blocks = outing.groupby(
                np.arange(len(outing)) // min(BLOCK_SEGMENTS, -(-len(outing) // 3))
            ).mean()
            blocks = blocks.fillna(rows.mean()).to_numpy()
            shares = random.dirichlet(np.ones(len(blocks)), DRAWS)
            means.append(np.vstack([outing.mean().fillna(rows.mean()), shares @ blocks]))
        shares = np.vstack(
            [np.full(len(means), 1 / len(means)), random.dirichlet(np.ones(len(means)), DRAWS)]
        )
        profiles[rower] = np.einsum("do,odc->dc", shares, means)
    return np.array(list(profiles), object), np.stack(list(profiles.values()), axis=1)


def _sides(table: pd.DataFrame, rowers: np.ndarray, sculling: bool) -> list[str]:
    """What the line-up says, or else the sides that each was seen to row."""
    if sculling:
        return [BOTH] * len(rowers)
    sides = []
    for rower in rowers:
        rows = table[table["rower"] == rower]
        rowed = set(rows["can_row"]) - {""} or set(rows["side"]) - {"", BOTH}
        if not rowed:
            raise InputError(rower, "the exports do not say on which side; add a side column to the line-up")
        sides.append(rowed.pop() if len(rowed) == 1 else BOTH)
    return sides


def _lineups(sides: list[str], seats: int, sculling: bool, subject: str) -> Ints:
    """A row of rowers for each line-up; in a sweep boat, port's come first."""
    pools = [list(range(len(sides)))]
    if not sculling:
        pools = [
            [n for n, side in enumerate(sides) if side in (wanted, BOTH)] for wanted in (PORT, STARBOARD)
        ]
    size = seats // len(pools)
    if (count := math.prod(math.comb(len(pool), size) for pool in pools)) > MOST_LINEUPS:
        raise InputError(subject, f"{count:,} line-ups, and the limit is {MOST_LINEUPS:,}; name fewer rowers")
    halves = [
        np.fromiter(chain.from_iterable(combinations(pool, size)), np.int16).reshape(-1, size)
        for pool in pools
    ]
    crews = halves[0]
    if not sculling:
        crews = np.hstack([halves[0].repeat(len(halves[1]), axis=0), np.tile(halves[1], (len(halves[0]), 1))])
        crews = crews[np.diff(np.sort(crews)).all(axis=1)]
    if not len(crews):
        have = ", ".join(f"{sides.count(side)} {side}" for side in (PORT, STARBOARD, BOTH) if side in sides)
        raise InputError(subject, f"too few rowers for {seats} seats: {len(sides) if sculling else have}")
    return np.asarray(crews)


def _score(crews: Ints, squares: Floats, power_w: Floats, sculling: bool) -> tuple[Floats, Floats, Floats]:
    """By draw and line-up: the root mean square of its pairs' mismatch, its power, and its imbalance."""
    seats = crews.shape[1]
    total = sum(squares[:, crews[:, one], crews[:, other]] for one, other in combinations(range(seats), 2))
    port_w, starboard_w = (sum(power_w[:, seat] for seat in half.T) for half in np.hsplit(crews, 2))
    imbalance = 2 * np.abs(port_w - starboard_w) / (port_w + starboard_w) * (np.nan if sculling else 1)
    return np.sqrt(total / math.comb(seats, 2)), np.asarray((port_w + starboard_w) / seats), imbalance


def _stroke_side(table: pd.DataFrame) -> str:
    sides = table.loc[table["seat"] == table["seats"], "side"]
    return STARBOARD if (sides == STARBOARD).sum() > (sides == PORT).sum() else PORT


def _seated(crews: Ints, table: pd.DataFrame, rowers: np.ndarray, sculling: bool) -> np.ndarray:
    """From bow to stroke, on alternate sides. Those who usually sit nearer the stern stay nearer."""
    sternward = (
        ((table["seat"] - 0.5) / table["seats"].clip(1)).groupby(table["rower"]).mean()[rowers].to_numpy()
    )
    parts = [
        np.take_along_axis(part, np.argsort(sternward[part], axis=1, kind="stable"), 1)
        for part in np.hsplit(crews, 1 if sculling else 2)
    ]
    if _stroke_side(table) == PORT:
        parts.reverse()
    return np.asarray(rowers[np.stack(parts, axis=2).reshape(crews.shape)])
