"""Scores against measured torque, as the paper does, and its sweep of the filter's parameters."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.signal import correlate

from pedal_ros.arrays import runs
from pedal_ros.crank import find_orbit
from pedal_ros.faults import Fault
from pedal_ros.paper import RATE_HZ, PaperMethod
from pedal_ros.ride import Ride
from pedal_ros.settings import Bike, PaperSettings
from pedal_ros.tracks import MarkerTrack, NoCrankError
from sport_core.camera import Floats

LONGEST_S = 4 * 3600.0
DEGREES, WINDOWS = (2, 3), range(31, 222, 10)
CORRECTIONS = [
    PaperSettings(correction="none"),
    PaperSettings(correction="least-error"),
    *(PaperSettings(correction="eccentricity", eccentricity=step / 20) for step in range(7)),
]


class Reference(NamedTuple):
    time_s: Floats
    torque_nm: Floats

    def at(self, time_s: Floats) -> Floats:
        return np.asarray(np.interp(time_s, self.time_s, self.torque_nm, np.nan, np.nan))


class Trial(NamedTuple):
    settings: PaperSettings
    snr_db: float | None


def snr_db(true_nm: Floats, estimate_nm: Floats) -> float | None:
    """The paper's, which counts the brake's known torque as signal. Over the times that both know."""
    both = np.isfinite(true_nm + estimate_nm)
    noise = ((true_nm - estimate_nm)[both] ** 2).sum()
    return (
        float(10 * np.log10((true_nm[both] ** 2).sum() / noise))
        if noise > 0 and true_nm[both].any()
        else None
    )


def offset_of(reference: Reference, time_s: Floats, torque_nm: Floats) -> float | None:
    """The reference's time at the ride's time 0, by the likeness of the two where they mostly overlap.

    Strokes repeat, but the cadence wanders, so only the true offset keeps them in step throughout.
    """
    sides = []
    for clock_s, values_nm in (reference, (time_s, torque_nm)):
        if np.ptp(clock_s) > LONGEST_S or np.isfinite(values_nm).sum() < 2:
            return None
        even_nm = np.interp(np.arange(clock_s[0], clock_s[-1], 1 / RATE_HZ), clock_s, values_nm)
        sides.append((np.nan_to_num(even_nm - np.nanmean(even_nm)), np.isfinite(even_nm).astype(float)))
    (theirs, they_know), (ours, we_know) = sides
    overlap, energy = (
        correlate(they_know, we_know),
        correlate(theirs**2, we_know) * correlate(they_know, ours**2),
    )
    likeness = correlate(theirs, ours) / np.sqrt(np.maximum(energy, 1e-9))
    evidence = -overlap * np.log(np.maximum(1 - np.clip(likeness, 0, 1) ** 2, 1e-9))
    best = int(np.argmax(np.where(overlap > overlap.max() / 2, evidence, 0)))
    if not 0 < best < len(likeness) - 1:
        return None
    before, at, after = likeness[best - 1 : best + 2]
    lag = (
        best - (len(ours) - 1) + np.clip((after - before) / max(2 * (2 * at - before - after), 1e-12), -1, 1)
    )
    return float(reference.time_s[0] - time_s[0] + lag / RATE_HZ)


def sweep(ride: Ride, bike: Bike, true_nm: Floats) -> Iterator[Trial]:
    """The paper's 360 combinations. `true_nm` is at the ride's times."""
    if not isinstance(ride.track, MarkerTrack):
        raise NoCrankError("the paper's method needs markers, and this is a gyroscope")
    orbit, steady = find_orbit(ride.track), runs(ride.faults == Fault.NONE)
    for correction in CORRECTIONS:
        paper = PaperMethod(orbit, correction, bike.inertia_kg_m2)
        for degree, window in product(DEGREES, WINDOWS):
            settings = correction.model_copy(update={"degree": degree, "window": window})
            torque_nm = np.full(len(true_nm), np.nan)
            for run in steady:
                torque_nm[run] = paper.estimate(settings, ride.brake.at, ride.time_s[run]).torque_nm
            yield Trial(settings, snr_db(true_nm, torque_nm))
