"""One call's raw evidence, in an SQLite file so that whatever was committed survives a power cut."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter

from drafting_ros.observations import Call, Verdicts
from drafting_ros.provenance import assumption_notes, settings_of
from drafting_ros.rules import Rule
from sport_core.camera import Camera, camera_yaml
from sport_core.errors import InputError

SUFFIX = ".journal"
VERDICTS = TypeAdapter(Verdicts)
JPEG: TypeAdapter[bytes | None] = TypeAdapter(bytes | None)
T = TypeVar("T")

Entry = tuple[Verdicts, bytes | None]
"""A frame's verdicts, and its JPEG if it is part of the clip."""


class Context(BaseModel):
    """What a ride was judged with."""

    input: str
    rule: Rule
    camera_yaml: str
    width_px: int
    settings: dict[str, Any]
    assumed: list[str]
    notes: list[str]

    @classmethod
    def of(
        cls, source: str, rule: Rule, camera: Camera, provenance: Mapping[str, Any], notes: Sequence[str] = ()
    ) -> "Context":
        lens: dict[str, Any] = {"camera_yaml": camera_yaml(camera), "width_px": camera.width_px}
        notes = [*notes, *assumption_notes(provenance)]
        return cls(input=source, rule=rule, notes=notes, **lens, **settings_of(provenance))


class Docket(BaseModel):
    format_version: int = 1
    context: Context
    call: Call
    zero_ns: int


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("BEGIN")
                yield database
        except sqlite3.Error as error:
            raise InputError(self.path, f"the journal cannot be used: {error}") from None

    def _rows(self, query: str, parse: Callable[[str | bytes], T]) -> Iterator[tuple[T, bytes | None]]:
        if not self.path.is_file():  # SQLite would make one
            raise InputError(self.path, "No such file or directory")
        try:
            with self._transaction() as database:
                for text, jpeg in database.execute(query):
                    yield parse(text), JPEG.validate_python(jpeg, strict=True)
        except ValueError:
            raise InputError(self.path, "the journal is damaged") from None

    def begin(self, docket: Docket, still: bytes | None, entries: Iterable[Entry]) -> None:
        with self._transaction() as database:
            database.execute("CREATE TABLE docket (json TEXT, still BLOB)")
            database.execute("CREATE TABLE frames (verdicts BLOB, jpeg BLOB)")
            database.execute("INSERT INTO docket VALUES (?, ?)", (docket.model_dump_json(), still))
            self._insert(database, entries)

    def extend(self, entries: Iterable[Entry]) -> None:
        with self._transaction() as database:
            self._insert(database, entries)

    @staticmethod
    def _insert(database: sqlite3.Connection, entries: Iterable[Entry]) -> None:
        rows = ((VERDICTS.dump_json(verdicts), jpeg) for verdicts, jpeg in entries)
        database.executemany("INSERT INTO frames VALUES (?, ?)", rows)

    def docket(self) -> tuple[Docket, bytes | None]:
        """And the rider's best still."""
        rows = list(self._rows("SELECT json, still FROM docket LIMIT 1", Docket.model_validate_json))
        if not rows:
            raise InputError(self.path, "the journal is damaged: it names no call")
        return rows[0]

    def entries(self) -> Iterator[Entry]:
        return self._rows("SELECT verdicts, jpeg FROM frames ORDER BY rowid", VERDICTS.validate_json)
