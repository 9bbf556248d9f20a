"""What an IMU on a scenario's camera, and a GPS on its bike, would read."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from drafting_ros.simulation.renderer import Renderer
from sport_core.clock import to_ns
from sport_core.sensors import EARTH_RADIUS_M, GRAVITY_M_S2, Fix, ImuSample, Reading

IMU_RATE_HZ = 200
GYRO_SIGMA_RAD_S, GYRO_BIAS_RAD_S, FORCE_SIGMA_M_S2, FIX_SIGMA_M = 0.003, 0.003, 0.5, 0.3
START_DEG = (50.0, 4.0)


def readings(renderer: Renderer) -> Iterator[Reading]:
    """In the order of time. The ride sets off to the north, and has a fix each second."""
    scenario, road, step_s = renderer.scenario, renderer.road, 1 / IMU_RATE_HZ
    random = np.random.default_rng([scenario.seed, 3])
    bias_rad_s, place_m = random.normal(0, GYRO_BIAS_RAD_S, 3), np.zeros(2)
    for index in range(round(scenario.duration_s * IMU_RATE_HZ) + 1):
        time_s = index * step_s
        around_s = time_s - step_s / 2, time_s + step_s / 2
        before, after = (renderer.to_road(each_s, shaken=True) for each_s in around_s)
        bent, crested = np.diff([road.turned_rad(each_s) for each_s in around_s], axis=0)[0]
        turn = after.T @ Rotation.from_rotvec([0, crested, bent]).as_matrix() @ before
        turn_rad_s = -Rotation.from_matrix(turn).as_rotvec() / step_s + random.normal(
            bias_rad_s, GYRO_SIGMA_RAD_S
        )
        heading, fall = road.turned_rad(time_s)
        force = GRAVITY_M_S2 * np.array([math.sin(fall), math.tan(road.lean_rad(time_s)), math.cos(fall)])
        force = random.normal(after.T @ force, FORCE_SIGMA_M_S2)
        yield ImuSample(to_ns(time_s), tuple(turn_rad_s.tolist()), tuple(force.tolist()))
        if index % IMU_RATE_HZ == 0:
            north_deg, east_deg = np.degrees(random.normal(place_m, FIX_SIGMA_M) / EARTH_RADIUS_M).tolist()
            east_deg /= math.cos(math.radians(START_DEG[0]))
            yield Fix(to_ns(time_s), START_DEG[0] + north_deg, START_DEG[1] + east_deg)
        place_m += scenario.speed_m_s * step_s * np.array([math.cos(heading), -math.sin(heading)])
