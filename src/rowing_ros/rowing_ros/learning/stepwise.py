"""Linear regression that takes on one term at a time."""

from collections.abc import Iterator, Sequence

import numpy as np

from rowing_ros.learning.folds import Fold
from rowing_ros.recording import Floats

ROWS_PER_TERM = 4


def ranked_terms(values: Floats, target: Floats) -> Iterator[int]:
    """Each next column is the one that leaves the least squared error."""
    left, unexplained = values - values.mean(axis=0), target - target.mean()
    least = 1e-6 * (left**2).sum(axis=0) + 1e-12
    for _ in range(len(target) // ROWS_PER_TERM):
        sizes = (left**2).sum(axis=0)
        gains = np.where(sizes > least, (unexplained @ left) ** 2 / sizes.clip(1e-12), 0)
        if gains.max() <= 0:
            return
        # Twins differ only by rounding; the first of them has the plainer name.
        yield (column := int((gains > gains.max() * (1 - 1e-9)).argmax()))
        direction = left[:, column] / np.sqrt(sizes[column])
        left -= np.outer(direction, direction @ left)
        unexplained = unexplained - direction * (direction @ unexplained)


def weights(values: Floats, target: Floats) -> Floats:
    """The constant first."""
    return np.asarray(np.linalg.lstsq(np.column_stack([np.ones(len(values)), values]), target, rcond=None)[0])


def predicted(values: Floats, target: Floats, fold: Fold) -> Floats:
    fitted = weights(values[fold[0]], target[fold[0]])
    return np.asarray(fitted[0] + values[fold[1]] @ fitted[1:])


def stepwise(
    values: Floats, target: Floats, folds: Sequence[Fold], goal: float, most: int
) -> tuple[list[int], list[float]]:
    """Terms until the error across the folds is below `goal`, and that error after each.

    If it never is, as many terms as made it least, which may be none.
    """
    terms: list[int] = []

    def error() -> float:
        misses = [predicted(values[:, terms], target, fold) - target[fold[1]] for fold in folds]
        return float(np.sqrt(np.mean(np.concatenate(misses) ** 2)))

    errors = [error()]
    for term in ranked_terms(values, target):
        terms.append(term)
        errors.append(error())
        if errors[-1] < goal or len(terms) == most:
            break
    best = int(np.argmin(errors))
    return terms[:best], errors[1 : best + 1]
