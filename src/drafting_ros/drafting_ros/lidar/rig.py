"""Follows the cyclists in a LiDAR's scans, and measures from front edge to front edge."""

import math
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.transform import Rotation

from drafting_ros.lidar.clusters import Cluster, find_clusters
from drafting_ros.lidar.edges import BODY_BEHIND_M, edge_likelihood
from drafting_ros.lidar.ground import Ground, find_ground
from drafting_ros.lidar.scans import Scan
from drafting_ros.observations import CYCLIST, NO_BOX, Gap, Gaps
from drafting_ros.settings import LidarSettings
from sport_core.camera import Floats
from sport_core.clock import to_s
from sport_core.threads import side_by_side

OWN_BIKE_M = (1.5, 0.6)  # along and across: the bike that carries the sensor, and its rider
CORRIDOR_M, FARTHEST_M = 7.0, 28.0
GATE_M = (1.3, 0.8)
ACCELERATION_M2_S3, FIRST_SPEED_SIGMA_M_S = 1.5, 5.0
KEEPING_PACE_M_S = 4.0  # whatever stands by the road goes past faster
FEWEST_SCANS, FORGET_S, FORGET_NEW_S = 6, 3.0, 0.35
IN_LINE_M = 1.5
MODEL_SIGMA_M, LATERAL_SIGMA_M = 0.03, 0.1
NO_ROAD, NO_LEADER = "no road in the scan", "the leader is not seen"


class Place(NamedTuple):
    """Of a front edge, in level axes at the sensor: x ahead and y to the left."""

    rider: int
    x_m: float
    y_m: float
    sigma_m: float


class _Sight(NamedTuple):
    """What one scan shows by itself."""

    stamp_ns: int
    ground: Ground | None
    raised_m: Floats
    clusters: list[Cluster]


class _Cyclist:
    """A Kalman filter on the front edge, which takes the edge's likelihood as it is, with all its peaks."""

    def __init__(self, cluster: Cluster, time_s: float) -> None:
        self.rider = self.scans = 0
        self._state = np.array([cluster.centroid_m[0] + BODY_BEHIND_M, 0.0])
        self._covariance = np.diag([1.0, FIRST_SPEED_SIGMA_M_S**2])
        self._y_m, self.seen_s = float(cluster.centroid_m[1]), time_s

    def _predicted(self, time_s: float) -> tuple[Floats, Floats]:
        t = time_s - self.seen_s
        change = np.array([[1, t], [0, 1]])
        noise = ACCELERATION_M2_S3 * abs(t) * np.array([[t * t / 3, t / 2], [t / 2, 1]])
        return change @ self._state, change @ self._covariance @ change.T + noise

    def place(self, time_s: float) -> Place:
        state, covariance = self._predicted(time_s)
        return Place(self.rider, float(state[0]), self._y_m, math.sqrt(covariance[0, 0]))

    def mismatch(self, cluster: Cluster, time_s: float) -> float:
        place = self.place(time_s)
        apart_m = cluster.centroid_m[:2] - (place.x_m - BODY_BEHIND_M, place.y_m)
        return float(np.linalg.norm(apart_m / (GATE_M[0] + min(place.sigma_m, 1), GATE_M[1])))

    def correct(self, cluster: Cluster, raised_m: Floats, time_s: float) -> None:
        state, covariance = self._predicted(time_s)
        edges_m, likelihood = edge_likelihood(cluster, raised_m)
        weights = likelihood * (np.exp(-0.5 * (edges_m - state[0]) ** 2 / covariance[0, 0]) + 1e-6)
        edge_m = np.average(edges_m, weights=weights)
        variance = max(np.average((edges_m - edge_m) ** 2, weights=weights), 0.015**2)
        gain = covariance[0] / covariance[0, 0]
        self._state = state + gain * (edge_m - state[0])
        self._covariance = covariance + np.outer(gain, gain) * (variance - covariance[0, 0])
        self._y_m, self.seen_s, self.scans = float(cluster.centroid_m[1]), time_s, self.scans + 1

    @property
    def keeps_pace(self) -> bool:
        return self.scans >= FEWEST_SCANS and abs(self._state[1]) < KEEPING_PACE_M_S


class Rig:
    """Stamps must increase. Beside the bikes, the leader is the foremost cyclist who is followed."""

    def __init__(self, settings: LidarSettings, offset_m: float = 0.0) -> None:
        """`offset_m` turns a distance into a range from the leader's camera."""
        self._settings, self._offset_m = settings, offset_m
        self.to_forward = Rotation.from_euler("z", settings.lidar_yaw_deg, degrees=True).as_matrix()
        self._cyclists: list[_Cyclist] = []
        self._followed: _Cyclist | None = None
        self._names, self._frames = count(1), count()
        self._zero_ns: int | None = None
        self.ground: Ground | None = None
        self.leader: Place | None = None
        """These two are of the last scan."""

    def update(self, scan: Scan) -> Gaps:
        return self._conclude(self._look(scan))

    def run(self, scans: Iterable[Scan]) -> Iterator[Gaps]:
        """`update` for each scan, with several looked at side by side."""
        return map(self._conclude, side_by_side(self._look, scans))

    def _look(self, scan: Scan) -> _Sight:
        near = np.abs(scan.points_m) < FARTHEST_M
        kept = near[:, 0] & near[:, 1] & near[:, 2]  # several times as fast as all(axis=1)
        points_m, times_s = scan.points_m.compress(kept, axis=0) @ self.to_forward.T, scan.times_s[kept]
        if not (ground := find_ground(points_m)):
            return _Sight(scan.stamp_ns, None, points_m[:0], [])
        along_m, across_m = np.abs(points_m[:, 0]), np.abs(points_m[:, 1])
        kept = ((along_m > OWN_BIKE_M[0]) | (across_m > OWN_BIKE_M[1])) & (across_m < CORRIDOR_M)
        raised_m = ground.raised(points_m.compress(kept, axis=0))
        return _Sight(scan.stamp_ns, ground, raised_m, find_clusters(raised_m, times_s[kept]))

    def _conclude(self, sight: _Sight) -> Gaps:
        self._zero_ns = sight.stamp_ns if self._zero_ns is None else self._zero_ns
        now_s = to_s(sight.stamp_ns - self._zero_ns)
        self._cyclists = [
            c for c in self._cyclists if now_s - c.seen_s < (FORGET_S if c.rider else FORGET_NEW_S)
        ]
        self.ground, seen = sight.ground, self._follow(sight.raised_m, sight.clusters, now_s)
        places = [cyclist.place(now_s) for cyclist in seen]
        self.leader = leader = self._find_leader(seen, places)
        gaps = tuple(self._gap(leader, place) for place in places if leader and place.x_m < leader.x_m)
        fault = NO_ROAD if not self.ground else "" if leader else NO_LEADER
        return Gaps(sight.stamp_ns, next(self._frames), fault, gaps)

    def _follow(self, raised_m: Floats, clusters: list[Cluster], now_s: float) -> list[_Cyclist]:
        """Returns those of this scan that have proved to be riding along."""
        known = list(self._cyclists)
        mismatch = np.array([c.mismatch(k, now_s + k.time_s) for c in known for k in clusters])
        mismatch = mismatch.reshape(len(known), len(clusters))
        costs = np.where(mismatch < 1, mismatch + np.reshape([not c.rider for c in known], (-1, 1)), 3)
        owners = {
            k: known[c] for c, k in zip(*linear_sum_assignment(costs), strict=True) if mismatch[c, k] < 1
        }
        for index, cluster in enumerate(clusters):
            if index not in owners and not (mismatch[:, index] < 0.7).any():  # else a part of somebody
                self._cyclists.append(owners.setdefault(index, _Cyclist(cluster, now_s + cluster.time_s)))
            if cyclist := owners.get(index):
                cyclist.correct(cluster, raised_m, now_s + cluster.time_s)
                if not cyclist.rider and cyclist.keeps_pace:
                    cyclist.rider = next(self._names)
        return [cyclist for cyclist in owners.values() if cyclist.rider]

    def _find_leader(self, seen: list[_Cyclist], places: list[Place]) -> Place | None:
        if self._settings.lidar_place == "leader":
            return Place(0, self._settings.lidar_offset_m, 0.0, 0.0)
        if self._followed not in self._cyclists:
            leading = [
                p for p in places if any(o.x_m < p.x_m and abs(o.y_m - p.y_m) < IN_LINE_M for o in places)
            ]
            self._followed = seen[places.index(max(leading, key=lambda p: p.x_m))] if leading else None
        return places[seen.index(self._followed)] if self._followed in seen else None

    def _gap(self, leader: Place, follower: Place) -> Gap:
        distance_m, sigma_m = (
            leader.x_m - follower.x_m,
            math.hypot(leader.sigma_m, follower.sigma_m, MODEL_SIGMA_M),
        )
        metres = distance_m - self._offset_m, follower.y_m - leader.y_m, distance_m
        return Gap(follower.rider, CYCLIST, NO_BOX, *metres, sigma_m, LATERAL_SIGMA_M, MODEL_SIGMA_M)
