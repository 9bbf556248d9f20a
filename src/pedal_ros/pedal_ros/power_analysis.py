"""A power meter's ride: cadence, power and the legs' shares."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pedal_ros.inputs.power_meter import read_power
from pedal_ros.plots import plot_power
from pedal_ros.results import pedal_results, write_columns, write_page
from pedal_ros.summary import FORMAT_VERSION, rounded
from pedal_ros.tracks import RPM_PER_RAD_S
from sport_core.camera import Floats
from sport_core.results import Summary, versioned

NOTE = "A power meter's file holds one mean a second, so there is no torque curve."


def _mean(values: Floats, weights: ArrayLike = 1) -> float | None:
    shares = np.nan_to_num(np.isfinite(values) * np.asarray(weights, float))
    return rounded(np.nansum(values * shares) / shares.sum()) if shares.any() else None


def analyze_power(path: Path, out: Path) -> Summary:
    records, stated_rpm = read_power(path)
    time_s, power_w, cadence_rpm, right_percent = records
    torque_nm = power_w / np.where(cadence_rpm > 0, cadence_rpm, np.nan) * RPM_PER_RAD_S
    share_percent = _mean(right_percent, power_w)
    summary = versioned(
        FORMAT_VERSION,
        input=path.name,
        kind="power meter",
        records=len(time_s),
        duration_s=rounded(time_s[-1]),
        cadence_rpm=stated_rpm or _mean(cadence_rpm, cadence_rpm > 0),
        pedalling_cadence_rpm=_mean(cadence_rpm, cadence_rpm > 0),
        power_w=_mean(power_w),
        max_power_w=rounded(np.fmax.reduce(power_w)),
        mean_torque_nm=_mean(torque_nm, cadence_rpm),
        right_share_percent=share_percent,
        left_share_percent=None if share_percent is None else rounded(100 - share_percent),
        notes=[NOTE],
    )
    labels = {"power (W)": power_w, "cadence (rpm)": cadence_rpm, "right leg's share (%)": right_percent}
    with pedal_results(out, [path], summary) as folder:
        write_columns(folder / "power.csv", {**records._asdict(), "mean_torque_nm": torque_nm})
        write_page("power.html", folder, summary, {"along": plot_power(time_s, labels)})
    return summary
