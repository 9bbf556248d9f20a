"""Sums over arrays whose last axis runs over a batch of strengths."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

WORTH_A_MATRIX = 20_000


def padded_sum(total: Floats, part: Floats, shift: int = 0) -> Floats:
    """Adds `part` from `shift` on along the first axis, which grows if it must. May reuse `total`."""
    if (lacking := shift + len(part) - len(total)) > 0:
        total = np.concatenate([total, np.zeros((lacking, *total.shape[1:]))])
    total[shift : shift + len(part)] += part
    return total


def sum_by(targets: Indices, values: Floats, size: int) -> Floats:
    """Sums values[..., row, batch] over the rows that have the same target."""
    *outer, rows, batch = values.shape
    planes = values.reshape(-1, rows, batch)
    if batch > 1 and values.size > WORTH_A_MATRIX:
        from scipy.sparse import csc_array  # takes longer to import than one tournament takes to solve

        adder = csc_array((np.ones(rows), targets, np.arange(rows + 1)), (size, rows))
        sums = [adder @ plane for plane in planes]
    else:
        cells = (targets[:, None] * batch + np.arange(batch)).ravel() if batch > 1 else targets
        sums = [np.bincount(cells, plane.ravel(), size * batch) for plane in planes]
    return np.asarray(sums if outer else sums[0], float).reshape(*outer, size, batch)


def distinct_columns(values: Indices) -> tuple[Indices, Indices]:
    """Of values below 256, and each column's place among them. Much faster than unique by axis."""
    keys = np.zeros(values.shape[1], np.int64)
    for number, row in enumerate(values):
        if number % 4 == 0 and number:  # before the digits overflow
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * 256 + row
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return values[:, first], inverse
