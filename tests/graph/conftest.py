"""These tests start real ROS 2 processes, on loopback and each in a domain of its own."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from sport_core.errors import InputError
from sport_core.ros.launching import require_ros

WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
DOMAINS = (10 + 20 * (WORKER % 4) + number % 20 for number in itertools.count(os.getpid()))


@pytest.fixture(autouse=True)
def _private_graph(monkeypatch):
    try:
        require_ros()
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    monkeypatch.setenv("ROS_DOMAIN_ID", str(next(DOMAINS)))
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.setenv(
        "FASTRTPS_DEFAULT_PROFILES_FILE", str(Path(__file__).parents[2] / "launch/loopback.xml")
    )


@pytest.fixture
def watch():
    """An outside node, and `until(condition)`, which spins it and fails after a minute."""
    import time

    from sport_core.ros.listening import observer

    with observer() as (node, executor):

        def until(condition):
            deadline = time.monotonic() + 60
            while not condition():
                assert time.monotonic() < deadline, "the graph did not get there"
                executor.spin_once(timeout_sec=0.02)

        node.until = until
        yield node


@pytest.fixture
def diagnostics(watch):
    """Every status heard so far, as (node name, level, message, values), read with rclpy's own types."""
    from diagnostic_msgs.msg import DiagnosticArray

    heard = []

    def keep(array):
        heard.extend((s.name, s.level, s.message, {v.key: v.value for v in s.values}) for s in array.status)

    watch.create_subscription(DiagnosticArray, "/diagnostics", keep, 100)
    return heard


@pytest.fixture
def executable():
    prefixes = os.environ["AMENT_PREFIX_PATH"].split(":")
    return lambda package, name: shutil.which(
        name, path=":".join(f"{prefix}/lib/{package}" for prefix in prefixes)
    )
