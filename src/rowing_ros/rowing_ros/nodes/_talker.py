"""A node for a device that sends lines of text. The link opens again by itself."""

import time

from rowing_ros.messages import SENSOR_TYPES
from rowing_ros.settings import LinkSettings
from sport_core.errors import InputError
from sport_core.links import follow_lines
from sport_core.ros.node import SportNode

DEPTH = 1000


class TalkerNode(SportNode):
    def listen(self, *topics: str) -> None:
        link = self.settings(LinkSettings)
        self.outlets = {
            topic: self.publisher(topic, SENSOR_TYPES[topic], DEPTH, latched=False) for topic in topics
        }
        self.health.waiting_for = link.address
        self.work(
            lambda: follow_lines(link.address, self._line, self.life.stopping, self.health.problem, link.baud)
        )

    def hear(self, line: str, arrived_ns: int) -> bool:
        """False for a line that says nothing. May raise `InputError`."""
        raise NotImplementedError

    def _line(self, line: str) -> None:
        begun = time.monotonic()
        try:
            if self.hear(line, self.get_clock().now().nanoseconds):
                self.health.done(begun)
        except InputError as error:
            self.health.drop(error)
