"""Finds the road in a scan, and with it the height of every point."""

from typing import NamedTuple

import numpy as np

from sport_core.camera import Floats

CELL_M = 1.0
FITTED_WITHIN_M = 25.0
FEWEST_CELLS, TRIALS = 20, 80
STEEPEST = 0.45  # a bike leans about so far
ON_THE_ROAD_M = 0.06
BENDING_M = 10.0


class Ground(NamedTuple):
    to_level: Floats
    """Turns the sensor's axes so that z is up from the road."""
    surface: Floats
    """The road's z as a quadratic in the level x and y, for crests and camber."""

    def raised(self, points_m: Floats) -> Floats:
        """Level x and y, and the height above the road."""
        level = points_m @ self.to_level.T
        level[:, 2] -= _terms(level) @ self.surface
        return level

    @property
    def sensor_height_m(self) -> float:
        return -float(self.surface[0])


def _terms(points_m: Floats) -> Floats:
    x, y = points_m[:, 0] / BENDING_M, points_m[:, 1] / BENDING_M
    return np.array([np.ones(len(x)), x, y, x * x, y * y]).T


def _lowest_of_each_cell(points_m: Floats) -> Floats:
    x_m, y_m, z_m = points_m.T
    near = np.flatnonzero(x_m * x_m + y_m * y_m < FITTED_WITHIN_M**2)
    side = round(2 * FITTED_WITHIN_M / CELL_M)
    rows, columns = (((each[near] + FITTED_WITHIN_M) / CELL_M).astype(int) for each in (x_m, y_m))
    cells, z_m, least_m = rows * side + columns, z_m[near], np.full((side + 1) ** 2, np.inf)
    np.minimum.at(least_m, cells, z_m)
    lowest = np.flatnonzero(z_m == least_m[cells])
    return np.asarray(points_m[near[lowest[np.unique(cells[lowest], return_index=True)[1]]]])


def find_ground(points_m: Floats) -> Ground | None:
    """The plane that most cells' lowest points lie on; None where no road shows."""
    lowest = _lowest_of_each_cell(points_m)
    if len(lowest) < FEWEST_CELLS:
        return None
    weights = 1 / (3 + np.hypot(*lowest[:, :2].T))  # the road is what the bike stands on
    triples = np.random.default_rng(0).choice(lowest, (TRIALS, 3), p=weights / weights.sum())
    normals = np.cross(triples[:, 1] - triples[:, 0], triples[:, 2] - triples[:, 0])
    normals *= np.sign(normals[:, 2:]) / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
    heights_m = -(normals * triples[:, 0]).sum(axis=1)
    fitting = np.abs(normals @ lowest.T + heights_m[:, None]) < ON_THE_ROAD_M
    fitting &= ((normals[:, 2] > np.cos(STEEPEST)) & (heights_m > 0.2))[:, None]
    best = (fitting @ weights).argmax()
    if fitting[best].sum() < FEWEST_CELLS:
        return None
    up = normals[best]
    ahead = np.cross((0, 1, 0), up)
    ahead /= np.linalg.norm(ahead)
    to_level = np.array([ahead, np.cross(up, ahead), up])
    level = lowest @ to_level.T
    terms, on_road = _terms(level), fitting[best]
    for _ in range(4):
        surface = np.linalg.lstsq(terms[on_road], level[on_road, 2], rcond=None)[0]
        on_road = fitting[best] | (np.abs(terms @ surface - level[:, 2]) < ON_THE_ROAD_M)
    return Ground(to_level, surface)
