"""The same stretch of every stroke at once: a row for each stroke, padded with NaN."""

import numpy as np

from rowing_ros.recording import Floats, Ints
from rowing_ros.signals import STEP_S


class Windows:
    """From `first` to `last`, inclusive. Statistics are NaN for a window that is empty or has a gap."""

    def __init__(self, series: Floats, first: Ints, last: Ints) -> None:
        self.first, self._sizes = first, np.maximum(last - first + 1, 0)
        steps = np.arange(max(self._sizes.max(initial=0), 2))
        places = first[:, None] + steps
        self._inside = steps < self._sizes[:, None]
        there = self._inside & (places >= 0) & (places < len(series))
        self.values: Floats = np.where(there, series[places.clip(0, len(series) - 1)], np.nan)
        self._known = np.isfinite(self.values)
        self.whole = (self._known == self._inside).all(axis=1) & (self._sizes > 0)

    def _if_whole(self, statistic: Floats) -> Floats:
        return np.where(self.whole, statistic, np.nan)

    def _filled(self, filler: float) -> Floats:
        return np.where(self._known, self.values, filler)

    def lowest_at(self) -> Ints:
        """Among the known samples, as an index of the series."""
        return np.asarray(self.first + self._filled(np.inf).argmin(axis=1))

    def highest_at(self) -> Ints:
        return np.asarray(self.first + self._filled(-np.inf).argmax(axis=1))

    def min(self) -> Floats:
        return self._if_whole(self._filled(np.inf).min(axis=1))

    def max(self) -> Floats:
        return self._if_whole(self._filled(-np.inf).max(axis=1))

    def range(self) -> Floats:
        return self.max() - self.min()

    def integral(self) -> Floats:
        return self._if_whole(self._filled(0).sum(axis=1) * STEP_S)

    def mean(self) -> Floats:
        return self._if_whole(self._filled(0).sum(axis=1) / self._sizes.clip(1))

    def deviation(self) -> Floats:
        squares = np.where(self._known, self.values - self.mean()[:, None], 0) ** 2
        return self._if_whole(np.sqrt(squares.sum(axis=1) / self._sizes.clip(1)))

    def rises_through(self, level: Floats | float, before: Ints) -> Floats:
        """The last upward crossing up to the index `before`, as a fractional index of the series."""
        above = self.values - np.reshape(level, (-1, 1))
        in_time = np.arange(1, above.shape[1]) <= (before - self.first)[:, None]
        found = (above[:, :-1] < 0) & (above[:, 1:] >= 0) & in_time
        return self._crossing(above, found.shape[1] - 1 - found[:, ::-1].argmax(axis=1), found)

    def falls_through(self, level: Floats | float, after: Ints) -> Floats:
        """The first downward crossing from the index `after`."""
        above = self.values - np.reshape(level, (-1, 1))
        in_time = np.arange(above.shape[1] - 1) >= (after - self.first)[:, None]
        found = (above[:, :-1] >= 0) & (above[:, 1:] < 0) & in_time
        return self._crossing(above, found.argmax(axis=1), found)

    def _crossing(self, above: Floats, step: Ints, found: np.ndarray) -> Floats:
        rows = np.arange(len(step))
        here = np.where(found.any(axis=1), above[rows, step], np.nan)
        return np.asarray(self.first + step + here / (here - above[rows, step + 1]))


def at(series: Floats, places: Floats | Ints) -> Floats:
    """The series at fractional indices; NaN at a NaN and beyond its ends."""
    inside = (places >= 0) & (places <= len(series) - 1)
    safe = np.where(inside, places, 0)
    below, above = np.floor(safe).astype(int), np.ceil(safe).astype(int)
    return np.where(inside, series[below] + (safe - below) * (series[above] - series[below]), np.nan)
