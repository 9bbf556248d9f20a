"""Joins the picture's flow, the IMU and the GPS into the camera's heading and the leader's speed."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from drafting_ros.axes import road_axes, roll_deg, tilt_and_yaw_deg
from drafting_ros.observations import Heading, Leader
from drafting_ros.odometry.epipolar import turned
from drafting_ros.odometry.flow import Flow, Step
from drafting_ros.odometry.instruments import Gps, Imu
from drafting_ros.odometry.trail import Trail
from drafting_ros.settings import Mount
from sport_core.boxes import Box
from sport_core.camera import Camera, Floats
from sport_core.clock import to_ns, to_s
from sport_core.pictures import Frame, Pixels

SHORTEST_STEP_NS, LONGEST_STEP_NS = to_ns(0.125), to_ns(0.26)
SPEED_MEMORY_NS = to_ns(1.5)
TYPICAL_SPEED_M_S = 10.0
SHAKE_DEG = 0.25
DRIFT_DEG_PER_ROOT_S = 0.15
TURN_SIGMA_DEG = {"picture": 0.012, "gyroscope": 0.05, "guess": SHAKE_DEG}
LONGEST_GUESS_S = 0.45
SLOPE_DEG = 2.0  # gravity's horizon against the road's
ROLL_SIGMA_DEG = {"mount": 3.0, "gravity": 1.5, "surface": 0.4}
UNSEEN_LEAN_DEG_PER_ROOT_S = 2.0


class Odometer:
    def __init__(self, camera: Camera, mount: Mount) -> None:
        self._mount = mount
        self._flow = Flow(camera, mount.camera_height_m)
        self._imu, self._gps, self._trail = Imu(), Gps(), Trail()
        self._key: tuple[int, Pixels] | None = None
        self._angles_deg, self._variance = np.array([mount.tilt_deg, 0.0]), math.inf
        self._roll_deg, self._roll_variance = 0.0, ROLL_SIGMA_DEG["mount"] ** 2
        self._rate_rad_s, self._guessed_s = np.zeros(3), math.inf
        self._speeds: deque[tuple[int, float]] = deque()
        self._heading: Heading | None = None

    def update(self, frame: Frame, riders: Sequence[Box]) -> tuple[Heading | None, Leader]:
        """No heading where nothing is known beyond the mount's tilt."""
        self._imu.add(frame.readings)
        self._gps.add(frame.readings)
        if self._key is None or frame.stamp_ns - self._key[0] >= SHORTEST_STEP_NS:
            key = frame.stamp_ns, self._flow.view.of(frame.picture)
            if self._key is not None:
                self._advance(self._key, key, riders)
            self._key, self._heading = key, self._report(frame.stamp_ns)
        elif self._heading and self._heading.shake_deg < SHAKE_DEG:
            self._heading = replace(self._heading, shake_deg=SHAKE_DEG)
        return self._heading, self._leader(frame.stamp_ns)

    def _leader(self, stamp_ns: int) -> Leader:
        while self._speeds and stamp_ns - self._speeds[0][0] > SPEED_MEMORY_NS:
            self._speeds.popleft()
        leader = self._gps.leader(stamp_ns)
        if leader.speed_m_s is None and len(self._speeds) >= 2:
            return replace(leader, speed_m_s=median(speed_m_s for _, speed_m_s in self._speeds))
        return leader

    def _axes(self, roll_deg: float) -> Floats:
        return road_axes(self._angles_deg[0], self._angles_deg[1], roll_deg)

    def _advance(self, before: tuple[int, Pixels], after: tuple[int, Pixels], riders: Sequence[Box]) -> None:
        stamp_ns, elapsed_s = after[0], to_s(after[0] - before[0])
        axes = self._axes(self._roll_deg)
        step = None
        if after[0] - before[0] <= LONGEST_STEP_NS:
            step = self._flow.between(before[1], after[1], riders, axes)
        self._variance += DRIFT_DEG_PER_ROOT_S**2 * elapsed_s
        turn_rad, source = self._turn(step, elapsed_s)
        turn = turned(turn_rad)
        back, back_sigma_deg = (
            axes[0],
            min(math.sqrt(self._variance) + SHAKE_DEG, self._mount.sigma("tilt_deg")),
        )
        if step and step.back is not None:
            back, back_sigma_deg = step.back, step.sigma_deg
            self._learn_angles(tilt_and_yaw_deg(back), step.sigma_deg)
        self._roll_deg = roll_deg(turn @ axes[2], *self._angles_deg)
        self._roll_variance += (2 * TURN_SIGMA_DEG[source]) ** 2 + (source == "guess") * (
            UNSEEN_LEAN_DEG_PER_ROOT_S**2 * elapsed_s
        )
        if step and (slide := step.slide):
            self._speeds.append((stamp_ns, slide.length_m / elapsed_s))
            self._learn_roll(slide.roll_deg, math.hypot(slide.roll_sigma_deg, ROLL_SIGMA_DEG["surface"]))

        speed_m_s = self._leader(stamp_ns).speed_m_s
        riding = (step.back is not None and step.receding) if step else speed_m_s != 0
        if riding and self._guessed_s <= LONGEST_GUESS_S and math.isfinite(self._variance):
            step_m = back * (speed_m_s or TYPICAL_SPEED_M_S) * elapsed_s
            tyre_m = -self._mount.camera_height_m * self._axes(0)[2]
            self._trail.extend(turn, step_m, tyre_m, back_sigma_deg, TURN_SIGMA_DEG[source])
        else:
            self._trail.clear()

    def _turn(self, step: Step | None, elapsed_s: float) -> tuple[Floats, str]:
        felt_rad = self._imu.turn_rad(elapsed_s, step.turn_rad if step else None)
        turn_rad = step.turn_rad if step else felt_rad
        if turn_rad is None:
            self._guessed_s += elapsed_s
            return self._rate_rad_s * elapsed_s * (self._guessed_s <= LONGEST_GUESS_S), "guess"
        self._guessed_s = 0.0
        self._rate_rad_s += (turn_rad / elapsed_s - self._rate_rad_s) * min(elapsed_s / 0.8, 1)
        return turn_rad, "picture" if step else "gyroscope"

    def _learn_angles(self, seen_deg: Floats, sigma_deg: float) -> None:
        surprise_deg, noise = seen_deg - self._angles_deg, sigma_deg**2 + SHAKE_DEG**2
        if surprise_deg[0] ** 2 > 9 * (self._variance + noise):  # the mount may have been knocked
            self._variance += noise
        self._variance = 1 / (1 / self._variance + 1 / noise)
        self._angles_deg += self._variance / noise * surprise_deg

    def _learn_roll(self, seen_deg: float, sigma_deg: float) -> None:
        total = self._roll_variance + sigma_deg**2
        surprise_deg = seen_deg - self._roll_deg
        gain = self._roll_variance / max(total, surprise_deg**2 / 4)
        self._roll_deg += gain * surprise_deg
        self._roll_variance *= 1 - gain

    def _report(self, stamp_ns: int) -> Heading | None:
        mount_deg, mount_variance = self._mount.tilt_deg, self._mount.sigma("tilt_deg") ** 2
        tilt_deg, variance = float(self._angles_deg[0]), self._variance
        upright_deg, upright_sigma_deg = 0.0, ROLL_SIGMA_DEG["mount"]
        if (up := self._imu.up(stamp_ns)) is not None:
            felt_deg = math.degrees(math.atan2(-up[2], -up[1]))
            felt_roll_deg = roll_deg(up, felt_deg, 0)
            # Farther off than any slip, the IMU's axes are not the camera's.
            if abs(felt_deg - mount_deg) < 20 and abs(felt_roll_deg) < 20:
                upright_deg, upright_sigma_deg = felt_roll_deg, ROLL_SIGMA_DEG["gravity"]
                if abs(felt_deg - mount_deg) > 2 * math.sqrt(mount_variance + SLOPE_DEG**2):
                    mount_variance = (felt_deg - mount_deg) ** 2
                gain = mount_variance / (mount_variance + SLOPE_DEG**2)
                if variance > mount_variance * (1 - gain):
                    tilt_deg, variance = (
                        mount_deg + gain * (felt_deg - mount_deg),
                        mount_variance * (1 - gain),
                    )
        if self._roll_variance >= upright_sigma_deg**2:
            self._roll_deg, self._roll_variance = upright_deg, upright_sigma_deg**2
        if variance > mount_variance:
            return None
        yaw_deg = float(self._angles_deg[1])
        path = self._trail.waypoints(road_axes(tilt_deg, yaw_deg, self._roll_deg))
        roll = self._roll_deg, math.sqrt(self._roll_variance)
        return Heading(tilt_deg, yaw_deg, math.sqrt(variance), *roll, 0.0 if path else SHAKE_DEG, path)
