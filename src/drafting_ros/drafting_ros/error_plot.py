"""The paper's Figures 10 and 13: each method's error against the true distance."""

from collections.abc import Mapping

import numpy as np

from sport_core.camera import Floats
from sport_core.plots import Axis, Figure, Plot, colours

NAMES = {"fused": "default", "paper": "handlebar height", "exact": "exact height", "wheel": "wheel position"}


def by_metre(pairs_m: Floats) -> Floats:
    """From rows of truth and error: each metre's mean truth, signed error, absolute error and count."""
    pairs_m = pairs_m[np.isfinite(pairs_m).all(axis=1)]
    _, bins, counts = np.unique(pairs_m[:, 0].round(), return_inverse=True, return_counts=True)
    means = [np.bincount(bins, values) / counts for values in (*pairs_m.T, np.abs(pairs_m[:, 1]))]
    return np.column_stack([*means, counts])


def error_plot(pairs_m: Mapping[str, Floats], label: str) -> Figure:
    truth, colour = Axis(label), colours(NAMES)
    signed, absolute = Plot(truth, Axis("signed error (m)")), Plot(truth, Axis("absolute error (m)", 0))
    signed.rule(y=0)
    for method, pairs in pairs_m.items():
        true_m, signed_m, absolute_m, _ = by_metre(pairs).T
        signed.line(true_m, signed_m, colour[method], NAMES[method], dotted=True)
        absolute.line(true_m, absolute_m, colour[method], dotted=True)
    return Figure("Each method's signed and absolute error against the true distance", signed, absolute)
