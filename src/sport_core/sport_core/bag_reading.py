"""The files of a bag, opened however they ended, and never unpacked past a limit."""

import os
import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, Final, NamedTuple
from urllib.parse import quote

import apsw
import zstandard
from lz4.frame import LZ4FrameDecompressor  # type: ignore[import-untyped]
from mcap.exceptions import McapError
from mcap.records import Chunk, DataEnd
from mcap.stream_reader import StreamReader, breakup_chunk
from rosbags.interfaces import Connection
from rosbags.rosbag2 import ReaderError, storage_mcap
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

from sport_core.yaml_files import read_guarded

MOST_RECORD_BYTES = 300_000_000
"""Of a message or a chunk, unpacked. The largest picture takes 201 MB."""
MOST_METADATA_BYTES = 2_000_000
MCAP_MAGIC: Final = b"\x89MCAP0\r\n"
MCAP_HEADER = MCAP_MAGIC + struct.pack("<BQI4sI", 0x01, 12, 4, b"ros2", 0)
MCAP_END = struct.pack("<BQI", 0x0F, 4, 0) + struct.pack("<BQQQI", 0x02, 20, 0, 0, 0) + MCAP_MAGIC
"""The end of the data, and a footer that points to no index."""

Storage = storage_mcap.McapReader | Sqlite3Reader


class TooLargeError(Exception):
    def __str__(self) -> str:
        return f"a message or chunk is larger than {MOST_RECORD_BYTES // 10**6} MB"


def _allowed(size: int) -> int:
    if size > MOST_RECORD_BYTES:
        raise TooLargeError
    return size


def _unzstd(data: bytes, size: int) -> bytes:
    return zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read(_allowed(size) + 1)


# rosbags unpacks a chunk whole before it compares the size with the stated one.
storage_mcap.DECOMPRESSORS.update(
    zstd=_unzstd, lz4=lambda data, size: LZ4FrameDecompressor().decompress(data, _allowed(size) + 1)
)


def unpacked_message(data: bytes) -> bytes:
    stated = zstandard.frame_content_size(data)
    _allowed(len(whole := _unzstd(data, stated if stated >= 0 else MOST_RECORD_BYTES)))
    return whole


class Metadata(NamedTuple):
    """What a finished bag's metadata.yaml says."""

    files: list[Path]
    counts: dict[str, int]
    compression_mode: str

    @classmethod
    def read(cls, path: Path) -> "Metadata":
        try:
            about = read_guarded(path, MOST_METADATA_BYTES)["rosbag2_bagfile_information"]
            counts: dict[str, int] = {}
            for each in about["topics_with_message_count"]:
                topic = each["topic_metadata"]["name"]
                counts[topic] = counts.get(topic, 0) + int(each["message_count"])
            # Only the names count, so that nothing outside the folder is opened.
            files = [path.parent / PurePath(name).name for name in about["relative_file_paths"]]
        except (LookupError, TypeError, ValueError):
            raise ValueError(f"{path.name} is not that of a rosbag2") from None
        if missing := [file.name for file in files if not file.is_file()]:
            raise ValueError(f"its file '{missing[0]}' is missing")
        return cls(files, counts, str(about.get("compression_mode")).lower())


class _McapBytes:
    """A file's first bytes and then an ending, as both a path and an open file to rosbags."""

    def __init__(self, path: Path, size: int, ending: bytes = b"") -> None:
        self._path, self._size, self._ending, self._at = path, size, ending, 0
        self._file = path.open("rb")

    def __str__(self) -> str:
        return self._path.name

    def open(self, _mode: str) -> "_McapBytes":
        return self

    def tell(self) -> int:
        return self._at

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = offset + (0, self._at, self._size + len(self._ending))[whence]
        if self._at < 0:
            raise ValueError(f"{self} is cut short")
        self._file.seek(min(self._at, self._size))
        return self._at

    def read(self, size: int = -1) -> bytes:
        """A damaged length asks for more than there is, and must not be allocated."""
        left = max(self._size + len(self._ending) - self._at, 0)
        if size > left:
            raise ReaderError(f"{self} is damaged or cut short")
        size = _allowed(left if size < 0 else size)
        data = self._file.read(max(min(size, self._size - self._at), 0))
        if len(data) < size:
            data += self._ending[max(self._at - self._size, 0) :][: size - len(data)]
        self._at += len(data)
        return data

    def close(self) -> None:
        self._file.close()


def ending_after(sound_bytes: int) -> bytes:
    return MCAP_END if sound_bytes else MCAP_HEADER + MCAP_END


def sound_bytes_of(path: Path) -> int | None:
    """How much of an MCAP file is whole; None if it was finished."""
    status = path.stat()
    return _sound_bytes(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=64)
def _sound_bytes(path: Path, size: int, _changed_ns: int) -> int | None:
    with path.open("rb") as file:
        file.seek(max(size - len(MCAP_MAGIC), len(MCAP_MAGIC)))
        if file.read() == MCAP_MAGIC:
            return None
        file.seek(0)
        if not MCAP_MAGIC.startswith(file.read(len(MCAP_MAGIC)).rstrip(b"\0")):
            raise ValueError(f"{path.name} is no MCAP file")
    sound = 0
    # Only what a torn end provokes: the rest of a file is cut away for these, and never for a failing disk.
    torn = McapError, ReaderError, ValueError, RuntimeError, struct.error, zstandard.ZstdError
    whole: Any = _McapBytes(path, size)
    with closing(whole), suppress(*torn):
        for record in StreamReader(whole, emit_chunks=True).records:
            if isinstance(record, Chunk):
                sizes = record.uncompressed_size, record.uncompressed_crc
                data = storage_mcap.decompress(record.data, record.compression, *sizes)
                breakup_chunk(replace(record, data=data, compression=""))
            elif isinstance(record, DataEnd):
                break
            sound = whole.tell()
    return sound


@contextmanager
def opened(path: Path, finished: bool = False, packed: bool = False) -> Iterator[Storage | None]:
    """One file; None if it holds nothing. Unless it is known to be `finished`, as far as it is sound."""
    with ExitStack() as stack:
        if packed:
            path = _unpacked_file(path, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        storage = _mcap(path, finished) if path.suffix.lower() == ".mcap" else _sqlite(path)
        if storage:
            storage.open()
            stack.callback(storage.close)
        if isinstance(storage, Sqlite3Reader) and storage.dbconn:
            storage.dbconn.limit(apsw.SQLITE_LIMIT_LENGTH, MOST_RECORD_BYTES)
        yield storage


def messages_in(storage: Storage, connections: list[Connection]) -> Iterator[tuple[Connection, int, bytes]]:
    """A file without an index is read as it was written, even if the recorder's clock stepped back."""
    try:
        if isinstance(storage, storage_mcap.McapReader) and not storage.chunks:
            yield from storage.messages_scan(connections)
        else:
            yield from storage.messages(connections)
    except apsw.TooBigError:
        raise TooLargeError from None


def _mcap(path: Path, finished: bool) -> Storage:
    sound = None if finished else sound_bytes_of(path)
    view: Any = (
        _McapBytes(path, path.stat().st_size)
        if sound is None
        else _McapBytes(path, sound, ending_after(sound))
    )
    return storage_mcap.McapReader(view)


def _sqlite(path: Path) -> Storage | None:
    logs = [path.with_name(f"{path.name}-{kind}") for kind in ("journal", "wal")]
    if any(log.exists() and log.stat().st_size for log in logs):
        with closing(
            sqlite3.connect(path)
        ) as database:  # takes back a half-made commit, and takes in whole ones
            database.execute("PRAGMA schema_version")
    # rosbags puts the path into a URI as it stands.
    return Sqlite3Reader(Path(quote(os.fsencode(path.absolute())))) if path.stat().st_size else None


def _unpacked_file(path: Path, folder: Path) -> Path:
    room_bytes, target = shutil.disk_usage(folder).free // 2, folder / path.stem
    with zstandard.open(path) as source, target.open("wb") as file:
        while block := source.read(1 << 20):
            if file.tell() + len(block) > room_bytes:
                raise ValueError(f"{path.name} unpacks to more than half the room in {folder.parent}")
            file.write(block)
    return target
