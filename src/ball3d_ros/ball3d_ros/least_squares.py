"""Robust normal equations over a spline's slots, which are banded, and a few parameters that all share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.linalg.lapack import dtbtrs
from scipy.sparse import csr_array

from ball3d_ros.arrays import dot
from ball3d_ros.spline import Spans, Spline
from sport_core.camera import Floats, Indices

DRAWS = 24
GAUSSIAN = 1e6


@dataclass(frozen=True)
class Term:
    """Residuals in standard deviations, `(count, size)`, and their derivatives."""

    residuals: Floats
    slots: Indices
    by_slots: Floats
    """`(count, size, slots, 3)`"""
    tail: float = 4.0
    """The degrees of freedom of the residuals' Student distribution."""
    by_shared: Floats | None = None
    """`(count, size, parameters)`, for the shared parameters from `first_shared` on."""
    first_shared: int = 0

    @cached_property
    def squares(self) -> Floats:
        return dot(self.residuals, self.residuals)

    @property
    def cost(self) -> float:
        return float((self.tail + self.residuals.shape[1]) * np.log1p(self.squares / self.tail).sum())

    @property
    def weights(self) -> Floats:
        return np.asarray((self.tail + self.residuals.shape[1]) / (self.tail + self.squares))

    def underrated(self, draws: Floats) -> float:
        """MacKay's factor on a prior's standard deviation, toward that which makes the data most likely."""
        count, size = self.residuals.shape
        doubts = self.by_slots.reshape(count, size, -1) @ draws[self.slots].reshape(count, -1, DRAWS)
        determined = np.sum(size - self.weights * (doubts**2).mean(axis=2).sum(axis=1))
        return float(np.clip(np.sqrt(self.weights @ self.squares / max(determined, 0.02 * count)), 0.2, 5))


def alike(weights: Floats) -> Floats:
    """The `by_slots` of a residual that weighs all three axes of its slots alike."""
    return np.asarray(weights[:, None, :, None] * np.eye(3)[:, None])


class Normal:
    def __init__(self, terms: list[Term], slot_count: int, shared_count: int = 0, damping: float = 0) -> None:
        size = 3 * slot_count
        width = 3 * max(np.ptp(term.slots, axis=1).max(initial=0) for term in terms if term.slots.size) + 3
        bands, self._gradient = np.zeros((width, size), order="F"), np.zeros(size)
        self._cross = np.zeros((size, shared_count), order="F")
        self._shared, self._shared_gradient = np.zeros((shared_count, shared_count)), np.zeros(shared_count)
        for term in terms:
            roots = np.sqrt(term.weights)
            residuals, jacobian = (term.residuals * roots[:, None]).ravel(), _sparse(term, roots, size)
            self._gradient += jacobian.T @ residuals
            product = (jacobian.T @ jacobian).tocoo()
            lower = product.row >= product.col
            bands[(product.row - product.col)[lower], product.col[lower]] += product.data[lower]
            if shared_count and term.by_shared is not None:
                dense = (term.by_shared * roots[:, None, None]).reshape(-1, term.by_shared.shape[2])
                columns = slice(term.first_shared, term.first_shared + dense.shape[1])
                self._cross[:, columns] += jacobian.T @ dense
                self._shared[columns, columns] += dense.T @ dense
                self._shared_gradient[columns] += dense.T @ residuals
        bands[0] = bands[0] * (1 + 1e-11 + damping) + 1e-3  # what nothing determines stays where it is
        self._factor = cholesky_banded(bands, overwrite_ab=True, lower=True, check_finite=False)

    @cached_property
    def reduced(self) -> tuple[Floats, Floats]:
        """The matrix and gradient of the shared parameters once the slots are eliminated."""
        half = dtbtrs(self._factor, np.column_stack([self._cross, self._gradient]), "L")[0]
        products = half[:, :-1].T @ half
        return self._shared - products[:, :-1], self._shared_gradient - products[:, -1]

    def step(self, shared_step: Floats | None = None) -> Floats:
        gradient = self._gradient if shared_step is None else self._gradient + self._cross @ shared_step
        return np.asarray(
            -cho_solve_banded((self._factor, True), gradient, check_finite=False).reshape(-1, 3)
        )

    def draws(self) -> Floats:
        """Errors that the slots could have, `(slots, 3, DRAWS)`. Any uncertainty follows from them."""
        noise = np.random.default_rng(0).standard_normal((DRAWS, len(self._gradient))).T
        return np.asarray(dtbtrs(self._factor, noise, "L", "T")[0].reshape(-1, 3, DRAWS))


def _sparse(term: Term, roots: Floats, size: int) -> csr_array:
    count, rows, slots = term.by_slots.shape[:3]
    columns = np.empty((count, rows, slots, 3), np.int32)
    columns[:] = (3 * term.slots[:, :, None] + np.arange(3))[:, None]
    values = term.by_slots * roots[:, None, None, None]
    starts = np.arange(count * rows + 1, dtype=np.int32) * (3 * slots)
    return csr_array((values.ravel(), columns.ravel(), starts), shape=(count * rows, size))


def spline_through(arcs: Spans, step_s: float, curve: Callable[[Floats], Floats]) -> Spline:
    """The spline closest to a curve."""
    spline = Spline.over(arcs, step_s)
    times_s, owners = spline.grid((0.05, 0.35, 0.65, 0.95))
    slots, weights = spline.basis(times_s, owners)
    term = Term(-1e4 * curve(times_s), slots, alike(1e4 * weights), np.finfo(float).max / 2)
    return replace(spline, slots=Normal([term], len(spline.slots)).step())
