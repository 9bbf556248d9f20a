"""How far and how fast the boat went: through the water where the impeller worked, else over the ground."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rowing_ros.recording import FASTEST_M_S, Flags, Floats, Track
from rowing_ros.signals import STEP_S, Grid, integral, per_second, smoothed
from sport_core.sensors import EARTH_RADIUS_M

LONGEST_GAP_S = 5.0
LEAST_IMPELLER_SHARE = 0.5
WATER, GROUND = "water", "ground"


@dataclass(frozen=True)
class Progress:
    speed_m_s: Floats
    distance_m: Floats
    through_water: Flags
    within_stroke: Flags
    """Where the speed is known sample by sample, and not merely as a stroke's mean."""
    place_m: Floats


def impeller_worked(water_m_s: Floats, ground_m_s: Floats) -> Flags:
    """An absent impeller reads zero and a fouled one little. No stream halves a boat's speed."""
    return (water_m_s > 0.1) & ~(water_m_s < LEAST_IMPELLER_SHARE * ground_m_s)


def metres_of(place_deg: Floats) -> Floats:
    """North and east of the first known place."""
    known = place_deg[np.isfinite(place_deg).all(axis=1)]
    if not len(known):
        return place_deg * np.nan
    apart_deg = (place_deg - known[0] + 180) % 360 - 180
    return np.asarray(EARTH_RADIUS_M * np.radians(apart_deg) * [1, np.cos(np.radians(known[0, 0]))])


def progress_of(tracks: Sequence[Track], surge_m_s2: Floats, grid: Grid) -> Progress:
    found: dict[bool, tuple[Floats, Floats, bool]] = {}
    # Of several, a measured speed is better than one taken from places.
    for track in sorted(tracks, key=lambda track: track.speed_m_s is None):
        if track.through_water not in found and np.isfinite((taken := _on_grid(track, grid))[0]).any():
            found[track.through_water] = taken
    nothing = grid.unknown(), grid.unknown(), False
    (water_m_s, water_steps_m, water_quick), (ground_m_s, ground_steps_m, ground_quick) = (
        found.get(through_water, nothing) for through_water in (True, False)
    )
    water = impeller_worked(smoothed(water_m_s, 2.0), smoothed(ground_m_s, 2.0))
    water |= water.any() & np.isnan(ground_m_s)
    speed_m_s, quick = np.where(water, water_m_s, ground_m_s), np.where(water, water_quick, ground_quick)
    # A fix each second misses the swing within a stroke; the accelerometer has it.
    swing_m_s = integral(surge_m_s2 - smoothed(surge_m_s2, 3.0))
    fused_m_s = smoothed(speed_m_s, 1.5) + swing_m_s - smoothed(swing_m_s, 1.5)
    fused = ~quick & np.isfinite(surge_m_s2)
    steps_m = np.where(water, water_steps_m, ground_steps_m)
    distance_m = np.where(np.isfinite(steps_m), np.nancumsum(steps_m), np.nan)
    places = [
        grid.take(t.time_s, metres_of(t.place_deg), LONGEST_GAP_S) for t in tracks if t.place_deg is not None
    ]
    place_m = places[0] if places else np.full((grid.size, 2), np.nan)
    return Progress(np.where(fused, fused_m_s, speed_m_s), distance_m, water, quick | fused, place_m)


def _on_grid(track: Track, grid: Grid) -> tuple[Floats, Floats, bool]:
    """The speed, the way made since the sample before, and whether the speed follows the stroke."""

    def take(values: Floats | None) -> Floats:
        return grid.unknown() if values is None else grid.take(track.time_s, values, LONGEST_GAP_S)

    speed_m_s, counted_m_s = take(track.speed_m_s), per_second(take(track.distance_m))
    if track.place_deg is not None:
        velocity_m_s = per_second(smoothed(take(metres_of(track.place_deg)), 0.5))
        speed_m_s = np.where(np.isfinite(speed_m_s), speed_m_s, np.linalg.norm(velocity_m_s, axis=1))
    speed_m_s = np.where(np.isfinite(speed_m_s), speed_m_s, counted_m_s)
    mean_m_s = np.where(counted_m_s >= 0, counted_m_s, speed_m_s)
    speed_m_s[speed_m_s > FASTEST_M_S] = mean_m_s[mean_m_s > 2 * FASTEST_M_S] = np.nan
    quick = track.speed_m_s is not None and len(track.time_s) > 1 and np.median(np.diff(track.time_s)) < 0.11
    return speed_m_s, mean_m_s * STEP_S, bool(quick)
