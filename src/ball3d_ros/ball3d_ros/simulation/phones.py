"""Cameras around the table, and the detections that they would give."""

from dataclasses import dataclass, replace

import numpy as np

from ball3d_ros.arrays import unit
from ball3d_ros.rig import Clock, Station
from ball3d_ros.simulation.play import Rally, ball_at
from ball3d_ros.views import View
from sport_core.camera import Camera, Floats

BEARINGS_DEG, RATES_HZ = (-35, 40, 165, 215), (60.0, 50.0, 30.0, 60.0)


@dataclass(frozen=True)
class Phone:
    station: Station
    rate_hz: float

    def frames_s(self, duration_s: float) -> Floats:
        """On its own clock, from when it was started until `duration_s` on the first one's."""
        return np.arange(0, float(self.station.clock.own_s(np.array(duration_s))), 1 / self.rate_hz)

    def ball_m(self, rallies: list[Rally], own_s: Floats) -> Floats:
        """Where the ball was when the rolling shutter reached it."""
        points_m = ball_at(rallies, self.station.clock.common_s(own_s))
        if self.station.readout_s:
            pixels = self.station.project(np.nan_to_num(points_m))
            exposed_s = self.station.exposed_s(own_s, np.clip(pixels, 0, self.station.camera.size))
            points_m = ball_at(rallies, exposed_s) + 0 * points_m
        return points_m


def aimed(camera: Camera, position_m: Floats, target_m: Floats) -> Station:
    forward = unit(target_m - position_m)
    right = unit(np.cross(forward, (0, 0, 1)))
    return Station(camera, np.array([right, np.cross(forward, right), forward]), position_m)


def set_up(
    seed: int, count: int = 2, size: tuple[int, int] = (1920, 1080), lead_s: float = 8.0
) -> list[Phone]:
    """About four metres from the table. Each was started up to `lead_s` before the first."""
    random, phones = np.random.default_rng([seed, 1]), []
    for number in range(count):
        bearing, distance_m = (
            np.radians(BEARINGS_DEG[number] + random.uniform(-10, 10)),
            random.uniform(3.7, 4.5),
        )
        position_m = np.array(
            [distance_m * np.cos(bearing), distance_m * np.sin(bearing), random.uniform(1, 1.7)]
        )
        camera = replace(Camera.from_hfov(*size, random.uniform(60, 72)), calibrated=True)
        station = aimed(camera, position_m, random.normal((0, 0, 0.15), 0.1))
        clock = Clock(-random.uniform(0.2, 1) * lead_s if number else 0.0)
        phones.append(Phone(replace(station, clock=clock), RATES_HZ[number]))
    return phones


def sighted(
    rallies: list[Rally],
    phone: Phone,
    seed: int,
    noise_px: float = 0.4,
    missed: float = 0.08,
    false: float = 0.02,
) -> View:
    """False detections fall anywhere in the picture, during rallies and between them."""
    random, camera = np.random.default_rng([seed, 2]), phone.station.camera
    frames_s = phone.frames_s(rallies[-1].times_s[-1] + 0.5)
    points_m = phone.ball_m(rallies, frames_s)
    seen = np.isfinite(points_m[:, 0]) & (random.random(len(frames_s)) >= missed)
    pixels = phone.station.project(points_m[seen]) + random.normal(0, noise_px, (seen.sum(), 2))
    inside = ((pixels >= 0) & (pixels < camera.size)).all(axis=1)
    false_s = frames_s[random.random(len(frames_s)) < false]
    times_s = np.concatenate([frames_s[seen][inside], false_s])
    pixels = np.concatenate([pixels[inside], random.uniform(0, camera.size, (len(false_s), 2))])
    order = np.argsort(times_s, kind="stable")
    return View(f"phone at {phone.rate_hz:g} fps", camera, times_s[order], pixels[order])
