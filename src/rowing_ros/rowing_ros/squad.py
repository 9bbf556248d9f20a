"""Who sat where, and the table of every rower's segments that the studies start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rowing_ros.features.boat import BOAT_FEATURES
from rowing_ros.features.crew import base_of
from rowing_ros.features.definition import Feature
from rowing_ros.features.oar import OAR_FEATURES
from rowing_ros.learning.folds import Places
from rowing_ros.outing import Outing
from rowing_ros.recording import NO_SEAT, side_of
from sport_core.errors import InputError
from sport_core.sheet import Sheet
from sport_core.tables import Table
from sport_core.text import key_of, tidy

DEFINITIONS: dict[str, Feature[Any]] = {f.name: f for f in BOAT_FEATURES} | {f.name: f for f in OAR_FEATURES}
LEAST_KNOWN_SHARE = 0.9
MOST_LINEUP_BYTES = 2_000_000


@dataclass(frozen=True)
class Seating:
    rower: str
    side: str = ""
    """That the rower can row, if the line-up says."""


Lineup = dict[tuple[str, int], Seating]


def read_lineup(path: Path, outings: Sequence[Outing], notes: list[str]) -> Lineup:
    """An outing is named as in the reports, or by its file. A seat is a number, bow or stroke."""
    table = Table(Sheet(path, MOST_LINEUP_BYTES), ["outing", "seat", "rower"], ["side"], ragged=True)
    named = {key_of(name): o for o in outings for name in (o.recording.path.name, o.recording.path.stem)}
    named |= {key_of(outing.name): outing for outing in outings}
    lineup: Lineup = {}
    spelling: dict[str, str] = {}
    absent = {}
    for cells in table:
        name, seat_word, rower, side_word = map(tidy, [*cells, ""][:4])
        if not rower or seat_word.lower() == "cox":
            continue
        if side_word and not side_of(side_word):
            raise table.error(f"the side '{side_word[:40]}' is not port, starboard or both")
        if (outing := named.get(key_of(name))) is None:
            absent[name] = True
            continue
        seats = outing.seats or [NO_SEAT]
        words = {"bow": 1, "stroke": seats[-1], "": seats[0] if len(seats) == 1 else -1}
        seat = words[seat_word.lower()] if seat_word.lower() in words else table.number(seat_word)
        if seats == [NO_SEAT]:  # the device does not know its seat, and may have sat in any
            seat = NO_SEAT
        elif seat not in seats:
            notes.append(f"{outing.name} has no strokes for seat '{seat_word}', so {rower} is left out of it")
            continue
        rower, place = spelling.setdefault(rower.casefold(), rower), (outing.name, int(seat))
        taken = {s.rower for at in seats if at != place[1] and (s := lineup.get((outing.name, at)))}
        if rower in taken:
            raise table.error(f"{rower} has two seats in {outing.name}")
        if lineup.setdefault(place, Seating(rower, side_of(side_word))).rower != rower:
            raise table.error(f"{outing.name} has two rowers for one measured seat")
    if not lineup:
        raise InputError(path, f"names no seat of these outings: {', '.join(o.name for o in outings[:8])}")
    if absent:
        notes.append(f"the line-up names outings that were not given: {', '.join(list(absent)[:8])}")
    return lineup


def with_oarlocks(outings: Sequence[Outing], notes: list[str]) -> Sequence[Outing]:
    """If any has them. A study takes only the features that all share, which would else be next to none."""
    bare = [outing.name for outing in outings if not outing.has_oarlocks]
    if len(bare) in (0, len(outings)):
        return outings
    notes.append(f"left out, as no oarlock was measured: {', '.join(bare[:12])}")
    return [outing for outing in outings if outing.has_oarlocks]


def rower_segments(outings: Sequence[Outing], lineup: Lineup | None, notes: list[str]) -> pd.DataFrame:
    """A row for each segment and rower. Without a line-up, a seat stands for its rower."""
    parts, nameless = [], []
    seated = {name for name, _ in lineup} if lineup else {outing.name for outing in outings}
    if any(outing.has_oarlocks for outing in outings if outing.name in seated):
        outings = with_oarlocks(outings, notes)
    for outing in outings:
        seats = {seat: (lineup or {}).get((outing.name, seat)) for seat in outing.seats}
        if lineup is None:
            seats = {seat: Seating(f"seat {seat}" if seat else outing.name) for seat in seats}
        nameless += [f"{outing.name} seat {seat}" for seat, seating in seats.items() if not seating]
        named = {seat: seating for seat, seating in seats.items() if seating}
        rows = outing.segments[outing.segments["seat"].isin(named)]
        about = outing.strokes.groupby("seat")[["side", "slip_rule"]].max()
        labels = {
            "outing": outing.name,
            "rower": rows["seat"].map({seat: seating.rower for seat, seating in named.items()}),
            "crew": " + ".join(sorted(seating.rower for seating in named.values()))
            if lineup
            else outing.name,
            "seats": max(outing.seats, default=0),
            "side": rows["seat"].map(about["side"]),
            "can_row": rows["seat"].map({seat: seating.side for seat, seating in named.items()}),
            "slip_rule": rows["seat"].map(about["slip_rule"]),
        }
        parts += [pd.concat([pd.DataFrame(labels, rows.index), rows], axis=1)] * bool(len(rows))
    if nameless:
        notes.append(f"left out, as the line-up names nobody: {', '.join(nameless[:12])}")
    if not parts:
        raise InputError(outings[0].recording.path, "no segment of steady rowing")
    return pd.concat(parts, ignore_index=True)


def usable(table: pd.DataFrame, names: Sequence[str], slip_rules: set[str], notes: list[str]) -> pd.DataFrame:
    """The columns that vary, are nearly always known and mean the same in every row. Gaps take the median."""
    if len(rules := sorted(slip_rules - {""})) > 1:
        names = [name for name in names if not DEFINITIONS[base_of(name)].thresholded]
        notes.append(f"slips are left out, as their thresholds differ: {', '.join(rules)}")
    values = table[list(names)]
    values = values.loc[:, (values.notna().mean() >= LEAST_KNOWN_SHARE) & (values.std() > 1e-9)]
    return values.fillna(values.median())


def places_of(table: pd.DataFrame) -> Places:
    return Places(pd.factorize(table["outing"])[0], np.asarray(table["segment"], np.intp))
