"""Markers as they were seen, to markers on a bike that stands still before a perfect lens."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import make_interp_spline

from pedal_ros.tracks import NOWHERE, MarkerTrack, Points
from sport_core.camera import Camera, Floats

SHORTEST_EXPOSURE = 0.02  # of a frame
FEWEST_SAMPLES = 8
LEAST_SWAY_PX = 0.12


def with_streak_heads(track: MarkerTrack) -> MarkerTrack:
    """Each head is where the path of the centres is half an exposure later.

    A streak's centre is measured far better than its ends, and all streaks share one exposure.
    """
    seen = np.asarray(np.isfinite(track.pedal).all(axis=1))
    if track.streak is None or seen.sum() < FEWEST_SAMPLES:
        return track
    period_s = float(np.median(np.diff(track.time_s)))
    with np.errstate(invalid="ignore"):
        velocity = np.gradient(track.pedal.mean(axis=1), track.time_s)
    usable = np.isfinite(velocity * track.streak)
    # In squares, a streak has no direction, and an oval marker's own length cancels over a turn.
    along = (track.streak[usable] ** 2 * np.conj(velocity[usable]) ** 2).real.sum()
    exposure_s = min(np.sqrt(max(along, 0) / max((np.abs(velocity[usable]) ** 4).sum(), 1e-9)), period_s)
    if exposure_s < SHORTEST_EXPOSURE * period_s:
        return replace(track, streak=None)
    heads = make_interp_spline(track.time_s[seen], track.pedal[seen], k=5)(track.time_s + exposure_s / 2)
    followed = np.append(seen[1:] & (np.diff(track.time_s) < 1.5 * period_s), False)
    return replace(track, pedal=np.where((seen & followed)[:, None], heads, NOWHERE), streak=None)


def steadied(track: MarkerTrack) -> tuple[Points, int]:
    """The pedal's markers in one order, without lens or sway, and how many frame markers took part."""
    pedal, frame = _undistorted(track.pedal, track.camera), _undistorted(track.frame, track.camera)
    across = pedal[:, 1] - pedal[:, 0]
    backwards = (across * np.exp(-0.5j * np.angle(np.nansum(across**2)))).real < 0
    pedal = np.where(backwards[:, None], pedal[:, ::-1], pedal)
    swaying = [_filled(track.time_s, path) for path in frame.T if _sways(path)]
    return (_without_sway(pedal, np.column_stack(swaying)) if swaying else pedal), len(swaying)


def _undistorted(points: Points, camera: Camera | None) -> Points:
    seen, straight = np.isfinite(points), points.copy()
    if camera is not None and seen.any():
        straight[seen] = camera.rays(points[seen].view(np.float64)).view(np.complex128)[:, 0] * camera.fx_px
    return straight


def _sways(path: Points) -> bool:
    """A lamp in the room shows only noise: tiny, or as large from frame to frame as over all."""
    seen = path[np.isfinite(path)]
    if len(seen) <= max(0.8 * len(path), FEWEST_SAMPLES):
        return False
    return bool(seen.std() > LEAST_SWAY_PX and np.diff(seen).var() < seen.var())


def _filled(time_s: Floats, path: Points) -> Points:
    seen = np.isfinite(path)
    return np.asarray(np.interp(time_s, time_s[seen], path[seen]))


def _without_sway(pedal: Points, frame: Points) -> Points:
    """One frame marker gives a shift, two a similarity, and three that are not in line an affine map."""
    home = frame.mean(axis=0)
    size = home.std() or 1.0

    def terms(points: Points) -> Points:
        z = (points - home.mean()) / size
        return np.stack([np.ones_like(z), z, np.conj(z)], axis=-1)

    count = next(n for n in (3, 2, 1) if n <= len(home) and np.linalg.cond(terms(home)[:, :n]) < 5)
    coefficients = (frame - home) @ np.linalg.pinv(terms(home)[:, :count]).T
    return np.asarray(pedal - np.einsum("tmk,tk->tm", terms(pedal)[..., :count], coefficients))
