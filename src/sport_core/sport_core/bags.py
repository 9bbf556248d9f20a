"""rosbag2, in MCAP or sqlite3, read and written without ROS."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from sport_core import bag_files, bag_reading, messages
from sport_core.camera import Camera
from sport_core.disk import flush
from sport_core.errors import InputError
from sport_core.footage import BAG_SUFFIXES
from sport_core.h264 import Decoder
from sport_core.pictures import Frame
from sport_core.sensors import Reading

T = TypeVar("T")

FORMS = ("", "/compressed", "/h264")
"""Of one camera's pictures, the best first."""
_TYPE_NAME = re.compile(r"\w+/(msg|srv|action)/\w+")  # a player imports it, and pip/__main__/A would run


class Record(NamedTuple):
    topic: str
    received_ns: int
    data: bytes


def _camera_of(topic: str) -> str:
    return topic.removesuffix(FORMS[1]).removesuffix(FORMS[2])


class Bag:
    """One that was never finished is read as far as it is sound."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.types: dict[str, str] = {}
        self.counts: dict[str, int] = Counter()
        self._metadata: bag_reading.Metadata | None = None
        if not path.exists():
            raise InputError(path, "No such file or directory")
        with self._damage_named():
            if (path / bag_files.METADATA).exists():
                self._metadata = bag_reading.Metadata.read(path / bag_files.METADATA)
                self._files = self._metadata.files
            else:
                self._files = bag_files.files_of(path) if path.is_dir() else [path]
                if not self._files or self._files[0].suffix.lower() not in BAG_SUFFIXES:
                    raise ValueError("it has no .mcap or .db3 file")
            for storage in self._storages():
                for each in storage.connections:
                    self.counts[each.topic] += each.msgcount
                    # Only a type's name is taken. The definitions in a bag would have to become code.
                    if each.msgcount and _TYPE_NAME.fullmatch(str(each.msgtype)):
                        self.types[str(each.topic)] = each.msgtype
        for topic, promised in self._metadata.counts.items() if self._metadata else ():
            self.counts[topic] = max(self.counts[topic], promised)

    @contextmanager
    def _damage_named(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # each storage and compression library has errors of its own
            raise InputError(
                self.path, f"not a readable bag: {str(error)[:200] or 'it is damaged'}"
            ) from None

    def _packed_by(self, mode: str) -> bool:
        return self._metadata is not None and self._metadata.compression_mode == mode

    def _storages(self) -> Iterator[bag_reading.Storage]:
        for file in self._files:
            with bag_reading.opened(file, self._metadata is not None, self._packed_by("file")) as storage:
                yield from filter(None, [storage])

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        read, packed = 0, self._packed_by("message")
        with self._damage_named():
            for storage in self._storages() if topics else ():
                if connections := [each for each in storage.connections if each.topic in topics]:
                    for connection, received_ns, data in bag_reading.messages_in(storage, connections):
                        read += 1
                        if not isinstance(data, bytes):  # any value may stand in any column of SQLite
                            raise ValueError("a message is damaged")
                        data = bag_reading.unpacked_message(data) if packed else data
                        yield Record(connection.topic, int(received_ns), data)
            if read < (promised := sum(self.counts[topic] for topic in topics)):
                raise ValueError(f"it ends after {read} of {promised} messages")

    def decoded(self, codec: messages.Codec[T], *topics: str) -> list[T]:
        return [codec.decode(record.data, self.path) for record in self.records(topics)]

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
            cameras = sorted(set(map(_camera_of, topics)))
            choices = [next(c + form for form in FORMS if c + form in topics) for c in cameras]
            if len(choices) > 1:
                raise InputError(
                    self.path, f"several image topics; choose one with topic: {', '.join(choices)}"
                )
        return choices[0] if choices else None

    def info_topic(self, image_topic: str) -> str | None:
        topics = self.topics_of(messages.CAMERA_INFO)
        sibling = _camera_of(image_topic).rpartition("/")[0] + "/camera_info"
        if sibling in topics:
            return sibling
        images = self.topics_of(messages.IMAGE, messages.COMPRESSED_IMAGE)
        one_camera = len(set(map(_camera_of, images))) == 1
        return topics[0] if len(topics) == 1 and one_camera else None

    def camera(self, image_topic: str) -> Camera | None:
        topic = self.info_topic(image_topic)
        first = next(self.records([topic]), None) if topic else None
        if first is None:
            return None
        camera = messages.decode_camera(first.data, self.path)
        for record in self.records({f"{topic}{messages.FOCAL_SIGMA}"} & self.types.keys()):
            return replace(
                camera, focal_sigma=messages.deserialised(record.data, messages.NUMBER, self.path).data
            )
        return camera

    def sensor_topics(self) -> dict[str, str]:
        """The topic that stands for `imu`, and for `fix`. Of several, the one with the shortest name."""
        found = {name: self.topics_of(type_name) for name, type_name in messages.SENSOR_TYPES.items()}
        return {name: min(topics, key=len) for name, topics in found.items() if topics}

    def readings(self, topic: str) -> Iterator[Reading]:
        decoded = (
            messages.decode_reading(r.data, self.types[topic], self.path) for r in self.records([topic])
        )
        return filter(None, decoded)

    def sensor_readings(self) -> Iterator[Reading]:
        return iter(heapq.merge(*map(self.readings, self.sensor_topics().values()), key=lambda r: r.stamp_ns))

    def frames(self, image_topic: str, wanted: Callable[[int], bool] = lambda _: True) -> Iterator[Frame]:
        """Those whose stamps are `wanted`; of a video, from the first keyframe in each run of those."""
        decoder = None
        for record in self.records([image_topic]):
            if wanted(messages.stamp_of(record.data, self.path)):
                decoder = decoder or Decoder(self.types[image_topic], self.path)
                yield from decoder.decode(record.data)
            else:
                decoder = None


class BagWriter:
    def __init__(self, path: Path, storage: str = "mcap") -> None:
        if path.exists():
            raise InputError(path, "exists already, and a bag is never overwritten")
        path.mkdir(parents=True)
        flush(path.absolute().parent)
        self._path, self._storage, self._numbers = path, bag_files.STORAGES[storage], count()
        self._begin()

    def _begin(self) -> None:
        self.file = self._path / f"{self._path.name}_{next(self._numbers)}{self._storage.SUFFIX}"
        self._open = self._storage(self.file)
        self._topics: dict[str, int] = {}
        self._open.flush()
        flush(self._path)

    def write(self, record: Record, type_name: str) -> None:
        if record.topic not in self._topics:
            self._topics[record.topic] = self._open.add_topic(record.topic, type_name)
        self._open.write(self._topics[record.topic], record.received_ns, record.data)

    def flush(self) -> None:
        """All that was written is then on the disk."""
        self._open.flush()

    def split(self) -> None:
        self._open.close()
        self._begin()

    def close(self) -> None:
        self._open.close()
        bag_files.finish(self._path)
