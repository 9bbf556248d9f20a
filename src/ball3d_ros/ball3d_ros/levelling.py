"""The table's frame from the ball alone: up and scale from gravity, the surface and net from bounces."""

import numpy as np

from ball3d_ros.arrays import dot, evenly, homogeneous, norm, unit
from ball3d_ros.matching import Cloud
from ball3d_ros.rig import Rig, Similarity
from ball3d_ros.spline import Spline
from ball3d_ros.table import BALL_RADIUS_M, GRAVITY_M_S2
from sport_core.camera import Floats

PLAY_RADIUS_M, ATTENTION_RAD = 1.2, 0.35
SURFACE_M, TILT_SIGMA = 0.04, 0.02


def rough_frame(cloud: Cloud, rig: Rig) -> Similarity | None:
    """Good to a fifth in scale. None where nothing falls."""
    known, velocities, accelerations = cloud.rates
    if known.sum() < 15:
        return None
    fast = norm(velocities) >= 0.4 * np.percentile(norm(velocities), 90)  # hands and feet are slower
    gravity = _gravity(velocities[fast], accelerations[fast])
    if np.mean(accelerations[fast] @ gravity > 0.3 * gravity @ gravity) < 0.6:
        return None
    upright = upright_frame(gravity)
    points = cloud.points[known][fast]
    attention = _attention(points, rig)
    points, velocities = upright(points), upright.turn(velocities[fast])
    centre = _busiest(points, attention)
    near = norm((points - centre)[:, :2]) < 1.25 * PLAY_RADIUS_M
    centre[2] = np.percentile(points[near, 2], 2) - 0.05
    return upright.then(facing(centre, velocities[near], upright(rig[0].position_m)))


def _gravity(velocities: Floats, accelerations: Floats) -> Floats:
    drags = -norm(velocities)[:, None] * velocities
    design = np.concatenate([np.broadcast_to(np.eye(3), (len(drags), 3, 3)), drags[:, :, None]], axis=2)
    fit = np.append(np.median(accelerations, axis=0), 0.0)
    for _ in range(8):
        misses = norm(accelerations - design @ fit)
        roots = 1 / np.hypot(misses, np.median(misses) + 1e-12)
        fit = np.linalg.lstsq(
            (design * roots[:, None, None]).reshape(-1, 4),
            (accelerations * roots[:, None]).ravel(),
            rcond=None,
        )[0]
    return np.asarray(fit[:3])


def upright_frame(gravity: Floats, metric: bool = False) -> Similarity:
    """Turned so that z is up and, unless the frame is `metric` already, scaled so that things fall at g."""
    up = -unit(gravity)
    along = unit(np.cross(up, np.eye(3)[0 if abs(up[0]) < 0.9 else 2]))
    scale = 1.0 if metric else GRAVITY_M_S2 / float(norm(gravity))
    return Similarity(scale, np.array([np.cross(along, up), along, up]))


def _attention(points: Floats, rig: Rig) -> Floats:
    """Cameras are aimed at their own table, and stand nearer to it than to the next."""
    attention = np.ones(len(points))
    for station in rig:
        local = station.local(points)
        attention *= (np.exp((unit(local)[:, 2] - 1) / ATTENTION_RAD**2) / dot(local, local)) ** (
            2 / len(rig)
        )
    return attention


def _busiest(points: Floats, attention: Floats) -> Floats:
    drawn = evenly(len(points), 600)
    points, attention = points[drawn], attention[drawn]
    nearness = attention * (norm((points[:, None] - points)[..., :2]) < PLAY_RADIUS_M)
    centre = points[nearness.sum(axis=1).argmax()]
    for _ in range(3):
        centre = points[norm((points - centre)[:, :2]) < 1.5 * PLAY_RADIUS_M].mean(axis=0)
    return np.asarray(centre)


def facing(origin: Floats, velocities: Floats, first_camera: Floats) -> Similarity:
    """Turned about z so that play runs along y, with the first camera on the side of positive x."""
    headings = velocities[:, :2]
    along = np.append(np.linalg.eigh(headings.T @ headings)[1][:, 1], 0)
    across = np.cross(along, (0, 0, 1))
    side = 1 if across @ (first_camera - origin) >= 0 else -1
    return Similarity.about(origin, np.array([side * across, side * along, (0, 0, 1)]))


def rebounds(path: Spline) -> tuple[Floats, Floats]:
    """Where the ball stopped falling and carried on, off table or floor, and its velocity before."""
    before = np.flatnonzero(path.arcs.joined)
    times_s = path.arcs.ends_s[before]
    arriving, leaving = path.at(times_s, 1, before), path.at(times_s, 1, before + 1)
    bounced = (arriving[:, 2] < -0.5) & (leaving[:, 2] > 0.4) & (leaving[:, 2] < -1.3 * arriving[:, 2])
    bounced &= dot(arriving[:, :2], leaving[:, :2]) > 0
    return path.at(times_s, 0, before)[bounced], arriving[bounced]


def surface_frame(path: Spline, first_camera: Floats) -> Similarity:
    """From an upright frame in metres to one on the plane of the bounces, halfway between the two ends'."""
    points, velocities = rebounds(path)
    if not len(points):
        return Similarity()
    heights = points[evenly(len(points), 300), 2]
    # The floor is hit too, but far from where play was found.
    crowds = (np.abs(heights[:, None] - heights) < SURFACE_M).sum(axis=1) / (1 + (heights / 0.4) ** 2)
    middle = np.array([*np.median(points[:, :2], axis=0), heights[crowds.argmax()]])
    design, plane = homogeneous((points - middle)[:, :2]), np.zeros(3)
    for tolerance_m in SURFACE_M * np.array([3, 2, 1, 0.5, 0.25]):
        misses = points[:, 2] - middle[2] - design @ plane
        weighted = design.T / (tolerance_m**2 + misses**2) / (1 + (misses / (3 * tolerance_m)) ** 4)
        stiffness = np.diag([TILT_SIGMA**-2, TILT_SIGMA**-2, 1e-3])
        plane = np.linalg.solve(weighted @ design + stiffness, weighted @ (points[:, 2] - middle[2]))
    on = np.abs(points[:, 2] - middle[2] - design @ plane) < 2 * SURFACE_M
    level = upright_frame(np.array([plane[0], plane[1], -1.0]), metric=True)
    points, velocities = level(points[on]), level.turn(velocities[on])
    outward = velocities[:, 1] > 0
    origin = np.mean([np.median(points[end], axis=0) for end in (outward, ~outward) if end.any()], axis=0)
    return level.then(facing(origin - (0, 0, BALL_RADIUS_M), velocities, level(first_camera)))
