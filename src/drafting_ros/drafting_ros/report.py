"""The page that a referee reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from drafting_ros.ledger import Ledger
from drafting_ros.rules import Rule
from sport_core.camera import Floats
from sport_core.plots import ALERT, EXEMPT, UNKNOWN, Axis, Figure, Plot
from sport_core.report import write_report

TEMPLATES = Path(__file__).with_name("templates")
MOST_PLOTS = 25
MOST_ROWS = 200


def write_drafting_report(target: Path, summary: Mapping[str, Any], ledger: Ledger, rule: Rule) -> None:
    riders = sorted(ledger.riders, key=lambda r: (-r.calls, -r.probability, -r.longest_stay_s, r.closest_m))
    plots = {
        ledger.name(rider): plot_rider(rider, series, ledger, rule, summary["threshold"])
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
    first_s, last_s = series["time_s"][[0, -1]]
    time = Axis("time", first_s - 0.2, last_s + 0.2, "clock")
    farthest_m = 1.15 * max(rule.zone_length_m, np.nanmax(distance_m + sigma_m))
    widest_m = max(rule.zone_width_m, 1.15 * np.nanmax(np.abs(lateral_m)))
    behind, beside, chance = plots = (
        Plot(time, Axis("distance (m)", 0, farthest_m), height_rem=11),
        Plot(time, Axis("lateral (m)", -widest_m, widest_m), height_rem=4.5),
        Plot(time, Axis("probability", -0.08, 1.08), height_rem=4),
    )
    behind.boxes(y=(0, rule.zone_length_m), colour=ALERT, label="the zone", opacity=0.1)
    beside.boxes(y=(-rule.zone_width_m / 2, rule.zone_width_m / 2), colour=ALERT, opacity=0.1)
    behind.band(time_s, distance_m, 2 * sigma_m)
    beside.band(time_s, lateral_m, 2 * lateral_sigma_m)

    spans = [span for span in ledger.unjudged if span.end_s > first_s and span.start_s < last_s]
    unknown, exempt = ([(s.start_s, s.end_s) for s in spans if s.exempt == kind] for kind in (False, True))
    unknown += zip(series["time_s"][breaks - 1], series["time_s"][breaks], strict=True)
    shades = {
        ("unknown", UNKNOWN): np.reshape(unknown, (-1, 2)),
        ("exempt", EXEMPT): np.reshape(exempt, (-1, 2)),
    }
    calls = [call for call in ledger.violations if call["rider"] == ledger.name(rider)]
    for plot, values in zip(plots, (distance_m, lateral_m, probability), strict=True):
        for (label, colour), spans_s in shades.items():
            plot.boxes((spans_s[:, 0], spans_s[:, 1]), colour=colour, label=label, opacity=0.35)
        for call in calls:
            plot.rule(ALERT, "the stay begins", x=call["start_s"], dashed=True)
            plot.rule(ALERT, "the call", x=call["decided_s"])
        plot.line(time_s, values, dotted=len(time_s) < 30)
    chance.rule(UNKNOWN, "threshold", y=threshold, dashed=True)
    description = f"Distance, lateral position and probability of rider {ledger.name(rider)} over time"
    # A sensor that gives no lateral position has its riders judged as right behind; that is no measurement.
    sideways = [beside] if series["lateral_m"].any() else []
    return Figure(description, behind, *sideways, chance, stacked=True)
