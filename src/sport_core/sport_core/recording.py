"""A long recording on a small disk: split by size, flushed often, and kept within a budget."""

import shutil
import sqlite3
import threading
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock

from sport_core.bags import BagWriter, Record
from sport_core.clock import to_ns
from sport_core.disk import flush
from sport_core.errors import InputError
from sport_core.node_settings import RecorderSettings
from sport_core.retention import LOCK, MARK, keep_mark, trim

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
        self._keep_until_ns, self._trimming = -1, threading.Lock()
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
                keep_mark(file).touch()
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
                    keep_mark(self._writer.file).touch()
            while self._recent and now_ns - self._recent[0][0] >= to_ns(self._settings.keep_before_s):
                self._recent.popleft()
            if shutil.disk_usage(self.path).free < (reserve_gb := self._settings.reserve_gb) * BYTES_PER_GB:
                raise InputError(
                    self.path, f"the disk is full, but for the {reserve_gb:g} GB left for evidence"
                )

    def make_room(self) -> None:
        """Keep to the budget. This may take seconds, so another thread than the writer's may call it."""
        settings = self._settings
        with self._trimming, self._failing():
            if settings.budget_gb is not None and self._lock.is_locked and not settings.output_bag:
                needed = [self._writer.file, *(file for _, file in tuple(self._recent))]
                trim(
                    settings.bag_folder,
                    settings.budget_gb * BYTES_PER_GB,
                    2 * settings.reserve_gb * BYTES_PER_GB,
                    needed,
                )

    def close(self) -> None:
        with self._trimming:
            try:
                with self._failing():
                    self._writer.close()
            finally:
                self._lock.release()
                (self.path / LOCK).unlink(missing_ok=True)
