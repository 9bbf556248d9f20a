"""A reconstruction against the rallies that were played."""

from typing import NamedTuple

import numpy as np

from ball3d_ros.arrays import norm
from ball3d_ros.rig import Similarity
from ball3d_ros.simulation.play import Rally, ball_at
from sport_core.camera import Floats

FALSE_M = 0.04
"""A point farther than a ball's width from the ball, or at a time without one, is false."""


class Score(NamedTuple):
    median_error_m: float
    coverage: float
    """The share of the first camera's frames during play that have a true point."""
    false_share: float


def score(
    times_s: Floats, points_m: Floats, rallies: list[Rally], rate_hz: float, aligned: bool = True
) -> Score:
    """`aligned` first fits a similarity, for a reconstruction that was told nothing of the frame."""
    truth_m = ball_at(rallies, times_s)
    good = np.isfinite(truth_m[:, 0])
    errors_m = np.nan_to_num(norm(points_m - truth_m), nan=np.inf)
    for _ in range(3 * aligned):
        errors_m = np.nan_to_num(
            norm(Similarity.between(points_m[good], truth_m[good])(points_m) - truth_m), nan=np.inf
        )
        good = errors_m <= 5 * np.median(errors_m[good])
    frames = np.arange(int(rallies[-1].times_s[-1] * rate_hz) + 1)
    frames = frames[np.isfinite(ball_at(rallies, frames / rate_hz)[:, 0])]
    true_frames = times_s[errors_m < FALSE_M] * rate_hz
    covered = np.isin(frames, np.round(true_frames[np.abs(true_frames - np.round(true_frames)) < 0.3]))
    return Score(float(np.median(errors_m)), float(covered.mean()), float(np.mean(errors_m >= FALSE_M)))
