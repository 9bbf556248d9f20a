"""A first rig, from the best pair of views outward. Its frame is the first camera's, at no scale."""

from dataclasses import replace

import cv2
import numpy as np

from ball3d_ros.arrays import evenly, norm, spread
from ball3d_ros.matching import foremost, match
from ball3d_ros.offsets import leading
from ball3d_ros.pairing import FEWEST_MATCHES, LOOSE_GRAINS, Pair, pair_up, zoomed
from ball3d_ros.rig import Clock, Rig, Similarity, Station
from ball3d_ros.tracklets import Tracklets
from sport_core.camera import Floats
from sport_core.errors import InputError

LEAST_PARALLAX_NOISES, BEYOND_DOUBT = 6.0, 0.9
AMPLE_PARALLAX_GRAINS = 60.0
ZOOMS = np.linspace(-0.5, 0.5, 11)


def register(tracklets: list[Tracklets], farthest_s: float) -> Rig:
    for each in tracklets:
        if len(each.tails) < FEWEST_MATCHES:
            raise InputError(each.view.name, "shows too little that moves like a ball")
    pairs = {(0, n): pair_up(tracklets[0], tracklets[n], farthest_s) for n in range(1, len(tracklets))}
    partner, base = _best_base(tracklets, {n: pair for (_, n), pair in pairs.items() if pair})
    placed = {0: base.first, partner: base.second}
    while waiting := [n for n in range(len(tracklets)) if n not in placed]:
        cloud = match([tracklets[n] for n in placed], list(placed.values()))
        cloud = foremost(cloud, tracklets[0].view.period_s)
        for number in waiting:
            stations: list[Station] = []
            for known in list(placed):
                if (known, number) not in pairs:
                    pairs[known, number] = pair_up(tracklets[known], tracklets[number], farthest_s)
                if pair := pairs[known, number]:
                    clock = pair.second.clock.then(placed[known].clock)
                    stations += filter(None, [resect(tracklets[number], clock, cloud.times_s, cloud.points)])
                    if stations and pair.share > BEYOND_DOUBT:
                        break
            if stations:
                placed[number] = min(stations, key=lambda station: station.noise_px)
        if not placed.keys() & waiting:
            raise InputError(tracklets[waiting[0]].view.name, "shares no motion with two other views at once")
    return [placed[n] for n in range(len(tracklets))]


def synchronise(tracklets: list[Tracklets], rig: Rig, farthest_s: float) -> Rig:
    """The rig of an earlier recording, with the clocks of this one."""
    clocks = {0: Clock()}
    for known in range(len(rig)):
        for number in [n for n in range(len(rig)) if n not in clocks and known in clocks]:
            baseline_m = float(norm(rig[number].position_m - rig[known].position_m))
            relative = Similarity.about(rig[known].position_m, rig[known].rotation, 1 / baseline_m)
            pose = Pair(replace(rig[known].moved(relative), clock=Clock()), rig[number].moved(relative))
            if pair := pair_up(tracklets[known], tracklets[number], farthest_s, pose):
                clocks[number] = pair.second.clock.then(clocks[known])
    if lost := [each.view.name for n, each in enumerate(tracklets) if n not in clocks]:
        raise InputError(
            lost[0], "shares no motion with the other views under this calibration; has a camera moved?"
        )
    return [replace(station, clock=clocks[n]) for n, station in enumerate(rig)]


def _best_base(tracklets: list[Tracklets], pairs: dict[int, Pair]) -> tuple[int, Pair]:
    names = [each.view.name for each in tracklets]
    if not pairs:
        cause = f"shares no motion with {' or '.join(names[1:])} at any offset; are they of the same rally?"
        raise InputError(names[0], cause)
    ample_px = AMPLE_PARALLAX_GRAINS * tracklets[0].view.grain_px
    partner = max(pairs, key=lambda n: pairs[n].support * min(pairs[n].parallax_px, ample_px))
    if pairs[partner].parallax_px < LEAST_PARALLAX_NOISES * max(pairs[partner].first.noise_px, 0.3):
        cause = f"cannot fix the geometry: it sees the motion just as {names[0]} does; move the cameras apart"
        raise InputError(names[partner], cause)
    return partner, pairs[partner]


def resect(tracklets: Tracklets, clock: Clock, times_s: Floats, points: Floats) -> Station | None:
    """The station from which these points, timed on the common clock, look like the view's tracklets."""
    seen, pixels = leading(tracklets, clock.own_s(times_s))
    if len(seen) < FEWEST_MATCHES:
        return None
    drawn, given = evenly(len(seen), 500), tracklets.view.camera
    points, pixels = points[seen][drawn], pixels[drawn]
    tolerance_px = 3 * LOOSE_GRAINS * tracklets.view.grain_px
    found = []
    for camera in [given] if given.calibrated else [zoomed(given, zoom) for zoom in ZOOMS]:
        solved, turn, shift, agreeing = cv2.solvePnPRansac(
            points,
            camera.rays(pixels),
            np.eye(3),
            None,
            iterationsCount=200,
            reprojectionError=tolerance_px / camera.fx_px,
            flags=cv2.SOLVEPNP_AP3P,
        )
        if solved and len(agreeing) >= max(FEWEST_MATCHES, 0.25 * len(points)):
            agree = np.asarray(agreeing[:, 0], np.intp)
            rays = camera.rays(pixels[agree])
            turn, shift = cv2.solvePnPRefineLM(points[agree], rays, np.eye(3), np.zeros(4), turn, shift)
            rotation = np.asarray(cv2.Rodrigues(turn)[0], float)
            station = Station(camera, rotation, -rotation.T @ shift[:, 0], clock)
            errors_px = norm(station.project(points) - pixels)
            station = replace(station, noise_px=max(spread(np.minimum(errors_px, tolerance_px)) / 1.5, 0.05))
            found.append((np.minimum(errors_px, tolerance_px).mean(), station))
    return min(found, key=lambda each: each[0])[1] if found else None
