"""Small operations on arrays that several stages share."""

import numpy as np
from numpy.typing import NDArray

from ball3d_ros.views import Mask
from sport_core.camera import Floats, Indices

SUBPIXEL_BITS = 4
_CROSS = np.cross(np.eye(3), np.eye(3)[:, None]).reshape(3, 9).astype(np.float64)


def norm(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(dot(vectors, vectors)))


def dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", first, second))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(norm(vectors), 1e-12)[..., None]


def homogeneous(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


def crossing(vectors: Floats) -> Floats:
    """The matrices that take `b` to ``vector x b``."""
    return (vectors @ _CROSS).reshape(*vectors.shape, 3)


def ranges(counts: Indices) -> tuple[Indices, Indices]:
    """For ranges of these lengths laid end to end: each item's range, and its place within it."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def least_of_each(groups: Indices, costs: Floats) -> Indices:
    """The index of the cheapest item of each group, in the order of the groups."""
    order = np.lexsort((costs, groups))
    return np.asarray(order[np.diff(groups[order], prepend=groups[order[:1]] - 1) != 0])


def group_means(groups: Indices, values: Floats | Mask, count: int = 0) -> Floats:
    """Zero for an empty group."""
    return np.asarray(np.bincount(groups, values, count) / np.maximum(np.bincount(groups, None, count), 1))


def interpolated(times_s: Floats, known_s: Floats, points: Floats) -> Floats:
    return np.column_stack([np.interp(times_s, known_s, axis) for axis in points.T])


def spread(values: Floats) -> float:
    """The standard deviation about zero, were it not for outliers."""
    return float(1.4826 * np.median(np.abs(values))) if len(values) else 0.0


def evenly(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def fixed_point(pixels: Floats) -> NDArray[np.int32]:
    """As OpenCV's drawing takes them, with `shift=SUBPIXEL_BITS`."""
    return np.asarray(np.round(np.clip(pixels, -1e4, 1e4) * 2**SUBPIXEL_BITS), np.int32)


def vertex(triples: Floats) -> Floats:
    """How many steps from the middle one the parabola through each three values has its top."""
    left, top, right = triples.T
    return np.asarray(np.clip((right - left) / (2 * np.maximum(2 * top - left - right, 1e-9)), -1, 1))
