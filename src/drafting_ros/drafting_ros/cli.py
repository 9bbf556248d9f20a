"""``sportsense drafting``. The work is imported only once a verb runs, which keeps help quick."""

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from drafting_ros.settings import (
    BoardSettings,
    DetectorSettings,
    LidarSettings,
    Mount,
    RaceSettings,
    RangingSettings,
    SensorSettings,
    SimulationSettings,
    TrainingSettings,
    ValidationSettings,
    VerdictSettings,
)
from sport_core.cli import Verbs, add_result_flags, tell
from sport_core.footage_settings import FootageSettings
from sport_core.settings import Settings, add_flags, from_flags
from sport_core.words import printable

if TYPE_CHECKING:
    from drafting_ros.pipeline import Setup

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

    judge = verb(
        _judge, "the verdict alone, on distances from any sensor", "judge gaps.csv --rule 10m20s --json"
    )
    judge.add_argument(
        "input", type=Path, metavar="FILE", help="a table of time_s, rider, distance_m, sigma_m"
    )
    add_flags(judge, "verdict", VerdictSettings)
    add_flags(judge, "sensor", SensorSettings)

    calibrate = verb(
        _calibrate,
        "the lens from a board or, with --marks, the mount from a rider who stands at those",
        "calibrate photos --board 9x6 --out lens",
    )
    calibrate.add_argument("input", type=Path, metavar="INPUT", help="a folder of photos, a video or a bag")
    calibrate.add_argument("--marks", type=_metres, metavar="M,M,M", help="from the lens to the front wheel")
    add_flags(calibrate, "board", BoardSettings)

    lidar = verb(_lidar, "the gaps between cyclists that a LiDAR saw", "lidar rig.pcap --out gaps")
    lidar.add_argument("input", type=Path, metavar="SCANS", help="a bag or a pcap file")
    validate = verb(
        _validate,
        "compare the camera with a LiDAR, and fit its error model",
        "validate ride.mp4 --lidar rig.pcap --camera camera.yaml --mount mount.yaml --out check",
    )
    validate.add_argument("input", type=Path, metavar="INPUT", help="the camera's recording")
    validate.add_argument("--lidar", type=Path, metavar="SCANS", help="a bag or a pcap file; INPUT if absent")
    add_flags(validate, "clocks", ValidationSettings)
    for parser in (lidar, validate):
        add_flags(parser, "LiDAR", LidarSettings)

    train = verb(
        _train, "make a small detector from your footage", "train a.mp4 b.mp4 c.mp4 --hfov 90 --out model"
    )
    train.add_argument(
        "inputs", type=Path, nargs="+", metavar="INPUT", help="recordings, or folders of labelled pictures"
    )
    add_flags(train, "training", TrainingSettings)

    race = verb(_race, "judge a folder of rides, for an official to work through", "race rides --out calls")
    race.add_argument("input", type=Path, metavar="DIR", help="videos and bags, in any subfolders")
    add_flags(race, "race", RaceSettings)

    for parser in (analyze, calibrate, validate, train, race):
        add_flags(parser, "footage", FootageSettings)
        for title, kind in STAGES.items():
            if title != "verdict" or parser in (analyze, race):
                add_flags(parser, title, kind)

    prepare = verb(_prepare, "export a model and build its engine ahead of a ride", "prepare --model yolo11n")
    add_flags(prepare, "detector", DetectorSettings)

    verify = verb(_verify, "check that evidence is as it was sealed", "verify result --recording ride.mp4")
    recover = verb(_recover, "finish the evidence and the bags that a power cut left", "recover evidence")
    for parser in (verify, recover):
        parser.add_argument(
            "folder", type=Path, metavar="DIR", help="one of them, or the folder that holds them"
        )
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
    report.add_argument(
        "--evidence", action="store_true", help="also make each call's, from the bag's pictures"
    )

    render = verb(
        _render, "film a scenario, with its calibration and truth", "render scenario.yaml --out ride"
    )
    render.add_argument("scenario", type=Path, metavar="SCENARIO", help="a scenario file")

    demo = verb(_demo, "judge a rendered ride and compare with its truth", "demo --out demo")
    demo.add_argument("--out", type=Path, default=Path("demo"), metavar="DIR", help="default: demo")
    demo.add_argument("--ros", action="store_true", help="run the nodes and record a bag, as make demo does")

    demo.add_argument("--json", action="store_true", help="print the summary, and nothing else")
    render.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for the film")
    for parser in (analyze, calibrate, lidar, validate, train, race, report, judge, simulate, evaluate):
        add_result_flags(parser, out_required=parser not in (judge, simulate, evaluate))


def _metres(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError("expected metres, as 4,8,12.5") from None


def _footage_and_setup(arguments: argparse.Namespace) -> tuple[FootageSettings, "Setup"]:
    footage = from_flags(FootageSettings, arguments)
    stages: dict[str, Any] = {name: from_flags(kind, arguments) for name, kind in STAGES.items()}

    from drafting_ros.pipeline import Setup

    return footage, Setup(**stages)


def _analyze(arguments: argparse.Namespace) -> None:
    settings = _footage_and_setup(arguments)

    from drafting_ros.analysis import analyze

    tell(analyze(arguments.input, arguments.out, *settings, arguments.video), arguments, _calls)


def _calibrate(arguments: argparse.Namespace) -> None:
    if arguments.marks:
        from drafting_ros.calibration.marks import calibrate_mount

        summary = calibrate_mount(
            arguments.input, arguments.out, arguments.marks, *_footage_and_setup(arguments)
        )
        line = "height {camera_height_m:.3f} m, tilt {tilt_deg:.1f} deg, focal length x {scale:.3f}"
    else:
        from drafting_ros.calibration.photos import calibrate_lens

        settings = from_flags(BoardSettings, arguments), from_flags(FootageSettings, arguments)
        summary = calibrate_lens(arguments.input, arguments.out, *settings)
        line = "{views} views ({skipped} skipped), error {reprojection_px:.2f} px, {hfov_deg:.1f} deg wide"
    tell(summary, arguments, _formatted(line + ", scale known to {focal_sigma:.1%}"))


def _lidar(arguments: argparse.Namespace) -> None:
    settings = from_flags(LidarSettings, arguments)

    from drafting_ros.lidar.survey import survey

    line = "{scans} scans, {duration_s:.1f} s, followers: {riders}, gaps: {samples}"
    tell(survey(arguments.input, arguments.out, settings), arguments, _formatted(line))


def _validate(arguments: argparse.Namespace) -> None:
    lidar, clocks = from_flags(LidarSettings, arguments), from_flags(ValidationSettings, arguments)
    settings = *_footage_and_setup(arguments), lidar, clocks.clock_offset_s

    from drafting_ros.lidar.validation import validate

    def lines(summary: Mapping[str, Any]) -> list[str]:
        row = "{0:8}{samples:8}{bias_m:8.2f} m{mae_m:8.2f} m{within_2_sigma:12.1%}"
        rows = [row.format(name, **each) for name, each in summary["methods"].items()]
        return [
            f"clock offset {summary['clock_offset_s']:.3f} s",
            "method   samples    signed  absolute  in 2 sigma",
            *rows,
        ]

    tell(
        validate(arguments.input, arguments.lidar or arguments.input, arguments.out, *settings),
        arguments,
        lines,
    )


def _train(arguments: argparse.Namespace) -> None:
    settings = from_flags(TrainingSettings, arguments), *_footage_and_setup(arguments)

    from drafting_ros.training.course import train

    def lines(summary: Mapping[str, Any]) -> list[str]:
        scores = {"alone": summary["average_precision"], "tracked": summary["average_precision_tracked"]}
        text = ", ".join(f"{score:.1%} {name}" for name, score in scores.items() if score is not None)
        return [f"average precision: {text}", f"Model: {arguments.out}/model.onnx"]

    tell(train(arguments.inputs, arguments.out, *settings), arguments, lines)


def _race(arguments: argparse.Namespace) -> None:
    settings = from_flags(RaceSettings, arguments), *_footage_and_setup(arguments)

    from drafting_ros.race.meeting import judge_race

    line = "{rides} rides ({failed} failed), {duration_s:.0f} s of footage, calls: {calls}"
    tell(judge_race(arguments.input, arguments.out, *settings), arguments, _formatted(line))


def _prepare(arguments: argparse.Namespace) -> None:
    settings = from_flags(DetectorSettings, arguments)

    from drafting_ros.detection.detector import load_network

    network = load_network(settings)
    network.warm_up()
    print(f"{network.name} runs on {network.runtime}, from {network.file.parent}")


def _judge(arguments: argparse.Namespace) -> None:
    settings = from_flags(VerdictSettings, arguments), from_flags(SensorSettings, arguments)

    from drafting_ros.sensor_file import judge_file

    tell(judge_file(arguments.input, arguments.out, *settings), arguments, _calls)


def _verify(arguments: argparse.Namespace) -> None:
    from drafting_ros.evidence.checking import verify_evidence

    for folder, seal in verify_evidence(arguments.folder, arguments.seal, arguments.recording).items():
        print(printable(f"{folder}: intact, with the seal {seal}"))


def _recover(arguments: argparse.Namespace) -> None:
    from drafting_ros.evidence.dossier import recover
    from sport_core.footage import is_bag
    from sport_core.retention import finish_bags

    bags = [
        each for each in (arguments.folder, *arguments.folder.iterdir()) if each.is_dir() and is_bag(each)
    ]
    done = [f"{folder} sealed {seal}" for folder, seal in recover(arguments.folder)]
    done += [f"{bag} finished" for bag in finish_bags(bags)]
    print("\n".join(map(printable, done)) or "No journal or unfinished bag was left.")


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
    from drafting_ros.recorded import report_recorded

    tell(report_recorded(arguments.input, arguments.out, evidence=arguments.evidence), arguments, _calls)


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


def _formatted(line: str) -> Callable[[Mapping[str, Any]], list[str]]:
    return lambda summary: [line.format(**summary)]


def _calls(summary: Mapping[str, Any]) -> list[str]:
    head = "{frames} frames, {duration_s:.1f} s ({unknown_s:.1f} s unknown, {exempt_s:.1f} s exempt)"
    call = "CALL: rider {rider}, {offence}, from {start_s:.1f} s to {decided_s:.1f} s (p = {probability:.2f})"
    calls = [call.format(**v) + (f"; {v['caveat']}" if v["caveat"] else "") for v in summary["violations"]]
    return [(head + ", riders: {riders}").format(**summary), *(calls or ["No call."])]
