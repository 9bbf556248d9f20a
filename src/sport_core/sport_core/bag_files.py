"""The files of a bag: written so that what was flushed survives a power cut, and finished after one."""

import os
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import CompressionType, Writer
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer

from sport_core.bag_reading import ending_after, opened, sound_bytes_of
from sport_core.disk import flush, write_whole
from sport_core.footage import BAG_SUFFIXES, in_counting_order
from sport_core.messages import typestore

METADATA, METADATA_VERSION = "metadata.yaml", 8  # Humble cannot read 9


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
    files = (f for f in folder.iterdir() if f.suffix.lower() in BAG_SUFFIXES and not f.name.startswith("._"))
    return in_counting_order(file for file in files if file.stat().st_size)


def finish(folder: Path) -> None:
    """End any file that was cut off, and write the metadata, so that every tool opens the bag."""
    topics: dict[str, dict[str, Any]] = {}
    files = []
    for path in files_of(folder):
        if path.suffix == McapFile.SUFFIX and (sound := sound_bytes_of(path)) is not None:
            os.truncate(path, sound)
            with path.open("ab") as file:
                file.write(ending_after(sound))
            flush(path)
        with opened(path) as reader:
            if reader is None:
                continue
            count = reader.metadata.message_count
            span_ns = (reader.metadata.start_time, reader.metadata.end_time - 1) if count else (0, 0)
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
