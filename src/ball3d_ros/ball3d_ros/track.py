"""A finished trajectory: its samples, its arcs and the sightings behind it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ball3d_ros.adjustment import Estimate
from ball3d_ros.arrays import norm, ranges
from ball3d_ros.motion import Flight
from ball3d_ros.rig import Station
from ball3d_ros.spline import Spans, Spline
from ball3d_ros.table import MAGNUS
from ball3d_ros.views import View
from sport_core.camera import Floats

LEAST_RATE_HZ = 100
WORST_SIGMA_SIGHTINGS = 20.0
"""A point this many times less sure than one sighting is a guess, and is left out."""


class Spins(NamedTuple):
    """Of each arc."""

    means_rad_s: Floats
    draws_rad_s: Floats
    """Errors that they could have, `(arcs, 3, draws)`."""


@dataclass(frozen=True)
class Track:
    path: Spline
    times_s: Floats
    sigmas_m: Floats
    """Of each sample, were the calibration exact; NaN where the method does not say."""
    sightings: list[View]
    errors_px: list[Floats]
    spins: Spins | None = None

    @property
    def points_m(self) -> Floats:
        return self.path.at(self.times_s)

    @classmethod
    def of(cls, estimate: Estimate, first: View) -> "Track":
        path, ballistic = estimate.path, isinstance(estimate.motion, Flight)
        times_s = sample_times_s(path.arcs, first, ballistic)
        sigmas_m = estimate.sigmas(times_s)
        points_m = path.at(times_s)
        sighting_m = np.median([_sighting_sigmas_m(station, points_m) for station in estimate.rig], axis=0)
        sure = sigmas_m < WORST_SIGMA_SIGHTINGS * sighting_m
        spins = (
            Spins(*(each[path.spin_slots] / MAGNUS for each in (path.slots, estimate.draws)))
            if ballistic
            else None
        )
        return cls(path, times_s[sure], sigmas_m[sure], estimate.sightings, estimate.errors_px(), spins)


def _sighting_sigmas_m(station: Station, points_m: Floats) -> Floats:
    return max(station.noise_px, 0.4) / station.camera.fx_px * norm(points_m - station.position_m)


def sample_times_s(arcs: Spans, first: View, ballistic: bool) -> Floats:
    """The first view's frames, seen or not, and for a ball equal steps between them."""
    parts = int(np.ceil(LEAST_RATE_HZ * first.period_s - 0.01)) if ballistic else 1
    step_s = first.period_s / parts
    seen_s = first.times_s[np.diff(first.frames, prepend=-1) > 0]
    seen_s = seen_s if len(seen_s) else arcs.starts_s[:1]
    ends_s = np.array([arcs.starts_s[0], arcs.ends_s[-1]]) + [-first.period_s, first.period_s]
    outside = np.ceil(np.maximum([seen_s[0] - ends_s[0], ends_s[1] - seen_s[-1]], step_s) / step_s) * step_s
    anchors_s = np.concatenate([[seen_s[0] - outside[0]], seen_s, [seen_s[-1] + outside[1]]])
    counts = np.maximum(np.round(np.diff(anchors_s) / step_s), 1).astype(np.intp)
    owners, places = ranges(counts)
    times_s = anchors_s[owners] + places * (np.diff(anchors_s) / counts)[owners]
    return np.asarray(times_s[arcs.hold(times_s, 1e-4)])
