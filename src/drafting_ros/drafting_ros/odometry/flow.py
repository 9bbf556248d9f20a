"""The camera's step between two pictures: the scenery shows its turn, and the road its travel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from drafting_ros.axes import road_axes, roll_deg, tilt_and_yaw_deg
from drafting_ros.odometry.epipolar import Matches, fit_travel, fit_turn, turned
from drafting_ros.odometry.points import WorkingView, followed
from drafting_ros.odometry.surface import Slide, Surface
from sport_core.boxes import Box
from sport_core.camera import Camera, Floats
from sport_core.pictures import Pixels

GRID = (16, 8)
LOWEST_SCENERY_SLOPE = -0.08  # the road nearer than that deforms too much to be followed in the picture
FLOW_SIGMA_PX, DEFORMATION = 0.15, 0.012  # in the working picture, and of a patch's flow
FEWEST_POINTS = 20
WORST_FOCUS_DEG = 0.5  # at walking pace the errors are biased, and averaging does not cure them


@dataclass(frozen=True)
class Step:
    """In the optical axes of the second picture."""

    turn_rad: Floats
    back: Floats | None = None
    """The unit ray along the line of travel; None where the camera stood still."""
    sigma_deg: float = 0.0
    receding: bool = True
    """False for a camera that faces the way it goes."""
    slide: Slide | None = None


class Flow:
    def __init__(self, camera: Camera, height_m: float) -> None:
        self.view, self._height_m = WorkingView(camera), height_m
        self._surface = Surface(self.view)

    def between(self, before: Pixels, after: Pixels, riders: Sequence[Box], axes: Floats) -> Step | None:
        """Of two working pictures. `axes` are the road's in the first. None where they give no hold."""
        scenery = self._scenery(before, after, riders, axes)
        if len(scenery.sigma) < FEWEST_POINTS:
            return None
        turn_rad, explained = fit_turn(scenery)
        distant = explained > 0.8
        if not distant:
            turn_rad = fit_travel(scenery, np.zeros(3), axes[0], (30, 8, 3, 1)).turn_rad

        # The travel is along the road, which the turn has left where it was.
        turn = turned(turn_rad)
        tilt_deg, yaw_deg = tilt_and_yaw_deg(turned(turn_rad / 2) @ axes[0])
        lean_deg = roll_deg(turn @ axes[2], tilt_deg, yaw_deg)
        axes = road_axes(tilt_deg, yaw_deg, lean_deg)
        height_m = self._height_m * math.cos(math.radians(lean_deg))
        slide = self._surface.slide(before, after, (axes @ turn, axes), height_m, riders, distant)
        if slide and not slide.length_m:
            return Step(turn_rad, slide=slide)
        matches = scenery.joined(slide.matches) if slide else scenery
        fit = fit_travel(matches, turn_rad, axes[0], (8, 3, 1, 1))

        direction = -1 if slide else np.sign(np.nansum(np.sign(fit.travel)))
        moving = direction * fit.travel > 5
        left = matches.after[:, 0] < fit.back[0] / fit.back[2]
        # Passing traffic moves a part of the picture; riding moves most of it, on both sides.
        both_sides = min(np.count_nonzero(moving & left), np.count_nonzero(moving & ~left)) >= 4
        riding = both_sides and np.count_nonzero(moving) >= (
            10 if slide else max(FEWEST_POINTS, 0.35 * len(left))
        )
        if riding and fit.back[2] > 0.75 and fit.sigma_deg < WORST_FOCUS_DEG:
            return Step(fit.turn_rad, fit.back, fit.sigma_deg, bool(direction < 0), slide)
        return None

    def _scenery(self, before: Pixels, after: Pixels, riders: Sequence[Box], axes: Floats) -> Matches:
        view, back = self.view, axes[0]
        width_px, height_px = view.size
        lowest_px = view.pixels(back[:2] / back[2] - (0, LOWEST_SCENERY_SLOPE))[0, 1]
        rows_px = min(max(lowest_px, height_px / 4), height_px - 8) * np.linspace(1, 0.08, GRID[1])
        grid = np.stack(np.meshgrid((np.arange(GRID[0]) + 0.5) * width_px / GRID[0], rows_px), -1).reshape(
            -1, 2
        )
        bottom = round(min(rows_px[0] + height_px / 8, height_px))
        start, end = followed(
            _detail(before[:bottom]), _detail(after[:bottom]), grid[view.clear(grid, riders)], 3
        )
        sigma_px = FLOW_SIGMA_PX + DEFORMATION * np.hypot(*(end - start).T)
        return Matches(view.rays(start), view.rays(end), sigma_px / view.focal_px)


def _detail(picture: Pixels) -> Pixels:
    """Without the brightness, which shade and exposure change."""
    return np.asarray(cv2.addWeighted(picture, 2, cv2.blur(picture, (25, 25)), -2, 128))
