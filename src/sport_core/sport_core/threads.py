"""Overlap the steps of a pipeline without changing its results."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 4  # NumPy and OpenCV let go of the interpreter only part of the time


def ahead(items: Iterable[T], depth: int) -> Generator[T, None, None]:
    """`items`, produced in order on another thread, at most `depth` ahead of the consumer."""
    iterator = iter(items)
    end: Any = object()
    pool = ThreadPoolExecutor(1)
    try:
        pending = deque(pool.submit(next, iterator, end) for _ in range(depth))
        while (item := pending.popleft().result()) is not end:
            pending.append(pool.submit(next, iterator, end))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)


def side_by_side(function: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
    """`map` on several threads. Unlike a pool's own, it takes only a few items before they are wanted."""
    workers = min(os.cpu_count() or 1, MOST_WORKERS)
    pool, pending = ThreadPoolExecutor(workers), deque[Future[R]]()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 3 * workers:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)
    finally:
        pool.shutdown(cancel_futures=True)
