"""From markers in a room to the pedal's two in the crank's plane."""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pedal_ros.arrays import spread
from pedal_ros.ellipse import Ellipse
from pedal_ros.inputs.mocap_files import Capture
from pedal_ros.settings import MocapSettings, Side
from pedal_ros.tracks import MarkerTrack, NoCrankError, Points
from sport_core.camera import Floats
from sport_core.node_settings import listed

RADII_M = 0.07, 0.3
WORST_ROUNDNESS = 0.15
PARTNER_WITHIN_M = 0.02, 0.3
RIGID_M, STILL_M = 0.003, 0.04
FRAME_NAME = re.compile(r"frame|bike|ref|^b\d+$", re.IGNORECASE)
SIDE_NAMES: dict[Side, str] = {"left": r"left|^l(?!ed)|[_.]l\d*$", "right": r"right|^r|[_.]r\d*$"}


class Chosen(NamedTuple):
    track: MarkerTrack
    pedal: list[str]
    frame: list[str]
    side: Side | None


def in_the_plane(capture: Capture, settings: MocapSettings, side: Side | None) -> Chosen:
    names = [name.rpartition(":")[2] for name in capture.names]  # without the subject's
    points_m = capture.points_m
    seen = [n for n in range(len(names)) if np.isfinite(points_m[:, n]).all(axis=1).mean() > 0.5]
    pedal = _named(settings.pedal_markers, names)[:2] or _pedal_markers(points_m, seen, names, side)
    frame = [] if settings.frame_markers.lower() == "none" else _named(settings.frame_markers, names)
    if not settings.frame_markers:
        frame = _frame_markers(points_m, [n for n in seen if n not in pedal], names)
    pedal_m = _without_sway(points_m[:, (pedal * 2)[:2]], points_m[:, frame])
    if (known := np.isfinite(pedal_m).all(axis=(1, 2))).sum() < 20:
        raise NoCrankError("the pedal's and the frame's markers are hardly ever seen together")
    normal = _axes(pedal_m[known].mean(axis=1))[2]
    up_axis = "xyz".index(settings.up) if settings.up else capture.up_axis
    if not settings.up and abs(normal[up_axis]) > 0.7:  # then the custom cannot be this file's
        up_axis = 3 - up_axis
    forward = np.cross(np.eye(3)[up_axis], normal)
    if np.linalg.norm(forward) < 0.5:
        raise NoCrankError(f"the crank turns about the axis {'xyz'[up_axis]}, so that is not up")
    plane = (forward - 1j * np.cross(normal, forward)) / np.linalg.norm(forward)
    flat_m = np.asarray(pedal_m @ plane, np.complex128)
    track = MarkerTrack(capture.time_s, flat_m, flat_m[:, :0], in_perspective=False)
    return Chosen(
        track, [names[n] for n in pedal], [names[n] for n in frame], side or _side_of(names[pedal[0]])
    )


def _named(wanted: str, names: list[str]) -> list[int]:
    lower = [name.lower() for name in names]
    if unknown := [name for name in listed(wanted) if name.lower() not in lower]:
        raise NoCrankError(f"has no marker named {unknown[0]}; it has {', '.join(names)}")
    return [lower.index(name.lower()) for name in listed(wanted)]


def _side_of(name: str) -> Side | None:
    return next((side for side, pattern in SIDE_NAMES.items() if re.search(pattern, name.lower())), None)


def _axes(path_m: Floats) -> Floats:
    """The principal axes, as rows: the last is the plane's normal."""
    return np.asarray(np.linalg.eigh(np.cov(path_m.T))[1].T[::-1])


def _flat(path_m: Floats) -> Points:
    path_m = path_m[np.isfinite(path_m).all(axis=1)]
    return np.asarray(path_m @ _axes(path_m)[:2].T @ (1, 1j))


def _unsteadiness_m(points_m: Floats, first: int, second: int) -> tuple[float, float]:
    """The usual distance between two markers, and its spread."""
    apart_m = np.linalg.norm(points_m[:, first] - points_m[:, second], axis=1)
    apart_m = apart_m[np.isfinite(apart_m)]
    return (
        (float(np.median(apart_m)), spread(apart_m - np.median(apart_m)))
        if len(apart_m)
        else (np.inf, np.inf)
    )


def _pedal_markers(points_m: Floats, seen: list[int], names: list[str], side: Side | None) -> list[int]:
    """The marker whose path is roundest, on the wanted side, and the one that is most firmly tied to it."""
    roundness = {}
    for n in seen:
        path = _flat(points_m[:: max(len(points_m) // 3000, 1), n])
        if (ellipse := Ellipse.through_most(path)) and RADII_M[0] < ellipse.radius < RADII_M[1]:
            roundness[n] = abs(ellipse.stretch) + spread(ellipse.misses(path))
    circling = sorted((n for n in roundness if roundness[n] < WORST_ROUNDNESS), key=roundness.__getitem__)
    if not circling:
        raise NoCrankError("no marker goes round a circle")
    first = next((n for n in circling if _side_of(names[n]) == (side or "right")), circling[0])
    ties = {n: _unsteadiness_m(points_m, first, n) for n in roundness if n != first}
    partners = [n for n, (apart_m, _) in ties.items() if PARTNER_WITHIN_M[0] < apart_m < PARTNER_WITHIN_M[1]]
    return [first, *sorted(partners, key=lambda n: ties[n][1] / ties[n][0])[:1]]


def _frame_markers(points_m: Floats, others: list[int], names: list[str]) -> list[int]:
    """A seated rider's hips are still too, so unnamed markers count only if nothing else is in the file."""
    still = [n for n in others if np.linalg.norm(np.nanstd(points_m[:, n], axis=0)) < STILL_M]
    chosen = [n for n in others if FRAME_NAME.search(names[n])] or (still if still == others else [])
    rigid = all(_unsteadiness_m(points_m, *pair)[1] < RIGID_M for pair in combinations(chosen, 2))
    return chosen if rigid else []


def _without_sway(pedal_m: Floats, frame_m: Floats) -> Floats:
    """The pedal in the frame's own axes, by Kabsch's rotation. Markers in a line give only a shift."""
    known = np.isfinite(frame_m).all(axis=(1, 2))
    if not frame_m.shape[1] or not known.any():
        return pedal_m
    middle_m, home_m = frame_m.mean(axis=1, keepdims=True), frame_m[known].mean(axis=0)
    home_m = home_m - home_m.mean(axis=0)
    if len(home_m) < 3 or np.linalg.svd(home_m, compute_uv=False)[1] < STILL_M:
        return np.asarray(pedal_m - middle_m)
    left, _, right = np.linalg.svd(np.nan_to_num(frame_m - middle_m).transpose(0, 2, 1) @ home_m)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    return np.asarray((pedal_m - middle_m) @ left @ right)
