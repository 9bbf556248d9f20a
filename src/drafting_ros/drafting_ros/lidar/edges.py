"""Where a bicycle's front edge is, given the few points that a LiDAR has of it.

At 10 m a VLP-16's rings are a wheel's radius apart, so the foremost point is seldom the edge. But a
point on a wheel lies on a circle of known size, at a known height, and no point lies outside the bicycle.
"""

import numpy as np

from drafting_ros.lidar.clusters import Cluster
from drafting_ros.ranging.fused import WHEEL_DIAMETER_M
from sport_core.camera import Floats

RADIUS_M, WHEELBASE_M = WHEEL_DIAMETER_M / 2, 1.0
LENGTH_M = WHEELBASE_M + WHEEL_DIAMETER_M
TYRE_M = 0.015  # how far inside the rim of its silhouette a beam meets a wheel
FRONT_SIGMA_M, REAR_SIGMA_M = 0.025, 0.04  # wheelbases differ
LOWEST_M, HALF_WIDTH_M = 0.08, 0.25
BODY_ABOVE_M, BODY_BEHIND_M, BODY_DEPTH_M, BODY_SIGMA_M = 0.9, 0.8, 0.28, 0.25
ON_A_WHEEL, WITHIN, STRAY = 1.5, 0.5, 0.01  # relative densities of points
MOST_INDEPENDENT = 12
AHEAD_M = np.arange(-0.2, 1.9, 0.01)


def edge_likelihood(cluster: Cluster, raised_m: Floats) -> tuple[Floats, Floats]:
    """Places along x, and the likelihood of each. The bicycle points along x."""
    x_m, y_m, _ = centroid_m = cluster.centroid_m
    edges_m = x_m + AHEAD_M
    body_m = cluster.points_m[cluster.points_m[:, 2] > BODY_ABOVE_M, 0]
    # Only the side of the body that faces the sensor is seen.
    behind_m = BODY_BEHIND_M + BODY_DEPTH_M * x_m / np.hypot(*centroid_m[:2])
    logarithm = -0.5 * ((edges_m - (body_m.min() + body_m.max()) / 2 - behind_m) / BODY_SIGMA_M) ** 2

    low_m = raised_m.compress(np.abs(raised_m[:, 1] - y_m) < HALF_WIDTH_M, axis=0)
    low_m = low_m[
        (np.abs(low_m[:, 0] - x_m) < LENGTH_M) & (low_m[:, 2] > LOWEST_M) & (low_m[:, 2] < 2 * RADIUS_M)
    ]
    # Legs and cranks return far more points than tyres, and say less.
    low_m = low_m[np.unique(np.round(low_m[:, ::2] / 0.04) @ (1000, 1), return_index=True)[1]]
    back_m, up_m = edges_m[:, None] - low_m[:, 0], low_m[:, 2] - RADIUS_M
    density = np.full(back_m.shape, STRAY)
    inside = (back_m > RADIUS_M) & (back_m < LENGTH_M - RADIUS_M)
    for outward_m, sigma_m in (
        (RADIUS_M - back_m, FRONT_SIGMA_M),
        (back_m - LENGTH_M + RADIUS_M, REAR_SIGMA_M),
    ):
        off_m = np.hypot(outward_m, up_m) - (RADIUS_M - TYRE_M)
        density += ON_A_WHEEL * (outward_m > 0) * np.exp(-0.5 * (off_m / sigma_m) ** 2)
        inside |= off_m < 0
    logarithm += np.log(density + WITHIN * inside).sum(axis=1) / max(len(low_m) / MOST_INDEPENDENT, 1)
    return edges_m, np.exp(logarithm - logarithm.max())
