"""Self-contained HTML reports in one style, in which users' names stay text."""

import base64
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from sport_core import __version__, words
from sport_core.plots import palette, paths


def embedded_jpeg(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def _shown(value: object) -> object:
    """Markup is a subclass, and is ours."""
    return words.printable(value) if type(value) is str and not value.isprintable() else value


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, Path(__file__).with_name("templates")]),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        optimized=False,  # folding constants costs more than it saves on one page
    )
    environment.filters |= {
        "number": words.number,
        "percent": words.percent,
        "clock": words.clock,
        "noun": words.noun,
    }
    environment.tests["known"] = words.is_known
    suite = folder.parent.name.removesuffix("_ros")
    environment.globals.update(version=__version__, suite=suite, palette=palette, grid=paths.GRID)
    return environment


def write_report(template: Path, target: Path, **values: object) -> None:
    """Fill a suite's template, which extends ``page.html`` and shows things with ``macros.html``."""
    page = _environment(template.parent).get_template(template.name).render(**values)
    target.write_text(page, encoding="utf-8", errors="replace")
