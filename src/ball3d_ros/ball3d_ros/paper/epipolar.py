"""The joint search for time offset and fundamental matrix, by the median epipolar distance."""

from dataclasses import replace

import cv2
import numpy as np

from ball3d_ros.arrays import dot, evenly, homogeneous, norm
from ball3d_ros.pairing import FEWEST_MATCHES, pose_from
from ball3d_ros.paper.image_tracks import image_spline, moving_like_a_ball
from ball3d_ros.rig import Clock, Station
from ball3d_ros.views import View
from sport_core.camera import Floats
from sport_core.errors import InputError

STEP_S, COARSE_STEPS_A_FRAME, REPEATS, MOST_POINTS = 1.65e-5, 32, 3, 600


def seek(first: View, second: View, rough_offset_s: float) -> Station:
    """The second camera, a unit from the first, whose offset is within a frame of the rough one."""
    spline, balls = image_spline(moving_like_a_ball(first), first.period_s), moving_like_a_ball(second)
    balls = balls.only(evenly(len(balls.times_s), MOST_POINTS))
    random, focal_px = np.random.default_rng(0), first.camera.fx_px

    def attempt(offset_s: float) -> tuple[float, float, Floats, Floats, Floats]:
        pixels = spline(balls.times_s + offset_s)
        both = np.isfinite(pixels[:, 0])
        if both.sum() < FEWEST_MATCHES:
            raise InputError(
                second.name, f"the five-point filter leaves too little in common with {first.name}"
            )
        here, there = (
            focal_px * first.camera.rays(pixels[both]),
            focal_px * second.camera.rays(balls.pixels[both]),
        )
        orders = (random.permutation(len(here)) for _ in range(REPEATS))
        found = (cv2.findFundamentalMat(here[o], there[o], cv2.FM_RANSAC, 1.0, 0.99, 40)[0] for o in orders)
        fundamentals = [np.eye(3) if each is None else np.asarray(each, float) for each in found]
        errors_px = [median_distance_px(each, here, there) for each in fundamentals]
        return min(errors_px), offset_s, fundamentals[int(np.argmin(errors_px))], here, there

    coarse_s = max(first.period_s, second.period_s) / COARSE_STEPS_A_FRAME
    offsets_s = rough_offset_s + coarse_s * np.arange(-COARSE_STEPS_A_FRAME, COARSE_STEPS_A_FRAME + 1)
    offset_s = min(map(attempt, offsets_s), key=lambda each: each[0])[1]
    offsets_s = offset_s + np.arange(-coarse_s, coarse_s, STEP_S)
    error_px, offset_s, fundamental, here, there = min(map(attempt, offsets_s), key=lambda each: each[0])
    scaling = np.diag([focal_px, focal_px, 1])
    pose = pose_from(scaling @ fundamental @ scaling, here / focal_px, there / focal_px)
    return replace(Station(second.camera, *pose, Clock(float(offset_s))), noise_px=max(error_px, 1.0))


def median_distance_px(fundamental: Floats, here: Floats, there: Floats) -> float:
    """The paper's equation 6."""
    lines_there, lines_here = homogeneous(here) @ fundamental.T, homogeneous(there) @ fundamental
    products = np.abs(dot(homogeneous(there), lines_there))
    return float(np.median(products / norm(lines_there[:, :2]) + products / norm(lines_here[:, :2])))
