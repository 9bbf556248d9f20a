"""Self-contained HTML reports in one style. Text is escaped; plots are embedded."""

import base64
from io import BytesIO
from pathlib import Path

import matplotlib
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from sport_core import __version__

INK, ALERT, UNKNOWN, EXEMPT = "#1f5fa8", "#c0392b", "#9aa3ad", "#e0b84a"


def embedded(figure: Figure) -> str:
    """The figure as the source of an ``img``."""
    svg = BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "sportsense"}):
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def embedded_jpeg(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def write_report(template: Path, target: Path, **values: object) -> None:
    """Fill a template that extends ``page.html``."""
    loader = FileSystemLoader([template.parent, Path(__file__).with_name("templates")])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.get_template(template.name).render(version=__version__, **values)
    target.write_text(page, encoding="utf-8", errors="replace")
