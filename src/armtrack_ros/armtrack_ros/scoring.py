"""``evaluate``: a clip, or the joints found in it, against a file of labels."""

from pathlib import Path

import numpy as np

from armtrack_ros import body
from armtrack_ros.analysis import TEMPLATES
from armtrack_ros.evaluation import Arms, joint_errors_px, scores
from armtrack_ros.summary import FORMAT_VERSION, plain
from sport_core.plots import SERIES, Axis, Figure, Plot
from sport_core.report import write_report
from sport_core.results import Summary, result_folder, versioned, write_summary
from sport_core.tables import write_table

COLUMNS = ["frame", *(f"{joint}_error_px" for joint in body.JOINTS)]


def evaluate(labels: Arms, found: Arms, inputs: list[Path], out: Path | None) -> Summary:
    """`inputs` are the files of what was found and of the labels."""
    figures = plain(scores(labels, found))
    summary = versioned(FORMAT_VERSION, input=inputs[0].name, labelled_frames=len(labels), **figures)
    if out is None:
        return summary
    frames, errors_px = np.array(list(labels)), joint_errors_px(labels, found)
    plot = Plot(Axis("frame", scale="whole"), Axis("error (px)", 0))
    for joint, column_px, colour in zip(body.JOINTS, errors_px.T, SERIES, strict=False):
        plot.dots(frames, column_px, colour, joint, width_px=5)
    figure = Figure("Each joint's error, by frame", plot)
    with result_folder(out, inputs) as work:
        write_summary(work, summary)
        rows = (dict(zip(COLUMNS, (f, *e), strict=True)) for f, e in zip(labels, errors_px, strict=True))
        write_table(work / "errors.csv", COLUMNS, map(plain, rows))
        page = TEMPLATES / "evaluation.html"
        write_report(page, work / "report.html", summary=summary, figures=figures, errors=figure)
    return summary
