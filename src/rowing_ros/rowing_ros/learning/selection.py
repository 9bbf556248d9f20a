"""Forward selection, wrapped around a classifier."""

from collections.abc import Sequence

import numpy as np

from rowing_ros.learning.folds import Fold
from rowing_ros.learning.neighbours import knn_votes
from rowing_ros.recording import Floats, Ints

CLASSIFIERS = {"knn": "kNN", "svm": "SVM", "forest": "random forest"}


def predict(classifier: str, train: Floats, labels: Ints, test: Floats) -> Ints:
    if classifier == "knn" or len(set(labels)) == 1:
        last = train.shape[1] - 1
        return np.asarray(knn_votes(train, labels, test, list(range(last)), [last])[0])
    if classifier == "forest":
        from rowing_ros.learning.forest import forest_votes

        return forest_votes(train, labels, test)
    from sklearn import config_context
    from sklearn.svm import SVC

    with config_context(assume_finite=True, skip_parameter_validation=True):
        return np.asarray(SVC(kernel="rbf").fit(train, labels).predict(test))


def forward_select(
    values: Floats,
    labels: Ints,
    folds: Sequence[Fold],
    count: int,
    classifier: str = "knn",
    shortlist: int = 10,
) -> tuple[list[int], list[float]]:
    """The columns in the order picked, and the folds' mean accuracy after each pick.

    kNN tries every column at each step. The slower classifiers try its `shortlist` best.
    """
    splits = [(values[train], labels[train], values[test], labels[test]) for train, test in folds]
    chosen: list[int] = []
    accuracies = []
    for _ in range(min(count, values.shape[1])):
        left = [column for column in range(values.shape[1]) if column not in chosen]
        scores = np.mean(
            [
                (knn_votes(train, taught, test, chosen, left) == truth).mean(axis=1)
                for train, taught, test, truth in splits
            ],
            axis=0,
        )
        if classifier != "knn":
            left = [left[place] for place in np.argsort(-scores, kind="stable")[:shortlist]]
            scores = np.array([_accuracy(classifier, splits, [*chosen, column]) for column in left])
        chosen.append(left[scores.argmax()])
        accuracies.append(float(scores.max()))
    return chosen, accuracies


def _accuracy(
    classifier: str, splits: Sequence[tuple[Floats, Ints, Floats, Ints]], columns: list[int]
) -> float:
    hits = (
        predict(classifier, a[:, columns], taught, b[:, columns]) == truth for a, taught, b, truth in splits
    )
    return float(np.mean([each.mean() for each in hits]))
