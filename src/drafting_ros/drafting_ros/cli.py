"""``sportsense drafting``. The work is imported only once a verb runs, which keeps help quick."""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from drafting_ros.settings import (
    DetectorSettings,
    Mount,
    RangingSettings,
    SensorSettings,
    SimulationSettings,
    VerdictSettings,
)
from sport_core.cli import Verbs, add_result_flags, tell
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
    verb = Verbs(
        suite, "Decide from a rear-facing bike camera whether a follower drafts.", ANALYZE_EXAMPLE
    ).add

    analyze = verb(_analyze, "judge a recording", ANALYZE_EXAMPLE)
    analyze.add_argument("input", type=Path, metavar="INPUT", help="a video, a folder of images or a bag")
    analyze.add_argument("--video", action="store_true", help="also write annotated.mp4")
    add_flags(analyze, "footage", FootageSettings)
    for title, kind in STAGES.items():
        add_flags(analyze, title, kind)

    judge = verb(
        _judge, "the verdict alone, on distances from any sensor", "judge gaps.csv --rule 10m20s --json"
    )
    judge.add_argument(
        "input", type=Path, metavar="FILE", help="a table of time_s, rider, distance_m, sigma_m"
    )
    add_flags(judge, "verdict", VerdictSettings)
    add_flags(judge, "sensor", SensorSettings)

    verify = verb(_verify, "check that evidence is as it was sealed", "verify result --recording ride.mp4")
    recover = verb(_recover, "finish the evidence that a power cut left as journals", "recover evidence")
    for parser in (verify, recover):
        parser.add_argument("folder", type=Path, metavar="DIR", help="evidence, or the folder that holds it")
    verify.add_argument("--seal", metavar="HASH", help="a seal that was noted when the call was made")
    verify.add_argument("--recording", type=Path, metavar="INPUT", help="the input that it was made from")

    simulate = verb(_simulate, "the paper's Monte Carlo, put to both verdicts", "simulate --out study")
    add_flags(simulate, "simulation", SimulationSettings)

    evaluate = verb(
        _evaluate, "score the distances against KITTI's", "evaluate kitti training --boxes labels"
    )
    evaluate.add_argument("dataset", choices=["kitti"], type=str.lower, help="the layout of DIR")
    evaluate.add_argument("folder", type=Path, metavar="DIR", help="holds label_02, calib and image_02")
    evaluate.add_argument(
        "--boxes",
        choices=["detector", "labels"],
        default="detector",
        type=str.lower,
        help="default: detector",
    )
    add_flags(evaluate, "detector", DetectorSettings)

    report = verb(_report, "tabulate the verdicts that the nodes recorded", "report bag --out result")
    report.add_argument("input", type=Path, metavar="BAG", help="a bag recorded by the graph")

    render = verb(
        _render, "film a scenario, with its calibration and truth", "render scenario.yaml --out ride"
    )
    render.add_argument("scenario", type=Path, metavar="SCENARIO", help="a scenario file")

    demo = verb(_demo, "judge a rendered ride and compare with its truth", "demo --out demo")
    demo.add_argument("--out", type=Path, default=Path("demo"), metavar="DIR", help="default: demo")
    demo.add_argument("--ros", action="store_true", help="run the nodes and record a bag, as make demo does")

    demo.add_argument("--json", action="store_true", help="print the summary, and nothing else")
    render.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for the film")
    for parser in (analyze, report, judge, simulate, evaluate):
        add_result_flags(parser, out_required=parser in (analyze, report))


def _analyze(arguments: argparse.Namespace) -> None:
    footage = from_flags(FootageSettings, arguments)
    stages: dict[str, Any] = {name: from_flags(kind, arguments) for name, kind in STAGES.items()}

    from drafting_ros.analysis import analyze
    from drafting_ros.pipeline import Setup

    tell(
        analyze(arguments.input, arguments.out, footage, Setup(**stages), arguments.video), arguments, _calls
    )


def _judge(arguments: argparse.Namespace) -> None:
    settings = from_flags(VerdictSettings, arguments), from_flags(SensorSettings, arguments)

    from drafting_ros.sensor_file import judge_file

    tell(judge_file(arguments.input, arguments.out, *settings), arguments, _calls)


def _verify(arguments: argparse.Namespace) -> None:
    from drafting_ros.evidence.checking import verify_evidence

    for folder, seal in verify_evidence(arguments.folder, arguments.seal, arguments.recording).items():
        print(f"{folder}: intact, with the seal {seal}")


def _recover(arguments: argparse.Namespace) -> None:
    from drafting_ros.evidence.dossier import recover

    sealed = [f"{folder} sealed {seal}" for folder, seal in recover(arguments.folder)]
    print("\n".join(sealed) or "No journal was left.")


def _simulate(arguments: argparse.Namespace) -> None:
    settings = from_flags(SimulationSettings, arguments)

    from drafting_ros.montecarlo.study import simulate

    def lines(summary: Mapping[str, Any]) -> list[str]:
        row = "{method:8}{period_s:7.2f} s{distance_m:8.1f} m{called_within_30_s:13.1%}{called_ever:8.1%}"
        return [
            "verdict    period  distance  within 30 s    ever",
            *(row.format(**r) for r in summary["results"]),
        ]

    tell(simulate(settings, arguments.out), arguments, lines)


def _evaluate(arguments: argparse.Namespace) -> None:
    detector = from_flags(DetectorSettings, arguments) if arguments.boxes == "detector" else None

    from drafting_ros.evaluation.kitti import evaluate_kitti

    def lines(summary: Mapping[str, Any]) -> list[str]:
        text = ["{samples} samples, {recall:.1%} found".format(**summary)]
        if summary["recall"]:
            text += ["mean error {mae_m:.2f} m, {within_2_sigma:.1%} within two sigma".format(**summary)]
            text += [f"{name}: {each['mae_m']:.2f} m" for name, each in summary["baselines"].items()]
        return text

    tell(evaluate_kitti(arguments.folder, detector, arguments.out), arguments, lines)


def _report(arguments: argparse.Namespace) -> None:
    from drafting_ros.analysis import report_recorded

    tell(report_recorded(arguments.input, arguments.out), arguments, _calls)


def _render(arguments: argparse.Namespace) -> None:
    from drafting_ros.simulation.film import shoot
    from drafting_ros.simulation.scenario import load_scenario

    print(shoot(load_scenario(arguments.scenario), arguments.out, inputs=[arguments.scenario]).video)


def _demo(arguments: argparse.Namespace) -> None:
    from drafting_ros.demo import run_demo

    tell(
        run_demo(arguments.out, arguments.ros, sys.stderr if arguments.json else sys.stdout),
        arguments,
        _calls,
    )


def _calls(summary: Mapping[str, Any]) -> list[str]:
    head = "{frames} frames, {duration_s:.1f} s ({unknown_s:.1f} s unknown, {exempt_s:.1f} s exempt)"
    call = "CALL: rider {rider}, {offence}, from {start_s:.1f} s to {decided_s:.1f} s (p = {probability:.2f})"
    calls = [call.format(**v) + (f"; {v['caveat']}" if v["caveat"] else "") for v in summary["violations"]]
    return [(head + ", riders: {riders}").format(**summary), *(calls or ["No call."])]
