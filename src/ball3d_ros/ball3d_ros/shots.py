"""Shots and rallies, from a track in the table's frame."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ball3d_ros.arrays import norm, unit
from ball3d_ros.table import BALL_RADIUS_M, LENGTH_M, NET_HEIGHT_M, WIDTH_M
from sport_core.camera import Floats
from sport_core.clock import to_ns, to_s

if TYPE_CHECKING:  # a detector node needs `Shot` through the messages, and no solver
    from ball3d_ros.track import Track

SURFACE_M, EDGE_M = 0.05, 0.3
"""How far from the table a bounce may seem to be. A frame from the ball alone is this unsure of the edges."""
SLOWEST_SHOT_M_S, SHORTEST_SHOT_M, LONGEST_PAUSE_S = 1.0, 0.6, 1.0
LIFT_DOUBT = 0.2
"""The relative error of the lift coefficient, which turns a measured curve into spin."""


@dataclass(frozen=True)
class Bounce:
    time_s: float
    x_m: float
    y_m: float
    z_m: float


@dataclass(frozen=True)
class Shot:
    """None was not seen. It begins at the impact, or else when the flight was first seen."""

    stamp_ns: int
    duration_s: float
    hitter: str
    serve: bool
    impact_x_m: float | None
    impact_y_m: float | None
    impact_z_m: float | None
    speed_m_s: float
    bounce_after_s: float | None
    bounce_x_m: float | None
    bounce_y_m: float | None
    net_clearance_m: float | None
    topspin_rev_s: float | None
    topspin_sigma_rev_s: float | None
    sidespin_rev_s: float | None
    sidespin_sigma_rev_s: float | None

    @property
    def time_s(self) -> float:
        return to_s(self.stamp_ns)

    @property
    def end_s(self) -> float:
        return self.time_s + self.duration_s


class Play:
    """What happened at the start of each of a track's arcs."""

    def __init__(self, track: "Track") -> None:
        self._track, path = track, track.path
        arcs, numbers = path.arcs, np.arange(len(path.arcs))
        self._starts_m, self._ends_m = path.at(arcs.starts_s, 0, numbers), path.at(arcs.ends_s, 0, numbers)
        self._leaving = leaving = path.at(arcs.starts_s, 1, numbers)
        arriving = np.roll(path.at(arcs.ends_s, 1, numbers), 1, axis=0)
        limits_m = WIDTH_M / 2 + EDGE_M, LENGTH_M / 2 + EDGE_M, SURFACE_M
        on_table = (np.abs(self._starts_m - (0, 0, BALL_RADIUS_M)) < limits_m).all(axis=1)
        self._bounced = arcs.follows & on_table & (arriving[:, 2] < 0) & (leaving[:, 2] > 0)
        self._bounced &= norm(leaving) < 1.5 * norm(arriving) + 0.5
        self._ways = np.sign(leaving[:, 1]) * (np.abs(leaving[:, 1]) > SLOWEST_SHOT_M_S)
        self._struck = arcs.follows & ~self._bounced & (self._starts_m[:, 1] * self._ways < -0.2)
        self._struck &= arriving[:, 1] * self._ways < 0.5 * np.abs(leaving[:, 1])
        self._returned = self._struck & (arriving[:, 1] * self._ways < -SLOWEST_SHOT_M_S)

    def bounces(self) -> list[Bounce]:
        return [self._bounce(int(arc)) for arc in np.flatnonzero(self._bounced)]

    def _bounce(self, arc: int) -> Bounce:
        return Bounce(float(self._track.path.arcs.starts_s[arc]), *self._starts_m[arc].tolist())

    def shots(self) -> list[Shot]:
        arcs = self._track.path.arcs
        flights: list[list[int]] = []
        for arc, way in enumerate(self._ways):
            unbroken = flights and arcs.starts_s[arc] - arcs.ends_s[flights[-1][-1]] < LONGEST_PAUSE_S
            onward = unbroken and way == self._ways[flights[-1][0]]
            onward = onward and (self._starts_m[arc, 1] - self._ends_m[flights[-1][-1], 1]) * way > -0.2
            if self._struck[arc] or (way and not onward and not arcs.follows[arc]):
                flights.append([arc])
            elif unbroken and flights[-1][-1] == arc - 1 and (onward or self._bounced[arc]):
                flights[-1].append(arc)
        return [self._shot(flight) for flight in flights if self._toward_the_net(flight)]

    def _toward_the_net(self, flight: list[int]) -> bool:
        start_m, end_m, way = self._starts_m[flight[0]], self._ends_m[flight], self._ways[flight[0]]
        farthest_m = (end_m[:, 1] * way).max()
        reaches = start_m[1] * way < 0.5 and farthest_m > max(start_m[1] * way + SHORTEST_SHOT_M, -0.3)
        return bool(reaches and start_m[2] > -0.5 and min(abs(start_m[0]), *np.abs(end_m[:, 0])) < WIDTH_M)

    def _shot(self, flight: list[int]) -> Shot:
        first, arcs = flight[0], self._track.path.arcs
        way = self._ways[first]
        bounces = [self._bounce(arc) for arc in flight if self._bounced[arc]]
        landed = next((bounce for bounce in bounces if bounce.y_m * way > 0), None)
        x_m, y_m, z_m = self._starts_m[first].tolist() if self._struck[first] else (None, None, None)
        start_s = float(arcs.starts_s[first])
        topspin = self._spin(first, unit(np.cross((0, 0, 1), self._leaving[first])))
        sidespin = self._spin(first, np.array([0, 0, 1.0]))
        return Shot(
            stamp_ns=to_ns(start_s),
            duration_s=float(arcs.ends_s[flight[-1]]) - start_s,
            hitter="A" if way > 0 else "B",
            serve=bool(bounces and bounces[0].y_m * way < 0 and not self._returned[first]),
            impact_x_m=x_m,
            impact_y_m=y_m,
            impact_z_m=z_m,
            speed_m_s=float(norm(self._leaving[first])),
            bounce_after_s=landed.time_s - start_s if landed else None,
            bounce_x_m=landed.x_m if landed else None,
            bounce_y_m=landed.y_m if landed else None,
            net_clearance_m=self._clearance_m(flight),
            topspin_rev_s=topspin[0],
            topspin_sigma_rev_s=topspin[1],
            sidespin_rev_s=sidespin[0],
            sidespin_sigma_rev_s=sidespin[1],
        )

    def _clearance_m(self, flight: list[int]) -> float | None:
        path = self._track.path
        for arc in flight:
            if self._starts_m[arc, 1] * self._ends_m[arc, 1] < 0:
                points_m = path.at(
                    np.linspace(path.arcs.starts_s[arc], path.arcs.ends_s[arc], 50), 0, np.full(50, arc)
                )
                onward_m = points_m[:, 1] * np.sign(self._ends_m[arc, 1])
                return float(np.interp(0, onward_m, points_m[:, 2])) - BALL_RADIUS_M - NET_HEIGHT_M
        return None

    def _spin(self, arc: int, axis: Floats) -> tuple[float | None, float | None]:
        """In turns a second, and its standard deviation."""
        if self._track.spins is None:
            return None, None
        spin = float(self._track.spins.means_rad_s[arc] @ axis)
        doubt = float(np.sqrt(np.mean((axis @ self._track.spins.draws_rad_s[arc]) ** 2)))
        return spin / math.tau, math.hypot(doubt, LIFT_DOUBT * spin) / math.tau


def rallies_of(shots: list[Shot]) -> list[list[Shot]]:
    """A serve or a pause begins one. A lone shot that never lands is a ball being handed back."""
    rallies: list[list[Shot]] = []
    for shot in shots:
        if not rallies or shot.serve or shot.time_s - rallies[-1][-1].end_s > 1.5 * LONGEST_PAUSE_S:
            rallies.append([])
        rallies[-1].append(shot)
    return [
        rally for rally in rallies if len(rally) > 1 or rally[0].serve or rally[0].bounce_after_s is not None
    ]
