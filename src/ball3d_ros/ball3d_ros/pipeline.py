"""The stages in order: views in; a calibration, a trajectory and its shots out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ball3d_ros.calibration import Calibration, calibrate, names_of, recalibrate
from ball3d_ros.landmarks import Landmarks
from ball3d_ros.paper import method as paper
from ball3d_ros.rig import Rig
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.shots import Bounce, Play, Shot, rallies_of
from ball3d_ros.tracing import trace
from ball3d_ros.track import Track
from ball3d_ros.tracklets import Tracklets
from ball3d_ros.views import View
from sport_core.camera import Floats
from sport_core.errors import InputError

STRETCH_S = 90.0


@dataclass(frozen=True)
class Reconstruction:
    calibration: Calibration
    tracks: list[Track]
    """One for each stretch of the recording."""
    bounces: list[Bounce]
    rallies: list[list[Shot]]

    @property
    def times_s(self) -> Floats:
        return np.concatenate([track.times_s for track in self.tracks])

    @property
    def points_m(self) -> Floats:
        return np.concatenate([track.points_m for track in self.tracks])

    def errors_px(self, view: int | None = None) -> Floats:
        """Of the sightings that were taken for the ball, in one view or in all."""
        chosen = slice(None) if view is None else slice(view, view + 1)
        return np.concatenate([errors for track in self.tracks for errors in track.errors_px[chosen]])


def reconstruct(
    views: list[View],
    settings: ReconstructionSettings | None = None,
    landmarks: Landmarks | None = None,
    earlier: Calibration | None = None,
) -> Reconstruction:
    settings = settings or ReconstructionSettings()
    tracklets = [Tracklets(view) for view in views]
    calibration = find_calibration(tracklets, settings, landmarks or Landmarks(), earlier)
    stretches = _stretches(tracklets, calibration.rig)
    tracks = [track for stretch in stretches if (track := follow(stretch, calibration, settings))]
    if not tracks:
        raise InputError(names_of(tracklets), "no two of these views follow the same flight")
    plays = [Play(track) for track in tracks if calibration.at_table]
    bounces = [bounce for play in plays for bounce in play.bounces()]
    return Reconstruction(
        calibration, tracks, bounces, rallies_of([shot for play in plays for shot in play.shots()])
    )


def find_calibration(
    tracklets: list[Tracklets],
    settings: ReconstructionSettings,
    landmarks: Landmarks,
    earlier: Calibration | None,
) -> Calibration:
    try:
        if earlier:
            return recalibrate(tracklets, settings, earlier)
        return (paper.calibrate if settings.method == "paper" else calibrate)(tracklets, settings, landmarks)
    except np.linalg.LinAlgError:
        raise InputError(names_of(tracklets), "cannot fix the geometry: the motion is too plain") from None


def follow(views: list[View], calibration: Calibration, settings: ReconstructionSettings) -> Track | None:
    if settings.method == "paper":
        track = paper.follow(views, calibration.rig, settings)
    else:
        estimate = trace([Tracklets(view) for view in views], calibration.rig, calibration.motion, settings)
        track = Track.of(estimate, views[0]) if estimate else None
    return track if track and len(track.times_s) else None


def between(views: list[View], rig: Rig, from_s: float, to_s: float) -> list[View]:
    """On the common clock."""
    limits_s = np.array([from_s, to_s])
    pairs = zip(views, rig, strict=True)
    return [
        view.only(slice(*np.searchsorted(view.times_s, each.clock.own_s(limits_s)))) for view, each in pairs
    ]


def _stretches(tracklets: list[Tracklets], rig: Rig) -> Iterator[list[View]]:
    """The recording cut at its quietest moments, so that memory does not grow with its length."""
    moving = [
        station.clock.common_s(
            each.starts_s[each.travels_px[each.labels[each.tails]] > 100 * each.view.grain_px]
        )
        for each, station in zip(tracklets, rig, strict=True)
    ]
    moving_s = np.sort(np.concatenate(moving))
    cuts_s, place = [-1e12], 0
    while len(moving_s) and moving_s[-1] > moving_s[place] + 2 * STRETCH_S:
        first, last = np.searchsorted(moving_s, moving_s[place] + STRETCH_S * np.array([0.5, 1.5]))
        place = first + int(np.diff(moving_s[first - 1 : last + 1]).argmax())
        cuts_s.append(moving_s[place - 1 : place + 1].mean())
    for from_s, to_s in pairwise([*cuts_s, 1e12]):
        yield between([each.view for each in tracklets], rig, from_s, to_s)
