"""Publishing and subscribing as bytes, with a quality of service that hears any publisher."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, TypeVar

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from sport_core.clock import to_ns
from sport_core.messages import Codec

T = TypeVar("T")

DEPTH = 64
LOOK_EVERY_S = 0.1
CHECK_EVERY_S = 1.0  # once subscribed; every wake of rclpy's executor costs about a millisecond

local_listeners: dict[str, dict[str, Callable[[Any], None]]] = {}
"""For each topic that this process publishes, the nodes beside it that take values by reference."""


def always() -> bool:
    return True


def offer_locally(node: Node, topic: str) -> Callable[[Any], None]:
    listeners = local_listeners.setdefault(node.resolve_topic_name(topic), {})

    def hand_over(value: object) -> None:
        for listener in list(listeners.values()):
            listener(value)

    return hand_over


def listen_locally(
    node: Node, topic: str, callback: Callable[[Any], None], wanted: Callable[[], bool] = always
) -> bool:
    """False if the topic comes from another process. The callback runs on the publisher's thread."""
    listeners = local_listeners.get(node.resolve_topic_name(topic))
    if listeners is not None:
        listeners[node.get_name()] = lambda value: callback(value) if wanted() else None
    return listeners is not None


def message_class(type_name: str) -> Any:
    package, _, name = type_name.rpartition("/")
    return getattr(import_module(package.replace("/", ".")), name)


def quality(depth: int = DEPTH, latched: bool = True, reliable: bool = True) -> QoSProfile:
    """Latched topics let the nodes of a graph start in any order and miss nothing."""
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def every(node: Node, period_s: float, callback: Callable[[], None]) -> Any:
    """A timer that also runs while simulated time stands still."""
    return node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Inlet:
    """Follows the first of `topics` that has a publisher, as reliably as that publisher allows.

    A fixed best-effort subscription would lose most large images, and a fixed reliable one would
    not hear a best-effort driver at all.
    """

    def __init__(
        self,
        node: Node,
        topics: Sequence[str],
        callback: Callable[[bytes, str], None],
        types: Sequence[str] | None = None,
        depth: int = DEPTH,
        wanted: Callable[[], bool] = always,
    ) -> None:
        """`callback` takes the bytes and the type's name. Without `types`, any type is taken.

        There is a subscription only while it is `wanted`.
        """
        self._wanted = wanted
        self._node, self._callback, self._types, self._depth = node, callback, types, depth
        self.topics = [node.resolve_topic_name(topic) for topic in topics]
        self._terms: tuple[str, str, bool, bool] | None = None
        self._subscription: Any = None
        self._timer = every(node, LOOK_EVERY_S if wanted() else CHECK_EVERY_S, self._look)

    def _look(self) -> None:
        if not self._wanted():
            self._unsubscribe()
            return
        for topic in self.topics if self._terms is None else [self._terms[0], *self.topics]:
            offers = self._node.get_publishers_info_by_topic(topic)
            if offers := [
                offer for offer in offers if self._types is None or offer.topic_type in self._types
            ]:
                latched = all(o.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for o in offers)
                reliable = all(o.qos_profile.reliability == ReliabilityPolicy.RELIABLE for o in offers)
                self._subscribe(topic, offers[0].topic_type, latched, reliable)
                return

    def _unsubscribe(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._terms = None

    def _subscribe(self, topic: str, type_name: str, latched: bool, reliable: bool) -> None:
        if self._terms == (topic, type_name, latched, reliable):
            return
        self._unsubscribe()
        self._terms = topic, type_name, latched, reliable
        self._timer.timer_period_ns = to_ns(CHECK_EVERY_S)
        self._subscription = self._node.create_subscription(
            message_class(type_name),
            topic,
            lambda data: self._callback(data, type_name),
            quality(self._depth, latched, reliable),
            raw=True,
        )


def subscribe(
    node: Node, codec: Codec[T], callback: Callable[[T], None], wanted: Callable[[], bool] = always
) -> None:
    Inlet(node, [codec.topic], lambda data, _: callback(codec.decode(data)), [codec.type_name], wanted=wanted)
