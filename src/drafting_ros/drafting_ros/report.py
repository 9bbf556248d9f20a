"""The page that a referee reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from drafting_ros.ledger import Ledger
from drafting_ros.rules import Rule
from sport_core.camera import Floats
from sport_core.report import ALERT, INK, UNKNOWN, embedded, write_report

MOST_PLOTS = 25


def write_drafting_report(target: Path, summary: Mapping[str, Any], ledger: Ledger, rule: Rule) -> None:
    riders = sorted(ledger.riders, key=lambda r: (-r.calls, -r.probability, -r.longest_stay_s, r.closest_m))
    plotted = riders[: max(MOST_PLOTS, sum(bool(record.calls) for record in riders))]
    plots = {
        rider: embedded(_plot(rider, series, ledger, rule))
        for rider, series in ledger.series(plotted).items()
    }
    write_report(
        Path(__file__).with_name("report.html"),
        target,
        summary=summary,
        rule=rule,
        riders=riders,
        plots=plots,
    )


def _plot(rider: int, series: Mapping[str, Floats], ledger: Ledger, rule: Rule) -> Figure:
    # A line must not bridge the times at which the rider was not seen.
    steps_s = np.diff(series["time_s"])
    breaks = 1 + np.flatnonzero(steps_s > 3 * np.median(steps_s)) if len(steps_s) else np.zeros(0, int)
    time_s, distance_m, sigma_m, lateral_m, probability = (
        np.insert(series[name], breaks, np.nan)
        for name in ("time_s", "distance_m", "sigma_m", "lateral_m", "probability")
    )
    figure = Figure(figsize=(9, 4.2))
    layout = {"left": 0.08, "right": 0.99, "top": 0.98, "bottom": 0.11, "hspace": 0.14}
    behind, beside, chance = axes = figure.subplots(
        3, sharex=True, height_ratios=[3, 1.2, 1.2], gridspec_kw=layout
    )
    line: dict[str, Any] = {"color": INK, "linewidth": 1.4, "marker": "." if len(time_s) < 30 else ""}
    zone: dict[str, Any] = {"color": ALERT, "alpha": 0.1, "linewidth": 0}

    behind.axhspan(0, rule.zone_length_m, **zone)
    behind.fill_between(
        time_s, distance_m - 2 * sigma_m, distance_m + 2 * sigma_m, color=INK, alpha=0.2, linewidth=0
    )
    behind.plot(time_s, distance_m, **line)
    behind.set(
        ylabel="distance (m)", ylim=(0, 1.15 * max(rule.zone_length_m, np.nanmax(distance_m + sigma_m)))
    )
    beside.axhspan(-rule.zone_width_m / 2, rule.zone_width_m / 2, **zone)
    beside.plot(time_s, lateral_m, **line)
    widest_m = max(rule.zone_width_m, 1.15 * np.nanmax(np.abs(lateral_m)))
    beside.set(ylabel="lateral (m)", ylim=(-widest_m, widest_m))
    chance.axhline(rule.threshold, color=UNKNOWN, linewidth=0.8, linestyle=":")
    chance.plot(time_s, probability, **line)
    chance.set(ylabel="probability", xlabel="time (s)", ylim=(-0.08, 1.08))

    first_s, last_s = series["time_s"][[0, -1]]
    unknown = [(start, end - start) for start, end in ledger.unknown if end > first_s and start < last_s]
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
        axis.set_xlim(first_s - 0.2, last_s + 0.2)
        if unknown:
            axis.broken_barh(
                unknown, (0, 1), transform=axis.get_xaxis_transform(), color=UNKNOWN, alpha=0.4, linewidth=0
            )
        for call in ledger.violations:
            if call["rider"] == rider:
                axis.axvline(call["start_s"], color=ALERT, linewidth=0.8, linestyle="--")
                axis.axvline(call["decided_s"], color=ALERT, linewidth=1.4)
    figure.align_ylabels()
    return figure
