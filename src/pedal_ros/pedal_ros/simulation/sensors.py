"""What a camera, a motion capture system and an IMU measure of a simulated ride."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from pedal_ros.simulation.rider import Truth
from pedal_ros.tracks import TURN, GyroTrack, MarkerTrack, Points
from sport_core.camera import Camera, Floats
from sport_core.sensors import GRAVITY_M_S2

FRAME_MARKERS_M = np.array([-0.33 - 0.05j, -0.12 - 0.3j, 0.3 - 0.25j])
AXLE_HEIGHT_M = 0.3


@dataclass(frozen=True)
class Rig:
    """The markers, the bike's faults and the camera. The defaults are a stiff crank and a perfect lens."""

    rate_hz: float = 30.0
    noise_px: float = 0.2
    off_axis_deg: float = 6.0
    offset_m: float = 0.003
    separation_m: float = 0.08
    distance_m: float = 1.5
    size_px: tuple[int, int] = (1280, 720)
    hfov_deg: float = 60.0
    side: str = "right"
    flex_mm_kn: float = 0.0
    """Along the pedal's path; along the crank it yields a third as much."""
    lens_k1: float = 0.0
    row_time_s: float = 0.0
    sway_m: float = 0.0
    frame_markers: int = 0

    @property
    def camera(self) -> Camera:
        lens = Camera.from_hfov(*self.size_px, self.hfov_deg)
        return replace(lens, distortion=(self.lens_k1, 0, 0, 0, 0), calibrated=True)


class Scene:
    """The seed of the ride also decides the directions of the offset and of the camera's error."""

    def __init__(self, truth: Truth, rig: Rig) -> None:
        self.truth, self.rig = truth, rig
        self._random = random = np.random.default_rng([truth.rider.seed, 1])
        self._offset_m = rig.offset_m * np.exp(1j * random.uniform(0, TURN))
        around = random.uniform(0, TURN)
        self._turned = Rotation.from_rotvec(
            np.radians(rig.off_axis_deg) * np.array([np.cos(around), np.sin(around), 0])
        )
        self._aim = Rotation.from_rotvec(
            random.uniform(-1, 1, 3) * np.radians(rig.hfov_deg * np.array([0.04, 0.12, 0]))
        )

    def points_m(self, time_s: Floats) -> Floats:
        """The pedal's two markers and the frame's: x to the viewer's right, y down, z away."""
        state, rig, length_m = self.truth(time_s), self.rig, self.truth.rider.bike.crank_length_m
        yield_m = rig.flex_mm_kn * 1e-6 / length_m * state.leg_torque_nm
        pivot_m = (
            -1j * np.exp(1j * state.angle_rad) * (length_m + yield_m * (1j - np.cos(state.angle_rad) / 3))
        )
        on_pedal_m = self._offset_m + np.array([-0.5, 0.5]) * rig.separation_m
        pedal_m = pivot_m[:, None] + np.exp(1j * state.pedal_rad)[:, None] * on_pedal_m
        flat_m = np.hstack([pedal_m, np.tile(FRAME_MARKERS_M[: rig.frame_markers], (len(time_s), 1))])
        rocking = rig.sway_m * np.stack([np.sin(2 * state.angle_rad + 1), np.sin(state.angle_rad)])[..., None]
        flat_m = flat_m + rocking[0] * (1 + 0.5j)
        lean_m = rocking[1] * (AXLE_HEIGHT_M - flat_m.imag) / AXLE_HEIGHT_M
        return np.stack([flat_m.real * (1 if rig.side == "right" else -1), flat_m.imag, lean_m], axis=-1)

    def pixels(self, time_s: Floats) -> Points:
        def projected(points_m: Floats) -> Points:
            seen_m = self._aim.apply(
                self._turned.apply(points_m.reshape(-1, 3)) + (0, 0, self.rig.distance_m)
            )
            pixels = self.rig.camera.pixels(seen_m[:, :2] / seen_m[:, 2:])
            return np.ascontiguousarray(pixels).view(np.complex128).reshape(points_m.shape[:-1])

        pixels = projected(self.points_m(time_s))
        for _ in range(3 * bool(self.rig.row_time_s)):
            delays_s = self.rig.row_time_s * (pixels.imag - self.rig.camera.cy_px)
            pixels = np.column_stack(
                [projected(self.points_m(time_s + delay_s))[:, n] for n, delay_s in enumerate(delays_s.T)]
            )
        return pixels

    def times_s(self, rate_hz: float | None = None) -> Floats:
        rate_hz = rate_hz or self.rig.rate_hz
        return np.arange(round(self.truth.rider.duration_s * rate_hz)) / rate_hz

    def markers(self) -> MarkerTrack:
        pixels = self.pixels(self.times_s())
        pixels = pixels + self._random.normal(0, self.rig.noise_px, (*pixels.shape, 2)) @ (1, 1j)
        return MarkerTrack(self.times_s(), pixels[:, :2], pixels[:, 2:])

    def mocap_m(self, rate_hz: float = 240, noise_m: float = 3e-4) -> tuple[Floats, Floats]:
        """Times, and the markers in a room whose z is up and in which the bike stands askew."""
        points_m = self.points_m(self.times_s(rate_hz))
        room = Rotation.from_euler("xz", [-np.pi / 2, self._random.uniform(0, TURN)]).as_matrix()
        return self.times_s(rate_hz), points_m @ room.T + self._random.normal(
            (1, 2, 0.3), noise_m, points_m.shape
        )

    def gyro(self, rate_hz: float = 100, noise_rad_s: float = 0.005, radius_m: float = 0.08) -> GyroTrack:
        """Mounted anyhow, with a bias and a scale that is 2% off."""
        time_s, random = self.times_s(rate_hz), self._random
        state = self.truth(time_s)
        force = GRAVITY_M_S2 * np.exp(-1j * state.angle_rad) - radius_m * state.rate_rad_s**2
        force = force + 1j * radius_m * np.gradient(state.rate_rad_s, time_s)
        mount = Rotation.from_quat(random.standard_normal(4))
        turn_rad_s = mount.apply(np.outer(1.02 * state.rate_rad_s, (0, 0, 1))) + random.normal(0, 0.01, 3)
        force_m_s2 = mount.apply(np.column_stack([force.real, force.imag, np.zeros(len(force))]))
        return GyroTrack(time_s, random.normal(turn_rad_s, noise_rad_s), random.normal(force_m_s2, 0.2))
