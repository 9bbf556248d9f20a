"""``sportsense rowing``. The work is imported only once a verb runs, which keeps help quick."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rowing_ros.settings import (
    CrewSettings,
    FileSettings,
    FingerprintSettings,
    RigSettings,
    SpeedSettings,
    StrokeSettings,
)
from sport_core.cli import Verbs, add_result_flags, tell
from sport_core.settings import add_flags, from_flags

if TYPE_CHECKING:
    from rowing_ros.season import Season

EXAMPLE = "analyze eight.txt --out result"
UNITS = {"strokes": "strokes", "distance_m": "m", "duration_s": "s", "rate_spm": "a minute", "power_w": "W"}


def register(suite: argparse.ArgumentParser) -> None:
    verbs = Verbs(suite, "Measure rowing technique from oarlocks, boat sensors and ergometers.", EXAMPLE)
    analyze = verbs.add(_analyze, "strokes, features and a report to print", EXAMPLE)
    prints = verbs.add(
        _fingerprint,
        "the features that tell rowers apart",
        "fingerprint camp --lineup lineup.csv --out result",
    )
    speed = verbs.add(_speed, "the features that the boat's speed goes with", "speed camp --out result")
    crews = verbs.add(
        _crews, "rank the line-ups of a squad", "crews camp --lineup lineup.csv --boat 4- --out result"
    )
    bag = verbs.add(_bag, "write an outing as a bag of the live topics", "bag eight.txt --out eight_bag")
    for parser in (analyze, prints, speed, crews, bag):
        parser.add_argument(
            "files", type=Path, nargs="+", metavar="FILE", help="an export, a bag, or a folder of them"
        )
    for parser in (prints, crews):
        parser.add_argument(
            "--lineup", type=Path, metavar="FILE", help="a table of outing, seat, rower and perhaps side"
        )
    for parser, kind in ((prints, FingerprintSettings), (speed, SpeedSettings), (crews, CrewSettings)):
        add_flags(parser, "study", kind)
    for parser in (analyze, prints, speed, crews):
        add_result_flags(parser)
        add_flags(parser, "strokes", StrokeSettings)
    bag.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new bag")
    for parser in (analyze, prints, speed, crews, bag):
        add_flags(parser, "files", FileSettings)
        add_flags(parser, "oars", RigSettings)
    demo = verbs.add(_demo, "take a simulated camp through every verb", "demo --out rowing-demo")
    demo.add_argument("--out", type=Path, default="rowing-demo", metavar="DIR", help="default: rowing-demo")
    demo.add_argument("--json", action="store_true", help="print the summary, and nothing else")


def _load(arguments: argparse.Namespace) -> "Season":
    from rowing_ros.season import load

    files = from_flags(FileSettings, arguments)
    others = [path for path in (getattr(arguments, "lineup", None), files.columns) if path]
    return load(
        arguments.files,
        files,
        from_flags(RigSettings, arguments),
        from_flags(StrokeSettings, arguments),
        others,
    )


def _analyze(arguments: argparse.Namespace) -> None:
    from rowing_ros.results import analysis

    def lines(summary: Mapping[str, Any]) -> Iterator[str]:
        for outing in summary["outings"]:
            known = [f"{outing[key]:.0f} {unit}" for key, unit in UNITS.items() if outing[key] is not None]
            yield f"{outing['name']} ({outing['device']}): {', '.join(known)}"

    tell(analysis(_load(arguments), arguments.out), arguments, lines)


def _fingerprint(arguments: argparse.Namespace) -> None:
    from rowing_ros.results import fingerprints

    def lines(summary: Mapping[str, Any]) -> Iterator[str]:
        for name, result in summary["classifiers"].items():
            honest, paper = (result[protocol]["accuracy"][:3][-1] for protocol in ("honest", "paper"))
            yield f"{name}: {', '.join(result['honest']['features'][:3])}"
            yield f"  {honest:.1%} held out by {summary['folds']}, {paper:.1%} by the paper's protocol"

    settings = from_flags(FingerprintSettings, arguments)
    tell(fingerprints(_load(arguments), arguments.lineup, settings, arguments.out), arguments, lines)


def _speed(arguments: argparse.Namespace) -> None:
    from rowing_ros.results import speeds

    def lines(summary: Mapping[str, Any]) -> Iterator[str]:
        honest, paper = summary["honest"], summary["paper"]
        yield from (f"{term['weight_m_s']:+.3f} m/s  {term['feature']}" for term in honest["terms"])
        for model, how in ((honest, f"held out by {summary['folds']}"), (paper, "by the paper's protocol")):
            yield f"Error {how}: {model['rmse_m_s']:.3f} m/s, {model['error_share']:.0%} of the deviation"

    settings = from_flags(SpeedSettings, arguments)
    tell(speeds(_load(arguments), settings, arguments.out), arguments, lines)


def _crews(arguments: argparse.Namespace) -> None:
    from rowing_ros.results import lineups

    def lines(summary: Mapping[str, Any]) -> Iterator[str]:
        for crew in summary["ranking"][:5]:
            names = ", ".join(crew[f"seat{seat + 1}"] for seat in range(summary["seats"]))
            weak = "" if crew["strong_enough"] else ", ruled out by power"
            merit = f"mismatch {crew['mismatch']:.2f}, best in {crew['best_share']:.0%} of draws"
            yield f"{crew['rank']}. {names}: {merit}{weak}"

    settings = from_flags(CrewSettings, arguments)
    tell(lineups(_load(arguments), arguments.lineup, settings, arguments.out), arguments, lines)


def _bag(arguments: argparse.Namespace) -> None:
    from rowing_ros.gathering import one_outing
    from rowing_ros.playback import Playback
    from rowing_ros.traces import rig_of

    recording = one_outing(arguments.files, from_flags(FileSettings, arguments))
    playback = Playback(recording, rig_of(recording, from_flags(RigSettings, arguments)))
    playback.write(arguments.out)
    print(f"{arguments.out}: {', '.join(playback.topics)}")


def _demo(arguments: argparse.Namespace) -> None:
    from rowing_ros.demo import run_demo

    def lines(summary: Mapping[str, Any]) -> Iterator[str]:
        yield f"Simulated: four rowers in six doubles, {summary['strokes']} strokes"
        traits, terms, crew = (" and ".join(summary[key]) for key in ("features", "speed_terms", "best_crew"))
        yield f"{traits} name the rower in {summary['accuracy']:.1%} of held-out segments"
        yield f"Speed goes with {terms}; {crew} fit best"

    tell(run_demo(arguments.out), arguments, lines)
