"""Clocks that are no straight line: a phone's rate wanders, and a dropped frame shifts all that follow."""

from dataclasses import replace

import numpy as np

from ball3d_ros.arrays import dot, least_of_each, norm, ranges, vertex
from ball3d_ros.offsets import search_step_s
from ball3d_ros.rig import Clock, Rig, Station
from ball3d_ros.tracklets import Tracklets
from sport_core.camera import Floats, Indices

FARTHEST_FRAMES, PARTS = 4, 9
SAMPLES_A_WINDOW, MOST_WITNESSES = 20, 3
SHIFTS = np.arange(-FARTHEST_FRAMES * PARTS - PARTS // 2, FARTHEST_FRAMES * PARTS + PARTS // 2 + 1) / PARTS
"""In frames."""
WORTHWHILE_GAIN = 1.08
COST_OF_A_FRAME, COST_OF_A_CHANGE = 3.0, 1.0
"""In sightings that agree."""


def with_slips(tracklets: list[Tracklets], rig: Rig) -> Rig | None:
    """The rig with those clocks corrected that evidently slip. None where none does."""
    found = [(n, slip) for n in range(1, len(rig)) if (slip := _slipped(n, tracklets, rig))]
    if not found:
        return None
    # One wayward clock makes every other look a little wrong.
    number, (_, clock) = max(found, key=lambda each: each[1][0])
    return [replace(station, clock=clock) if n == number else station for n, station in enumerate(rig)]


def _slipped(number: int, tracklets: list[Tracklets], rig: Rig) -> tuple[float, Clock] | None:
    own, station = tracklets[number], rig[number]
    window_s = float(np.clip(100 * search_step_s(own), 1.5, 2.5))
    steps = np.flatnonzero(own.lengths[own.labels[own.tails]] > 4)
    if not len(steps):
        return None
    _, firsts, counts = np.unique(own.starts_s[steps] // window_s, return_index=True, return_counts=True)
    taken = np.minimum(counts, SAMPLES_A_WINDOW)
    windows, places = ranges(taken)
    samples = own.tails[steps[firsts[windows] + places * counts[windows] // taken[windows]]]
    others = [n for n in range(len(rig)) if n != number]
    scores = np.zeros((len(counts), len(SHIFTS)))
    for other in sorted(others, key=lambda n: -len(tracklets[n].tails))[:MOST_WITNESSES]:
        np.add.at(scores, windows, _agreements(own, samples, station, tracklets[other], rig[other]))
    chosen = _steadiest(scores)
    better, as_is = scores[np.arange(len(scores)), chosen], scores[:, len(SHIFTS) // 2]
    rescued = (better > 2 * as_is) & (better > SAMPLES_A_WINDOW / 3)
    gain = float(better.sum() / max(as_is.sum(), 1e-9))
    telling = np.flatnonzero(better > 1.3 * np.median(scores, axis=1) + 1)
    if len(telling) < 6 or (gain < WORTHWHILE_GAIN and rescued.sum() < max(3, 0.05 * len(scores))):
        return None
    times_s = (np.bincount(windows, own.view.times_s[samples]) / taken)[telling]
    around = np.take_along_axis(scores, np.clip(chosen[:, None] + np.arange(-1, 2), 0, len(SHIFTS) - 1), 1)
    shifts_s = (SHIFTS[chosen] + vertex(around) / PARTS)[telling] * own.view.period_s
    return gain, Clock.through(times_s, station.clock.common_s(times_s) + shifts_s)


def _agreements(
    own: Tracklets, samples: Indices, station: Station, other: Tracklets, witness: Station
) -> Floats:
    """From 0 to 1, for each sample and shift: how near the witness's tracklets come to its epipolar plane."""
    pixels, period_s = own.view.pixels[samples], own.view.period_s
    times_s = station.exposed_s(own.view.times_s[samples], pixels)
    normals = np.cross(station.directions(pixels), witness.position_m - station.position_m)
    normals *= witness.camera.fx_px / np.maximum(norm(normals), 1e-12)[:, None]
    tolerance_px = 2 * np.hypot(station.noise_px, witness.noise_px) + 0.5 * own.view.grain_px
    agreements = np.zeros((len(samples), len(SHIFTS) // PARTS, PARTS))
    for place, shifts in enumerate(SHIFTS.reshape(-1, PARTS)):
        found = other.at(witness.clock.own_s(times_s + shifts.mean() * period_s))
        seen, flows = witness.as_if_global(found.pixels, found.velocities_px_s), found.velocities_px_s
        misses_px, later_px = (
            dot(normals[found.asked], witness.directions(seen + n * period_s * flows)) for n in (0, 1)
        )
        best = least_of_each(found.asked, np.abs(misses_px))
        misses_px = misses_px[best, None] + (later_px - misses_px)[best, None] * (shifts - shifts.mean())
        agreements[found.asked[best], place] = 1 / (1 + (misses_px / tolerance_px) ** 2)
    return agreements.reshape(len(samples), -1)


def _steadiest(scores: Floats) -> Indices:
    """The shift of each window that agrees most for the least change (Viterbi)."""
    apart = np.abs(SHIFTS[:, None] - SHIFTS)
    costs = COST_OF_A_FRAME * apart + COST_OF_A_CHANGE * (apart > 1.5 / PARTS)
    totals, origins = -1e-3 * np.abs(SHIFTS), []
    for window in scores:
        options = totals - costs
        origins.append(options.argmax(axis=1))
        totals = options.max(axis=1) + window
    chosen = [totals.argmax()]
    for origin in origins[:0:-1]:
        chosen.append(origin[chosen[-1]])
    return np.array(chosen[::-1])
