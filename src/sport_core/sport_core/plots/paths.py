"""SVG paths on a square grid, whose length is bounded however long the series. NaN breaks a line."""

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.float64]

GRID = 2000
MOST_BUCKETS = 600  # more than the page has room for, at two points each
MOST_DOTS, DOT_CELLS = 4000, 5


def _stroke(points: Cells) -> str:
    """A single point is a line of no length, which its round ends make a dot."""
    whole = points.astype(int)
    steps = " ".join(map(str, np.diff(whole, axis=0).ravel().tolist()))
    return f"M{whole[0, 0]} {whole[0, 1]}l{steps or '0 0'}".replace(" -", "-")


def _runs(rows: Cells) -> list[Cells]:
    known = np.concatenate([[False], ~np.isnan(rows).any(axis=1), [False]])
    return [rows[start:stop] for start, stop in np.flatnonzero(np.diff(known)).reshape(-1, 2)]


def _thinned(rows: Cells) -> Cells:
    """Of each stretch: its highest and lowest rows and a gap, so that no peak and no dropout is hidden."""
    if len(rows) <= 2 * MOST_BUCKETS:
        return rows
    width = -(-len(rows) // MOST_BUCKETS)
    firsts = np.arange(0, len(rows), width)
    buckets = rows[np.minimum(firsts[:, None] + np.arange(width), len(rows) - 1)]
    gaps = np.isnan(buckets).any(axis=2)
    lowest = np.where(gaps, np.inf, buckets[..., 1:].min(axis=2)).argmin(axis=1)
    highest = np.where(gaps, -np.inf, buckets[..., 1:].max(axis=2)).argmax(axis=1)
    first_gaps = (firsts + gaps.argmax(axis=1))[gaps.any(axis=1)]
    kept = np.concatenate([[0, len(rows) - 1], firsts + lowest, firsts + highest, first_gaps])
    return np.asarray(rows[np.unique(kept)])


def line(points: Cells) -> str:
    return "".join(map(_stroke, _runs(_thinned(points))))


def area(points: Cells) -> str:
    return "".join(_stroke(run) + "z" for run in _runs(points))


def band(rows: Cells) -> str:
    """From rows of x and two y."""
    return "".join(area(np.vstack([run[:, :2], run[::-1, ::2]])) for run in _runs(_thinned(rows)))


def dots(points: Cells) -> str:
    """Those that would cover each other are drawn once, so a stray one is never dropped."""
    points, cell = points[((points >= 0) & (points <= GRID)).all(axis=1)], DOT_CELLS
    while len(kept := np.unique(points // cell @ (GRID + 1, 1), return_index=True)[1]) > MOST_DOTS:
        points, cell = points[kept], 2 * cell
    return "".join(f"M{x} {y}h0" for x, y in points[kept].astype(int).tolist())


def boxes(corners: Cells) -> str:
    """From rows of two x and two y. However brief, a box is a cell wide."""
    corners = corners[~np.isnan(corners).any(axis=1)].clip(-1, GRID + 1).astype(int)
    rows = np.unique(np.hstack([np.sort(corners[:, :2]), np.sort(corners[:, 2:])]), axis=0).tolist()
    return "".join(
        f"M{left} {top}H{max(right, left + 1)}V{bottom}H{left}z" for left, right, top, bottom in rows
    )
