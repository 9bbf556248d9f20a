"""The files of a bag: written so that what was flushed survives a power cut, and read after one."""

import io
import os
import sqlite3
import struct
from contextlib import closing, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Final

import yaml
from mcap.records import Chunk, DataEnd
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import CompressionType, Writer
from rosbags.rosbag2 import Reader
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer

from sport_core.disk import flush, write_whole
from sport_core.footage import BAG_SUFFIXES, in_counting_order
from sport_core.messages import typestore

METADATA, METADATA_VERSION = "metadata.yaml", 8  # Humble cannot read 9
MCAP_MAGIC: Final = b"\x89MCAP0\r\n"
MCAP_HEADER = MCAP_MAGIC + struct.pack("<BQI4sI", 0x01, 12, 4, b"ros2", 0)
MCAP_END = struct.pack("<BQI", 0x0F, 4, 0) + struct.pack("<BQQQI", 0x02, 20, 0, 0, 0) + MCAP_MAGIC
"""The end of the data, and a footer that points to no index."""


@cache
def _definition(type_name: str) -> tuple[str, str]:
    return typestore().generate_msgdef(type_name, ros_version=2)[0], typestore().hash_rihs01(type_name)


class McapFile:
    SUFFIX = ".mcap"

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb")
        self._writer: Any = Writer(self._file, compression=CompressionType.NONE)
        self._writer.start("ros2", "sportsense")
        self._schemas: dict[str, int] = {}

    def add_topic(self, topic: str, type_name: str) -> int:
        if type_name not in self._schemas:
            text = _definition(type_name)[0].encode()
            self._schemas[type_name] = self._writer.register_schema(type_name, "ros2msg", text)
        unstated = {"offered_qos_profiles": ""}
        return int(self._writer.register_channel(topic, "cdr", self._schemas[type_name], unstated))

    def write(self, topic_id: int, received_ns: int, data: bytes) -> None:
        self._writer.add_message(topic_id, received_ns, data, received_ns)

    def flush(self) -> None:
        self._writer.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        with self._file:
            self._writer.finish()
            self._file.flush()
            os.fsync(self._file.fileno())


class SqliteFile:
    SUFFIX = ".db3"

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, check_same_thread=False)
        self._database.executescript(f"BEGIN; {Sqlite3Writer.SQLITE_SCHEMA} COMMIT;")

    def add_topic(self, topic: str, type_name: str) -> int:
        text, digest = _definition(type_name)
        run = self._database.execute
        run("INSERT INTO message_definitions VALUES (NULL, ?, 'ros2msg', ?, ?)", (type_name, text, digest))
        return (
            run("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr', '', ?)", (topic, type_name, digest)).lastrowid
            or 0
        )

    def write(self, topic_id: int, received_ns: int, data: bytes) -> None:
        self._database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?)", (topic_id, received_ns, data))

    def flush(self) -> None:
        self._database.commit()

    def close(self) -> None:
        with closing(self._database):
            self._database.commit()


STORAGES: dict[str, type[McapFile | SqliteFile]] = {"mcap": McapFile, "sqlite3": SqliteFile}


def files_of(folder: Path) -> list[Path]:
    """A file that was cut off before its first byte holds nothing."""
    return in_counting_order(f for f in folder.iterdir() if f.suffix in BAG_SUFFIXES and f.stat().st_size)


@lru_cache(maxsize=64)
def _sound_bytes(path: Path, size: int) -> int | None:
    """How much of an MCAP file is whole; None if it was finished."""
    with path.open("rb") as file:
        file.seek(max(size - len(MCAP_MAGIC), len(MCAP_MAGIC)))
        if file.read() == MCAP_MAGIC:
            return None
        file.seek(0)
        if not MCAP_MAGIC.startswith(file.read(len(MCAP_MAGIC)).rstrip(b"\0")):
            raise ValueError(f"{path.name} is no MCAP file")
        file.seek(0)
        sound = 0
        with suppress(Exception):  # a torn end provokes any error
            for record in StreamReader(file, emit_chunks=True).records:
                if isinstance(record, Chunk):
                    breakup_chunk(record, validate_crc=True)
                elif isinstance(record, DataEnd):
                    break
                sound = file.tell() if file.tell() <= size else sound
        return sound


class _AsIfFinished(io.RawIOBase):
    """An MCAP file's sound bytes and then an end, as both a path and an open file to rosbags."""

    suffix = McapFile.SUFFIX

    def __init__(self, path: Path, sound_bytes: int) -> None:
        self._file, self._sound, self._at = path.open("rb"), sound_bytes, 0
        self._end = MCAP_END if sound_bytes else MCAP_HEADER + MCAP_END

    def exists(self) -> bool:
        return True

    def is_dir(self) -> bool:
        return False

    def open(self, _mode: str) -> "_AsIfFinished":
        return self

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = offset + (0, self._at, self._sound + len(self._end))[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._at)
        data = self._file.read(max(min(len(buffer), self._sound - self._at), 0))
        data += self._end[max(self._at - self._sound, 0) :][: len(buffer) - len(data)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def close(self) -> None:
        self._file.close()


def file_reader(path: Path) -> Reader | None:
    """For one file, however it ended; None if it holds nothing. An MCAP file is not altered."""
    if path.suffix == McapFile.SUFFIX:
        sound_bytes = _sound_bytes(path, path.stat().st_size)
        whole: Any = path if sound_bytes is None else _AsIfFinished(path, sound_bytes)
        return Reader(whole)
    if path.with_name(f"{path.name}-journal").exists():  # SQLite takes back a half-made commit
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA schema_version")
    return Reader(path) if path.stat().st_size else None


def finish(folder: Path) -> None:
    """End any file that was cut off, and write the metadata, so that every tool opens the bag."""
    topics: dict[str, dict[str, Any]] = {}
    files = []
    for path in files_of(folder):
        if path.suffix == McapFile.SUFFIX and (sound := _sound_bytes(path, path.stat().st_size)) is not None:
            os.truncate(path, sound)
            with path.open("ab") as file:
                file.write(MCAP_END if sound else MCAP_HEADER + MCAP_END)
            flush(path)
        if (opened := file_reader(path)) is None:
            continue
        with opened as reader:
            count = reader.message_count
            span_ns = (reader.start_time, reader.end_time - 1) if count else (0, 0)
            files.append({"path": path.name, **_extent(*span_ns, count)})
            for each in reader.connections:
                about = {"name": each.topic, "type": each.msgtype, "serialization_format": "cdr"}
                digest = _definition(each.msgtype)[1] if each.msgtype in typestore().types else each.digest
                about |= {"offered_qos_profiles": "", "type_description_hash": digest}
                topics.setdefault(each.topic, {"topic_metadata": about, "message_count": 0})
                topics[each.topic]["message_count"] += each.msgcount
    spans_ns = [
        (start_ns := f["starting_time"]["nanoseconds_since_epoch"], start_ns + f["duration"]["nanoseconds"])
        for f in files
        if f["message_count"]
    ] or [(0, 0)]
    information = {
        "version": METADATA_VERSION,
        "storage_identifier": "sqlite3" if any(folder.glob(f"*{SqliteFile.SUFFIX}")) else "mcap",
        **_extent(min(spans_ns)[0], max(end for _, end in spans_ns), sum(f["message_count"] for f in files)),
        "topics_with_message_count": list(topics.values()),
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [file["path"] for file in files],
        "files": files,
        "custom_data": None,
        "ros_distro": "sportsense",
    }
    write_whole(
        folder / METADATA, yaml.safe_dump({"rosbag2_bagfile_information": information}, sort_keys=False)
    )


def _extent(start_ns: int, end_ns: int, count: int) -> dict[str, Any]:
    return {
        "starting_time": {"nanoseconds_since_epoch": start_ns},
        "duration": {"nanoseconds": end_ns - start_ns},
        "message_count": count,
    }
