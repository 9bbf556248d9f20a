"""What is believed of the motion before anything is seen."""

from dataclasses import dataclass, field, replace

import numpy as np

from ball3d_ros.arrays import crossing, norm, unit
from ball3d_ros.least_squares import GAUSSIAN, Term, alike
from ball3d_ros.rig import Similarity
from ball3d_ros.spline import Spline
from ball3d_ros.table import DRAG_PER_M, GRAVITY_M_S2, MAGNUS
from sport_core.camera import Floats, Indices

GAUSS_POINTS = (0.2113, 0.7887)
SPIN_SIGMA_RAD_S = 120.0
JOINT_SIGMA_M = 0.001
SLACK_M_S2, SLACK_OF_DRAG = 0.2, 0.05
"""How far real air departs from the model."""
AIR_SIGMAS = np.array([10, 10, 10, 0.1, 100 * MAGNUS])
"""Of gravity, drag and the usual topspin: the parameters that all arcs share."""


@dataclass(frozen=True)
class Flight:
    """Gravity, drag and a spin for each arc; arcs meet at collisions."""

    gravity_m_s2: Floats = field(default_factory=lambda: np.array([0, 0, -GRAVITY_M_S2]))
    drag_per_m: float = DRAG_PER_M
    usual_lift_per_s: float = 0.0
    """Players mostly hit topspin, which would otherwise pass for stronger gravity."""
    slack: float = 1.0
    """How many times farther than usual the flights may depart from the model."""
    settling: bool = False
    """Looser, but without heavy tails, which would let an arc bend round a misplaced collision."""

    def moved(self, change: Similarity) -> "Flight":
        return replace(
            self, gravity_m_s2=change.turn(self.gravity_m_s2), drag_per_m=self.drag_per_m / change.scale
        )

    def stepped(self, step: Floats) -> "Flight":
        lift_per_s = self.usual_lift_per_s + step[4]
        return Flight(self.gravity_m_s2 + step[:3], self.drag_per_m + step[3], lift_per_s, self.slack)

    @property
    def departure(self) -> Floats:
        return np.array([0, 0, 0, self.drag_per_m - DRAG_PER_M, self.usual_lift_per_s])

    def terms(self, path: Spline) -> list[Term]:
        return [self.aerodynamics(path), self._spins(path), _joints(path)]

    def unexplained(self, path: Spline, times_s: Floats, arcs: Indices) -> tuple[Term, Floats]:
        """The acceleration beyond gravity, drag and spin in m/s², and the velocity."""
        slots, by_velocity = path.basis(times_s, arcs, 1)
        by_acceleration = path.basis(times_s, arcs, 2)[1]
        velocities, lifts = path.combined(slots, by_velocity), path.slots[path.spin_slots[arcs]]
        speeds = np.minimum(norm(velocities), 30)[:, None]  # traced back in time, drag soon runs away
        residuals = path.combined(slots, by_acceleration) - self.gravity_m_s2
        residuals += self.drag_per_m * speeds * velocities - np.cross(lifts, velocities)
        slopes = speeds[:, :, None] * np.eye(3) + velocities[:, :, None] * unit(velocities)[:, None]
        slopes = self.drag_per_m * slopes - crossing(lifts)
        by_slots = alike(by_acceleration) + slopes[:, :, None] * by_velocity[:, None, :, None]
        return Term(residuals, slots, by_slots), velocities

    def aerodynamics(self, path: Spline) -> Term:
        times_s, arcs = path.grid(GAUSS_POINTS)
        plain, velocities = self.unexplained(path, times_s, arcs)
        speeds = norm(velocities)[:, None]
        sigmas = max(self.slack, 4 * self.settling) * np.hypot(
            SLACK_M_S2, SLACK_OF_DRAG * DRAG_PER_M * speeds**2
        )
        by_slots = np.concatenate([plain.by_slots, crossing(velocities)[:, :, None]], axis=2)
        by_air = np.zeros((len(arcs), 3, len(AIR_SIGMAS)))
        by_air[:, :, :3], by_air[:, :, 3] = -np.eye(3), speeds * velocities
        return Term(
            plain.residuals / sigmas,
            np.column_stack([plain.slots, path.spin_slots[arcs]]),
            by_slots / sigmas[:, :, None, None],
            GAUSSIAN if self.settling else 4.0,
            by_air / sigmas[:, :, None],
        )

    def _spins(self, path: Spline) -> Term:
        headings = unit(path.at(path.first_knots_s + path.steps_s * path.intervals / 2, 1))
        topspins, sigma = np.cross(headings, unit(self.gravity_m_s2)), MAGNUS * SPIN_SIGMA_RAD_S
        by_air = np.zeros((len(headings), 3, len(AIR_SIGMAS)))
        by_air[:, :, 4] = -topspins / sigma
        residuals = (path.slots[path.spin_slots] - self.usual_lift_per_s * topspins) / sigma
        by_slots = alike(np.full((len(headings), 1), 1 / sigma))
        return Term(residuals, path.spin_slots[:, None], by_slots, 10.0, by_air)


def _joints(path: Spline) -> Term:
    """Two arcs meet. Their miss along the change of velocity only moves the instant, and costs nothing."""
    before = np.flatnonzero(path.arcs.joined)
    (slots, weights), (onward, theirs) = (path.basis(path.arcs.ends_s[before], before + n) for n in (0, 1))
    kicks = unit(path.jumps(1))
    across = (np.eye(3) - kicks[:, :, None] * kicks[:, None]) / JOINT_SIGMA_M
    by_slots = across[:, :, None] * np.hstack([-weights, theirs])[:, None, :, None]
    return Term((across @ path.jumps(0)[:, :, None])[:, :, 0], np.hstack([slots, onward]), by_slots)


@dataclass(frozen=True)
class Kicked:
    """Flight whose collisions are not known yet. A heavy tail gathers each into a few short intervals."""

    flight: Flight
    leniency: float = 1.0

    def terms(self, path: Spline) -> list[Term]:
        plain, velocities = self.flight.unexplained(path, *path.grid((0.0,)))
        sigmas = self.leniency * (8 + np.minimum(norm(velocities), 15))[:, None]
        ends = self.flight.unexplained(path, path.arcs.ends_s, np.arange(len(path.arcs)))[0]
        return [
            Term(plain.residuals / sigmas, plain.slots, plain.by_slots / sigmas[:, :, None, None], 3.0),
            Term(ends.residuals / 10, ends.slots, ends.by_slots / 10, GAUSSIAN),
        ]


@dataclass(frozen=True)
class Smooth:
    """Any motion whose acceleration changes gradually."""

    jerk_sigma: float

    def moved(self, change: Similarity) -> "Smooth":
        return Smooth(self.jerk_sigma * change.scale)

    def terms(self, path: Spline) -> list[Term]:
        slots, weights = path.basis(*path.grid((0.5,)), 3)
        weights = weights / self.jerk_sigma
        return [Term(path.combined(slots, weights), slots, alike(weights))]

    def learned(self, path: Spline, draws: Floats) -> "Smooth":
        return Smooth(self.jerk_sigma * self.terms(path)[0].underrated(draws))
