"""The queue between a callback and a worker."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

LOCKSTEP_FRAMES = 8
"""A source in lockstep leaves at most this many frames unanswered, and so many are never dropped."""
MOST_FRAMES = 120


class Inbox(Generic[T]):
    """First in, first out; what has waited too long is dropped, so that latency stays bounded."""

    def __init__(self, max_wait_s: float, on_drop: Callable[[], None], most: int = MOST_FRAMES) -> None:
        self._max_wait_s, self._on_drop, self._most = max_wait_s, on_drop, most
        self._items: deque[tuple[float, T]] = deque()
        self._changed = threading.Condition()

    def put(self, item: T) -> None:
        with self._changed:
            self._items.append((time.monotonic(), item))
            self._shed()
            self._changed.notify()

    def get(self, timeout_s: float) -> tuple[float, T] | None:
        """The oldest item and when it arrived, on the monotonic clock."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._items, timeout_s):
                return None
            self._shed()
            return self._items.popleft()

    def _shed(self) -> None:
        too_old = time.monotonic() - self._max_wait_s
        while len(self._items) > (LOCKSTEP_FRAMES if self._items[0][0] < too_old else self._most):
            self._items.popleft()
            self._on_drop()
