"""k nearest neighbours for every candidate feature at once, on the distances that the chosen ones gave."""

import numpy as np
from numba import njit

from rowing_ros.recording import Floats, Ints

NEIGHBOURS = 4


def knn_votes(train: Floats, labels: Ints, test: Floats, chosen: list[int], candidates: list[int]) -> Ints:
    """For each candidate, the label of each test row. A tied vote goes to the lowest, as in scikit-learn."""
    shared = np.zeros((len(test), len(train)))
    for column in chosen:
        shared += np.subtract.outer(test[:, column], train[:, column]) ** 2
    # Nearest first by the chosen features, so that the search can stop: a candidate only adds distance.
    order = np.argsort(shared, axis=1, kind="stable")
    columns = (np.ascontiguousarray(rows[:, candidates].T) for rows in (train, test))
    votes: Ints = _votes(
        np.take_along_axis(shared, order, 1), order, *columns, labels, min(NEIGHBOURS, len(train))
    )
    return votes


@njit(cache=True, nogil=True)
def _votes(shared: Floats, order: Ints, train: Floats, test: Floats, labels: Ints, k: int) -> Ints:
    votes = np.empty(test.shape, np.intp)
    nearest, whose = np.empty(k), np.empty(k, np.intp)
    for row in range(test.shape[1]):
        for candidate in range(test.shape[0]):
            for place in range(k):
                nearest[place], whose[place] = np.inf, 0
            for rank in range(shared.shape[1]):
                if shared[row, rank] >= nearest[k - 1]:
                    break
                other = order[row, rank]
                distance = shared[row, rank] + (test[candidate, row] - train[candidate, other]) ** 2
                if distance < nearest[k - 1]:
                    place = k - 1
                    while place and nearest[place - 1] > distance:
                        nearest[place], whose[place] = nearest[place - 1], whose[place - 1]
                        place -= 1
                    nearest[place], whose[place] = distance, labels[other]
            winner, most = 0, 0
            for label in whose:
                count = 0
                for fellow in whose:
                    count += fellow == label
                if count > most or (count == most and label < winner):
                    winner, most = int(label), count
            votes[candidate, row] = winner
    return votes
