"""What a VLP-16 would see of a scenario: the road, the riders, hedges and posts."""

import math
from collections.abc import Iterator

import numba
import numpy as np
from scipy.spatial.transform import Rotation

from drafting_ros.lidar.scans import Scan
from drafting_ros.simulation.renderer import Renderer, Wobble
from drafting_ros.simulation.scenario import Lidar
from sport_core.camera import Floats
from sport_core.clock import to_ns

PERIOD_S, COLUMNS = 0.1, 1800
ELEVATIONS_RAD = np.radians(np.arange(-15, 16, 2))
RANGE_SIGMA_M, HALF_BEAM_RAD, REACH_M, LOST_SHARE = 0.015, 0.001, (0.5, 100), 0.03
SOLID_RADIUS_M = 0.005  # a spoke returns nothing
HEDGE_M, HEDGE_TOP_M, POST_M, POST_EVERY_M = 9.0, 3.0, 5.5, 17.0
FIRST_STAMP_S = 1000.0


@numba.njit(cache=True, fastmath=True)
def _cast(rays: Floats, capsules: Floats, ranges_m: Floats) -> None:
    """Shorten each ray from the origin to the nearest capsule that it meets."""
    for ray in range(len(rays)):
        x, y, z = rays[ray]
        for c in capsules:
            ax, ay, az = c[3] - c[0], c[4] - c[1], c[5] - c[2]
            start, along = c[0] * x + c[1] * y + c[2] * z, ax * x + ay * y + az * z
            across = ax * ax + ay * ay + az * az - along * along
            share = min(max((start * along - c[0] * ax - c[1] * ay - c[2] * az) / (across + 1e-12), 0.0), 1.0)
            range_m = start + share * along
            missed = (
                (c[0] + share * ax) ** 2 + (c[1] + share * ay) ** 2 + (c[2] + share * az) ** 2 - range_m**2
            )
            radius_m = c[6] + share * (c[7] - c[6])
            if range_m > 0 and missed < (radius_m + HALF_BEAM_RAD * range_m) ** 2:
                ranges_m[ray] = min(ranges_m[ray], range_m - math.sqrt(max(radius_m**2 - missed, 0.0)))


class Scanner:
    def __init__(self, renderer: Renderer, lidar: Lidar) -> None:
        self._renderer, self._lidar, self._scenario = renderer, lidar, renderer.scenario
        self._random = np.random.default_rng([self._scenario.seed, 4])
        self._sways = [Wobble(self._random, 0.1, 1.5) for _ in range(3)]
        self._drift = Wobble(self._random, 0.03, 0.2)
        self._times_s = np.repeat(np.arange(COLUMNS) * PERIOD_S / COLUMNS, len(ELEVATIONS_RAD))
        turned, raised = -math.tau * self._times_s / PERIOD_S, np.tile(ELEVATIONS_RAD, COLUMNS)
        self._rays = np.column_stack(
            [np.cos(turned) * np.cos(raised), np.sin(turned) * np.cos(raised), np.sin(raised)]
        )

    def __iter__(self) -> Iterator[Scan]:
        return map(self.scan, np.arange(self._lidar.late_s, self._scenario.duration_s, PERIOD_S).tolist())

    def _pose(self, time_s: float) -> tuple[Floats, Floats]:
        """The sensor's place in road axes, and the turn from its axes to those."""
        place_m, scenario = (0.0, 0.0), self._scenario
        if self._lidar.place == "beside":
            gap_m = scenario.actors[0].place_m(time_s)[0] if scenario.actors else 0
            place_m = gap_m / 2 + 0.8 - scenario.offset_m + self._drift(time_s), self._lidar.lateral_m
        ground_m, heading_rad = self._renderer.road.line(time_s).place(*place_m)
        roll, pitch, yaw = (
            math.radians(deg) * s(time_s) for deg, s in zip((1, 0.3, 0.5), self._sways, strict=True)
        )
        # The sensor's x is ahead and the road's is back; y is to the rider's left in both.
        turn = Rotation.from_euler("xyz", [roll, pitch, yaw - heading_rad]).as_matrix()
        return ground_m + (0, 0, self._lidar.height_m), np.diag([-1, 1, 1]) @ turn

    def _things(self, time_s: float) -> list[Floats]:
        """In road axes."""
        scenario, line = self._scenario, self._renderer.road.line(time_s)
        things = self._renderer.bodies(time_s, with_leader=self._lidar.place == "beside")
        for back_m in scenario.speed_m_s * time_s % POST_EVERY_M + POST_EVERY_M * np.arange(-1, 2):
            foot_m = line.place(max(back_m, -9.5), POST_M)[0] - (max(-9.5 - back_m, 0), 0, 0)
            things.append(np.array([[*foot_m, *(foot_m + (0, 0, 1.6)), 0.15, 0.15]]))
        return things

    def scan(self, start_s: float) -> Scan:
        sensor_m, turn = self._pose(start_s + PERIOD_S / 2)
        rays, line = self._rays @ turn.T, self._renderer.road.line(start_s)
        ranges_m, road_m = np.full(len(rays), np.inf), np.full(len(rays), sensor_m[2] - self._lidar.height_m)
        for _ in range(3):  # the road's height where each ray comes down
            ranges_m = (sensor_m[2] - road_m) / np.maximum(-rays[:, 2], 1e-6)
            road_m = np.interp(
                sensor_m[0] + np.minimum(ranges_m, REACH_M[1]) * rays[:, 0], line.x_m, line.z_m
            )
        hedge_m = (HEDGE_M - sensor_m[1] * np.sign(rays[:, 1])) / np.maximum(np.abs(rays[:, 1]), 1e-6)
        ranges_m = np.where(
            sensor_m[2] + hedge_m * rays[:, 2] < HEDGE_TOP_M, np.minimum(ranges_m, hedge_m), ranges_m
        )

        # Each thing is met where it is when the beam comes round to it.
        (first_m, _), (last_m, _) = self._pose(start_s), self._pose(start_s + PERIOD_S)
        for before, after in zip(self._things(start_s), self._things(start_s + PERIOD_S), strict=True):
            middle_m = before[:, :3].mean(axis=0) - first_m
            facing = np.flatnonzero(rays @ middle_m > math.sqrt(max(float(middle_m @ middle_m) - 1.3**2, 0)))
            for swept in (
                np.split(facing, np.flatnonzero(np.diff(facing) > len(rays) / 2) + 1) if len(facing) else ()
            ):
                share = self._times_s[swept].mean() / PERIOD_S
                capsules = before[:, :8] + share * np.clip(after[:, :8] - before[:, :8], -4, 4)
                capsules[:, :6] -= np.tile(first_m + share * (last_m - first_m), 2)
                met_m = ranges_m[swept]
                _cast(rays[swept], capsules[capsules[:, 6] > SOLID_RADIUS_M], met_m)
                ranges_m[swept] = met_m
        ranges_m += self._random.normal(0, RANGE_SIGMA_M, len(rays))
        kept = (
            (ranges_m > REACH_M[0]) & (ranges_m < REACH_M[1]) & (self._random.random(len(rays)) > LOST_SHARE)
        )
        stamp_ns = to_ns(FIRST_STAMP_S + start_s - self._lidar.late_s)
        return Scan(stamp_ns, self._rays[kept] * ranges_m[kept, None], self._times_s[kept])
