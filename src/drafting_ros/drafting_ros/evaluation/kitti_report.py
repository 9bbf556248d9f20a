"""The result folder of an evaluation on KITTI."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from drafting_ros.report import TEMPLATES
from sport_core.report import INK, embedded, write_report
from sport_core.results import result_folder, write_summary
from sport_core.tables import write_table

METHODS = {"range_m": "default", "hhm_m": "handlebar height", "wpm_m": "wheel position"}


def write_kitti_result(out: Path, summary: Mapping[str, Any], samples: Sequence[Mapping[str, Any]]) -> None:
    found = [sample for sample in samples if sample["range_m"] is not None]
    figure = Figure(figsize=(9, 3), layout="constrained")
    axes = figure.subplots(1, 3, sharex=True, sharey=True)
    for axis, (column, title) in zip(axes, METHODS.items(), strict=True):
        errors_m = [sample[column] - sample["true_m"] for sample in found]
        axis.plot(
            [sample["true_m"] for sample in found], errors_m, ".", markersize=2, color=INK, rasterized=True
        )
        axis.set(title=title, xlabel="true range (m)", ylim=(-4, 4))
        axis.grid(alpha=0.25)
    axes[0].set(ylabel="error (m)")
    with result_folder(out) as folder:
        write_table(folder / "samples.csv", list(samples[0]), samples)
        write_summary(folder, summary)
        write_report(TEMPLATES / "kitti.html", folder / "report.html", summary=summary, plot=embedded(figure))
