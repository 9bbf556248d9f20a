"""Runs the simulation for every distance and verdict, and writes its result."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from drafting_ros.montecarlo import plots
from drafting_ros.montecarlo.riders import SETTLING_S, Field, called_by_default_s, called_by_the_paper_s
from drafting_ros.report import TEMPLATES
from drafting_ros.rules import load_rule
from drafting_ros.settings import SimulationSettings
from sport_core.camera import Floats
from sport_core.report import write_report
from sport_core.results import progress, result_folder, versioned, write_summary
from sport_core.tables import write_table

RULE = "10m20s"
DISTANCES_M = np.arange(7, 11.1, 0.5).tolist()
PERIODS_S = (0.5, 1.0, 2.0, 4.0)
MOST_THREADS = 8


def simulate(settings: SimulationSettings, out: Path | None = None) -> dict[str, Any]:
    rule, duration_s = load_rule(RULE), 3600 * settings.hours
    soon_s = rule.allowed_s + SETTLING_S
    verdicts = {"default": 1 / settings.fps} | {f"paper, {period_s:g} s": period_s for period_s in PERIODS_S}
    cells = [(name, distance_m) for name in verdicts for distance_m in reversed(DISTANCES_M)]

    def run(cell: tuple[str, float]) -> Floats:
        field = Field(settings.riders, rule.zone_length_m, cell[1], settings.seed)
        if cell[0] == "default":
            return called_by_default_s(field, rule, settings.fps, settings.scale_sigma, duration_s)
        return called_by_the_paper_s(field, rule, verdicts[cell[0]], duration_s)

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        called_s = dict(
            zip(cells, progress(pool.map(run, cells), len(cells), "simulating", "cells"), strict=True)
        )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    rows = [
        {
            "method": name.partition(",")[0],
            "period_s": round(verdicts[name], 4),
            "distance_m": distance_m,
            "called_within_30_s": round(float(np.mean(called_s[name, distance_m] <= soon_s)), 5),
            "called_ever": round(float(np.mean(np.isfinite(called_s[name, distance_m]))), 5),
        }
        for name in verdicts
        for distance_m in DISTANCES_M
    ]
    summary = versioned(1, rule=rule.name, **settings.model_dump(), results=rows, notes=[])
    if out:
        figures = (
            plots.call_times(called_s, duration_s),
            plots.sigmas(),
            plots.sensitivity(),
            plots.systematic_errors(),
        )
        with result_folder(out) as folder:
            write_table(folder / "simulation.csv", list(rows[0]), rows)
            write_summary(folder, summary)
            page = {"summary": summary, "names": list(verdicts), "distances_m": DISTANCES_M}
            write_report(TEMPLATES / "simulation.html", folder / "report.html", plots=figures, **page)
    return summary
