"""From the pedal's markers to the crank's angle."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from pedal_ros.arrays import harmonics_of, spread, ticks_of
from pedal_ros.cleaning import steadied
from pedal_ros.ellipse import Ellipse
from pedal_ros.geometry import KNOWN_LENS, MISFIT_HARMONICS, MOTION_CAPTURE, UNKNOWN_LENS, fit_geometry
from pedal_ros.tracks import TURN, MarkerTrack, Motion, NoCrankError, Points
from pedal_ros.view import Seen
from sport_core.camera import Floats

WORST_MISS = 0.1  # of the radius
FEWEST_SAMPLES = 20


class Orbit(NamedTuple):
    """The samples in which the pedal is on its path, and a first idea of that path."""

    time_s: Floats
    markers: Points
    ellipse: Ellipse
    angle_rad: Floats
    """Clockwise from the top, unwrapped."""
    frame_markers: int


def find_orbit(track: MarkerTrack) -> Orbit:
    markers, frame_markers = steadied(track)
    seen = np.isfinite(markers).all(axis=1)
    if seen.sum() < FEWEST_SAMPLES:
        raise NoCrankError(f"the pedal's markers are seen only {seen.sum()} times")
    time_s, markers = track.time_s[seen], markers[seen]
    middle = markers.mean(axis=1)
    ellipse = Ellipse.through_most(middle)
    if ellipse is None or (near := np.abs(ellipse.misses(middle)) < 2 * WORST_MISS).mean() < 0.5:
        raise NoCrankError("the markers do not go round a circle")
    angle_rad = _unwrapped(time_s[near], np.angle(1j * ellipse.to_circle(middle[near])))
    if near.sum() < FEWEST_SAMPLES or np.ptp(angle_rad) < TURN:
        raise NoCrankError("the crank does not make a whole turn")
    steps_rad = np.diff(angle_rad)
    if spread(ellipse.misses(middle)) > WORST_MISS or abs(steps_rad.sum()) < 0.3 * np.abs(steps_rad).sum():
        raise NoCrankError("the markers do not go round a circle")
    return Orbit(_best_clock(time_s[near], angle_rad), markers[near], ellipse, angle_rad, frame_markers)


def motion_of_markers(track: MarkerTrack, crank_length_m: float, row_time_s: float | None) -> Motion:
    time_s, markers, first, rough_rad, frame_markers = find_orbit(track)
    rate_rad_s = median_filter(np.gradient(rough_rad, time_s), 9, mode="nearest")
    usual_rad_s = float(np.quantile(np.abs(rate_rad_s), 0.9))
    seen = Seen.of((markers - first.centre) / first.radius, rate_rad_s / usual_rad_s)
    calibrated = track.camera is not None and track.camera.calibrated
    freedom = MOTION_CAPTURE if not track.in_perspective else KNOWN_LENS if calibrated else UNKNOWN_LENS
    shutter = None if row_time_s is None else row_time_s * first.radius * usual_rad_s
    geometry = fit_geometry(seen, first, freedom, shutter)
    view, fits = geometry.view, geometry.fits
    angle_rad = rough_rad + (geometry.angle_rad - rough_rad + np.pi) % TURN - np.pi
    sense = np.sign(rough_rad[-1] - rough_rad[0])
    found = {
        "marker_offset_m": abs(view.offset) * crank_length_m,
        "sway_m": 2 * abs(view.sway) * crank_length_m,
        "noise_m": geometry.noise * crank_length_m,
        "path_misfit_m": geometry.misfit * crank_length_m,
    }
    if track.in_perspective:
        found["frame_markers"], found["radius_px"] = frame_markers, first.radius
        found["row_time_s"] = view.shutter / first.radius / usual_rad_s
    return Motion(
        (time_s + view.delay_rad(seen) / usual_rad_s)[fits],
        sense * angle_rad[fits],
        harmonics_of(angle_rad[fits], MISFIT_HARMONICS) @ geometry.doubt_rad,
        clockwise=bool(sense > 0) if track.in_perspective else None,
        found=dict(found),
    )


def _unwrapped(time_s: Floats, angle_rad: Floats) -> Floats:
    """Across a gap, the crank is taken to have kept about the speed that it had around it."""
    steps_s, steps_rad = np.diff(time_s), np.diff(np.unwrap(angle_rad))
    expected_rad = median_filter(steps_rad / steps_s, 9, mode="mirror") * steps_s
    steps_rad += TURN * np.round((expected_rad - steps_rad) / TURN)
    return np.asarray(angle_rad[0] + np.append(0, np.cumsum(steps_rad)))


def _best_clock(time_s: Floats, angle_rad: Floats) -> Floats:
    """A camera's true rhythm, where the stamps were rounded or taken on arrival: a millisecond is a pixel."""
    steps_s = np.diff(time_s)
    period_s = steps_s[np.abs(steps_s / np.quantile(steps_s, 0.5, method="lower") - 1) <= 0.5].mean()
    ticks = ticks_of(time_s, period_s)
    regular_s = np.polyval(np.polyfit(ticks, time_s - time_s[0], 1), ticks) + time_s[0]

    def roughness(clock_s: Floats) -> float:
        return float(np.quantile(np.abs(np.diff(np.diff(angle_rad) / np.diff(clock_s))), 0.8))

    keeps_time = np.abs(regular_s - time_s).max() < period_s
    return regular_s if keeps_time and roughness(regular_s) < 0.98 * roughness(time_s) else time_s
