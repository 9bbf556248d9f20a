"""Ways to split rows into those that teach and those that test."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rowing_ros.recording import Ints

Fold = tuple[Ints, Ints]
"""The rows to train on, and the rows to test."""

BY_OUTING, BY_TIME = "outing", "blocks of time"


@dataclass(frozen=True)
class Places:
    """Where each row was rowed. Neighbouring segments are alike, and so are those of one outing."""

    outing: Ints
    segment: Ints

    def __getitem__(self, rows: Ints) -> "Places":
        return Places(self.outing[rows], self.segment[rows])


def honest_folds(places: Places, labels: Ints | None, count: int) -> tuple[str, list[Fold]]:
    """Whole outings, if every label can then still be learnt; else blocks of time within each outing."""
    outing = np.unique(places.outing, return_inverse=True)[1]
    outings = int(outing.max()) + 1
    if outings >= (2 if labels is not None else 3):
        for parts in range(min(count, outings), outings + 1):
            folds = list(_folds(outing % parts))
            if labels is None or all(set(labels[train]) == set(labels) for train, _ in folds):
                return BY_OUTING, folds
    rank = pd.Series(places.segment).groupby(outing).rank(method="dense").to_numpy(int) - 1
    block = rank * count // (pd.Series(rank).groupby(outing).transform("max").to_numpy() + 1)
    key = outing * (places.segment.max() + 2) + places.segment
    # The segment on either side of a test block is left out too.
    folds = [
        (train[~np.isin(key[train], [key[test] - 1, key[test] + 1])], test) for train, test in _folds(block)
    ]
    return BY_TIME, [(train, test) for train, test in folds if len(train)]


def mixed_folds(labels: Ints, count: int) -> list[Fold]:
    """The paper's: rows are dealt at random, each label evenly."""
    order = np.lexsort((np.random.default_rng(0).random(len(labels)), labels))
    return list(_folds(np.argsort(order) % count))


def _folds(part: Ints) -> Iterator[Fold]:
    for each in np.unique(part):
        yield np.flatnonzero(part != each), np.flatnonzero(part == each)
