"""Plays a graph's drivers, spoils what they send, and sees what it says and whether it comes back."""

import itertools
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil
from diagnostic_msgs.msg import DiagnosticArray

from sport_core.clock import NS_PER_S, to_ns
from sport_core.messages import Codec
from sport_core.ros.topics import message_class, quality, subscribe

NAMED_WITHIN_S, GIVE_UP_S = 15, 45
WARN, ERROR = b"\x01", b"\x02"


class Input(NamedTuple):
    due_ns: int
    topic: str
    data: bytes
    stamp_ns: int | None
    """None for a message without a header."""


class Fault(NamedTuple):
    name: str
    node: str
    words: str
    """What that node's status must come to hold."""
    spoil: Callable[[str, bytes, int], dict] | None = None
    """From a topic, its message and its stamp, to what is sent instead, by topic."""
    start: Callable[["Bench"], object] | None = None
    lasting: bool = False
    """The node is not expected to be well again."""


@dataclass
class Suite:
    launch_file: str
    arguments: dict
    losses: dict[str, str]
    """Each node, and words that must be said of its death."""
    types: dict[str, str]
    inputs: list[Input]
    period_s: float | None
    """After which the inputs repeat. None: they are sent once."""
    output: Codec
    is_right: Callable[[object], bool]
    faults: list[Fault]
    speed: float = 1.0
    held_s: float = 0.0
    """A spoilt input lasts until it is named, and at least so long."""
    unfed: set[str] = field(default_factory=set)
    """Nodes that the inputs bypass, and that rightly wait."""
    is_accusation: Callable[[object], bool] = lambda _: False


def restamped(data, stamp_ns):
    return data[:4] + struct.pack("<iI", *divmod(stamp_ns, NS_PER_S)) + data[12:]


class Bench:
    def __init__(self, suite, node, executor, graph):
        self._suite, self._executor, self._graph = suite, executor, graph
        counts = {topic: sum(each.topic == topic for each in suite.inputs) for topic in suite.types}
        self.publishers = {
            topic: node.create_publisher(
                message_class(kind),
                topic,
                quality(8 if "image" in topic else 64, latched=counts[topic] == 1 or "sport_msgs" in kind),
            )
            for topic, kind in suite.types.items()
        }
        self.clock_ns = time.time_ns()
        self._spoil, self._stamp_ns, self._outputs, self._statuses = None, 0, [], []
        self._rounds = (
            (to_ns(suite.period_s or 0) * number, each)
            for number in (itertools.count() if suite.period_s else [0])
            for each in suite.inputs
        )
        self._next, self._played_ns, self._ticked_at = next(self._rounds), 0, time.monotonic()
        subscribe(node, suite.output, self._outputs.append)
        node.create_subscription(
            DiagnosticArray, "/diagnostics", lambda array: self._statuses.extend(array.status), 100
        )
        self._node = node

    def begin(self):
        everyone = set(self._suite.losses)
        self._wait(lambda: everyone <= {status.name[1:] for status in self._statuses}, 2 * GIVE_UP_S)
        self._node.create_timer(0.02, self._send)
        return self._recovered_s(0)

    def _send(self):
        now = time.monotonic()  # a bench that was held up sends no burst
        self._played_ns += to_ns(min(now - self._ticked_at, 0.2) * self._suite.speed)
        self._ticked_at = now
        while self._next and self._next[0] + self._next[1].due_ns <= self._played_ns:
            (round_ns, (_, topic, data, stamp_ns)), self._next = self._next, next(self._rounds, None)
            if stamp_ns is not None:
                self._stamp_ns = self.clock_ns + round_ns + stamp_ns
                data = restamped(data, self._stamp_ns)
            sent = self._spoil(topic, data, self._stamp_ns) if self._spoil else {topic: data}
            for name, message in sent.items():
                self.publishers[name].publish(message)

    def _wait(self, condition, seconds):
        end = time.monotonic() + seconds
        while not condition() and time.monotonic() < end:
            self._executor.spin_once(timeout_sec=0.05)
        return condition()

    def processes(self):
        found = {}
        for child in psutil.Process(self._graph.pid).children(recursive=True):
            try:
                words = child.cmdline()
            except psutil.Error:
                continue
            for name in self._suite.losses:
                space, _, executable = name.rpartition("/")
                if any(word.endswith(f"/{executable}") for word in words[:2]) and (
                    not space or f"__ns:=/{space}" in words
                ):
                    found[name] = child
        return found

    def _recovered_s(self, outputs_before, excused=""):
        """Until fresh input gives a right output, and every node says that it is well. None for never."""
        suite, begun = self._suite, time.monotonic()
        self._wait(lambda: False, 0.25)  # for a stamp on the clock as it is now
        self._statuses.clear()
        since_ns, ahead_ns = self._stamp_ns, to_ns(GIVE_UP_S * suite.speed + 10)

        def well():
            latest = {status.name[1:]: status.level for status in self._statuses}
            sound = {
                name
                for name, level in latest.items()
                if level <= WARN or (level != ERROR and name in suite.unfed)
            }
            return sound | {excused} >= set(suite.losses) and any(
                (not suite.period_s or 0 < output.stamp_ns - since_ns < ahead_ns) and suite.is_right(output)
                for output in self._outputs[outputs_before:]
            )

        return time.monotonic() - begun if self._wait(well, GIVE_UP_S) else None

    def faults(self):
        for name, loss in self._suite.losses.items():
            yield Fault(
                f"`kill -9` {name}", name, loss, start=lambda _, name=name: self.processes()[name].kill()
            )
        yield from self._suite.faults

    def suffer(self, fault):
        """What was said, the seconds until all was well, and whatever went wrong."""
        before, begun = self.processes(), time.monotonic()
        self._statuses.clear()
        outputs_before = len(self._outputs) if self._suite.period_s or fault.node != "recorder" else -1
        self._spoil = fault.spoil
        if fault.start:
            fault.start(self)

        def said():
            own = (s for s in self._statuses if s.name[1:] == fault.node and s.level > WARN)
            return next((part for s in own for part in s.message.split("; ") if fault.words in part), "")

        words = self._wait(said, NAMED_WITHIN_S)
        self._wait(lambda: False, bool(fault.spoil) * (begun + self._suite.held_s - time.monotonic()))
        self._spoil = None
        recovered_s = self._recovered_s(outputs_before, fault.node if fault.lasting else "")
        if fault.start and len(self._suite.losses) == 2:  # the one survivor must first have heard the other
            self._wait(lambda: False, 2.5)
        after = self.processes()
        wrongs = ["not named"] * (not words) + ["never well again"] * (recovered_s is None)
        wrongs += [
            f"{name} died"
            for name in before
            if after.get(name) != before[name] and not fault.name.endswith(f"` {name}")
        ]
        wrongs += ["a wrong call"] * any(map(self._suite.is_accusation, self._outputs[outputs_before:]))
        return words, recovered_s, wrongs
