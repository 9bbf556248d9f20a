"""Adjusts a path to its sightings: alone, or together with the poses, clocks, shutters, lenses and air."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ball3d_ros import reprojection
from ball3d_ros.arrays import norm
from ball3d_ros.least_squares import Normal, Term
from ball3d_ros.motion import AIR_SIGMAS, Flight, Kicked, Smooth
from ball3d_ros.reprojection import DRIFT, FOCAL, LENS, OFFSET, PLACE, READOUT, STATION_SIZE, TURN, Marks
from ball3d_ros.rig import Rig, Similarity
from ball3d_ros.spline import Spline
from ball3d_ros.views import Mask, View
from sport_core.camera import Floats, Indices

AIR_SIZE = len(AIR_SIGMAS)
STATION_SIGMAS = {
    True: np.array([10] * 3 + [1e3] * 3 + [10, 1e-3, 0.015, 0.01, 0.005, 0.01, 0.01, 0.03, 0.03]),
    False: np.array([10] * 3 + [1e3] * 3 + [10, 1e-3, 0.015, 0.25, 1e-4, 0.02, 0.02, 0.1, 0.1]),
}
"""Of each parameter before anything is seen, by whether the camera was calibrated."""
INDEPENDENT_SIGHTINGS = 100
"""Real errors repeat from frame to frame, so no more than this many may outvote a lens's calibration."""
WORTHWHILE_GAIN, SHUTTER_GAIN = 0.005, 0.015
"""The share of the misfit that further parameters have to explain. Shutters easily mimic a poor lens."""


@dataclass(frozen=True)
class Estimate:
    rig: Rig
    motion: Flight | Kicked | Smooth
    path: Spline
    sightings: list[View]
    """Of each view, the candidates that are taken for the ball."""

    @property
    def model(self) -> Flight | Smooth:
        return self.motion.flight if isinstance(self.motion, Kicked) else self.motion

    def terms(self, shared: bool = False) -> list[Term]:
        return self.motion.terms(self.path) + [
            reprojection.sighting_term(view, station, self.path, _first_of(n) if shared else None)
            for n, (view, station) in enumerate(zip(self.sightings, self.rig, strict=True))
            if len(view.times_s)
        ]

    def stepped(self, step: Floats) -> "Estimate":
        return replace(self, path=replace(self.path, slots=self.path.slots + step).retimed())

    def moved(self, change: Similarity) -> "Estimate":
        slots, spins = change(self.path.slots), self.path.spin_slots
        slots[spins] = self.path.slots[spins] @ change.rotation.T
        rig = [station.moved(change) for station in self.rig]
        return Estimate(rig, self.model.moved(change), replace(self.path, slots=slots), self.sightings)

    @cached_property
    def draws(self) -> Floats:
        return Normal(self.terms(), len(self.path.slots)).draws()

    def deviations(self, times_s: Floats, order: int = 0, arcs: Indices | None = None) -> Floats:
        """Errors that a derivative of the path could have, were the rig exact: `(times, 3, draws)`."""
        slots, weights = self.path.basis(
            times_s, self.path.arcs.nearest(times_s) if arcs is None else arcs, order
        )
        return np.asarray(sum(weights[:, n, None, None] * self.draws[slots[:, n]] for n in range(4)))

    def sigmas(self, times_s: Floats, order: int = 0, arcs: Indices | None = None) -> Floats:
        return np.asarray(np.sqrt((self.deviations(times_s, order, arcs) ** 2).mean(axis=2).sum(axis=1)))

    def errors_px(self) -> list[Floats]:
        pairs = zip(self.sightings, self.rig, strict=True)
        return [norm(reprojection.errors_px(view, station, self.path)) for view, station in pairs]

    def with_noise(self) -> "Estimate":
        pairs = list(zip(self.sightings, self.rig, strict=True))
        rig = [reprojection.with_noise_of(view, station, self.path) for view, station in pairs]
        # The path follows whichever camera it trusts most, which would earn that camera ever more trust.
        usual = np.median(
            [station.noise_px / view.grain_px for station, (view, _) in zip(rig, pairs, strict=True)]
        )
        floors_px = [0.7 * float(usual) * view.grain_px for view in self.sightings]
        rig = [
            replace(each, noise_px=max(each.noise_px, px)) for each, px in zip(rig, floors_px, strict=True)
        ]
        return replace(self, rig=rig)


def _first_of(station: int) -> int:
    return AIR_SIZE + station * STATION_SIZE


def fit_path(estimate: Estimate, rounds: int) -> Estimate:
    for _ in range(rounds):
        estimate = estimate.stepped(Normal(estimate.terms(), len(estimate.path.slots)).step())
    return estimate


class Adjuster:
    """Levenberg-Marquardt on everything. What the data does not call for keeps its ideal or given value."""

    def __init__(
        self,
        start: Estimate,
        marks: dict[int, Marks] | None = None,
        scope: Literal["all", "clocks", "air"] = "all",
    ) -> None:
        """`marks`, by view, fix the frame; without them the first camera and one baseline do."""
        self._marks = marks or {}
        count = len(start.rig)
        self.free = np.zeros(_first_of(count), bool)
        self._timings = [self._of(n, DRIFT) for n in range(1, count)]
        self._optics: list[Mask] = []
        if scope == "air":
            self.free[:AIR_SIZE] = True
            return
        for n in range(1, count):
            self.free |= self._of(n, OFFSET)
        if scope == "clocks":  # pressing a phone's button may well have turned it a little
            self._optics += [self._of(n, TURN) for n in range(count)]
            return
        self.free[:AIR_SIZE] = isinstance(start.motion, Flight)
        self._timings.append(np.logical_or.reduce([self._of(n, READOUT) for n in range(count)]))
        for n, view in enumerate(start.sightings):
            self.free |= self._of(n, TURN + PLACE + FOCAL * (not view.camera.calibrated))
            self._optics += [self._of(n, FOCAL), self._of(n, FOCAL + LENS)]
        if not self._marks:
            baselines = np.abs([station.position_m - start.rig[0].position_m for station in start.rig])
            farthest, axis = divmod(int(baselines.argmax()), 3)
            self.free &= ~self._of(0, TURN + PLACE) & ~self._of(farthest, [PLACE[axis]])

    def _of(self, station: int, parameters: list[int]) -> Mask:
        return np.isin(np.arange(len(self.free)), _first_of(station) + np.array(parameters))

    def _terms(self, estimate: Estimate) -> list[Term]:
        return estimate.terms(shared=True) + [
            reprojection.mark_term(marks, estimate.sightings[n], estimate.rig[n], _first_of(n))
            for n, marks in self._marks.items()
        ]

    @staticmethod
    def _prior(estimate: Estimate) -> tuple[Floats, Floats]:
        """How far each shared parameter is from what was expected, and its stiffness."""
        flight = estimate.motion if isinstance(estimate.motion, Flight) else Flight()
        departures, stiffness = [flight.departure], [AIR_SIGMAS**-2.0]
        for view, station in zip(estimate.sightings, estimate.rig, strict=True):
            departures.append(reprojection.departure(station, view.camera))
            stiffness.append(STATION_SIGMAS[view.camera.calibrated] ** -2.0)
            stiffness[-1][READOUT + FOCAL + LENS] *= max(len(view.times_s) / INDEPENDENT_SIGHTINGS, 1)
        return np.concatenate(departures), np.concatenate(stiffness)

    def _cost(self, estimate: Estimate, terms: list[Term]) -> float:
        departures, stiffness = self._prior(estimate)
        return sum(term.cost for term in terms) + float(stiffness @ departures**2)

    def _system(
        self, estimate: Estimate, terms: list[Term], damping: float = 0
    ) -> tuple[Normal, Floats, Floats]:
        normal = Normal(terms, len(estimate.path.slots), len(self.free), damping * 1e-3)
        (matrix, gradient), (departures, stiffness) = normal.reduced, self._prior(estimate)
        matrix = matrix + np.diag(stiffness + damping * np.abs(np.diag(matrix)))
        return normal, matrix, gradient + stiffness * departures

    @staticmethod
    def _step(matrix: Floats, gradient: Floats, free: Mask) -> Floats:
        step = np.zeros(len(free))
        step[free] = -np.linalg.solve(matrix[np.ix_(free, free)], gradient[free])
        return step

    @staticmethod
    def _stepped(estimate: Estimate, normal: Normal, step: Floats) -> Estimate:
        steps = step[AIR_SIZE:].reshape(-1, STATION_SIZE)
        rig = [reprojection.stepped(station, own) for station, own in zip(estimate.rig, steps, strict=True)]
        motion = estimate.motion.stepped(step) if isinstance(estimate.motion, Flight) else estimate.motion
        return replace(estimate, rig=rig, motion=motion).stepped(normal.step(step))

    def adjust(self, estimate: Estimate, rounds: int) -> Estimate:
        terms = self._terms(estimate)
        cost, damping = self._cost(estimate, terms), 0.0
        for _ in range(rounds):
            normal, matrix, gradient = self._system(estimate, terms, damping)
            trial = self._stepped(estimate, normal, self._step(matrix, gradient, self.free))
            trial_terms = self._terms(trial)
            gain = cost - self._cost(trial, trial_terms)
            if gain > 0:
                estimate, terms, cost, damping = trial, trial_terms, cost - gain, damping / 10
            else:
                damping = max(30 * damping, 1e-5)
            if abs(gain) < 2e-4 * cost:
                break
        return estimate

    def choose(self, estimate: Estimate) -> Estimate:
        """Frees each optional group that a score test calls for, and returns the others to their ideal."""
        terms = self._terms(estimate)
        normal, matrix, gradient = self._system(estimate, terms)
        optional = np.logical_or.reduce(self._timings + self._optics) & ~self.free
        back = -self._prior(estimate)[0] * optional
        gradient = gradient + matrix @ back
        rows = 2 * sum(len(view.times_s) for view in estimate.sightings)

        def gain(free: Mask) -> float:
            return float(-gradient @ self._step(matrix, gradient, free))

        def merit(group: Mask, without: Mask) -> float:
            shutters = bool(group[_first_of(0) + READOUT[0]])
            needed = max(
                10 + 4 * int(np.sum(group & ~without)), (SHUTTER_GAIN if shutters else WORTHWHILE_GAIN) * rows
            )
            return float((gain(without | group) - gain(without)) / needed)

        while waiting := [group for group in self._timings + self._optics if (group & ~self.free).any()]:
            best = max(waiting, key=lambda group: merit(group, self.free))
            if merit(best, self.free) < 1:
                break
            self.free = self.free | best
        for group in self._timings:  # one that was freed early may have stood in for a lens
            if (self.free & optional)[group].all() and merit(group, self.free & ~group) < 1:
                self.free = self.free & ~group
        if not back[~self.free].any():
            return estimate
        return self._stepped(estimate, normal, back + self._step(matrix, gradient, self.free))

    def sigmas(self, estimate: Estimate) -> tuple[Floats, Floats]:
        """Of the air's parameters and of each station's; zero for those that are held."""
        matrix = self._system(estimate, self._terms(estimate))[1]
        sigmas = np.zeros(len(self.free))
        sigmas[self.free] = np.sqrt(np.abs(np.diag(np.linalg.inv(matrix[np.ix_(self.free, self.free)]))))
        return sigmas[:AIR_SIZE], sigmas[AIR_SIZE:].reshape(-1, STATION_SIZE)
