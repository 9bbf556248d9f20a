"""The result folder of an evaluation on KITTI."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from drafting_ros.report import TEMPLATES
from sport_core.plots import Axis, Figure, Plot
from sport_core.report import write_report
from sport_core.results import result_folder, write_summary
from sport_core.tables import write_table

METHODS = {"range_m": "default", "hhm_m": "handlebar height", "wpm_m": "wheel position"}


def write_kitti_result(out: Path, summary: Mapping[str, Any], samples: Sequence[Mapping[str, Any]]) -> None:
    found = [sample for sample in samples if sample["range_m"] is not None]
    axes = Axis("true range (m)"), Axis("error (m)", -4, 4)
    plots = {column: Plot(*axes, title.capitalize()) for column, title in METHODS.items()}
    for column, plot in plots.items():
        errors_m = [sample[column] - sample["true_m"] for sample in found]
        plot.dots([sample["true_m"] for sample in found], errors_m, width_px=2.5, opacity=0.7)
        plot.rule(y=0)
    figure = Figure("Error against range for each method", *plots.values())
    with result_folder(out) as folder:
        write_table(folder / "samples.csv", list(samples[0]), samples)
        write_summary(folder, summary)
        write_report(TEMPLATES / "kitti.html", folder / "report.html", summary=summary, plot=figure)
