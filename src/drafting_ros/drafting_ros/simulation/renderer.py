"""Films a scenario through its calibrated camera, and says where everybody truly was."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from drafting_ros.simulation import raster
from drafting_ros.simulation.figures import Figure
from drafting_ros.simulation.road import Line, Road
from drafting_ros.simulation.scenario import Actor, Scenario, Truth
from drafting_ros.simulation.shadows import shade_map
from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.capsules import draw_capsules
from sport_core.clock import to_ns
from sport_core.pictures import BgrPicture, Frame, Pixels

# Optical axes (right, down, ahead) in road axes (back along the road, right in the picture, up).
LEVEL_CAMERA = np.array([[0.0, 0, 1], [1, 0, 0], [0, -1, 0]])
NEAREST_DRAWN_M = 0.25
FARTHEST_DRAWN_M = 150.0
GRAIN_LEVELS = 2.0
KNOCK_S = 0.2


class View(NamedTuple):
    to_road: Floats
    camera_m: Floats
    line: Line


class Wobble:
    """A smooth random signal of unit variance that can be read at any time."""

    def __init__(self, random: np.random.Generator, lowest_hz: float, highest_hz: float) -> None:
        self._rates = math.tau * np.exp(random.uniform(math.log(lowest_hz), math.log(highest_hz), 8))
        self._phases = random.uniform(0, math.tau, 8)

    def __call__(self, time_s: float) -> float:
        return float(np.sin(self._rates * time_s + self._phases).sum() / 2)


class Renderer:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.camera, self.road = scenario.camera(), Road(scenario)
        random = np.random.default_rng(scenario.seed)
        width, height = self.camera.size
        grid = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1)
        self._rays = self.camera.rays(grid).reshape(height, width, 2).astype(np.float32)
        self._texture = raster.noise_texture(random)
        self._grain = random.normal(0, GRAIN_LEVELS, (2 * height, width, 3)).round().astype(np.int8)
        self._shakes = [Wobble(random, 1.0, 12.0) for _ in range(3)]
        self._clouds = Wobble(random, 0.03, 0.3)
        self._figures = [Figure(actor, random) for actor in scenario.actors]
        self._weaves = [Wobble(random, 0.1, 0.7) for _ in scenario.actors]
        self._leader = Figure(Actor(path=[(0, 0, 0)]), random)  # of whom only the shadow shows

    def tilt_deg(self, time_s: float) -> float:
        """The mount's tilt, without the shake."""
        scenario = self.scenario
        knocked = sum(by_deg * min(max((time_s - at_s) / KNOCK_S, 0), 1) for at_s, by_deg in scenario.knocks)
        return scenario.tilt_deg + scenario.tilt_drift_deg * time_s / scenario.duration_s + knocked

    def to_road(self, time_s: float, shaken: bool) -> Floats:
        """From optical axes to road axes."""
        scenario = self.scenario
        pitch, yaw, roll = (shaken * scenario.vibration_deg * shake(time_s) for shake in self._shakes)
        angles_deg = [roll + scenario.roll_deg, -pitch - self.tilt_deg(time_s), yaw - scenario.yaw_deg]
        mount = Rotation.from_euler("zxy", angles_deg, degrees=True).as_matrix()
        return np.asarray(
            Rotation.from_euler("x", -self.road.lean_rad(time_s)).as_matrix() @ LEVEL_CAMERA @ mount
        )

    def render(self, index: int) -> tuple[Frame, list[Truth]]:
        scenario, time_s = self.scenario, index / self.scenario.rate_hz
        lean_rad = self.road.lean_rad(time_s)
        camera_m = scenario.camera_height_m * np.array([0, math.sin(lean_rad), math.cos(lean_rad)])
        view = View(self.to_road(time_s, not scenario.stabilised), camera_m, self.road.line(time_s))
        places = [self._place_m(actor, time_s) for actor in range(len(self._figures))]

        bgr = np.empty((self.camera.height_px, self.camera.width_px, 3), np.uint8)
        figures = [figure.capsules(time_s) for figure in self._figures]
        leader = [((-scenario.offset_m, 0.0), self._leader.capsules(time_s))] if scenario.sun_deg else []
        shade = shade_map([*zip(places, figures, strict=True), *leader], scenario.sun_deg)
        road = *raster.sight_tables(view.line, camera_m), scenario.speed_m_s * time_s
        look = 1 / self.camera.fx_px, self._texture, shade
        raster.draw_scenery(
            bgr, self._rays, view.to_road, camera_m, *road, self.road.turned_rad(time_s), *look
        )
        truths = self._draw_actors(bgr, places, figures, view, time_s)

        gain = 1.05 - scenario.light_change * (1 + math.tanh(2 * self._clouds(time_s))) / 2
        grain = self._grain[index * 7919 % len(bgr) :][: len(bgr)]
        return Frame(to_ns(time_s), BgrPicture(raster.develop(bgr, scenario.blur_px, gain, grain))), truths

    def _place_m(self, actor: int, time_s: float) -> tuple[float, float]:
        distance_m, lateral_m = self.scenario.actors[actor].place_m(time_s)
        return distance_m - self.scenario.offset_m, lateral_m + 0.04 * self._sway(actor, time_s)

    def _sway(self, actor: int, time_s: float) -> float:
        standing = self._figures[actor].kind in ("spectator", "parked_bicycle")
        return 0.0 if standing else self._weaves[actor](time_s)

    def _draw_actors(
        self, bgr: Pixels, places: list[tuple[float, float]], figures: list[Floats], view: View, time_s: float
    ) -> list[Truth]:
        owners = np.zeros(bgr.shape[:2], np.uint8)
        picture = Box(0, 0, *self.camera.size)
        drawn = []
        for actor in sorted(range(len(places)), key=lambda actor: -places[actor][0]):
            if not -1 < places[actor][0] < FARTHEST_DRAWN_M:
                continue
            capsules = self._project(actor, figures[actor], places[actor], view, time_s)
            if not len(capsules):
                continue
            ends, radii = capsules[:, :4].reshape(-1, 2) + 0.5, capsules[:, 4:6].reshape(-1, 1)
            box = Box(*(ends - radii).min(axis=0).tolist(), *(ends + radii).max(axis=0).tolist())
            if (box & picture).area:
                draw_capsules(bgr, owners, actor + 1, capsules)
                left, top, right, bottom = (box & picture).rounded()
                window = owners[top:bottom, left:right]
                drawn.append((actor, box, window, np.count_nonzero(window == actor + 1)))
        truths = []
        for actor, box, window, painted in sorted(drawn, key=lambda entry: entry[0]):
            visible = (
                int(np.count_nonzero(window == actor + 1)) / max(int(painted), 1) * box.share_inside(picture)
            )
            range_m, lateral_m = places[actor]
            kind, distance_m = self._figures[actor].kind, range_m + self.scenario.offset_m
            truths.append(Truth(actor, kind, range_m, lateral_m, distance_m, float(visible), box & picture))
        return truths

    def bodies(self, time_s: float, with_leader: bool) -> list[Floats]:
        """Everybody's capsules, in road axes."""
        line = self.road.line(time_s)
        bodies = [
            self._posed(actor, figure.capsules(time_s), self._place_m(actor, time_s), line, time_s)
            for actor, figure in enumerate(self._figures)
        ]
        if with_leader:
            bodies.append(
                self._posed(None, self._leader.capsules(time_s), (-self.scenario.offset_m, 0), line, time_s)
            )
        return bodies

    def _posed(
        self, actor: int | None, capsules: Floats, place_m: tuple[float, float], line: Line, time_s: float
    ) -> Floats:
        """No actor is the leader."""
        sway = 0.0 if actor is None else self._sway(actor, time_s + 0.4)
        front_m, heading_rad = line.place(*place_m)
        slope = line.place(place_m[0] + 1, place_m[1])[0][2] - front_m[2]
        on_wheels = actor is None or self._figures[actor].kind in ("cyclist", "motorbike")
        lean_rad = on_wheels * self.road.lean_rad(time_s, place_m[0])
        angles_rad = [math.radians(1.2 * sway) - lean_rad, -slope, math.radians(1.5 * sway) + heading_rad]
        ends = Rotation.from_euler("xyz", angles_rad).apply(capsules[:, :6].reshape(-1, 3)) + front_m
        return np.column_stack([ends.reshape(-1, 6), capsules[:, 6:]])

    def _project(
        self, actor: int, capsules: Floats, place_m: tuple[float, float], view: View, time_s: float
    ) -> Floats:
        """The actor's capsules in pixels, farthest first."""
        ends = self._posed(actor, capsules, place_m, view.line, time_s)[:, :6].reshape(-1, 3)
        optical = ((ends - view.camera_m) @ view.to_road).reshape(-1, 2, 3)
        depths_m = optical[:, :, 2]
        order = np.argsort(-depths_m.mean(axis=1))
        order = order[depths_m[order].min(axis=1) > NEAREST_DRAWN_M]
        if not len(order):
            return np.empty((0, 9))
        rays = (optical[order, :, :2] / depths_m[order, :, None]).reshape(-1, 2)
        pixels = self.camera.pixels(rays)
        lowered = rays + np.outer(capsules[order, 6:8] / depths_m[order], (0, 1))
        radii_px = np.linalg.norm(self.camera.pixels(lowered) - pixels, axis=1)
        return np.column_stack([pixels.reshape(-1, 4), radii_px.reshape(-1, 2), capsules[order, 8:]])
