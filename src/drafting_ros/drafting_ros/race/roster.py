"""The recordings in a race's folder, and whose they are."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath

from dateutil import parser

from drafting_ros.pipeline import Setup
from drafting_ros.settings import Mount
from sport_core.chapters import chapter_of
from sport_core.errors import InputError
from sport_core.footage import BAG_SUFFIXES, VIDEO_SUFFIXES, in_counting_order, is_bag
from sport_core.footage_settings import FootageSettings
from sport_core.notation import unit_of
from sport_core.settings import S, validated
from sport_core.sheet import Sheet
from sport_core.tables import Table
from sport_core.text import key_of, tidy

MOST_RECORDINGS = 100_000
MOST_BYTES = 50_000_000
LONGEST_START = 100
FILES = ("camera", "mount")
NUMBERS = ("hfov_deg", "camera_height_m", "tilt_deg", "offset_m")
OURS = ("summary.json", "call.json")  # results and evidence have videos too


@dataclass(frozen=True)
class Entry:
    name: str
    """The recording's path below the race's folder."""
    path: Path
    footage: FootageSettings
    setup: Setup
    athlete: str | None = None
    start: datetime | None = None
    fault: str = ""
    """What is wrong with its row of the roster."""


def find_recordings(folder: Path, out: Path) -> Iterator[Path]:
    """Bags and videos, each ride once however many chapters it has."""
    for place, subfolders, names in os.walk(folder, followlinks=False):
        here = Path(place)
        files = [here / name for name in names if not name.startswith(".")]
        subfolders[:] = [
            n for n in subfolders if not n.startswith(".") and (here / n).resolve() != out.resolve()
        ]
        # A folder of several bags' files is no bag: a bag's own are named after it.
        own = [file for file in files if file.suffix in BAG_SUFFIXES and file.stem.startswith(here.name)]
        if (here / "metadata.yaml").exists() or (own and here != folder):
            yield here
        elif here == folder or not any((here / name).exists() for name in OURS):
            yield from (
                here / name for name in subfolders if (here / name).is_symlink() and is_bag(here / name)
            )
            rides = {
                (chapter_of(file) or (file.name,))[0]: file
                for file in sorted(files, key=lambda file: chapter_of(file) or ("", 0), reverse=True)
                if file.suffix.lower() in VIDEO_SUFFIXES | BAG_SUFFIXES
            }
            yield from rides.values()


def entries_of(
    folder: Path, out: Path, roster: Path | None, footage: FootageSettings, setup: Setup
) -> tuple[list[Entry], list[str]]:
    """And the roster's rows that name no recording. A row may name a folder, for all that is in it."""
    if not folder.is_dir():
        raise InputError(folder, "is not a folder")
    paths = in_counting_order(find_recordings(folder, out))
    if not 0 < len(paths) <= MOST_RECORDINGS:
        raise InputError(
            folder, f"holds more than {MOST_RECORDINGS} recordings" if paths else "holds no video or bag"
        )
    roster = roster or next((file for file in folder.iterdir() if file.name.lower() == "roster.csv"), None)
    rows = _read_rows(roster) if roster else {}
    entries, unused = [], {key: row["recording"] for key, row in rows.items()}
    for path in paths:
        name = path.relative_to(folder).as_posix() if path != folder else path.absolute().name
        entry, relative = Entry(name, path.absolute(), footage, setup), PurePosixPath(key_of(name))
        keys = map(str, (relative, relative.with_suffix(""), *relative.parents, relative.name, relative.stem))
        if roster and (key := next((key for key in keys if key in rows), None)):
            unused.pop(key, None)
            entry = _with_row(entry, rows[key], roster)
        entries.append(entry)
    return entries, list(unused.values())


def _read_rows(roster: Path) -> dict[str, dict[str, str]]:
    table, rows = (
        Table(Sheet(roster, MOST_BYTES), ["recording", "athlete"], [*FILES, *NUMBERS, "start"], ragged=True),
        dict[str, dict[str, str]](),
    )
    for cells in table:
        row = dict(zip(table.columns, (cell.strip() for cell in cells), strict=True))
        for name in row.keys() & set(NUMBERS):
            row[name] = "" if math.isnan(value := table.number(row[name], unit_of(name))) else str(value)
        row = {
            name: cell.replace("\\", "/") if name in ("recording", *FILES) else cell
            for name, cell in row.items()
        }
        if (key := str(PurePosixPath(key_of(row["recording"])))) in rows and rows[key] != row:
            raise table.error(f"{row['recording']} is listed twice")
        if row["recording"]:
            rows[key] = row
        if len(rows) > MOST_RECORDINGS:
            raise table.error(f"more than {MOST_RECORDINGS:,} recordings")
    return rows


def _with_row(entry: Entry, row: dict[str, str], roster: Path) -> Entry:
    """A row's calibration or mount file replaces the flags' altogether; a number replaces only itself."""
    given: dict[str, object] = {name: roster.parent.absolute() / row[name] for name in FILES if row.get(name)}
    given |= {name: row[name] for name in NUMBERS if row.get(name)}
    source, entry = f"{roster}, {row['recording']}", replace(entry, athlete=tidy(row["athlete"]) or None)

    def changed(settings: S, dropped: set[str]) -> S:
        kept = {name: getattr(settings, name) for name in settings.model_fields_set - dropped}
        return validated(
            type(settings),
            kept | {n: v for n, v in given.items() if n in type(settings).model_fields},
            source,
        )

    lens = {"camera", "hfov_deg"}
    try:
        footage = changed(entry.footage, lens if lens & given.keys() else set())
        mount = changed(entry.setup.mount, set(Mount.model_fields) if "mount" in given else set())
        start = _read_start(row["start"], source) if row.get("start") else None
    except InputError as error:
        return replace(entry, fault=str(error))
    return replace(entry, footage=footage, setup=replace(entry.setup, mount=mount), start=start)


def _offset_alone(_name: str | None, offset_s: int | None) -> int | None:
    """A zone that is only named, as CEST, leaves the time as written."""
    return offset_s


def _read_start(text: str, source: str) -> datetime:
    """Only the time of day is shown, so a date's order does not matter."""
    try:
        if ":" not in text or len(text) > LONGEST_START:
            raise ValueError
        start: datetime = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_offset_alone)
        if not 1900 < (start - (start.utcoffset() or timedelta())).year < 3000:
            raise ValueError
    except (ValueError, ArithmeticError):
        raise InputError(source, f"start: '{text[:40]}' is not a time, as 07:15:30") from None
    return start
