"""How far sightings lie from a path, and how that changes with the path and with the station."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ball3d_ros.arrays import crossing, dot, norm, spread, unit
from ball3d_ros.least_squares import GAUSSIAN, Term
from ball3d_ros.rig import Station
from ball3d_ros.spline import Spline
from ball3d_ros.views import View
from sport_core.camera import Camera, Floats

TURN, PLACE, OFFSET, DRIFT, READOUT, FOCAL, LENS = (
    [0, 1, 2],
    [3, 4, 5],
    [6],
    [7],
    [8],
    [9],
    [10, 11, 12, 13, 14],
)
STATION_SIZE = 15
"""A station's parameters. The lens's are its aspect, its centre in focal lengths and two radial terms."""
MARK_SIGMA_GRAINS = 1.0
LEAST_NOISE_GRAINS = 0.25
"""However fine most sightings are, a ball that is partly hidden is off by this and more."""


class Marks(NamedTuple):
    """Points whose place is known, and where one view has them."""

    points_m: Floats
    pixels: Floats


class _Projection(NamedTuple):
    pixels: Floats
    by_point: Floats
    by_station: Floats


def _projected(station: Station, points_m: Floats, with_station: bool) -> _Projection:
    camera, local = station.camera, station.local(points_m)
    # An estimate that strays out of the picture must not reach where the lens's polynomial folds back.
    widest = 1.6 * np.hypot(*camera.size) / 2 / camera.fx_px * (3 if camera.model == "equidistant" else 1)
    local[:, 2] = np.maximum(local[:, 2], norm(local[:, :2]) / widest + 1e-9)
    lens = np.zeros(3), np.zeros(3), camera.matrix, np.array(camera.distortion)
    if camera.model == "equidistant":
        flat, slopes = cv2.fisheye.projectPoints(local[:, None], *lens)
        columns = [11, 12, 13, 0, 1, 2, 3, 4, 5]
    else:
        flat, slopes = cv2.projectPoints(local, *lens)
        columns = list(range(3, 12))
    by = np.asarray(slopes, float).reshape(len(local), 2, -1)[:, :, columns]
    by_point = by[:, :, :3] @ station.rotation
    by_station = np.zeros((len(local), 2, STATION_SIZE * with_station))
    if with_station:
        by_station[:, :, TURN], by_station[:, :, PLACE] = -by[:, :, :3] @ crossing(local), -by_point
        by_station[:, :, 10] = by[:, :, 4] * camera.fy_px
        by_station[:, :, 9] = by[:, :, 3] * camera.fx_px + by_station[:, :, 10]
        by_station[:, :, 11:13], by_station[:, :, 13:] = by[:, :, 5:7] * camera.fx_px, by[:, :, 7:]
    return _Projection(np.asarray(flat, float).reshape(-1, 2), by_point, by_station)


def stepped(station: Station, step: Floats) -> Station:
    camera, clock = station.camera, station.clock
    if step[9:].any():
        camera = replace(
            camera,
            fx_px=float(camera.fx_px * np.exp(step[9])),
            fy_px=float(camera.fy_px * np.exp(step[9] + step[10])),
            cx_px=float(camera.cx_px + step[11] * camera.fx_px),
            cy_px=float(camera.cy_px + step[12] * camera.fx_px),
            distortion=(*(camera.distortion[:2] + step[13:]).tolist(), *camera.distortion[2:]),
        )
    return replace(
        station,
        camera=camera,
        rotation=cv2.Rodrigues(step[TURN])[0] @ station.rotation,
        position_m=station.position_m + step[PLACE],
        clock=replace(clock, offset_s=clock.offset_s + step[6], drift=clock.drift + step[7]),
        readout_s=station.readout_s + step[8],
    )


def departure(station: Station, given: Camera) -> Floats:
    """The step that leads to this station from an ideal clock and the given lens."""
    camera = station.camera
    zoom, stretch = np.log([camera.fx_px / given.fx_px, camera.fy_px / given.fy_px])
    centre = (camera.matrix - given.matrix)[:2, 2] / camera.fx_px
    radial = np.subtract(camera.distortion[:2], given.distortion[:2])
    return np.array(
        [0] * 7 + [station.clock.drift, station.readout_s, zoom, stretch - zoom, *centre, *radial]
    )


def sighting_term(view: View, station: Station, path: Spline, first_shared: int | None = None) -> Term:
    times_s = station.exposed_s(view.times_s, view.pixels)
    arcs = path.arcs.nearest(times_s)
    slots, weights = path.basis(times_s, arcs)
    seen = _projected(station, path.combined(slots, weights), first_shared is not None)
    flow_px_s = (seen.by_point @ path.at(times_s, 1, arcs)[:, :, None])[:, :, 0]
    # An uncertain stamp blurs a sighting along its motion.
    along = unit(flow_px_s)
    easing = 1 - station.noise_px / np.hypot(station.noise_px, station.jitter_s * norm(flow_px_s))
    whiten = (np.eye(2) - easing[:, None, None] * along[:, :, None] * along[:, None]) / station.noise_px
    residuals = (whiten @ (seen.pixels - view.pixels)[:, :, None])[:, :, 0]
    by_slots = (whiten @ seen.by_point)[:, :, None] * weights[:, None, :, None]
    if first_shared is None:
        return Term(residuals, slots, by_slots)
    levers = np.ones(len(times_s)), view.times_s - station.clock.pivot_s, station.lines(view.pixels)
    seen.by_station[:, :, 6:9] = flow_px_s[:, :, None] * np.column_stack(levers)[:, None]
    return Term(residuals, slots, by_slots, by_shared=whiten @ seen.by_station, first_shared=first_shared)


def mark_term(marks: Marks, view: View, station: Station, first_shared: int) -> Term:
    seen, sigma_px = _projected(station, marks.points_m, True), MARK_SIGMA_GRAINS * view.grain_px
    count = len(marks.pixels)
    no_slots = np.empty((count, 0), np.intp), np.empty((count, 2, 0, 3))
    return Term(
        (seen.pixels - marks.pixels) / sigma_px, *no_slots, GAUSSIAN, seen.by_station / sigma_px, first_shared
    )


def errors_px(view: View, station: Station, path: Spline) -> Floats:
    return station.project(path.at(station.exposed_s(view.times_s, view.pixels))) - view.pixels


def with_noise_of(view: View, station: Station, path: Spline) -> Station:
    """Errors across the motion tell the noise of the pixels; what is more along it, that of the stamps."""
    if len(view.times_s) < 20:
        return station
    errors = errors_px(view, station, path)
    flow_px_s = (errors_px(replace(view, times_s=view.times_s + 1e-4), station, path) - errors) / 1e-4
    along, speeds_px_s = unit(flow_px_s), norm(flow_px_s)
    lengthwise, crosswise = dot(errors, along), dot(errors, along[:, ::-1] * (1, -1))
    fast = speeds_px_s >= np.median(speeds_px_s)
    excess = max(spread(lengthwise[fast]) ** 2 - (1.2 * spread(crosswise[fast])) ** 2, 0)
    jitter_s = min(np.sqrt(excess) / max(np.median(speeds_px_s[fast]), 1.0), view.period_s / 3)
    return replace(
        station,
        noise_px=max(1.1 * spread(crosswise), LEAST_NOISE_GRAINS * view.grain_px),
        jitter_s=float(jitter_s),
    )
