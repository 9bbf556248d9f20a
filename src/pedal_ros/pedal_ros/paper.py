"""The method of Quintana-Duque, Dahmen and Saupe (2015): the baseline that the default must beat."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from scipy.signal import savgol_filter

from pedal_ros.arrays import ticks_of
from pedal_ros.crank import Orbit
from pedal_ros.ellipse import Ellipse
from pedal_ros.settings import PaperSettings
from pedal_ros.tracks import Points, Torque
from sport_core.camera import Floats

RATE_HZ = 200
MOST_FITTED = 2000
LARGEST_CORRECTION = 0.3  # radii


def corrected_path(orbit: Orbit, settings: PaperSettings) -> Points:
    """Equation 5: the midpoint, moved by a vector that turns with the pedal, about its ellipse's centre."""
    markers = (orbit.markers - orbit.ellipse.centre) / orbit.ellipse.radius
    middle, across = markers.mean(axis=1), np.exp(1j * np.angle(markers[:, 1] - markers[:, 0]))
    some = np.linspace(0, len(middle) - 1, min(len(middle), MOST_FITTED)).astype(int)

    def cost(correction: Floats) -> float:
        path = middle[some] + complex(*correction) * across[some]
        if (ellipse := Ellipse.fitted(path)) is None:
            return 1e6
        if settings.correction == "eccentricity":  # squared, which is smooth at the circle
            return 1e4 * (ellipse.eccentricity**2 - settings.eccentricity**2) ** 2
        return float(np.log(np.mean((ellipse.radius * ellipse.misses(path)) ** 2) + 1e-12))

    if settings.correction != "none":
        bounds = [(-LARGEST_CORRECTION, LARGEST_CORRECTION)] * 2
        middle = middle + complex(*minimize(cost, [0, 0], method="L-BFGS-B", bounds=bounds).x) * across
    ellipse = Ellipse.fitted(middle[some])
    return np.asarray(middle - (ellipse.centre if ellipse else 0))


def resampled(time_s: Floats, path: Points) -> tuple[Floats, Points]:
    """Gaps are filled linearly at the camera's rate, in angle and radius, and then all goes to 200 Hz."""
    ticks = ticks_of(time_s, float(np.median(np.diff(time_s))))
    whole = np.arange(ticks[-1] + 1)
    whole_s, radius = np.interp(whole, ticks, time_s), np.interp(whole, ticks, np.abs(path))
    filled = radius * np.exp(1j * np.interp(whole, ticks, np.unwrap(np.angle(path))))
    grid_s = np.arange(time_s[0], time_s[-1], 1 / RATE_HZ)
    return grid_s, CubicSpline(whole_s, filled)(grid_s)


def differentiated(path: Points, settings: PaperSettings) -> tuple[Floats, Floats]:
    """The crank's speed and acceleration by equation 1; unknown where the window reaches past an end."""
    (x, y), (dx, dy), (ddx, ddy) = (
        savgol_filter(
            [path.real, path.imag],
            settings.window,
            settings.degree,
            order,
            1 / RATE_HZ,
            -1,
            "constant",
            np.nan,
        )
        for order in range(3)
    )
    square = x**2 + y**2
    rate = (dy * x - dx * y) / square
    acceleration = (ddy * x - y * ddx) / square - rate * (2 * x * dx + 2 * y * dy) / square
    sense = np.sign(np.nansum(rate))
    return sense * rate, sense * acceleration


class PaperMethod:
    def __init__(self, orbit: Orbit, settings: PaperSettings, inertia_kg_m2: float) -> None:
        self._time_s, self._path = orbit.time_s, corrected_path(orbit, settings)
        self._inertia_kg_m2 = inertia_kg_m2

    def estimate(self, settings: PaperSettings, brake_nm: Callable[[Floats], Floats], at_s: Floats) -> Torque:
        """From the samples within the span of `at_s` alone, which must be steady pedalling."""
        within = (self._time_s >= at_s.min()) & (self._time_s <= at_s.max())
        grid_s, path = resampled(self._time_s[within], self._path[within])
        rate_rad_s, gain_rad_s2 = (np.interp(at_s, grid_s, each) for each in differentiated(path, settings))
        torque_nm = self._inertia_kg_m2 * gain_rad_s2 + brake_nm(at_s)
        return Torque(torque_nm, rate_rad_s, np.zeros((len(at_s), 0)), np.zeros(len(at_s)))
