"""What the plots share."""

from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from rowing_ros.features.crew import base_of
from rowing_ros.squad import DEFINITIONS
from sport_core.report import embedded

P = ParamSpec("P")
K = TypeVar("K", bound=Hashable)

COLOURS = [
    "#1f5fa8",
    "#d1495b",
    "#2e8b57",
    "#e08e0b",
    "#7b52ab",
    "#00a6c0",
    "#8c5a3c",
    "#333a44",
    "#d264b6",
    "#8aa51e",
]
STYLE: Any = {
    "text.parse_math": False,  # a name may hold dollar signs
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
}


def picture(draw: Callable[P, Figure | None]) -> Callable[P, str]:
    """A function that draws a figure becomes one that gives an image's source, or nothing."""

    @wraps(draw)
    def drawn(*arguments: P.args, **options: P.kwargs) -> str:
        with matplotlib.rc_context(STYLE):
            figure = draw(*arguments, **options)
            return embedded(figure) if figure else ""

    return drawn


def panels(
    rows: int, columns: int, height_in: float, gap: float = 0.22, **options: Any
) -> tuple[Figure, Any]:
    """With fixed margins: fitting them to the labels costs more than the drawing does."""
    figure = Figure(figsize=(9, height_in))
    margins = {
        "left": 0.075,
        "right": 0.985,
        "top": 1 - 0.32 / height_in,
        "bottom": 0.5 / height_in,
        "wspace": 0.26,
    }
    axes = figure.subplots(rows, columns, squeeze=False, gridspec_kw=margins | {"hspace": gap}, **options)
    return figure, np.ravel(axes)


def colours(keys: Iterable[K]) -> dict[K, str]:
    return {key: COLOURS[n % len(COLOURS)] for n, key in enumerate(dict.fromkeys(keys))}


def labelled(column: str) -> str:
    unit = DEFINITIONS[base_of(column)].unit
    return f"{column} ({unit})" if unit else column
