"""Bayesian least squares with many local unknowns, whose normal matrix is banded, and a few steady ones."""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded, solve_banded

from pedal_ros.tracks import Mask
from sport_core.camera import Floats

ANCHOR = 1e-2
"""A precision that holds what nothing measures, such as the angle's origin under a gyroscope."""
PRIOR_WEIGHT = 4.0
"""Of a pair's usual width, against the two numbers by which the data speak."""


def banded(matrix: sparse.csr_matrix, width: int = 0) -> Floats:
    """A symmetric matrix in LAPACK's upper form, with at least `width` diagonals above the main one."""
    upper = sparse.triu(matrix, format="coo")
    above = upper.col - upper.row
    bands = np.zeros((max(above.max(), width) + 1, matrix.shape[0]))
    bands[-1 - above, upper.col] = upper.data
    return bands


class Problem:
    """``measured = local @ u + steady @ s + noise``, solved for the step from `start` to keep its digits."""

    def __init__(
        self,
        local: sparse.csr_matrix,
        steady: Floats,
        measured: Floats,
        start: Floats,
        kept: Mask | None = None,
    ) -> None:
        self.local, self.steady, self.start = local, steady, start
        self.left = measured - local @ start[: local.shape[1]]
        self.kept = np.ones(len(measured), bool) if kept is None else kept
        local, steady = local[self.kept], steady[self.kept]
        self.local_normal = local.T @ local
        self.cross_normal, self.steady_normal = local.T @ steady, steady.T @ steady


class Posterior:
    def __init__(
        self, problem: Problem, noise: float, prior: tuple[sparse.csr_matrix, float], sigmas: Floats
    ) -> None:
        """`prior` whitens the local unknowns; `sigmas` are the steady ones' widths about zero."""
        self._problem, self._weight, self._sigmas = problem, noise**-2, sigmas.copy()
        self._white, self._log_scale = prior
        normal = banded(self._weight * problem.local_normal + self._white.T @ self._white)
        normal[-1] += ANCHOR
        self._factor = cholesky_banded(normal, check_finite=False)
        self._coupling = self._solve(self._weight * problem.cross_normal)
        self._steady_normal = self._weight * (problem.steady_normal - problem.cross_normal.T @ self._coupling)
        self._white_start = self._white @ problem.start[: problem.local.shape[1]]
        self._parts = self._reduced(problem.left, -self._white.T @ self._white_start)

    def _solve(self, right: Floats) -> Floats:
        return np.asarray(cho_solve_banded((self._factor, False), right, check_finite=False))

    def _reduced(self, measured: Floats, pull: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """The local unknowns as if the steady were zero, and the steady ones' right side without them."""
        weighted = self._weight * measured * self._problem.kept
        right = self._problem.local.T @ weighted + pull
        return self._solve(right), self._problem.steady.T @ weighted - self._coupling.T @ right

    def _steady_precision(self) -> Floats:
        """In units of the priors' widths, where it is well conditioned."""
        return np.asarray(
            self._steady_normal * np.outer(self._sigmas, self._sigmas) + np.eye(len(self._sigmas))
        )

    def _joined(self, local: Floats, right: Floats) -> Floats:
        steady = self._sigmas * np.linalg.solve(self._steady_precision(), self._sigmas * right)
        return np.append(local - self._coupling @ steady, steady)

    @property
    def mean(self) -> Floats:
        return self._problem.start + self._joined(*self._parts)

    def response(self, added: Floats) -> Floats:
        """How the mean would move if this were added to the measurements."""
        return self._joined(*self._reduced(added))

    def misses(self) -> Floats:
        problem = self._problem
        local, steady = np.split(self._joined(*self._parts), [problem.local.shape[1]])
        return np.asarray(problem.left - problem.local @ local - problem.steady @ steady)

    def unexplained_share(self) -> float:
        """Of white noise, which the fit would leave in its misses."""
        probe = np.random.default_rng(0).choice(np.array([-1.0, 1.0]), len(self._problem.left))
        local, steady = np.split(self.response(probe), [self._problem.local.shape[1]])
        return max(
            float(np.mean((probe - self._problem.local @ local - self._problem.steady @ steady) ** 2)), 0.05
        )

    def surprise(self) -> float:
        """Minus twice the logarithm of the measurements' likelihood, but for a constant."""
        local, steady = np.split(self._joined(*self._parts), [self._problem.local.shape[1]])
        misfit = self._weight * (self.misses()[self._problem.kept] ** 2).sum()
        strain = ((self._white @ local + self._white_start) ** 2).sum() + ((steady / self._sigmas) ** 2).sum()
        volume = 2 * np.log(self._factor[-1]).sum() + np.linalg.slogdet(self._steady_precision())[1]
        return float(misfit + strain + volume - 2 * self._log_scale)

    def adapt_pairs(self, pairs: int) -> None:
        """Lets the first steady unknowns, two by two, move their priors' widths towards their own size."""
        usual = self._sigmas[: 2 * pairs].copy()
        for _ in range(10):
            covariance = np.linalg.inv(self._steady_precision()) * np.outer(self._sigmas, self._sigmas)
            squares = ((covariance @ self._parts[1]) ** 2 + covariance.diagonal())[: 2 * pairs]
            summed = np.repeat(squares.reshape(-1, 2).sum(axis=1), 2)
            self._sigmas[: 2 * pairs] = np.sqrt((summed + PRIOR_WEIGHT * usual**2) / (2 + PRIOR_WEIGHT))

    def errors(self, count: int) -> Floats:
        """Draws about the mean, as columns. They are the same for the same input."""
        normal = np.random.default_rng(0).standard_normal
        strengths, directions = np.linalg.eigh(self._steady_precision())
        root = directions / np.sqrt(strengths) @ directions.T
        # Made exactly white, since a few draws must stand for the errors that do not average out.
        white = np.linalg.qr(normal((count, len(root))))[0].T * np.sqrt(count)
        steady = self._sigmas[:, None] * (root @ white)
        local = solve_banded((0, len(self._factor) - 1), self._factor, normal((self._factor.shape[1], count)))
        return np.vstack([local - self._coupling @ steady, steady])
