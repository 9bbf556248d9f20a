"""The joint search for time offset and fundamental matrix, by the median epipolar distance."""

from dataclasses import replace

import cv2
import numpy as np

from ball3d_ros.arrays import dot, evenly, homogeneous, norm
from ball3d_ros.pairing import FEWEST_MATCHES, pose_from
from ball3d_ros.paper.image_tracks import image_spline, moving_like_a_ball
from ball3d_ros.rig import Clock, Station, triangulate
from ball3d_ros.views import View
from sport_core.camera import Floats
from sport_core.errors import InputError

STEP_S, COARSE_STEPS_A_FRAME, REPEATS, MOST_POINTS = 1.65e-5, 32, 3, 600
FINAL_REPEATS, DRAWN = 200, 60


def seek(first: View, second: View, rough_offset_s: float) -> Station:
    """The second camera, a unit from the first, whose offset is within a frame of the rough one."""
    spline, balls = image_spline(moving_like_a_ball(first), first.period_s), moving_like_a_ball(second)
    balls = balls.only(evenly(len(balls.times_s), MOST_POINTS))
    random, focal_px = np.random.default_rng(0), first.camera.fx_px

    def corresponding(offset_s: float) -> tuple[Floats, Floats]:
        pixels = spline(balls.times_s + offset_s)
        both = np.isfinite(pixels[:, 0])
        if both.sum() < FEWEST_MATCHES:
            raise InputError(
                second.name, f"the five-point filter leaves too little in common with {first.name}"
            )
        return pixels[both], balls.pixels[both]

    def undistorted(pixels: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        return focal_px * first.camera.rays(pixels[0]), focal_px * second.camera.rays(pixels[1])

    def error_px(offset_s: float) -> float:
        here, there = undistorted(corresponding(offset_s))
        return min(median_distance_px(_fundamental(here, there, random), here, there) for _ in range(REPEATS))

    coarse_s = max(first.period_s, second.period_s) / COARSE_STEPS_A_FRAME
    offset_s = min(
        rough_offset_s + coarse_s * np.arange(-COARSE_STEPS_A_FRAME, COARSE_STEPS_A_FRAME + 1), key=error_px
    )
    offset_s = min(offset_s + np.arange(-coarse_s, coarse_s, STEP_S), key=error_px)
    pixels, scaling, stations = corresponding(offset_s), np.diag([focal_px, focal_px, 1]), []
    here, there = undistorted(pixels)
    for _ in range(FINAL_REPEATS):
        pose = pose_from(
            scaling @ _fundamental(here, there, random) @ scaling, here / focal_px, there / focal_px
        )
        station = Station(second.camera, *pose, Clock(float(offset_s)))
        misses_px = triangulate(Station(first.camera), pixels[0], station, pixels[1])[1]
        stations.append(replace(station, noise_px=float(np.median(misses_px)) + 0.3))
    return min(stations, key=lambda station: station.noise_px)


def _fundamental(here: Floats, there: Floats, random: np.random.Generator) -> Floats:
    """RANSAC, then the eight-point algorithm on a random share of its inliers."""
    order = random.permutation(len(here))
    agree = cv2.findFundamentalMat(here[order], there[order], cv2.FM_RANSAC, 1.5, 0.99, 200)[1]
    drawn = order[:0] if agree is None else order[agree[:, 0] > 0][:DRAWN]
    fitted = cv2.findFundamentalMat(here[drawn], there[drawn], cv2.FM_8POINT)[0] if len(drawn) >= 8 else None
    return np.eye(3) if fitted is None else np.asarray(fitted, float)


def median_distance_px(fundamental: Floats, here: Floats, there: Floats) -> float:
    """The paper's equation 6."""
    lines_there, lines_here = homogeneous(here) @ fundamental.T, homogeneous(there) @ fundamental
    products = np.abs(dot(homogeneous(there), lines_there))
    return float(np.median(products / norm(lines_there[:, :2]) + products / norm(lines_here[:, :2])))
