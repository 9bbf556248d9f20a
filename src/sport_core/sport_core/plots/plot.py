"""A plot gathers marks in the data's units; the macro ``figure`` of macros.html draws them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sport_core.plots import paths
from sport_core.plots.axis import Axis
from sport_core.plots.palette import INK, UNKNOWN

EDGES = -np.inf, np.inf
PHONE_CHARACTERS = 50  # of tick labels, across a plot


class Pen(NamedTuple):
    kind: Literal["line", "dashed", "dots", "area"]
    colour: str
    width_px: float = 0
    opacity: float = 1


class _Mark(NamedTuple):
    pen: Pen
    path: Callable[[paths.Cells], str]
    xs: tuple[ArrayLike, ...]
    ys: tuple[ArrayLike, ...]


@dataclass(eq=False)
class Plot:
    """A mark with a `label` enters the legend. Infinity is the plot's edge."""

    x: Axis
    y: Axis
    title: str = ""
    height_rem: float = 13
    to_scale: bool = False
    """A unit is as long on both axes; the height is then the most that the plot takes."""
    legend: dict[tuple[str, Pen], None] = field(default_factory=dict, init=False)
    _marks: list[_Mark] = field(default_factory=list, init=False)
    _texts: list[tuple[float, float, str, bool]] = field(default_factory=list, init=False)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = INK,
        label: str = "",
        *,
        width_px: float = 1.8,
        opacity: float = 1,
        dashed: bool = False,
        dotted: bool = False,
    ) -> None:
        """If `dotted`, each point shows."""
        pen = Pen("dashed" if dashed else "line", colour, width_px, opacity)
        self._add(_Mark(pen, paths.line, (x,), (y,)), label)
        if dotted:
            self.dots(x, y, colour, width_px=width_px + 3, opacity=opacity)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = INK,
        label: str = "",
        *,
        width_px: float = 4,
        opacity: float = 1,
    ) -> None:
        self._add(_Mark(Pen("dots", colour, width_px, opacity), paths.dots, (x,), (y,)), label)

    def band(self, x: ArrayLike, y: ArrayLike, half_width: ArrayLike, colour: str = INK) -> None:
        sides = np.subtract(y, half_width), np.add(y, half_width)
        self._add(_Mark(Pen("area", colour, opacity=0.2), paths.band, (x,), sides), "")

    def area(self, x: ArrayLike, y: ArrayLike, colour: str = INK) -> None:
        self._add(_Mark(Pen("area", colour, opacity=0.2), paths.area, (x,), (y,)), "")

    def boxes(
        self,
        x: tuple[ArrayLike, ArrayLike] = EDGES,
        y: tuple[ArrayLike, ArrayLike] = EDGES,
        colour: str = INK,
        label: str = "",
        *,
        opacity: float = 1,
    ) -> None:
        self._add(_Mark(Pen("area", colour, opacity=opacity), paths.boxes, x, y), label)

    def rule(
        self,
        colour: str = UNKNOWN,
        label: str = "",
        *,
        x: float | None = None,
        y: float | None = None,
        dashed: bool = False,
    ) -> None:
        """A line right across, at one `x` or one `y`."""
        across = EDGES if x is None else x, EDGES if y is None else y
        self.line(*across, colour, label, width_px=1.3, dashed=dashed)

    def text(self, x: float, y: float, text: str, *, quiet: bool = False) -> None:
        self._texts.append((x, y, text, quiet))

    def _add(self, mark: _Mark, label: str) -> None:
        if not np.broadcast(*mark.xs, *mark.ys).size:
            return
        self._marks.append(mark)
        for axis, columns in ((self.x, mark.xs), (self.y, mark.ys)):
            for values in columns:
                axis.cover(values)
        if label:
            self.legend[label, mark.pen] = None

    @property
    def aspect(self) -> float:
        return float(np.ptp(self.x.ends) / np.ptp(self.y.ends))

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        return self.x.ticks(PHONE_CHARACTERS * (min(self.aspect, 1) if self.to_scale else 1), True)

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        lines = min(self.height_rem, 18 / self.aspect) if self.to_scale else self.height_rem
        return self.y.ticks(min(1 + lines / 2, 7), False)

    def shapes(self) -> Iterator[tuple[Pen, str]]:
        for pen, path, xs, ys in self._marks:
            shares = np.broadcast_arrays(*map(self.x.shares, xs), *(1 - self.y.shares(y) for y in ys))
            yield pen, path((paths.GRID * np.column_stack(shares).clip(-10, 11)).round())

    def texts(self) -> list[tuple[float, float, str, bool]]:
        return [
            (float(self.x.shares(x)), float(self.y.shares(y)), text, quiet)
            for x, y, text, quiet in self._texts
        ]


class Figure:
    """Plots side by side, as far as the page has room; or `stacked`, along one axis."""

    def __init__(self, description: str, *plots: Plot, stacked: bool = False) -> None:
        """The description is for a reader who cannot see it."""
        self.description, self.plots, self.stacked = description, plots, stacked
        self.columns = 1 if stacked else 2 if len(plots) == 4 else min(len(plots), 3)

    @property
    def legend(self) -> list[tuple[str, Pen]]:
        """Empty where the plots' legends differ, and each shows its own."""
        legends = [plot.legend for plot in self.plots if plot.legend]
        if self.stacked or all(legend == legends[0] for legend in legends):
            return list({entry: None for legend in legends for entry in legend})
        return []

    @property
    def widest_tick(self) -> int:
        return max((len(text) for plot in self.plots for _, text in plot.y_ticks), default=0)
