"""TRC, the text format of motion capture."""

from pathlib import Path

import numpy as np

from sport_core.camera import Floats
from sport_core.errors import InputError
from sport_core.sheet import Sheet

LARGEST_VALUE = 1e12


def read_trc(path: Path) -> tuple[Floats, list[str], Floats, str]:
    """The times, the markers' names, their places by time, marker and axis, and the unit of those.

    The time column is believed: the header's rate is sometimes that of the force plates.
    """
    sheet = Sheet(path)
    keys = sheet.find(["DataRate", "Units"])
    header = next((each for each in sheet.headers if each.names[:2] == ["frame", "time"]), None)
    if not keys or not header:
        raise InputError(
            path, f"not a TRC file: it lacks the lines DataRate and Frame#{sheet.beyond_limits()}"
        )
    unit = dict(zip(keys.names, sheet.cells(sheet.after(keys.line), keys.separator), strict=False)).get(
        "units", ""
    )
    names = [name for name in sheet.cells(header.line, header.separator)[2:] if name]
    lines, width = list(sheet.filled(header.line + 1, sheet.end(header))), 2 + 3 * len(names)
    sheet.check_size(len(lines), width)
    number, rows = sheet.notation(header).number, list[Floats]()
    for line in lines:
        cells = sheet.cells(line, header.separator)[:width]
        if not rows and not cells[0][:1].isdigit():  # the row X1, Y1, Z1
            continue
        rows.append(row := np.full(width, np.nan))
        for place, cell in enumerate(cells):
            try:
                row[place] = np.nan if cell.lower() in ("inf", "-inf") else number(cell)
            except ValueError as error:
                raise sheet.error(line, f"'{cell[:40]}' {error}") from None
    values = np.reshape(rows, (-1, width))
    values[np.abs(values) > LARGEST_VALUE] = np.nan  # as some systems write a hidden marker
    return values[:, 1], names, values[:, 2:].reshape(len(rows), len(names), 3), unit
