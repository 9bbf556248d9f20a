"""The ``sportsense`` command. Suites register under the entry-point group ``sportsense.suites``."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NoReturn

from sport_core import __version__
from sport_core.errors import InputError
from sport_core.words import printable

EXAMPLE = "example:\n  sportsense drafting analyze ride.mp4 --hfov 90 --out result"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


class Verbs:
    """The verbs of one suite. An example is the words after ``sportsense SUITE``, the verb first."""

    def __init__(self, suite: argparse.ArgumentParser, purpose: str, example: str) -> None:
        self._prefix = f"example:\n  {suite.prog} "
        suite.description, suite.epilog = purpose, self._prefix + example
        self._parsers = suite.add_subparsers(title="verbs", metavar="VERB", required=True)

    def add(
        self, run: Callable[[argparse.Namespace], None], purpose: str, example: str
    ) -> argparse.ArgumentParser:
        parser = self._parsers.add_parser(
            example.split()[0],
            help=purpose,
            description=purpose,
            epilog=self._prefix + example,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.set_defaults(run=run)
        return parser


def add_result_flags(parser: argparse.ArgumentParser, out_required: bool = True) -> None:
    where = "folder for the results" + "; none if absent" * (not out_required)
    parser.add_argument("--out", type=Path, required=out_required, metavar="DIR", help=where)
    parser.add_argument("--json", action="store_true", help="print the summary, and nothing else")


def tell(
    summary: Mapping[str, Any],
    arguments: argparse.Namespace,
    lines: Callable[[Mapping[str, Any]], Iterable[str]],
) -> None:
    """The summary's notes on standard error; then the summary as JSON, or as `lines` for a person."""
    from sport_core.results import as_json

    for note in summary.get("notes", ()):
        print(printable(note), file=sys.stderr)
    if arguments.json:
        print(as_json(summary), end="")
    else:
        report = [f"Report: {arguments.out}/report.html"] * bool(arguments.out)
        print(*map(printable, (*lines(summary), *report)), sep="\n")


def build_parser(words: Sequence[str]) -> Parser:
    parser = Parser(
        prog="sportsense",
        description="Measure sport with cheap sensors.",
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"sportsense {__version__}")
    suites = parser.add_subparsers(title="suites", metavar="SUITE", required=True)
    for name, entry in sorted({e.name: e for e in entry_points(group="sportsense.suites")}.items()):
        suite = suites.add_parser(
            name,
            help=f"see: sportsense {name} --help",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name in words[:1]:
            entry.load()(suite)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    # The matrices here are tiny; idle BLAS threads would only spin on the detector's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = build_parser(words).parse_args(words)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"sportsense: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # as in "| head"
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"sportsense: {InputError(error.filename or 'system', error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
