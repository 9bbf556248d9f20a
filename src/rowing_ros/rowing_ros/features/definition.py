"""What a feature is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from rowing_ros.recording import Floats

T = TypeVar("T")

UNITS = {
    "_m_s3": "m/s³",
    "_m_s2": "m/s²",
    "_deg_s": "°/s",
    "_m_s": "m/s",
    "_n_s": "N/s",
    "_spm": "/min",
    "_deg": "°",
    "_share": "",
    "_m": "m",
    "_s": "s",
    "_n": "N",
    "_j": "J",
    "_w": "W",
}


@dataclass(frozen=True)
class Feature(Generic[T]):
    name: str
    meaning: str
    formula: Callable[[T], Floats]
    paper: str = ""
    """What the paper calls it, if its text names it."""
    from_speed: bool = False
    thresholded: bool = False
    """Depends on the make's force thresholds."""
    summed: bool = False
    """A sculler's is the sum of two oars, not their mean."""
    style: bool = False
    """Says how the stroke is rowed rather than how hard, so a crew should share it."""

    @property
    def unit(self) -> str:
        return next(unit for suffix, unit in UNITS.items() if self.name.endswith(suffix))


def measure(features: Sequence[Feature[T]], strokes: T) -> dict[str, Floats]:
    with np.errstate(divide="ignore", invalid="ignore"):
        values = {feature.name: feature.formula(strokes) for feature in features}
    return {name: np.where(np.isfinite(value), value, np.nan) for name, value in values.items()}
