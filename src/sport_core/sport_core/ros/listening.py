"""Watches a launched graph from outside."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from sport_core.messages import Codec
from sport_core.ros.topics import Inlet

T = TypeVar("T")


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
    """Call back with each message on the codec's topic, until the graph has ended."""
    with observer() as (node, executor):
        Inlet(node, [codec.topic], lambda data, _: callback(codec.decode(data)), [codec.type_name])
        while graph.poll() is None:
            executor.spin_once(timeout_sec=0.1)
