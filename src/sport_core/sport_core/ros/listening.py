"""Watches a launched graph from outside."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from sport_core.errors import InputError
from sport_core.messages import Codec
from sport_core.ros.topics import subscribe

T = TypeVar("T")

SLOWEST_START_S = 60.0


@contextmanager
def observer() -> Iterator[tuple[Node, SingleThreadedExecutor]]:
    """A node in a context of its own, and its executor."""
    context = rclpy.Context()
    context.init()
    node = Node(f"observer_{os.getpid()}", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        yield node, executor
    finally:
        executor.shutdown()
        node.destroy_node()
        context.shutdown()


def listen(codec: Codec[T], callback: Callable[[T], None], graph: "subprocess.Popen[bytes]") -> None:
    """Call back with each message, until the first node leaves the graph: play-launch outlives its nodes."""
    with observer() as (node, executor):
        subscribe(node, codec, callback)
        deadline, most = time.monotonic() + SLOWEST_START_S, 0
        while graph.poll() is None and (present := node.count_publishers("/diagnostics")) >= most:
            most = present
            if not most and time.monotonic() > deadline:
                raise InputError("the launch", f"no node appeared in {SLOWEST_START_S:.0f} s")
            executor.spin_once(timeout_sec=0.1)
