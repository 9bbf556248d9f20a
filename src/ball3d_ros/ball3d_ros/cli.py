"""``sportsense ball3d``. The work is imported only once a verb runs, which keeps help quick."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ball3d_ros.settings import FrameSettings, MarkingSettings, ReconstructionSettings, ViewSettings
from sport_core.cli import Verbs, add_result_flags, tell
from sport_core.settings import add_flags, from_flags

EXAMPLE = "reconstruct --view left.mp4 auto --view right.mov auto --out result"


def register(suite: argparse.ArgumentParser) -> None:
    verbs = Verbs(suite, "3D ball flight from cameras that are neither synchronised nor surveyed.", EXAMPLE)

    reconstruct = verbs.add(_reconstruct, "the flight in metres, its rallies and their shots", EXAMPLE)
    reconstruct.add_argument(
        "--view",
        nargs=2,
        action="append",
        required=True,
        metavar=("INPUT", "CAMERA"),
        help="a video, a bag or a table of time_s, x_px, y_px; "
        "and its camera_info YAML, auto or auto:1280x720",
    )
    reconstruct.add_argument("--video", action="store_true", help="also draw the track over each video")
    add_result_flags(reconstruct)
    add_flags(reconstruct, "reconstruction", ReconstructionSettings)
    add_flags(reconstruct, "scale and frame", FrameSettings)

    mark = verbs.add(
        _mark, "a page on which to click the table's corners", "mark left.mp4 right.mov --out page"
    )
    mark.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="the videos, in the order of the views"
    )
    mark.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for marks.html")
    add_flags(mark, "picture", MarkingSettings)
    for parser in (reconstruct, mark):
        add_flags(parser, "footage", ViewSettings)

    demo = verbs.add(_demo, "film rallies, reconstruct them and compare with their truth", "demo --out demo")
    demo.add_argument(
        "--out", type=Path, default=Path("demo-ball3d"), metavar="DIR", help="default: demo-ball3d"
    )
    demo.add_argument("--json", action="store_true", help="print the summary, and nothing else")


def _reconstruct(arguments: argparse.Namespace) -> None:
    settings, frame = from_flags(ReconstructionSettings, arguments), from_flags(FrameSettings, arguments)
    reading = from_flags(ViewSettings, arguments)

    from ball3d_ros.analysis import analyze

    tell(analyze(arguments.view, arguments.out, settings, frame, reading, arguments.video), arguments, _lines)


def _mark(arguments: argparse.Namespace) -> None:
    at_s, reading = from_flags(MarkingSettings, arguments).at_s, from_flags(ViewSettings, arguments)

    from ball3d_ros.marking import write_marking_page

    print(f"Open {write_marking_page(arguments.inputs, arguments.out, at_s, reading)} in a browser.")


def _demo(arguments: argparse.Namespace) -> None:
    from ball3d_ros.demo import run_demo

    tell(run_demo(arguments.out), arguments, _lines)


def _lines(summary: Mapping[str, Any]) -> Iterator[str]:
    yield "{tracked_s:.1f} s tracked, to {reprojection_px:.2f} px; scale from: {scale_from}".format(**summary)
    for camera in summary["cameras"][1:]:
        yield "{input}: offset {offset_s:+.5f} s, clock rate {clock_rate:.6f}".format(**camera)
    if summary["rallies"] is not None:
        yield "rallies: {rallies}, shots: {shots}, bounces: {bounces}".format(**summary)
    if truth := summary.get("truth"):
        yield (
            f"Against the simulated truth of {truth['shots']} shots: "
            f"median error {1e3 * truth['median_error_m']:.1f} mm, "
            f"{truth['coverage']:.1%} covered, offset within {1e3 * abs(truth['offset_error_s']):.3f} ms"
        )
