"""Where a value lies along a plot's side, and which values get a label."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sport_core.words import MINUS, clock

MARGIN = 0.05
LEAST_SPAN = 1e-3  # of the values' size: a steady value's last digits are not blown up
CLOCK_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


@dataclass(eq=False)
class Axis:
    """An end that is None follows the data. Plots that are given the same axis share its range."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    scale: Literal["linear", "whole", "clock", "log"] = "linear"
    names: Mapping[float, str] | None = None
    """The ticks, in place of round numbers."""
    flipped: bool = False
    _least: float = field(default=math.inf, init=False)
    _most: float = field(default=-math.inf, init=False)

    def cover(self, values: ArrayLike) -> None:
        scaled = self._scaled(values)
        self._least = float(scaled.min(initial=self._least, where=np.isfinite(scaled)))
        self._most = float(scaled.max(initial=self._most, where=np.isfinite(scaled)))

    def _scaled(self, values: ArrayLike) -> NDArray[np.float64]:
        values = np.asarray(values, float)
        return np.asarray(np.log10(values) if self.scale == "log" else values)

    @property
    def ends(self) -> tuple[float, float]:
        least, most = (self._least, self._most) if self._least <= self._most else (0.0, 1.0)
        low = least if self.low is None else float(self._scaled(self.low))
        high = most if self.high is None else float(self._scaled(self.high))
        margin = max(MARGIN * (high - low), LEAST_SPAN * max(abs(low), abs(high)))
        low, high = low - margin * (self.low is None), high + margin * (self.high is None)
        return low, high if high > low else low + max(abs(low), 1)

    def shares(self, values: ArrayLike) -> NDArray[np.float64]:
        """0 at the left or the bottom, and 1 at the other end."""
        low, high = self.ends
        shares = (self._scaled(values) - low) / (high - low)
        return 1 - shares if self.flipped else shares

    def ticks(self, room: float, side_by_side: bool) -> list[tuple[float, str]]:
        """The shares and texts of as many as fit the `room`, in characters or else in lines."""
        chosen: Mapping[float, str] = {}
        for names in [self.names] if self.names is not None else self._ever_fewer():
            if chosen and len(names) < 2:
                break
            chosen = names
            if len(names) * (max(map(len, names.values()), default=0) + 3 if side_by_side else 1) <= room:
                break
        return list(zip(self.shares(list(chosen)).tolist(), chosen.values(), strict=True))

    def _ever_fewer(self) -> Iterator[dict[float, str]]:
        low, high = self.ends
        if self.scale == "log":
            for factors in ((1, 2, 3, 5), (1, 2, 5), (1,)):
                values = (
                    n * 10.0**power for power in range(math.floor(low), math.ceil(high)) for n in factors
                )
                yield {value: _plain(value) for value in values if low <= math.log10(value) <= high}
            return
        least = max((high - low) / 10, self.scale == "whole")
        powers = count(math.floor(math.log10(least)))
        steps: Iterator[float] = (n * 10.0**power for power in powers for n in (1, 2, 5))
        if self.scale == "clock":
            steps = chain(CLOCK_STEPS_S, (7200.0 * 2**power for power in count()))
        for step in (step for step in steps if step >= least):
            places = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
            text = partial(clock, digits=int(step < 1)) if self.scale == "clock" else _plain
            yield {place * step: text(place * step) for place in places}


def _plain(value: float) -> str:
    return f"{value:.12g}".replace("-", MINUS)
