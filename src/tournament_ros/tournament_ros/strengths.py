"""From ranks, ratings or past results to the odds of single games."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tournament_ros.engine.arrays import Floats

LOG_STRENGTH_PER_ELO = np.log(10) / 400


def odds_of(log_strengths: Floats) -> Floats:
    """Bradley and Terry: [..., i, j] is the chance that i beats j."""
    lead = log_strengths[..., :, None] - log_strengths[..., None, :]
    return np.exp(-np.logaddexp(0, -lead))


def jackson(ranks: ArrayLike, alpha: ArrayLike) -> Floats:
    """Logarithms of the strengths r^-alpha; a row for each alpha if there are several."""
    log_strengths: Floats = -np.multiply.outer(alpha, np.log(ranks))
    return log_strengths


def reachable(links: Floats, start: int = 0) -> NDArray[np.bool_]:
    """The teams to which a chain of positive links leads from `start`."""
    found: NDArray[np.bool_] = np.arange(len(links)) == start
    fresh = found
    while fresh.any():
        fresh = links[fresh].any(0) & ~found
        found = found | fresh
    return found


def fit_bradley_terry(wins: Floats, prior_games: float) -> Floats:
    """The likeliest logarithms of the strengths, from wins[winner, loser], by Newton's method.

    The prior games, half won and half lost against a team of strength 1, keep an unbeaten team finite.
    """
    teams = len(wins)
    wins = np.pad(wins, (0, 1), constant_values=prior_games / 2)
    games, values = wins + wins.T, np.zeros(teams + 1)
    free = slice(teams if prior_games else teams - 1)  # one strength sets the scale
    for _ in range(200):
        odds = odds_of(values)
        weights = games * odds * odds.T
        slope = (wins - games * odds).sum(1)
        step = np.linalg.solve((np.diag(weights.sum(1)) - weights)[free, free], slope[free])
        values[free] += step / max(np.abs(step).max(), 1)  # far from the top, a whole step can overshoot
        if np.abs(step).max() < 1e-10:
            break
    centred: Floats = values[:teams] - values[:teams].mean()
    return centred
