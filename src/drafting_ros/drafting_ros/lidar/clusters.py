"""The things of a cyclist's size that stand on the road."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from sport_core.camera import Floats, Indices

CELL_M, REACH_M = 0.1, 40.0
# Along and across: a bike is long, and riders pass closely. A small crowd is tried again more finely.
JOINED_CELLS = [(5, 3), (2, 2), (1, 1)]
LONGEST_CROWD_M = 5.0
ABOVE_KERBS_M, HIGHEST_M = 0.4, 2.7
TOP_M, LONGEST_M, WIDEST_M = (0.9, 2.25), 2.3, 1.1
FEWEST_POINTS, NARROWEST_M = 3, 0.2  # a wall seen at a slant breaks up into single columns of points


class Cluster(NamedTuple):
    points_m: Floats
    time_s: float

    @property
    def centroid_m(self) -> Floats:
        return np.asarray(self.points_m.mean(axis=0))


def find_clusters(raised_m: Floats, times_s: Floats) -> list[Cluster]:
    """`raised_m` has heights above the road. Shape alone does not tell a cyclist from a walker or a post."""
    x_m, y_m, z_m = raised_m.T
    kept = (z_m > ABOVE_KERBS_M) & (z_m < HIGHEST_M) & (np.abs(x_m) < REACH_M) & (np.abs(y_m) < REACH_M)
    return [
        Cluster(raised_m[members], float(times_s[members].mean()))
        for members in _cyclists(raised_m, np.flatnonzero(kept), JOINED_CELLS)
    ]


def _cyclists(points_m: Floats, among: Indices, joined_cells: list[tuple[int, int]]) -> Iterator[Indices]:
    for members in _connected(points_m[among], joined_cells[0]) if len(among) and joined_cells else ():
        own_m = points_m[among[members]]
        if len(members) < FEWEST_POINTS or (top_m := own_m[:, 2].max()) < TOP_M[0]:
            continue
        width_m, length_m = sorted(cv2.minAreaRect(own_m[:, :2].astype(np.float32))[1])
        x_m, y_m, _ = own_m.mean(axis=0)
        if top_m < TOP_M[1] and length_m < LONGEST_M and width_m < WIDEST_M:
            if np.ptp(own_m[:, :2] @ (-y_m, x_m)) > NARROWEST_M * np.hypot(x_m, y_m):
                yield among[members]
        elif length_m < LONGEST_CROWD_M:
            yield from _cyclists(points_m, among[members], joined_cells[1:])


def _connected(points_m: Floats, joined_cells: tuple[int, int]) -> list[Indices]:
    cells = np.floor(points_m[:, :2] / CELL_M).astype(int)
    rows, columns = (cells - cells.min(axis=0)).T
    grid = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    grid[rows, columns] = 1
    labels = cv2.connectedComponents(cv2.dilate(grid, np.ones(joined_cells, np.uint8)))[1][rows, columns]
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
