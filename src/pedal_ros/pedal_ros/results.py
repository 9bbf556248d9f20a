"""Writing the suite's result folders."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from sport_core.camera import Floats
from sport_core.report import embedded, write_report
from sport_core.results import Summary, result_folder, write_summary
from sport_core.tables import write_table

TEMPLATES = Path(__file__).with_name("templates")


@contextmanager
def pedal_results(out: Path, inputs: Sequence[Path], summary: Summary) -> Iterator[Path]:
    with result_folder(out, inputs) as folder:
        yield folder
        write_summary(folder, summary)


def write_columns(path: Path, columns: Mapping[str, Floats]) -> None:
    values = np.column_stack(list(columns.values())).round(6)
    cells = np.where(np.isnan(values), np.array(None), values).tolist()
    write_table(path, list(columns), (dict(zip(columns, row, strict=True)) for row in cells))


def write_page(template: str, folder: Path, summary: Summary, plots: Mapping[str, Figure]) -> None:
    sources = {name: embedded(figure) for name, figure in plots.items()}
    write_report(TEMPLATES / template, folder / "report.html", summary=summary, plots=sources)
