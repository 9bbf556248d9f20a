"""Runs a job for each of many items, in local processes or on a Dask cluster. A worker may die."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from queue import SimpleQueue
from typing import TypeVar

from sport_core.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

ATTEMPTS = 3
CONNECT_WITHIN_S = 10


def _end_with_the_parent() -> None:
    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_the_parent)


def in_processes(
    job: Callable[[T], R], items: Sequence[T], workers: int
) -> Generator[tuple[T, R | None], None, None]:
    """As they finish. None is for an item that killed every worker that took it."""
    # A pool for each worker, since one death breaks a whole pool and hides which item caused it.
    idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
    workers, stopping, others = (
        max(min(workers, len(items)), 1),
        threading.Event(),
        multiprocessing.active_children(),
    )
    for _ in range(workers):
        idle.put(_new_worker())

    def run(item: T) -> tuple[T, R | None]:
        worker = idle.get()
        try:
            for _ in range(ATTEMPTS):
                try:
                    return item, None if stopping.is_set() else worker.submit(job, item).result()
                except BrokenProcessPool:
                    worker = _new_worker()
            return item, None
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(workers)
    try:
        yield from (future.result() for future in as_completed([threads.submit(run, item) for item in items]))
    except BaseException:  # a ride may take an hour, and nobody waits for that after Ctrl-C
        stopping.set()
        for child in set(multiprocessing.active_children()) - set(others):
            child.kill()
        raise
    finally:
        threads.shutdown(cancel_futures=True)
        while not idle.empty():
            idle.get().shutdown()


def on_cluster(
    job: Callable[[T], R], items: Sequence[T], scheduler: str
) -> Generator[tuple[T, R | None], None, None]:
    """The same, by Dask, which hands a dead worker's item to another."""
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError(scheduler, 'a cluster needs Dask: run pip install ".[cluster]"') from None
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(scheduler, "no Dask scheduler answers there") from None
    with client:
        futures = {client.submit(job, item, pure=False): item for item in items}
        for future in distributed.as_completed(list(futures), loop=client.loop, raise_errors=False):
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = None
            except Exception as error:  # a lost scheduler, or a worker without this software
                raise InputError(scheduler, f"the cluster failed: {error!r}") from None
            item = futures.pop(future)
            future.release()  # or its loss with a worker would have it made again
            yield item, result
