"""Recordings of coast-downs, to the flywheel's inertia."""

from collections.abc import Iterable, Sequence
from itertools import cycle, repeat
from pathlib import Path

import numpy as np

from pedal_ros.analysis import naming
from pedal_ros.inertia import Coast, find_coasts, fit_inertia
from pedal_ros.inputs.recordings import TABLE_SUFFIXES, read_recording
from pedal_ros.inputs.tables import read_series
from pedal_ros.pipeline import motion_of
from pedal_ros.plots import plot_coasts
from pedal_ros.results import pedal_results, write_page
from pedal_ros.settings import Gearing
from pedal_ros.summary import FORMAT_VERSION, rounded
from pedal_ros.tracks import RPM_PER_RAD_S
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.results import Summary, versioned

ONE_BRAKE = (
    "One brake torque cannot tell friction from inertia, so friction is taken as 0. Add a run at another."
)


def _read(path: Path, gear: float, brake_nm: float | None, footage: FootageSettings) -> tuple[Coast, bool]:
    """The log, and whether the cranks turned with the flywheel."""
    columns = ["flywheel_rpm", "cadence_rpm", "brake_torque_nm"]
    series = read_series(path, [], columns) if path.suffix.lower() in TABLE_SUFFIXES else {}
    if brake_nm is None and "brake_torque_nm" not in series:
        raise InputError(
            path, "the brake's torque is unknown; give --brake-torque or a column brake_torque_nm"
        )
    if "flywheel_rpm" in series or "cadence_rpm" in series:
        rpm = series["flywheel_rpm"] / gear if "flywheel_rpm" in series else series["cadence_rpm"]
        time_s, rate_rad_s = series["time_s"], rpm / RPM_PER_RAD_S
    else:
        with naming(path):
            motion = motion_of(read_recording(path, footage).track, crank_length_m=1)
        time_s, rate_rad_s = motion.time_s, np.gradient(motion.angle_rad, motion.time_s)
    if brake_nm is None:
        brakes_nm = np.interp(time_s, series["time_s"], series["brake_torque_nm"])
    else:
        brakes_nm = np.full(len(time_s), brake_nm)
    return Coast(time_s, rate_rad_s, brakes_nm), "flywheel_rpm" not in series


def measure_inertia(
    paths: Sequence[Path],
    brakes_nm: Sequence[float],
    gearing: Gearing,
    out: Path | None = None,
    footage: FootageSettings | None = None,
) -> Summary:
    """`brakes_nm` are at the crank: one for all files, one for each, or none where the files hold them."""
    if len(brakes_nm) not in (0, 1, len(paths)) or not all(0 <= each < np.inf for each in brakes_nm):
        raise InputError("--brake-torque", "give one torque of at least 0 for all files, or one for each")
    given: Iterable[float | None] = cycle(brakes_nm) if brakes_nm else repeat(None)
    logs = [
        _read(path, gearing.gear, brake_nm, footage or FootageSettings())
        for path, brake_nm in zip(paths, given, strict=False)
    ]
    coasts, names = (
        [coast for log, _ in logs for coast in find_coasts(log)],
        ", ".join(path.name for path in paths),
    )
    with naming(names):
        found = fit_inertia(coasts)
    cranks_kg_m2 = gearing.crank_inertia_kg_m2 * all(with_cranks for _, with_cranks in logs)
    summary = versioned(
        FORMAT_VERSION,
        input=names,
        coast_downs=len(coasts),
        flywheel_inertia_kg_m2=rounded((found.inertia_kg_m2 - cranks_kg_m2) / gearing.gear**2, 6),
        sigma_kg_m2=rounded(found.sigma_kg_m2 / gearing.gear**2, 6),
        friction_nm=rounded(found.friction_nm),
        drag_nm_s=rounded(found.drag_nm_s),
        notes=[ONE_BRAKE] * (found.friction_nm is None),
    )
    if out:
        rpm = gearing.gear * RPM_PER_RAD_S
        figure = plot_coasts(
            (coast.time_s, coast.rate_rad_s * rpm, fitted_rad_s * rpm)
            for coast, fitted_rad_s in zip(coasts, found.fitted_rad_s, strict=True)
        )
        with pedal_results(out, paths, summary) as folder:
            write_page("inertia.html", folder, summary, {"coasts": figure})
    return summary
