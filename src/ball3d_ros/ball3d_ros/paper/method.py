"""The paper's stages in order. Further cameras are each paired with the first, as it suggests."""

from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np

from ball3d_ros.arrays import interpolated, norm
from ball3d_ros.calibration import Calibration, levelled
from ball3d_ros.corners import find_corners
from ball3d_ros.landmarks import Landmarks, surveyed, table_frame
from ball3d_ros.levelling import rebounds, surface_frame
from ball3d_ros.motion import Flight
from ball3d_ros.paper.connection import connect
from ball3d_ros.paper.epipolar import seek
from ball3d_ros.paper.extraction import extract, locate
from ball3d_ros.paper.image_tracks import moving_like_a_ball
from ball3d_ros.registration import register
from ball3d_ros.reprojection import errors_px
from ball3d_ros.rig import Rig, Similarity, Station
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.track import Track, sample_times_s
from ball3d_ros.tracklets import Tracklets
from ball3d_ros.views import View
from sport_core.errors import InputError

FIRST_RALLIES_S = 120.0


def calibrate(
    tracklets: list[Tracklets], settings: ReconstructionSettings, landmarks: Landmarks
) -> Calibration:
    if settings.motion == "free":
        raise InputError("method paper", "is for a ball in flight, and cannot follow free motion")
    # The paper takes its lenses as known, and the offsets to a frame from a person.
    rough = register(tracklets, settings.max_offset_s)
    begun_s = [
        station.clock.common_s(each.starts_s[:1]) for station, each in zip(rough, tracklets, strict=True)
    ]
    until_s = np.max(begun_s, axis=0) + FIRST_RALLIES_S
    views = [
        replace(each.view.only(each.view.times_s < station.clock.own_s(until_s)), camera=station.camera)
        for each, station in zip(tracklets, rough, strict=True)
    ]
    rig = [Station(views[0].camera)]
    for view, station in zip(views[1:], rough[1:], strict=True):
        middle_s = np.array(np.median(view.times_s))
        frames = np.round((station.clock.common_s(middle_s) - middle_s) / view.period_s)
        rig.append(seek(views[0], view, float(frames * view.period_s)))
    rig = levelled([Tracklets(view) for view in views], _at_one_scale(views, rig))
    track = follow(views, rig, settings)
    at_table = bool(track and len(rebounds(track.path)[0]))
    if track:
        rig = _moved(rig, surface_frame(track.path, rig[0].position_m))
    if corners := landmarks.corners or ({} if landmarks.marks else find_corners(views, rig)):
        with nullcontext() if landmarks.corners else suppress(InputError):  # what was found may be no table
            rig = _moved(rig, table_frame(corners, rig, landmarks.source)[0])
            return Calibration(rig, Flight(), "table", True)
    change, scale_from = surveyed(landmarks, rig, at_table)
    return Calibration(_moved(rig, change), Flight().moved(change), scale_from or "gravity", at_table)


def _moved(rig: Rig, change: Similarity) -> Rig:
    return [station.moved(change) for station in rig]


def _at_one_scale(views: list[View], rig: Rig) -> Rig:
    """Each pair has a baseline of one. They must agree on how far the ball is from the first camera."""
    balls = [moving_like_a_ball(view) for view in views]
    located = [locate(balls[0], rig[0], balls[n], rig[n], views[0].period_s) for n in range(1, len(rig))]
    ratios = [
        np.median(norm(interpolated(times_s, *located[0])) / norm(points)) for times_s, points in located
    ]
    return [
        rig[0],
        *(replace(s, position_m=s.position_m * ratio) for s, ratio in zip(rig[1:], ratios, strict=True)),
    ]


def follow(views: list[View], rig: Rig, settings: ReconstructionSettings) -> Track | None:
    pairs = [extract(views[0], rig[0], views[n], rig[n], settings.reach_m) for n in range(1, len(rig))]
    located = [
        locate(first, rig[0], other, rig[n], views[0].period_s) for n, (first, other) in enumerate(pairs, 1)
    ]
    times_s, points_m = located[0]
    for more_s, more_m in located[1:]:  # they fill the gaps of the first pair
        beside_s = np.concatenate([[-np.inf], times_s, [np.inf]])
        after = np.searchsorted(beside_s, more_s)
        new = np.minimum(beside_s[after] - more_s, more_s - beside_s[after - 1]) > views[1].period_s
        times_s, points_m = np.append(times_s, more_s[new]), np.vstack([points_m, more_m[new]])
        times_s, points_m = np.sort(times_s), points_m[np.argsort(times_s)]
    path = connect(times_s, points_m, settings.max_gap_s, views[1].period_s)
    if path is None:
        return None
    balls = [pairs[0][0], *(other for _, other in pairs)]
    balls = [
        view.only(path.arcs.hold(s.clock.common_s(view.times_s))) for view, s in zip(balls, rig, strict=True)
    ]
    errors = [norm(errors_px(view, station, path)) for view, station in zip(balls, rig, strict=True)]
    times_s = sample_times_s(path.arcs, views[0], ballistic=True)
    return Track(path, times_s, np.full(len(times_s), np.nan), balls, errors)
