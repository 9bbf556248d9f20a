"""The page that a referee reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from drafting_ros.ledger import Ledger
from drafting_ros.rules import Rule
from sport_core.camera import Floats
from sport_core.report import ALERT, EXEMPT, INK, UNKNOWN, embedded, write_report

TEMPLATES = Path(__file__).with_name("templates")
MOST_PLOTS = 25
MOST_ROWS = 200


def write_drafting_report(target: Path, summary: Mapping[str, Any], ledger: Ledger, rule: Rule) -> None:
    riders = sorted(ledger.riders, key=lambda r: (-r.calls, -r.probability, -r.longest_stay_s, r.closest_m))
    plots = {
        ledger.name(rider): embedded(plot_rider(rider, series, ledger, rule, summary["threshold"]))
        for rider, series in ledger.series(riders[:MOST_PLOTS]).items()
    }
    tables = {
        "riders": riders,
        "stays": sorted(ledger.stays, key=lambda stay: stay["start_s"] - stay["end_s"]),
        "unjudged": sorted(ledger.unjudged, key=lambda span: span.start_s - span.end_s),
    }
    values = {"summary": summary, "rule": rule, "plots": plots, "name": ledger.name, "most_rows": MOST_ROWS}
    write_report(TEMPLATES / "report.html", target, **tables, **values)


def plot_rider(
    rider: int, series: Mapping[str, Floats], ledger: Ledger, rule: Rule, threshold: float
) -> Figure:
    # A line must not bridge the times at which the rider was not seen.
    steps_s = np.diff(series["time_s"])
    breaks = 1 + np.flatnonzero(steps_s > 3 * np.median(steps_s)) if len(steps_s) else np.zeros(0, int)
    time_s, distance_m, sigma_m, lateral_m, lateral_sigma_m, probability = (
        np.insert(series[name], breaks, np.nan)
        for name in ("time_s", "distance_m", "sigma_m", "lateral_m", "lateral_sigma_m", "probability")
    )
    figure = Figure(figsize=(9, 4.2))
    layout = {"left": 0.08, "right": 0.99, "top": 0.98, "bottom": 0.11, "hspace": 0.14}
    behind, beside, chance = axes = figure.subplots(
        3, sharex=True, height_ratios=[3, 1.2, 1.2], gridspec_kw=layout
    )
    line: dict[str, Any] = {"color": INK, "linewidth": 1.4, "marker": "." if len(time_s) < 30 else ""}
    zone: dict[str, Any] = {"color": ALERT, "alpha": 0.1, "linewidth": 0}
    for axis, value_m, error_m in ((behind, distance_m, sigma_m), (beside, lateral_m, lateral_sigma_m)):
        axis.fill_between(
            time_s, value_m - 2 * error_m, value_m + 2 * error_m, color=INK, alpha=0.2, linewidth=0
        )
        axis.plot(time_s, value_m, **line)

    behind.axhspan(0, rule.zone_length_m, **zone)
    behind.set(
        ylabel="distance (m)", ylim=(0, 1.15 * max(rule.zone_length_m, np.nanmax(distance_m + sigma_m)))
    )
    beside.axhspan(-rule.zone_width_m / 2, rule.zone_width_m / 2, **zone)
    widest_m = max(rule.zone_width_m, 1.15 * np.nanmax(np.abs(lateral_m)))
    beside.set(ylabel="lateral (m)", ylim=(-widest_m, widest_m))
    chance.axhline(threshold, color=UNKNOWN, linewidth=0.8, linestyle=":")
    chance.plot(time_s, probability, **line)
    chance.set(ylabel="probability", xlabel="time (s)", ylim=(-0.08, 1.08))

    first_s, last_s = series["time_s"][[0, -1]]
    spans = [span for span in ledger.unjudged if span.end_s > first_s and span.start_s < last_s]
    unknown, exempt = (
        [(s.start_s, s.end_s - s.start_s) for s in spans if s.exempt == kind] for kind in (0, 1)
    )
    unknown += [(series["time_s"][index - 1], steps_s[index - 1]) for index in breaks]
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
        axis.set_xlim(first_s - 0.2, last_s + 0.2)
        for bars, colour in ((unknown, UNKNOWN), (exempt, EXEMPT)):
            axis.broken_barh(
                bars, (0, 1), transform=axis.get_xaxis_transform(), color=colour, alpha=0.35, linewidth=0
            )
        for call in ledger.violations:
            if call["rider"] == ledger.name(rider):
                axis.axvline(call["start_s"], color=ALERT, linewidth=0.8, linestyle="--")
                axis.axvline(call["decided_s"], color=ALERT, linewidth=1.4)
    figure.align_ylabels()
    return figure
