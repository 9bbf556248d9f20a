"""Records topics to a rosbag2 folder."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from queue import Empty, Full, Queue

from sport_core.bag_files import METADATA
from sport_core.bags import Record
from sport_core.clock import to_ns
from sport_core.errors import InputError
from sport_core.messages import KEEP_TOPIC, KEEP_TYPE, typestore
from sport_core.node_settings import RecorderSettings, listed
from sport_core.recording import Recording
from sport_core.retention import finish_bags, own_bags
from sport_core.ros.node import SportNode, run
from sport_core.ros.topics import Inlet, every

DEPTH, MOST_WAITING = 256, 20_000
PATIENCE_S = 20.0
TIDY_EVERY_S = 1.0
FLUSH_EVERY_NS = to_ns(0.5)


class RecorderNode(SportNode):
    NAME, LOSS = "recorder", "nothing is recorded"
    STOP_WITHIN_S = 30.0

    def configure(self) -> None:
        settings = self.settings(RecorderSettings)
        topics, optional, repeated = (
            [*map(self.resolve_topic_name, listed(names))]
            for names in (settings.record_topics, settings.record_if_present, settings.repeat_topics)
        )
        self._recording = Recording(settings, time.strftime("ride-%Y%m%d-%H%M%S"), repeated)
        with suppress(InputError):  # a disk that was full may have room within the budget; else flush says so
            self._recording.make_room()
        self._waiting: Queue[tuple[Record, str]] = Queue(MOST_WAITING)
        self._unheard, self._first_at = set(topics), float("inf")
        self._failure: InputError | None = None
        self._keep_topic = self.resolve_topic_name(KEEP_TOPIC)
        self._boot_ns = time.time_ns() - time.monotonic_ns()  # a bike's clock is set while it records
        every(self, 0.5, self._name_faults)
        Inlet(self, [KEEP_TOPIC], partial(self._take, self._keep_topic), [KEEP_TYPE])
        for topic in {*topics, *optional, *repeated}:
            Inlet(self, [topic], partial(self._take, topic), depth=DEPTH)
        self.health.waiting_for = ", ".join(topics)
        self.get_logger().info(f"recording to {self._recording.path.absolute()}")
        self.work(self._record)
        self.work(partial(self._tidy, settings.bag_folder))

    def _now_ns(self) -> int:
        return self._boot_ns + time.monotonic_ns()

    def _name_faults(self) -> None:
        if self._failure:
            self.health.problem(f"recording has stopped: {self._failure}")
        elif self._unheard and time.monotonic() - self._first_at > PATIENCE_S:
            self.health.problem(
                f"the bag lacks {', '.join(sorted(self._unheard))}: nothing is published there"
            )

    def _take(self, topic: str, data: bytes, type_name: str) -> None:
        if type_name not in typestore().types:
            self.health.drop(f"{topic}: {type_name} is neither a standard message nor in sport_msgs")
        elif not self._failure:
            self._unheard.discard(topic)
            self._first_at = min(self._first_at, time.monotonic())
            try:
                self._waiting.put_nowait((Record(topic, self._now_ns(), data), type_name))
            except Full:
                self.health.drop("the disk is too slow")

    def _record(self) -> None:
        """The node outlives a full disk, so that it can go on saying why nothing is recorded."""
        flushed_ns = self._now_ns()
        try:
            while not (self.life.stopping.is_set() and self._waiting.empty()):
                with suppress(Empty):
                    self._write(*self._waiting.get(timeout=0.1))
                if (now_ns := self._now_ns()) - flushed_ns >= FLUSH_EVERY_NS:
                    self._recording.flush(flushed_ns := now_ns)
        except InputError as error:
            self._failure = error
        try:
            self._recording.close()
        except InputError as error:
            self._failure = self._failure or error
        if self._failure:
            self.get_logger().error(f"recording has stopped: {self._failure}")

    def _tidy(self, folder: Path) -> None:
        chores: list[Callable[[], object]] = [
            partial(finish_bags, [bag]) for bag in own_bags(folder) if not (bag / METADATA).exists()
        ]
        for chore in chain(chores, repeat(self._recording.make_room)):
            try:
                chore()
            except (InputError, OSError) as error:
                self.health.problem(error)
            if self.life.stopping.wait(TIDY_EVERY_S):
                return

    def _write(self, record: Record, type_name: str) -> None:
        begun = time.monotonic()
        if record.topic == self._keep_topic:
            self._recording.keep(record.received_ns)
        else:
            self._recording.write(record, type_name)
        self.health.done(begun)


def main() -> None:
    run(RecorderNode)
