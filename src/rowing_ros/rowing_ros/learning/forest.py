"""Breiman's random forest for a handful of features.

Forward selection grows a thousand forests, and scikit-learn spends a millisecond on each tree before it
looks at the data. Here the test rows go down each tree as it grows, so that none is stored.
"""

import numpy as np
from numba import njit

from rowing_ros.recording import Floats, Ints

TREES = 300


def forest_votes(train: Floats, labels: Ints, test: Floats) -> Ints:
    random, (rows, features) = np.random.default_rng(0), train.shape
    drawn = random.integers(rows, size=(TREES, rows)) + rows * np.arange(TREES)[:, None]
    weights = np.bincount(drawn.ravel(), minlength=TREES * rows).reshape(TREES, rows)
    columns = np.ascontiguousarray(train.T)
    shuffles = np.argsort(random.random((997, features)), axis=1)
    shares = np.zeros((len(test), labels.max() + 1))
    _grow(columns, np.argsort(columns, axis=1), labels, weights, shuffles, np.ascontiguousarray(test), shares)
    return np.asarray(shares.argmax(axis=1))


@njit(cache=True, nogil=True)
def _best_cut(
    column: Floats, rows: Ints, labels: Ints, weights: Ints, totals: Floats, left: Floats
) -> tuple[float, float]:
    """The purity by Gini's measure, and the threshold. `rows` are in the column's order."""
    size = squares_left = squares_right = size_left = 0.0
    for label in range(len(totals)):
        left[label] = 0
        size += totals[label]
        squares_right += totals[label] ** 2
    best, threshold = -1.0, 0.0
    for place in range(len(rows) - 1):
        row, following = rows[place], rows[place + 1]
        label, weight = labels[row], weights[row]
        squares_left += weight * (2 * left[label] + weight)
        squares_right -= weight * (2 * (totals[label] - left[label]) - weight)
        left[label] += weight
        size_left += weight
        if column[following] > column[row] + 1e-9:
            purity = squares_left / size_left + squares_right / (size - size_left)
            if purity > best:
                best, threshold = purity, (column[row] + column[following]) / 2
    return best, threshold


@njit(cache=True, nogil=True)
def _partition(rows: Ints, column: Floats, threshold: float, spare: Ints) -> int:
    """Those below the threshold first, both parts in their old order. Returns how many are below."""
    below = above = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[below] = spare[above] = row
        goes_left = column[row] <= threshold
        below += goes_left
        above += not goes_left
    for place in range(above):
        rows[below + place] = spare[place]
    return below


@njit(cache=True, nogil=True)
def _grow(
    columns: Floats, ranked: Ints, labels: Ints, bags: Ints, shuffles: Ints, test: Floats, shares: Floats
) -> None:
    features, size = columns.shape
    tried, turn = int(features**0.5), 0
    rows, asked = np.empty((features, size), np.intp), np.arange(len(test))
    spare, nodes = np.empty(max(size, len(test)), np.intp), np.empty((size + 1, 4), np.intp)
    totals, left = np.empty(shares.shape[1]), np.empty(shares.shape[1])
    for tree in range(len(bags)):
        weights, end = bags[tree], 0
        for feature in range(features):
            end = 0
            for row in ranked[feature]:
                if weights[row]:
                    rows[feature, end] = row
                    end += 1
        nodes[0, 0], nodes[0, 1], nodes[0, 2], nodes[0, 3] = 0, end, 0, len(test)
        waiting = 1
        while waiting:
            waiting -= 1
            start, end, first, last = nodes[waiting]
            if first == last:  # no test row comes this way
                continue
            for label in range(len(totals)):
                totals[label] = 0
            total = 0.0
            for row in rows[0, start:end]:
                totals[labels[row]] += weights[row]
                total += weights[row]
            best, threshold, cut, turn = -1.0, 0.0, -1, (turn + 1) % len(shuffles)
            for attempt in range(features if totals[labels[rows[0, start]]] < total else 0):
                if attempt >= tried and cut >= 0:
                    break
                feature = shuffles[turn, attempt]
                purity, level = _best_cut(
                    columns[feature], rows[feature, start:end], labels, weights, totals, left
                )
                if purity > best:
                    best, threshold, cut = purity, level, feature
            if cut < 0:
                for row in asked[first:last]:
                    for label in range(len(totals)):
                        shares[row, label] += totals[label] / total
                continue
            middle = start
            for feature in range(features):
                middle = start + _partition(rows[feature, start:end], columns[cut], threshold, spare)
            split = first + _partition(asked[first:last], test[:, cut], threshold, spare)
            nodes[waiting, 1], nodes[waiting, 3] = middle, split
            waiting += 1
            nodes[waiting, 0], nodes[waiting, 1], nodes[waiting, 2], nodes[waiting, 3] = (
                middle,
                end,
                split,
                last,
            )
            waiting += 1
