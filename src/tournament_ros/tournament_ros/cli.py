"""``sportsense tournament``. The work is imported only once a verb runs, which keeps help quick."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sport_core.cli import Verbs, add_result_flags, tell
from sport_core.settings import add_flags, from_flags
from tournament_ros.settings import (
    RankSettings,
    SamplingSettings,
    SeedingSettings,
    StrengthSettings,
    StudySettings,
    SweepSampling,
    TiebreakSettings,
)

if TYPE_CHECKING:
    from tournament_ros.tournament import Tournament

PAPER_FORMATS = ["rr2", "rr-mde", "mde2", "mmde2", "ko"]
SHIPPED = [*PAPER_FORMATS, "classic"]
A_FORMAT = f"a format file, or one of {', '.join(SHIPPED)}"
SOLVE_EXAMPLE = "solve classic --teams teams.csv --played results.csv --out odds"


def register(suite: argparse.ArgumentParser) -> None:
    verbs = Verbs(suite, "Exact odds for any tournament format.", SOLVE_EXAMPLE)
    solve = verbs.add(_solve, "the odds of a tournament, before it or during it", SOLVE_EXAMPLE)
    wbc = verbs.add(
        _wbc, "the odds in one of the paper's cases", "wbc --format mde2 --case U --alpha 1.5 --json"
    )
    compare = verbs.add(
        _compare, "the paper's figures, for any formats", "compare mde2 ko my.yaml --out study"
    )
    seed = verbs.add(_seed, "search for the fairest seeding", "seed classic --teams teams.csv --out fair")
    demo = verbs.add(_demo, "the odds of an invented Classic, late in its pools", "demo --out demo")

    for parser in (solve, seed):
        parser.add_argument("format", metavar="FORMAT", help=A_FORMAT)
        parser.add_argument(
            "--teams",
            type=Path,
            metavar="FILE",
            help="team with rank, strength or elo; a table of odds; or past results (default: ranks)",
        )
        add_flags(parser, "strengths", StrengthSettings)
    wbc.add_argument("--format", choices=SHIPPED, type=str.lower, required=True)
    wbc.add_argument("--case", choices=["S", "F", "U"], type=str.upper, default="S", help="default: S")
    add_flags(wbc, "strengths", RankSettings)
    for parser in (solve, wbc):
        parser.add_argument("--played", type=Path, metavar="FILE", help="the games so far: a table or a bag")
        add_flags(parser, "simulation", SamplingSettings)
    compare.add_argument(
        "formats",
        nargs="*",
        default=PAPER_FORMATS,
        metavar="FORMAT",
        help=f"{A_FORMAT} (default: the paper's)",
    )
    add_flags(compare, "study", StudySettings)
    add_flags(compare, "simulation", SweepSampling)
    for parser in (compare, seed):
        add_flags(parser, "seeding", SeedingSettings)
    for parser in (solve, wbc, compare, seed):
        add_flags(parser, "ties", TiebreakSettings)
        add_result_flags(parser, out_required=False)
    demo.add_argument("--out", type=Path, default=Path("demo"), metavar="DIR", help="default: demo")
    demo.add_argument("--json", action="store_true", help="print the summary, and nothing else")


def _tournament(arguments: argparse.Namespace) -> "Tournament":
    strengths, by_lot = (
        from_flags(StrengthSettings, arguments),
        from_flags(TiebreakSettings, arguments).by_lot,
    )

    from tournament_ros.tournament import Tournament

    return Tournament.load(arguments.format, getattr(arguments, "teams", None), strengths, by_lot)


def _inputs(arguments: argparse.Namespace) -> list[Path]:
    given = [getattr(arguments, name, None) for name in ("format", "teams", "fit", "played")]
    return [Path(name) for name in (*given, *getattr(arguments, "formats", ())) if name]


def _solve(arguments: argparse.Namespace) -> None:
    _tell_odds(_tournament(arguments), arguments)


def _wbc(arguments: argparse.Namespace) -> None:
    from tournament_ros.studies.cases import seeding_of

    tournament = _tournament(arguments)
    _tell_odds(tournament.reseeded(seeding_of(tournament.format, arguments.case).tolist()), arguments)


def _tell_odds(tournament: "Tournament", arguments: argparse.Namespace) -> None:
    from tournament_ros.analysis import solve

    sampling = from_flags(SamplingSettings, arguments)
    tell(solve(tournament, sampling, arguments.played, arguments.out, _inputs(arguments)), arguments, _odds)


def _compare(arguments: argparse.Namespace) -> None:
    study, sampling = from_flags(StudySettings, arguments), from_flags(SweepSampling, arguments)
    seeding, by_lot = from_flags(SeedingSettings, arguments), from_flags(TiebreakSettings, arguments).by_lot

    from tournament_ros.comparison import compare
    from tournament_ros.wiring import load_format

    formats = [load_format(name, ties_by_lot=by_lot) for name in arguments.formats]
    tell(
        compare(formats, study, sampling, seeding, arguments.out, _inputs(arguments)), arguments, _comparison
    )


def _seed(arguments: argparse.Namespace) -> None:
    settings, tournament = from_flags(SeedingSettings, arguments), _tournament(arguments)

    from tournament_ros.comparison import seed

    tell(seed(tournament, settings, arguments.out, _inputs(arguments)), arguments, _seeding)


def _demo(arguments: argparse.Namespace) -> None:
    from tournament_ros.demo import run_demo

    tell(run_demo(arguments.out), arguments, _odds)


def _odds(summary: Mapping[str, Any]) -> Iterator[str]:
    yield "{format}, from {strengths}: {method}".format(**summary)
    yield f"{summary['games_played']} games played, of {summary['games']['expected']:.4g} expected"
    width = max(len(name) for name in ("team", *summary["win"]))
    yield f"{'team':{width}}  seed     wins"
    for team, chance in summary["win"].items():
        error = f" ± {summary['win_error'][team]:.2%}" if summary["runs"] else ""
        yield f"{team:{width}}{summary['seeds'][team]:6}{chance:9.2%}{error}"


def _seeding(summary: Mapping[str, Any]) -> Iterator[str]:
    for key in ("given", "fairest"):
        found = summary["seeding"][key]
        yield (
            f"{key}: "
            + "luck {luck:.2%}, champion's rank {champion_rank:.3f}, {inversions} inversions".format(**found)
        )
        yield from (f"  {group}: {', '.join(teams)}" for group, teams in found["groups"].items())
    yield from _odds(summary)


def _comparison(summary: Mapping[str, Any]) -> Iterator[str]:
    alpha, width = summary["sweep"][-1]["alpha"], max(len(name) for name in ("format", *summary["methods"]))
    yield f"The chance that rank 1 wins, at alpha {alpha:g}:"
    yield f"{'format':{width}}  games  case S  case F  case U  random"
    for name in summary["methods"]:
        rows = [
            r
            for r in summary["sweep"] + summary["random_draws"]
            if (r["format"], r["alpha"]) == (name, alpha)
        ]
        yield f"{name:{width}}{rows[0]['games']:7.1f}" + "".join(f"{row['first_wins']:8.1%}" for row in rows)
