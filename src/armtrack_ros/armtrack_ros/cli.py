"""``sportsense armtrack``. Each verb imports what it needs, so that ``--help`` is quick."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from armtrack_ros.settings import AthleteSettings, ClipSettings, TrackerSettings
from sport_core.cli import Verbs, add_result_flags, tell
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.settings import add_flags, from_flags

if TYPE_CHECKING:
    from armtrack_ros.pipeline import Method

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def _method(arguments: argparse.Namespace, *clips: Path) -> tuple["Method", FootageSettings]:
    from armtrack_ros.pipeline import Method
    from sport_core.footage import Footage

    reading = FootageSettings(**from_flags(ClipSettings, arguments).model_dump())
    for clip in clips:  # a mistyped name should not wait for a model's download
        Footage(clip, reading)
    return Method.load(from_flags(TrackerSettings, arguments)), reading


def _action_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    from armtrack_ros.summary import action_in_words

    actions = summary.get("actions", summary.get("clips"))
    for action in actions:
        place = f"{action['input']}, " if "input" in action else ""
        yield f"{place}release at {action['release_s']:.3f} s: {action_in_words(action)}"
    yield "A screening aid against cricket's 15 deg limit, not a ruling." if actions else "No action."


def _analyze(arguments: argparse.Namespace) -> None:
    from armtrack_ros.analysis import analyze

    height_m = from_flags(AthleteSettings, arguments).height_m
    method, reading = _method(arguments, arguments.video)
    summary = analyze(arguments.video, arguments.out, method, reading, height_m, arguments.overlay)
    tell(summary, arguments, _action_lines)


def _compare(arguments: argparse.Namespace) -> None:
    from armtrack_ros.comparison import compare

    height_m = from_flags(AthleteSettings, arguments).height_m
    method, reading = _method(arguments, *arguments.videos)
    tell(compare(arguments.videos, arguments.out, method, reading, height_m), arguments, _action_lines)


def _evaluate(arguments: argparse.Namespace) -> None:
    from armtrack_ros.analysis import track_file
    from armtrack_ros.evaluation import read_arms
    from armtrack_ros.scoring import evaluate

    labels, source = read_arms(arguments.labels), arguments.input
    if source.suffix.lower() in TABLE_SUFFIXES:
        found = read_arms(source)
    else:
        method, reading = _method(arguments, source)
        found = dict(enumerate(track_file(source, reading, method).arms_px()))
        if max(labels) >= len(found):
            raise InputError(
                arguments.labels, f"labels frame {max(labels)}; the clip ends at {len(found) - 1}"
            )
    summary = evaluate(labels, found, [source, arguments.labels], arguments.out)
    tell(summary, arguments, lambda s: (f"{k}: {'unknown' if v is None else v}" for k, v in [*s.items()][3:]))


def _train(arguments: argparse.Namespace) -> None:
    from armtrack_ros.paper.training import train

    summary = train(arguments.contours, arguments.out)
    lines = f"{summary['modes']} modes from {summary['contours']} contours: {arguments.out}/arm_shape.json"
    tell(summary, arguments, lambda _: [lines])


def _demo(arguments: argparse.Namespace) -> None:
    from armtrack_ros.demo import demo

    tell(demo(arguments.out, from_flags(TrackerSettings, arguments)), arguments, _action_lines)


def register(suite: argparse.ArgumentParser) -> None:
    example = "analyze over.mp4 --height 1.8 --out result"
    verbs = Verbs(suite, "Track a throwing arm: joints, release and elbow extension.", example)

    analyze = verbs.add(_analyze, "find and measure every delivery or serve in a clip", example)
    analyze.add_argument("video", type=Path, metavar="VIDEO", help="a video, a folder of images or a bag")
    analyze.add_argument("--overlay", action="store_true", help="also write the clip with the arm drawn in")

    compare = verbs.add(
        _compare, "overlay clips, aligned at release", "compare may.mp4 june.mp4 --out result"
    )
    compare.add_argument("videos", type=Path, nargs="+", metavar="VIDEO", help="the first is the reference")

    example = "evaluate over.mp4 --labels labels.csv"
    evaluate = verbs.add(_evaluate, "score the tracker against labelled joints", example)
    evaluate.add_argument("input", type=Path, metavar="INPUT", help="a clip, or the joints.csv of one")
    evaluate.add_argument("--labels", type=Path, required=True, metavar="FILE", help="laid out as joints.csv")

    for parser in (analyze, compare, evaluate):
        add_result_flags(parser, out_required=parser is not evaluate)
        add_flags(parser, "tracker", TrackerSettings)
        add_flags(parser, "clip", ClipSettings)
    for parser in (analyze, compare):
        add_flags(parser, "athlete", AthleteSettings)

    train = verbs.add(_train, "train the paper's shape model", "train contours.csv --out model")
    about = "a row for each contour: x1_px, y1_px ... y24_px; rendered ones if absent"
    train.add_argument("contours", type=Path, nargs="?", metavar="CONTOURS", help=about)
    add_result_flags(train)

    demo = verbs.add(_demo, "render a delivery and analyse it", "demo --out demo-armtrack")
    demo.add_argument("--out", type=Path, default="demo-armtrack", metavar="DIR", help="default: %(default)s")
    demo.add_argument("--json", action="store_true", help="print the summary, and nothing else")
    add_flags(demo, "tracker", TrackerSettings)
