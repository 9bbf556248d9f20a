"""The camera's turn and its direction of travel, from rays that two pictures share."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sport_core.camera import Floats

GUESS_SIGMA_RAD = math.radians(6)


class Matches(NamedTuple):
    """Rays to the same points in two pictures, and the error of each pair."""

    before: Floats
    after: Floats
    sigma: Floats

    def joined(self, other: "Matches") -> "Matches":
        return Matches(*map(np.concatenate, zip(self, other, strict=True)))


@dataclass(frozen=True)
class Fit:
    """In the optical axes of the second picture."""

    turn_rad: Floats
    back: Floats
    """The unit ray along the line of travel."""
    sigma_deg: float
    travel: Floats
    """How far each match moved away from that ray, in its sigmas; NaN for one that does not fit."""


def turned(turn_rad: Floats) -> Floats:
    """Takes a direction in the camera's axes before it turned to those after."""
    return np.asarray(cv2.Rodrigues(-turn_rad)[0], np.float64)


def _unturned(matches: Matches, turn_rad: Floats) -> tuple[Floats, Floats]:
    """Where the points would be after the turn alone, and how that changes with the turn."""
    matrix = turned(turn_rad)
    rays = matches.before @ matrix[:, :2].T + matrix[:, 2]
    x, y = (points := rays[:, :2] / rays[:, 2:]).T
    return points, np.array([[x * y, -1 - x * x, y], [1 + y * y, -x * y, -x]]).transpose(2, 0, 1)


def fit_travel(matches: Matches, turn_rad: Floats, back: Floats, leniencies: tuple[float, ...]) -> Fit:
    """Once the turn is taken out, every point moves straight to or from one ray. Starts from a guess."""
    focus = guess = back[:2] / back[2]
    prior = np.diag([GUESS_SIGMA_RAD**-2] * 2 + [1.0] * 3)
    for leniency in leniencies:
        points, turning = _unturned(matches, turn_rad)
        outward = points - focus
        radius = np.maximum(np.hypot(*outward.T), 0.05)
        outward /= radius[:, None]
        sideways = outward[:, ::-1] * (-1, 1)
        flow = matches.after - points
        along, error = (flow * outward).sum(axis=1), (flow * sideways).sum(axis=1)
        share = (along / radius)[:, None]
        slopes = np.hstack([-sideways * share, (1 + share) * np.einsum("ni,nij->nj", sideways, turning)])
        weights = 1 / (matches.sigma * (1 + (error / (2.5 * leniency * matches.sigma)) ** 2)) ** 2
        information = slopes.T @ (slopes * weights[:, None]) + prior
        pull = slopes.T @ (weights * error) + prior[:, :2] @ (guess - focus)
        step = np.linalg.solve(information, pull)
        focus, turn_rad = focus + step[:2], turn_rad + step[2:]
    sigma_deg = math.degrees(math.sqrt(np.linalg.inv(information)[1, 1]))
    travel = np.where(np.abs(error) < 3 * matches.sigma, along / matches.sigma, np.nan)
    return Fit(turn_rad, np.append(focus, 1) / math.hypot(*focus, 1), sigma_deg, travel)


def fit_turn(matches: Matches) -> tuple[Floats, float]:
    """A turn alone, and the share of the matches that it explains."""
    turn_rad, kept = np.zeros(3), np.ones(len(matches.sigma), bool)
    for limit in (24, 8, 4):
        points, turning = _unturned(matches, turn_rad)
        flow = matches.after - points
        step = np.linalg.lstsq(turning[kept].reshape(-1, 3), flow[kept].ravel(), rcond=None)[0]
        turn_rad, kept = turn_rad + step, np.hypot(*(flow - turning @ step).T) < limit * matches.sigma
    return turn_rad, float(kept.mean())
