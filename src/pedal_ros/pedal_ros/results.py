"""Writing the suite's result folders."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sport_core.camera import Floats
from sport_core.plots import Figure
from sport_core.report import write_report
from sport_core.results import Summary, result_folder, write_summary
from sport_core.tables import write_rows

TEMPLATES = Path(__file__).with_name("templates")


@contextmanager
def pedal_results(out: Path, inputs: Sequence[Path], summary: Summary) -> Iterator[Path]:
    with result_folder(out, inputs, _earlier_tables) as folder:
        yield folder
        summary["tables"] = sorted(table.name for table in folder.glob("*.csv"))
        write_summary(folder, summary)


def _earlier_tables(out: Path) -> list[Path]:
    """Those that an earlier result lists as its own: they must not pass for part of the new one."""
    try:
        listed = json.loads((out / "summary.json").read_bytes())["tables"]
        return [table for table in out.glob("*.csv") if table.name in listed]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def write_columns(path: Path, columns: Mapping[str, Floats]) -> None:
    values = np.column_stack(list(columns.values())).round(6)
    cells = np.where(np.isnan(values), np.array(None), values).tolist()
    write_rows(path, list(columns), cells)


def write_page(template: str, folder: Path, summary: Summary, plots: Mapping[str, Figure | None]) -> None:
    write_report(TEMPLATES / template, folder / "report.html", summary=summary, plots=plots)
