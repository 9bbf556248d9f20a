"""The base of every node, and the loop that runs one node or several in a process."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from sport_core.errors import InputError
from sport_core.messages import Codec
from sport_core.node_settings import LifeSettings
from sport_core.ros.health import DIAGNOSTICS, ERROR, OK, Health, Status, encode_statuses
from sport_core.ros.roll import Roll
from sport_core.ros.topics import (
    DEPTH,
    Inlet,
    always,
    every,
    listen_locally,
    message_class,
    offer_locally,
    quality,
    subscribe,
)
from sport_core.settings import S, validated

T = TypeVar("T")

UNSET = "default"  # a launch file cannot leave a parameter out, so it passes this word
END_TOPIC, END_TYPE = "end_of_input", "std_msgs/msg/Empty"
LINGER_S = {False: 1.0, True: 6.0}  # for the last messages to leave; after a failure, for late starters


class Life:
    """The state that the nodes of one process share."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.status = 0
        self.names: set[str] = set()
        self._end_at = float("inf")

    def end(self, failure: object = None) -> None:
        if failure is not None:
            print(f"sportsense: {failure}", file=sys.stderr, flush=True)
            self.status = 2 if isinstance(failure, InputError) else 1
        self._end_at = min(self._end_at, time.monotonic() + LINGER_S[False])

    def linger_for_others(self) -> None:
        self._end_at = time.monotonic() + LINGER_S[bool(self.status)]

    @property
    def ending(self) -> bool:
        return self.stopping.is_set() or self._end_at < float("inf")

    @property
    def over(self) -> bool:
        return self.stopping.is_set() or time.monotonic() > self._end_at


class SportNode(Node):  # type: ignore[misc]
    """Callbacks only fill queues; anything slow goes to `work`, which has a thread of its own."""

    NAME: str
    LOSS = "its topics are silent"
    """What the other nodes say follows from this one's death."""
    STOP_WITHIN_S = 3.0

    def __init__(self, life: Life) -> None:
        super().__init__(self.NAME)
        self.life, self.health = life, Health()
        self._threads: list[threading.Thread] = []
        self._said: dict[str, int] = {}
        self._reports = 0
        self._diagnostics = self.publisher("/diagnostics", DIAGNOSTICS, depth=10, latched=False)
        self._end: Any = None
        self._roll = Roll(self.get_fully_qualified_name(), self._runs_elsewhere)
        if not life.names:  # the first node of a process keeps the roll
            terms = quality(latched=False, reliable=False)
            self.create_subscription(
                message_class(DIAGNOSTICS), "/diagnostics", self._roll.hear, terms, raw=True
            )
        life.names.add(self.get_fully_qualified_name())
        every(self, 1.0, self._report)

    def _runs_elsewhere(self, name: str) -> bool:
        return name not in self.life.names and any(
            name == f"{space.rstrip('/')}/{node}" for node, space in self.get_node_names_and_namespaces()
        )

    def create_subscription(
        self, kind: Any, topic: str, callback: Callable[[Any], None], *terms: Any, **options: Any
    ) -> Any:
        """A message that the callback refuses is dropped and named, and does not end the process."""

        def guarded(message: Any) -> None:
            try:
                callback(message)
            except InputError as error:
                self.health.drop(error)

        return super().create_subscription(kind, topic, guarded, *terms, **options)

    def configure(self) -> None:
        """Read the parameters and open the topics. May raise `InputError`."""

    def close(self) -> None:
        """Called once the workers have stopped."""

    def settings(self, kind: type[S]) -> S:
        given = {}
        for name, field in kind.model_fields.items():
            about = ParameterDescriptor(description=field.description, read_only=True, dynamic_typing=True)
            value = self.declare_parameter(name, None, about).value
            if value is not None and value != UNSET:
                given[name] = value
        return validated(kind, given, f"parameters of {self.get_name()}")

    def publisher(self, topic: str, type_name: str, depth: int = DEPTH, latched: bool = True) -> Any:
        return self.create_publisher(message_class(type_name), topic, quality(depth, latched))

    def outlet(self, codec: Codec[T], depth: int = DEPTH) -> Callable[[T], None]:
        publisher = self.publisher(codec.topic, codec.type_name, depth)
        hand_over = offer_locally(self, codec.topic)

        def publish(value: T) -> None:
            publisher.publish(codec.encode(value))
            hand_over(value)

        return publish

    def inlet(
        self, codec: Codec[T], callback: Callable[[T], None], wanted: Callable[[], bool] = always
    ) -> None:
        if not listen_locally(self, codec.topic, callback, wanted):
            subscribe(self, codec, callback, wanted)
        self.health.waiting_for = self.resolve_topic_name(codec.topic)

    def work(self, job: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                job()
            except InputError as error:
                self.finish(error)
            except Exception as error:
                traceback.print_exc()
                self.finish(error)

        self._threads.append(threading.Thread(target=guarded, name=self.get_name(), daemon=True))

    def finish(self, failure: object = None) -> None:
        """End this process and, with ``exit_at_end``, the rest of the graph."""
        self.life.end(failure)
        self.health.end(failure)
        if self._end is not None:
            self._end.publish(message_class(END_TYPE)())
            self.life.linger_for_others()

    def _hear_end(self, *_: object) -> None:
        if not self.life.status:  # a process that has failed hears itself, and must still linger
            self.life.end()

    def start(self) -> None:
        try:
            if self.settings(LifeSettings).exit_at_end:
                self._end = self.publisher(END_TOPIC, END_TYPE)
                Inlet(self, [END_TOPIC], self._hear_end, [END_TYPE])
            if not self.life.status:
                self.configure()
        except InputError as error:
            self.finish(error)
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        for thread in self._threads:
            thread.join(timeout=self.STOP_WITHIN_S)
        self.close()
        self._report()

    def _report(self) -> None:
        own = self.health.report(self.get_fully_qualified_name(), self.LOSS)
        absent = [] if self.life.ending else [Status(name, ERROR, text) for name, text in self._roll.call()]
        self._diagnostics.publish(encode_statuses([own, *absent], self.get_clock().now().nanoseconds))
        self._reports += 1
        if self._reports > 5 and not self.life.ending:  # start-up is no news
            lines = {own.text: own.level} | {f"{each.name} {each.text}": each.level for each in absent}
            for line, level in lines.items():
                if line in self._said:
                    continue
                if level == OK:
                    self.get_logger().info(line)
                else:
                    self.get_logger().warning(line)
            self._said = lines


def run(*kinds: type[SportNode]) -> None:
    """Run nodes in this process until a signal or the end of their input."""
    life = Life()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: life.stopping.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    executor = SingleThreadedExecutor()
    nodes = [kind(life) for kind in kinds]
    try:
        for node in nodes:
            node.start()
            executor.add_node(node)
        while not life.over:
            executor.spin_once(timeout_sec=0.1)
    finally:
        life.stopping.set()
        for node in nodes:
            node.stop()
        executor.shutdown()
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown()
    sys.exit(life.status)
