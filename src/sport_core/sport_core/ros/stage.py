"""A node that answers each input with one output, on a thread of its own."""

from collections.abc import Callable
from typing import Generic, TypeVar

from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError
from sport_core.footage import CLOCK_JUMP_NS
from sport_core.pictures import Frame
from sport_core.ros.inbox import MOST_FRAMES, Inbox
from sport_core.ros.node import SportNode

T = TypeVar("T")
Stage = TypeVar("Stage")

LONGEST_PAUSE_NS = to_ns(3600.0)  # a board without a clock battery leaps by days when it learns the time


def serve(
    node: SportNode, max_wait_s: float, answer: Callable[[T], None], most: int = MOST_FRAMES
) -> Callable[[T], None]:
    """Returns the callback that queues inputs for `answer`. One that it refuses counts as dropped."""
    inbox: Inbox[T] = Inbox(max_wait_s, node.health.drop, most)

    def loop() -> None:
        while not node.life.stopping.is_set():
            if entry := inbox.get(timeout_s=0.1):
                try:
                    answer(entry[1])
                    node.health.done(entry[0])
                except InputError as error:
                    node.health.drop(error)

    node.work(loop)
    return inbox.put


def jump_in_words(topic: str, step_ns: int) -> str:
    return f"{topic}: stamps jumped {'back' if step_ns < 0 else 'ahead'} by {abs(to_s(step_ns)):.0f} s"


class Stamps:
    """Of one input."""

    def __init__(self, node: SportNode, topic: str) -> None:
        self._health, self._topic = node.health, topic
        self._last_ns: int | None = None

    def jumped(self, stamp_ns: int) -> bool:
        """Whether the clock has been set. Raises `InputError` for a stamp that is merely late."""
        step_ns = 1 if self._last_ns is None else stamp_ns - self._last_ns
        if -CLOCK_JUMP_NS <= step_ns <= 0:
            raise InputError(self._topic, "stamps do not increase")
        self._last_ns = stamp_ns
        if jumped := not 0 < step_ns < LONGEST_PAUSE_NS:
            self._health.problem(jump_in_words(self._topic, step_ns))
        return jumped


class Current(Generic[Stage]):
    """A stage that starts afresh when the clock is set or what it was built from changes."""

    def __init__(self, node: SportNode, topic: str, build: Callable[..., Stage]) -> None:
        self._stamps, self._build = Stamps(node, topic), build
        self._built: tuple[tuple[object, ...], Stage] | None = None

    def at(self, stamp_ns: int, *basis: object) -> Stage:
        if self._stamps.jumped(stamp_ns) or self._built is None or self._built[0] != basis:
            self._built = basis, self._build(*basis)
        return self._built[1]


class CurrentForFrames(Generic[Stage]):
    """The same for a stage that is built from the picture's size."""

    def __init__(self, node: SportNode, build: Callable[[tuple[int, int]], Stage]) -> None:
        self._health, self._current = node.health, Current(node, "image_raw", build)
        self._size: tuple[int, int] | None = None

    def at(self, frame: Frame) -> Stage:
        before, self._size = self._size, frame.picture.size
        if before not in (None, self._size):
            self._health.problem("image_raw: the picture's size changed to {}x{}".format(*self._size))
        return self._current.at(frame.stamp_ns, self._size)
