"""A long recording on a small disk: split by size, flushed often, and kept within a budget."""

import shutil
import sqlite3
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from sport_core import bag_files
from sport_core.bags import BagWriter, Record
from sport_core.clock import to_ns
from sport_core.disk import flush
from sport_core.errors import InputError
from sport_core.node_settings import RecorderSettings

MARK = ".recorder"
"""In each bag that may be trimmed. Nothing without it is ever deleted."""
LOCK, KEEP = ".lock", ".keep"
KEPT_AFTER_NS = to_ns(5.0)
MOST_REPEATED = 16
BYTES_PER_GB = 10**9


class Recording:
    """Times are the recorder's own, and must not go back."""

    def __init__(self, settings: RecorderSettings, name: str, repeated_topics: Collection[str] = ()) -> None:
        """An unnamed bag is `name` in the settings' folder. Every file repeats `repeated_topics`."""
        self._settings, self._repeated_topics = settings, repeated_topics
        names = (settings.bag_folder / (f"{name}-{number}" if number > 1 else name) for number in count(1))
        self.path = settings.output_bag or next(path for path in names if not path.exists())
        self._repeated: deque[tuple[str, bytes, str]] = deque(maxlen=MOST_REPEATED)
        self._recent: deque[tuple[int, Path]] = deque()
        """The files that a call may yet ask for, and when they ended."""
        self._keep_until_ns = -1
        with self._failing():
            self._writer = BagWriter(self.path, settings.storage)
            self._lock = FileLock(self.path / LOCK, thread_local=False)
            self._lock.acquire()
            if not settings.output_bag:
                (self.path / MARK).touch()

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(self.path, error) from None

    def write(self, record: Record, type_name: str) -> None:
        if (
            record.topic in self._repeated_topics
            and (record.topic, record.data, type_name) not in self._repeated
        ):
            self._repeated.append((record.topic, record.data, type_name))
        with self._failing():
            self._writer.write(record, type_name)

    def keep(self, now_ns: int) -> None:
        """Never delete what was recorded about now."""
        self._keep_until_ns = now_ns + KEPT_AFTER_NS
        with self._failing():
            for file in (*(file for _, file in self._recent), self._writer.file):
                _keep_mark(file).touch()
            flush(self.path)

    def flush(self, now_ns: int) -> None:
        """Call it every half second. Raises `InputError` once the disk has no more room."""
        with self._failing():
            self._writer.flush()
            if self._writer.file.stat().st_size >= self._settings.split_mb * 10**6:
                self._recent.append((now_ns, self._writer.file))
                self._writer.split()
                for topic, data, type_name in self._repeated:
                    self._writer.write(Record(topic, now_ns, data), type_name)
                if now_ns <= self._keep_until_ns:
                    _keep_mark(self._writer.file).touch()
            while self._recent and now_ns - self._recent[0][0] >= to_ns(self._settings.keep_before_s):
                self._recent.popleft()
            self._make_room()

    def _make_room(self) -> None:
        settings = self._settings

        def full() -> bool:
            return shutil.disk_usage(self.path).free < settings.reserve_gb * BYTES_PER_GB

        if settings.budget_gb is not None:
            files = [file for bag in own_bags(settings.bag_folder) for file in bag_files.files_of(bag)]
            excess = sum(file.stat().st_size for file in files) - settings.budget_gb * BYTES_PER_GB
            needed = {self._writer.file, *(file for _, file in self._recent)}
            for file in files:
                if (excess > 0 or full()) and file not in needed and not _keep_mark(file).exists():
                    size = file.stat().st_size
                    excess -= size * self._delete(file)
        if full():
            raise InputError(
                self.path, f"the disk is full, but for the {settings.reserve_gb:g} GB left for evidence"
            )

    def _delete(self, file: Path) -> bool:
        bag = file.parent
        if bag == self.path:
            file.unlink()
            return True
        with _unless_in_use(bag) as free:
            if free:
                (bag / bag_files.METADATA).unlink(missing_ok=True)  # first, so that it is never wrong
                file.unlink()
                if bag_files.files_of(bag):
                    bag_files.finish(bag)
                else:
                    (bag / MARK).unlink()
        with suppress(OSError):
            bag.rmdir()
        return free

    def close(self) -> None:
        try:
            with self._failing():
                self._writer.close()
        finally:
            self._lock.release()
            (self.path / LOCK).unlink(missing_ok=True)


def _keep_mark(file: Path) -> Path:
    return file.with_name(file.name + KEEP)


def own_bags(folder: Path) -> list[Path]:
    """Oldest first."""
    return [
        mark.parent for mark in sorted(folder.glob(f"*/{MARK}"), key=lambda mark: mark.stat().st_mtime_ns)
    ]


@contextmanager
def _unless_in_use(bag: Path) -> Iterator[bool]:
    try:
        held = FileLock(bag / LOCK).acquire(timeout=0)
    except Timeout:
        yield False
        return
    with held:
        yield True
    (bag / LOCK).unlink(missing_ok=True)


def finish_bags(bags: Collection[Path]) -> list[Path]:
    """Finish those that a stop or a power cut has left open, and return them."""
    finished = []
    for bag in bags:
        if not (bag / bag_files.METADATA).exists():
            with _unless_in_use(bag) as free:
                if free:
                    try:
                        bag_files.finish(bag)
                    except Exception as error:  # each storage library has errors of its own
                        raise InputError(bag, f"cannot be finished: {error}") from None
                    finished.append(bag)
    return finished
