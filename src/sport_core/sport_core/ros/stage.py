"""A node that answers each input with one output, on a thread of its own."""

from collections.abc import Callable
from typing import Generic, TypeVar

from sport_core.errors import InputError
from sport_core.ros.inbox import MOST_FRAMES, Inbox
from sport_core.ros.node import SportNode

T = TypeVar("T")
Stage = TypeVar("Stage")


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


class Current(Generic[Stage]):
    """A stage that starts afresh when time goes back or what it was built from changes."""

    def __init__(self, build: Callable[..., Stage]) -> None:
        self._build = build
        self._built: tuple[tuple[object, ...], Stage] | None = None
        self._stamp_ns: int | None = None

    def at(self, stamp_ns: int, *basis: object) -> Stage:
        rewound = self._stamp_ns is not None and stamp_ns <= self._stamp_ns
        if self._built is None or rewound or self._built[0] != basis:
            self._built = basis, self._build(*basis)
        self._stamp_ns = stamp_ns
        return self._built[1]
