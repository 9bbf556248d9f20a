"""Films rallies: a hall that is painted once, and over it the players and a blurred ball."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from ball3d_ros.arrays import SUBPIXEL_BITS, fixed_point, interpolated, norm
from ball3d_ros.rig import Station
from ball3d_ros.simulation.phones import Phone
from ball3d_ros.simulation.play import Rally
from ball3d_ros.table import (
    BALL_RADIUS_M,
    CORNERS_M,
    HEIGHT_M,
    LENGTH_M,
    LINE_M,
    NET_HEIGHT_M,
    NET_WIDTH_M,
    WIDTH_M,
)
from sport_core.camera import Floats
from sport_core.clock import to_ns
from sport_core.pictures import BgrPicture, Frame, Pixels

Colour = tuple[int, int, int]

NEXT_TABLE_M = np.array([-3.3, 0.2, 0])
EXPOSURE_S, BLUR_STEPS, NOISE = 0.004, 9, 2.0
WHITE, BALL, TOP, SKIN, DARK = (225, 225, 225), (235, 240, 242), (125, 70, 25), (120, 150, 195), (35, 30, 30)
SHIRTS = (50, 45, 165), (60, 140, 60)
NET_OPACITY = 0.45


class _Hall:
    def __init__(self, station: Station, random: np.random.Generator, tables_m: Sequence[Floats]) -> None:
        self._station, (width, height) = station, station.camera.size
        wall = cv2.resize(
            random.uniform(70, 125, (5, 9, 1)) + random.uniform(0, 14, (5, 9, 3)), (2 * width, 2 * height)
        )
        self._large = np.asarray(wall, np.uint8)
        for x_m in np.arange(-7, 6, 0.5):
            for y_m in np.arange(-6, 6, 1.5):
                shade = int(random.integers(0, 14))
                self._flat(
                    (x_m + 0.25, y_m + 0.75, -HEIGHT_M), 0.5, 1.5, (62 + shade, 72 + shade, 125 + shade)
                )
        for centre_m in tables_m[::-1]:
            for foot_m in CORNERS_M * 0.8 + centre_m:
                self._polygon(foot_m + [(-0.03, -0.03, 0), (0.03, 0.03, 0), (0, 0, -HEIGHT_M)], DARK)
            self._flat(centre_m - (0, 0, 0.025), WIDTH_M, LENGTH_M, DARK)
            self._flat(centre_m, WIDTH_M, LENGTH_M, WHITE)
            self._flat(centre_m, WIDTH_M - 2 * LINE_M, LENGTH_M - 2 * LINE_M, TOP)
            self._flat(centre_m, 0.003, LENGTH_M, WHITE)
            without_net = self._large.copy()
            self._polygon(_net(0) + centre_m, DARK)
            cv2.addWeighted(self._large, NET_OPACITY, without_net, 1 - NET_OPACITY, 0, self._large)
            self._polygon(_net(NET_HEIGHT_M - 0.015) + centre_m, WHITE)
        self.picture: Pixels = np.asarray(
            cv2.resize(self._large, (width, height), interpolation=cv2.INTER_AREA)
        )
        self.table = np.zeros((height, width), np.uint8)
        cv2.fillConvexPoly(self.table, fixed_point(station.project(CORNERS_M)), (1,), shift=SUBPIXEL_BITS)

    def _flat(
        self, centre_m: Floats | tuple[float, ...], width_m: float, length_m: float, colour: Colour
    ) -> None:
        self._polygon(np.sign(CORNERS_M) * (width_m / 2, length_m / 2, 0) + centre_m, colour)

    def _polygon(self, points_m: Floats, colour: Colour) -> None:
        if self._station.local(points_m)[:, 2].min() > 0.3:
            outline = fixed_point(2 * self._station.project(points_m) + 0.5)
            cv2.fillConvexPoly(self._large, outline, colour, shift=SUBPIXEL_BITS)


def _net(from_m: float) -> Floats:
    sides = (-1, from_m), (1, from_m), (1, NET_HEIGHT_M), (-1, NET_HEIGHT_M)
    return np.array([(side * NET_WIDTH_M / 2, 0, height_m) for side, height_m in sides])


class _Player:
    """Swings through each of their impacts, and steps back in between."""

    def __init__(self, rallies: list[Rally], side: int) -> None:
        self.side, keys = side, [(-9.0, np.array([0, 1.8 * side, 0.1]))]
        for stroke in (s for rally in rallies for s in rally.strokes if s.position_m[1] * side > 0):
            impact_m = np.array(stroke.position_m) + (0, 0.04 * side, 0)
            keys += [(stroke.time_s + s, impact_m + (0, -1.6 * side * s, 1.2 * s)) for s in (-0.25, 0, 0.12)]
        self._keys_s, self._hands_m = np.array([key[0] for key in keys]), np.array([key[1] for key in keys])

    def limbs(self, time_s: float) -> list[tuple[Floats, Floats, float, Colour]]:
        """Each with its ends, its radius and its colour."""
        hands_m = interpolated(time_s + np.array([0, -0.3, -0.1, 0.1, 0.3]), self._keys_s, self._hands_m)
        racket_m, (x_m, y_m, _) = hands_m[0], hands_m.mean(axis=0) + self.side * np.array([0.4, 0.45, 0])
        hip_m, neck_m = np.array([x_m, y_m + 0.08 * self.side, 0.15]), np.array([x_m, y_m, 0.55])
        shirt, elbow_m = SHIRTS[self.side > 0], (neck_m + racket_m) / 2 - (0, 0, 0.1)
        legs = [(hip_m, hip_m + (apart_m, 0, -0.15 - HEIGHT_M), 0.07, DARK) for apart_m in (-0.25, 0.25)]
        arm = [(start, end, 0.04, SKIN) for start, end in pairwise([neck_m, elbow_m, racket_m])]
        head_m = neck_m + (0, 0, 0.24)
        return [
            *legs,
            (hip_m, neck_m, 0.17, shirt),
            (head_m, head_m, 0.1, SKIN),
            *arm,
            (racket_m, racket_m, 0.075, DARK),
        ]


def film(
    rallies: list[Rally], phone: Phone, duration_s: float, seed: int = 0, neighbours: Sequence[Rally] = ()
) -> Iterator[Frame]:
    """`neighbours` are played on a second table behind the first."""
    random, station = np.random.default_rng([seed, 3]), phone.station
    hall = _Hall(station, random, [np.zeros(3), *[NEXT_TABLE_M] * bool(neighbours)])
    players = [_Player(rallies, side) for side in (-1, 1)]
    width, height = station.camera.size
    grain = np.asarray(
        cv2.resize(
            random.normal(4 * NOISE, NOISE, (height, width // 2)).clip(0).astype(np.uint8),
            (width, 2 * height),
        )
    )
    grain = np.asarray(cv2.merge([grain] * 3))
    beside = [Rally(rally.times_s, rally.points_m + NEXT_TABLE_M) for rally in neighbours]
    frames_s = phone.frames_s(duration_s)
    exposed_s = (frames_s[:, None] + np.linspace(-0.5, 0.5, BLUR_STEPS) * EXPOSURE_S).ravel()
    blurs_m = [phone.ball_m(each, exposed_s).reshape(-1, BLUR_STEPS, 3) for each in (beside, rallies)]
    for own_s, other_m, ball_m in zip(frames_s, *blurs_m, strict=True):
        picture = hall.picture.copy()
        _draw_ball(picture, station, other_m)
        in_front = []
        for player in players:
            limbs = player.limbs(float(station.clock.common_s(own_s)))
            _draw_limbs(picture, station, limbs)
            if player.side * station.position_m[1] < 0:
                cv2.copyTo(hall.picture, hall.table, picture)
            ball_away_m = norm(ball_m[0] - station.position_m)
            in_front += [limb for limb in limbs if norm(limb[1] - station.position_m) < ball_away_m]
        _draw_ball(picture, station, ball_m)
        _draw_limbs(picture, station, in_front)
        top = int(random.integers(height))
        yield Frame(to_ns(own_s), BgrPicture(np.asarray(cv2.add(picture, grain[top : top + height]))))


def _draw_limbs(picture: Pixels, station: Station, limbs: list[tuple[Floats, Floats, float, Colour]]) -> None:
    ends_m = np.array([limb[:2] for limb in limbs]).reshape(-1, 3)
    ends, depths_m = (
        fixed_point(station.project(ends_m)).reshape(-1, 2, 2).tolist(),
        station.local(ends_m)[::2, 2],
    )
    for (start, end), depth_m, (_, _, radius_m, colour) in zip(ends, depths_m, limbs, strict=True):
        if depth_m > 0.5:
            thickness = max(round(2 * radius_m * station.camera.fx_px / depth_m), 1)
            cv2.line(picture, start, end, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)


def _draw_ball(picture: Pixels, station: Station, blur_m: Floats) -> None:
    if np.isnan(blur_m).any():
        return
    centres, middle_m = station.project(blur_m), blur_m[BLUR_STEPS // 2]
    radius_px = BALL_RADIUS_M * station.camera.fx_px / station.local(middle_m)[2]
    left, top = np.maximum(centres.min(axis=0) - radius_px - 2, 0).astype(int)
    right, bottom = np.minimum(centres.max(axis=0) + radius_px + 2, station.camera.size).astype(int)
    if right <= left or bottom <= top:
        return
    rows, columns = np.mgrid[top:bottom, left:right]
    distances_px = np.hypot(columns[..., None] - centres[:, 0], rows[..., None] - centres[:, 1])
    cover = np.clip(radius_px + 0.5 - distances_px, 0, 1).mean(axis=2)
    if middle_m[1] * station.position_m[1] < 0:
        mesh = np.zeros(cover.shape, np.uint8)
        cv2.fillConvexPoly(
            mesh, fixed_point(station.project(_net(0)) - (left, top)), (1,), shift=SUBPIXEL_BITS
        )
        cover *= 1 - NET_OPACITY * mesh
    patch = picture[top:bottom, left:right]
    patch[:] = patch + cover[..., None] * (np.array(BALL) - patch) + 0.5
