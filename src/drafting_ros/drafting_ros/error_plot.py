"""The paper's Figures 10 and 13: each method's error against the true distance."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from sport_core.camera import Floats

NAMES = {"fused": "default", "paper": "handlebar height", "exact": "exact height", "wheel": "wheel position"}


def by_metre(pairs_m: Floats) -> Floats:
    """From rows of truth and error: each metre's mean truth, signed error, absolute error and count."""
    pairs_m = pairs_m[np.isfinite(pairs_m).all(axis=1)]
    _, bins, counts = np.unique(pairs_m[:, 0].round(), return_inverse=True, return_counts=True)
    means = [np.bincount(bins, values) / counts for values in (*pairs_m.T, np.abs(pairs_m[:, 1]))]
    return np.column_stack([*means, counts])


def error_plot(pairs_m: Mapping[str, Floats], label: str) -> Figure:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    signed, absolute = figure.subplots(1, 2, sharex=True)
    for method, pairs in pairs_m.items():
        true_m, signed_m, absolute_m, _ = by_metre(pairs).T
        signed.plot(true_m, signed_m, "o-", markersize=3, label=NAMES[method])
        absolute.plot(true_m, absolute_m, "o-", markersize=3)
    signed.set(xlabel=label, ylabel="signed error (m)")
    absolute.set(xlabel=label, ylabel="absolute error (m)", ylim=(0, None))
    for axis in (signed, absolute):
        axis.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=len(pairs_m), frameon=False)
    return figure
