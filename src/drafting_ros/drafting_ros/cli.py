"""``sportsense drafting``. The work is imported only once a verb runs, which keeps help quick."""

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from drafting_ros.settings import DetectorSettings, Mount, RangingSettings, VerdictSettings
from sport_core.footage_settings import FootageSettings
from sport_core.settings import Settings, add_flags, from_flags

ANALYZE_EXAMPLE = (
    "analyze ride.mp4 --camera camera.yaml --camera-height 0.92 --tilt 3 --rule 10m20s --out result"
)
STAGES: dict[str, type[Settings]] = {
    "mount": Mount,
    "detector": DetectorSettings,
    "ranging": RangingSettings,
    "verdict": VerdictSettings,
}


def register(suite: argparse.ArgumentParser) -> None:
    suite.description = "Decide from a rear-facing bike camera whether a follower drafts."
    suite.epilog = f"example:\n  sportsense drafting {ANALYZE_EXAMPLE}"
    verbs = suite.add_subparsers(title="verbs", metavar="VERB", required=True)

    def verb(
        run: Callable[[argparse.Namespace], None], purpose: str, example: str
    ) -> argparse.ArgumentParser:
        parser = verbs.add_parser(
            example.split()[0],
            help=purpose,
            description=purpose,
            epilog=f"example:\n  sportsense drafting {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.set_defaults(run=run)
        return parser

    analyze = verb(_analyze, "judge a recording", ANALYZE_EXAMPLE)
    analyze.add_argument("input", type=Path, metavar="INPUT", help="a video, a folder of images or a bag")
    analyze.add_argument("--video", action="store_true", help="also write annotated.mp4")
    add_flags(analyze, "footage", FootageSettings)
    for title, kind in STAGES.items():
        add_flags(analyze, title, kind)

    report = verb(_report, "tabulate the verdicts that the nodes recorded", "report bag --out result")
    report.add_argument("input", type=Path, metavar="BAG", help="a bag recorded by the graph")

    render = verb(
        _render, "film a scenario, with its calibration and truth", "render scenario.yaml --out ride"
    )
    render.add_argument("scenario", type=Path, metavar="SCENARIO", help="a scenario file")

    demo = verb(_demo, "judge a rendered ride and compare with its truth", "demo --out demo")
    demo.add_argument("--out", type=Path, default=Path("demo"), metavar="DIR", help="default: demo")
    demo.add_argument(
        "--ros", action="store_true", help="run the five nodes and record a bag, as make demo does"
    )

    for parser in (analyze, report, render):
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for the results")
    for parser in (analyze, report, demo):
        parser.add_argument("--json", action="store_true", help="print the summary, and nothing else")


def _analyze(arguments: argparse.Namespace) -> None:
    footage = from_flags(FootageSettings, arguments)
    stages: dict[str, Any] = {name: from_flags(kind, arguments) for name, kind in STAGES.items()}

    from drafting_ros.analysis import analyze
    from drafting_ros.pipeline import Setup

    _tell(analyze(arguments.input, arguments.out, footage, Setup(**stages), arguments.video), arguments)


def _report(arguments: argparse.Namespace) -> None:
    from drafting_ros.analysis import report_recorded

    _tell(report_recorded(arguments.input, arguments.out), arguments)


def _render(arguments: argparse.Namespace) -> None:
    from drafting_ros.simulation.film import shoot
    from drafting_ros.simulation.scenario import load_scenario

    print(shoot(load_scenario(arguments.scenario), arguments.out, inputs=[arguments.scenario]).video)


def _demo(arguments: argparse.Namespace) -> None:
    from drafting_ros.demo import run_demo

    _tell(run_demo(arguments.out, arguments.ros, sys.stderr if arguments.json else sys.stdout), arguments)


def _tell(summary: Mapping[str, Any], arguments: argparse.Namespace) -> None:
    from sport_core.results import as_json

    for note in summary["notes"]:
        print(note, file=sys.stderr)
    if arguments.json:
        print(as_json(summary), end="")
        return
    print(
        "{frames} frames, {duration_s:.1f} s ({unknown_s:.1f} s unknown), riders: {riders}".format(**summary)
    )
    call = "CALL: rider {rider}, from {start_s:.1f} s, decided at {decided_s:.1f} s (p = {probability:.2f})"
    print("\n".join(call.format(**violation) for violation in summary["violations"]) or "No call.")
    print(f"Report: {arguments.out / 'report.html'}")
