"""Records topics to a rosbag2 folder."""

import time
from functools import partial
from pathlib import Path

from sport_core.bags import BagWriter, Record
from sport_core.errors import InputError
from sport_core.messages import typestore
from sport_core.node_settings import RecorderSettings
from sport_core.ros.node import SportNode, run
from sport_core.ros.topics import Inlet, every

DEPTH = 256
PATIENCE_S = 20.0


class RecorderNode(SportNode):
    NAME = "recorder"
    _writer: BagWriter | None = None

    def configure(self) -> None:
        settings = self.settings(RecorderSettings)
        self._path = settings.output_bag or Path(time.strftime("ride-%Y%m%d-%H%M%S"))
        topics, optional = (
            [self.resolve_topic_name(topic.strip()) for topic in listed.split(",") if topic.strip()]
            for listed in (settings.record_topics, settings.record_if_present)
        )
        try:
            self._writer = BagWriter(self._path, settings.storage)
        except OSError as error:
            raise InputError(self._path, error) from None
        self._unheard, self._first_at = set(topics), float("inf")
        every(self, 0.5, self._name_the_missing)
        for topic in topics + optional:
            Inlet(self, [topic], partial(self._write, topic), depth=DEPTH)
        self.health.waiting_for = ", ".join(topics)
        self.get_logger().info(f"recording to {self._path.absolute()}")

    def _name_the_missing(self) -> None:
        if self._unheard and time.monotonic() - self._first_at > PATIENCE_S:
            self.health.problem(
                f"the bag lacks {', '.join(sorted(self._unheard))}: nothing is published there"
            )

    def _write(self, topic: str, data: bytes, type_name: str) -> None:
        assert self._writer is not None
        if type_name not in typestore().types:
            self.health.drop(f"{topic}: {type_name} is neither a standard message nor in sport_msgs")
            return
        begun = time.monotonic()
        self._unheard.discard(topic)
        self._first_at = min(self._first_at, begun)
        self._writer.write(Record(topic, time.time_ns(), data), type_name)
        self.health.done(begun)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()


def main() -> None:
    run(RecorderNode)
