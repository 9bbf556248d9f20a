"""rosbag2, in MCAP or sqlite3, read and written without ROS."""

import heapq
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Final, NamedTuple

from rosbags.rosbag2 import Reader, StoragePlugin, Writer

from sport_core import messages
from sport_core.camera import Camera
from sport_core.errors import InputError
from sport_core.pictures import Frame
from sport_core.sensors import Reading, SensorLog

METADATA_VERSION: Final = 8  # Humble cannot read 9


class Record(NamedTuple):
    topic: str
    received_ns: int
    data: bytes


class Bag:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reader() as reader:
            self.types: dict[str, str] = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
            self.counts: dict[str, int] = {name: topic.msgcount for name, topic in reader.topics.items()}

    @contextmanager
    def _reader(self) -> Iterator[Reader]:
        if not self.path.exists():
            raise InputError(self.path, "No such file or directory")
        try:
            with Reader(self.path) as reader:
                yield reader
        except Exception as error:  # each storage and compression library has errors of its own
            raise InputError(self.path, f"not a readable bag: {error}") from None

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        with self._reader() as reader:
            # Given the folder's connections, rosbags yields nothing from a file whose QoS
            # differs from that in metadata.yaml, as it does in some of rosbag2's own bags.
            files = getattr(reader.storage, "storages", [reader.storage])
            read = 0
            if connections := [c for file in files for c in file.connections if c.topic in topics]:
                for connection, received_ns, data in reader.messages(connections):
                    read += 1
                    yield Record(connection.topic, received_ns, bytes(data))
            if read < (promised := sum(self.counts[topic] for topic in topics)):
                raise ValueError(f"it ends after {read} of {promised} messages")

    def topics_of(self, *type_names: str) -> list[str]:
        return sorted(topic for topic, type_name in self.types.items() if type_name in type_names)

    def image_topic(self, wanted: str | None) -> str | None:
        """The one camera's topic, raw where it was recorded both ways; None if there is no camera."""
        topics = self.topics_of(messages.IMAGE, messages.COMPRESSED_IMAGE)
        if wanted:
            choices = [topic for topic in topics if topic.lstrip("/") == wanted.lstrip("/")]
            if not choices:
                raise InputError(self.path, f"no images on {wanted}; it has: {', '.join(topics) or 'none'}")
        else:
            choices = [
                t for t in topics if not (t.endswith("/compressed") and t.rpartition("/")[0] in topics)
            ]
            if len(choices) > 1:
                raise InputError(
                    self.path, f"several image topics; choose one with topic: {', '.join(choices)}"
                )
        return choices[0] if choices else None

    def info_topic(self, image_topic: str) -> str | None:
        topics = self.topics_of(messages.CAMERA_INFO)
        sibling = image_topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
        if sibling in topics:
            return sibling
        images = self.topics_of(messages.IMAGE, messages.COMPRESSED_IMAGE)
        one_camera = len({topic.removesuffix("/compressed") for topic in images}) == 1
        return topics[0] if len(topics) == 1 and one_camera else None

    def camera(self, image_topic: str) -> Camera | None:
        topic = self.info_topic(image_topic)
        first = next(self.records([topic]), None) if topic else None
        return None if first is None else messages.decode_camera(first.data, self.path)

    def sensor_topics(self) -> dict[str, str]:
        """The topic that stands for `imu`, and for `fix`. Of several, the one with the shortest name."""
        found = {name: self.topics_of(type_name) for name, type_name in messages.SENSOR_TYPES.items()}
        return {name: min(topics, key=len) for name, topics in found.items() if topics}

    def readings(self, topic: str) -> Iterator[Reading]:
        decoded = (
            messages.decode_reading(r.data, self.types[topic], self.path) for r in self.records([topic])
        )
        return filter(None, decoded)

    def frames(self, image_topic: str) -> Iterator[Frame]:
        """Each with the readings of the sensors beside the camera."""
        readings = heapq.merge(*map(self.readings, self.sensor_topics().values()), key=lambda r: r.stamp_ns)
        log, coming = SensorLog(), next(readings, None)
        for record in self.records([image_topic]):
            frame = messages.decode_frame(record.data, self.types[image_topic], self.path)
            while coming and coming.stamp_ns <= frame.stamp_ns:
                log.add(coming)
                coming = next(readings, None)
            yield replace(frame, readings=log.take(frame.stamp_ns))


class BagWriter:
    def __init__(self, path: Path, storage: str = "mcap") -> None:
        if path.exists():
            raise InputError(path, "exists already, and a bag is never overwritten")
        self._writer = Writer(path, version=METADATA_VERSION, storage_plugin=StoragePlugin[storage.upper()])
        self._writer.open()
        self._connections: dict[str, Any] = {}

    def write(self, record: Record, type_name: str) -> None:
        if record.topic not in self._connections:
            connection = self._writer.add_connection(record.topic, type_name, typestore=messages.typestore())
            self._connections[record.topic] = connection
        self._writer.write(self._connections[record.topic], record.received_ns, record.data)

    def close(self) -> None:
        self._writer.close()
