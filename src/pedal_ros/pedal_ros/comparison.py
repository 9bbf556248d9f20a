"""Two analysed rides, side by side."""

import json
import math
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from pedal_ros.plots import plot_curves
from pedal_ros.results import pedal_results, write_page
from pedal_ros.revolutions import CURVE_POINTS, FEATURES, features
from pedal_ros.settings import Side
from pedal_ros.summary import FORMAT_VERSION, rounded
from sport_core.errors import InputError
from sport_core.results import Summary, versioned
from sport_core.settings import validated
from sport_core.tables import write_table
from sport_core.text import read_text

COLUMNS = ["figure", "first", "second", "change", "sigma", "clear"]
MOST_SUMMARY_BYTES = 20_000_000


class _Curve(BaseModel):
    torque_nm: list[FiniteFloat] = Field(min_length=CURVE_POINTS, max_length=CURVE_POINTS)
    sigma_nm: list[FiniteFloat] = Field(max_length=CURVE_POINTS)


class _Saved(BaseModel):
    format_version: Literal[1]
    input: str
    side: Side | None
    cadence_rpm: FiniteFloat
    power_w: FiniteFloat
    curve: _Curve
    sigmas: dict[str, FiniteFloat]
    flex_sigmas: dict[str, FiniteFloat]

    def figures(self) -> dict[str, float]:
        found = features(np.array([self.curve.torque_nm]), self.side or "")
        own = {"cadence_rpm": self.cadence_rpm, "power_w": self.power_w}
        return own | {name: float(found[name][0]) for name in FEATURES if name in found}

    def drawn_for(self, side: Side | None) -> dict[str, list[float]]:
        turn = CURVE_POINTS // 2 if side and self.side and side != self.side else 0
        return {name: np.roll(values, turn).tolist() for name, values in self.curve}


def _load(path: Path) -> _Saved:
    try:
        values = json.loads(read_text(path, MOST_SUMMARY_BYTES))
    except (ValueError, RecursionError):
        raise InputError(path, "not a summary; give the folders that pedal analyze wrote") from None
    if not isinstance(values, dict) or not values.get("curve"):
        raise InputError(path, "this result has no torque curve")
    return validated(_Saved, values, path)


def _sigma(name: str, first: _Saved, second: _Saved) -> float | None:
    """Of a change. Filmed from one side, the same crank's flex is in both rides and cancels."""
    if name not in first.sigmas or name not in second.sigmas:
        return None
    flexes = [ride.flex_sigmas.get(name, 0) for ride in (first, second)]
    own = sum(ride.sigmas[name] ** 2 - flex**2 for ride, flex in zip((first, second), flexes, strict=True))
    return math.sqrt(max(own, 0) + (flexes[0] + (-1 if first.side == second.side else 1) * flexes[1]) ** 2)


def compare(first_result: Path, second_result: Path, out: Path) -> Summary:
    paths = [path / "summary.json" if path.is_dir() else path for path in (first_result, second_result)]
    first, second = map(_load, paths)
    before, after, rows = first.figures(), second.figures(), []
    for name in (name for name in before if name in after):
        change, sigma = after[name] - before[name], _sigma(name, first, second)
        numbers = map(rounded, (before[name], after[name], change, sigma))
        clear = None if sigma is None else abs(change) > 2 * sigma
        rows.append(dict(zip(COLUMNS, [name, *numbers, clear], strict=True)))
    summary = versioned(FORMAT_VERSION, first=first.input, second=second.input, changes=rows)
    curves = {
        f"1: {first.input}": first.drawn_for(first.side),
        f"2: {second.input}": second.drawn_for(first.side),
    }
    with pedal_results(out, paths, summary) as folder:
        write_table(folder / "changes.csv", COLUMNS, rows)
        write_page("comparison.html", folder, summary, {"curves": plot_curves(curves, first.side or "")})
    return summary
