"""The ``sportsense`` command. Suites register under the entry-point group ``sportsense.suites``."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import NoReturn

from sport_core import __version__
from sport_core.errors import InputError

EXAMPLE = "example:\n  sportsense drafting analyze ride.mp4 --hfov 90 --out result"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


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
    arguments = build_parser(words).parse_args(words)
    try:
        arguments.run(arguments)
    except InputError as error:
        print(f"sportsense: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"sportsense: {InputError(error.filename or 'system', error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
