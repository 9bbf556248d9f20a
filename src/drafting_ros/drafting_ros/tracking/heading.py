"""The camera's tilt and yaw, from the point to which the scenery flows.

That point lies on the road's own horizon, so it follows a slipping mount and a steady slope
alike, and in stabilised footage it describes the picture as it is.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from drafting_ros.observations import Heading
from sport_core.boxes import Box
from sport_core.camera import Camera, Floats
from sport_core.clock import to_ns, to_s
from sport_core.pictures import Frame, Pixels, resized

INTERVAL_NS = to_ns(0.25)
SHORTEST_PAIR_NS, LONGEST_PAIR_NS = to_ns(0.025), to_ns(0.15)
WORKING_WIDTH_PX = 640
GRID = (18, 10)
FLOW_SIGMA_PX = 0.25  # in the working picture
FEWEST_MOVING = 25
SHAKE_DEG = 0.2
DRIFT_DEG_PER_ROOT_S = np.array([0.08, 0.05])  # tilt, yaw
SLIP_AFTER_OUTLIERS = 4
WORST_MEASUREMENT_DEG = 0.5  # at walking pace the errors are biased, and averaging does not cure them
WORST_USEFUL_DEG = 1.5


def flow_focus(before: Floats, after: Floats, sigma: float, start: Floats) -> tuple[Floats, float] | None:
    """The ray along which the camera moved between two sets of rays, and its standard error.

    Once the camera's small turn is taken out, every point moves straight to or from that ray.
    """
    flow = after - before
    x, y = ((before + after) / 2).T
    turning = np.stack(
        [np.column_stack([x * y, -1 - x * x, y]), np.column_stack([1 + y * y, -x * y, -x])], axis=1
    )
    focus, turn = start.copy(), np.zeros(3)
    for leniency in (16, 8, 4, 2, 2, 1, 1, 1):
        outward = np.column_stack([x, y]) - focus
        radius = np.maximum(np.hypot(*outward.T), 0.05)
        outward /= radius[:, None]
        sideways = outward[:, ::-1] * (-1, 1)
        travel = flow - turning @ turn
        along, error = (travel * outward).sum(axis=1), (travel * sideways).sum(axis=1)
        slopes = np.column_stack(
            [-sideways * (along / radius)[:, None], np.einsum("ni,nij->nj", sideways, turning)]
        )
        spread = sigma + 0.02 * np.abs(along)  # fast patches also deform
        weights = 1 / (spread**2 + (error / leniency) ** 2)
        information = slopes.T @ (slopes * weights[:, None]) + np.eye(5)
        step = np.linalg.solve(information, slopes.T @ (weights * error))
        focus, turn = focus + step[:2], turn + step[2:]
    moving = (np.abs(error) < 2 * spread) & (along * np.sign(np.median(along)) > 4 * sigma)
    sides = min(np.count_nonzero(moving & (x < focus[0])), np.count_nonzero(moving & (x > focus[0])))
    # Passing traffic moves a part of the picture; riding moves most of it, on both sides.
    if np.count_nonzero(moving) < max(FEWEST_MOVING, 0.35 * len(x)) or sides < 5 or np.abs(focus).max() > 0.8:
        return None
    return focus, math.sqrt(np.linalg.inv(information)[1, 1])


class HeadingEstimator:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._shrink = 2 ** max(math.ceil(math.log2(camera.width_px / WORKING_WIDTH_PX)), 0)
        self._size = camera.width_px // self._shrink, camera.height_px // self._shrink
        axes = [(np.arange(count) + 0.5) * side / count for count, side in zip(GRID, self._size, strict=True)]
        self._grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2).astype(np.float32)
        self._first: tuple[int, Pixels] | None = None
        self._begun_ns: int | None = None
        self._stamp_ns = 0
        self._angles_deg = np.zeros(2)
        self._variances = np.full(2, math.inf)
        self._outliers = 0

    def update(self, frame: Frame, riders: Sequence[Box]) -> Heading | None:
        """None while the camera stands still or the scenery gives no hold."""
        self._variances += DRIFT_DEG_PER_ROOT_S**2 * to_s(frame.stamp_ns - self._stamp_ns)
        self._stamp_ns = frame.stamp_ns
        if self._first is not None and frame.stamp_ns - self._first[0] >= SHORTEST_PAIR_NS:
            if frame.stamp_ns - self._first[0] <= LONGEST_PAIR_NS:
                self._measure(self._first[1], resized(frame.picture.gray, self._size), riders)
            self._first = None
        elif self._first is None and (
            self._begun_ns is None or frame.stamp_ns - self._begun_ns >= INTERVAL_NS
        ):
            self._first, self._begun_ns = (
                (frame.stamp_ns, resized(frame.picture.gray, self._size)),
                frame.stamp_ns,
            )
        sigma_deg = math.sqrt(self._variances[0])
        tilt_deg, yaw_deg = self._angles_deg.tolist()
        return Heading(tilt_deg, yaw_deg, sigma_deg) if sigma_deg < WORST_USEFUL_DEG else None

    def _measure(self, before: Pixels, after: Pixels, riders: Sequence[Box]) -> None:
        x_px, y_px = self._grid.T * self._shrink
        free = np.ones(len(self._grid), bool)
        for box in riders:
            margin_px = 8 * self._shrink
            free &= (np.abs(x_px - box.x_px) > box.width_px / 2 + margin_px) | (
                np.abs(y_px - box.y_px) > box.height_px / 2 + margin_px
            )
        start = self._grid[free]
        if len(start) < FEWEST_MOVING:
            return
        end, status, _ = cv2.calcOpticalFlowPyrLK(
            before, after, start, start.copy(), winSize=(15, 15), maxLevel=3
        )
        found = np.asarray(status, bool).ravel()
        if np.count_nonzero(found) < FEWEST_MOVING:
            return
        rays = [self._camera.rays((points[found] + 0.5) * self._shrink - 0.5) for points in (start, end)]
        tilt, yaw = np.radians(self._angles_deg)
        sigma = FLOW_SIGMA_PX * self._shrink / self._camera.fy_px
        if result := flow_focus(rays[0], rays[1], sigma, np.array([math.tan(yaw), -math.tan(tilt)])):
            (across, down), error = result
            seen_deg = np.degrees([math.atan(-down), math.atan(across / math.hypot(1, down))])
            if math.degrees(error) < WORST_MEASUREMENT_DEG:
                self._blend(seen_deg, math.degrees(error) ** 2 + SHAKE_DEG**2)

    def _blend(self, seen_deg: Floats, variance: float) -> None:
        surprise_deg = seen_deg - self._angles_deg
        outlier = surprise_deg[0] ** 2 > 9 * (self._variances[0] + variance)
        self._outliers = self._outliers + 1 if outlier else 0
        if self._outliers >= SLIP_AFTER_OUTLIERS:
            self._variances[:], self._outliers = math.inf, 0
        elif outlier:
            return
        self._variances = 1 / (1 / self._variances + 1 / variance)
        self._angles_deg += self._variances / variance * surprise_deg
