"""When a recording's next message may leave: on time, and in lockstep not too far ahead."""

import threading
import time
from collections import deque
from collections.abc import Iterable

from sport_core.clock import to_s
from sport_core.messages import stamp_of
from sport_core.node_settings import PaceSettings, listed
from sport_core.ros.images import TOPICS
from sport_core.ros.inbox import LOCKSTEP_FRAMES
from sport_core.ros.node import SportNode
from sport_core.ros.topics import Inlet, local_listeners

SETTLE_S = 0.7  # for the rest of the graph's links, once the awaited ones are there
DRAIN_S = 3.0  # without lockstep, for the queues to empty
GIVE_UP_S = 30.0


class Pacer:
    def __init__(self, node: SportNode, settings: PaceSettings) -> None:
        self._node, self._settings = node, settings
        self.lockstep = settings.lockstep
        self._awaited = set(listed(settings.wait_for))
        self._unanswered: deque[int] = deque()
        self._answered = threading.Condition()
        self._origin: tuple[float, int] | None = None
        if self.lockstep:
            Inlet(node, [settings.answer_topic], self._answer)

    def wait_for_graph(self, played: Iterable[str] = TOPICS.values()) -> None:
        """Until each awaited node listens to one of the topics to be played, or to the answers."""
        node = self._node
        topics = [node.resolve_topic_name(topic) for topic in (*played, self._settings.answer_topic)]
        while not node.life.stopping.wait(0.05):
            heard = {
                info.node_name for topic in topics for info in node.get_subscriptions_info_by_topic(topic)
            }
            missing = sorted(self._awaited - heard - set(local_listeners.get(topics[0], ())))
            if self.lockstep and not node.count_publishers(topics[-1]):
                missing.append(topics[-1])
            if not missing:
                break
            node.health.waiting_for = ", ".join(missing)
        node.health.waiting_for = "the recording's next message"
        node.life.stopping.wait(SETTLE_S)

    def wait_until(self, time_ns: int) -> bool:
        """Sleep until a message of this time is due. False if the process stops first."""
        if self._origin is None:
            self._origin = time.monotonic(), time_ns
        rate = self._settings.rate
        due = self._origin[0] + to_s(time_ns - self._origin[1]) / rate if rate else 0.0
        return not self._node.life.stopping.wait(max(due - time.monotonic(), 0))

    def admit(self, stamp_ns: int) -> None:
        """Call before each frame."""
        if self.lockstep:
            self._wait_for_answers(LOCKSTEP_FRAMES - 1)
            self._unanswered.append(stamp_ns)

    def drain(self) -> None:
        if self.lockstep:
            self._wait_for_answers(0)
        else:
            self._node.life.stopping.wait(DRAIN_S)

    def _answer(self, data: bytes, _: str) -> None:
        stamp_ns = stamp_of(data)
        with self._answered:
            while stamp_ns in self._unanswered:
                self._unanswered.popleft()
            self._answered.notify()

    def _wait_for_answers(self, most_left: int) -> None:
        node, deadline = self._node, time.monotonic() + GIVE_UP_S
        node.health.waiting_for = node.resolve_topic_name(self._settings.answer_topic)
        with self._answered:
            while len(self._unanswered) > most_left and not node.life.stopping.is_set():
                self._answered.wait(0.1)
                if time.monotonic() > deadline:
                    for _ in range(len(self._unanswered)):
                        node.health.drop(f"no answer on {node.health.waiting_for} for {GIVE_UP_S:.0f} s")
                    self._unanswered.clear()
