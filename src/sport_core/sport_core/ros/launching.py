"""Runs one of sport_bringup's launch files from Python, for the demo, tests and benchmarks."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from sport_core.errors import InputError


def require_ros() -> None:
    if not (
        find_spec("rclpy")
        and find_spec("sport_msgs")
        and (shutil.which("ros2") or shutil.which("play_launch"))
    ):
        raise InputError("ROS 2", "not set up in this shell; run make demo, or source .venv/ros/env.sh")


def launch_command(file: str, arguments: Mapping[str, object]) -> list[str]:
    words = [
        f"{name}:={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in arguments.items()
    ]
    if shutil.which("ros2"):
        return ["ros2", "launch", "sport_bringup", file, *words]
    return ["play_launch", "launch", "sport_bringup", file, *words, "--disable-all"]


def failure_in(logs: Path) -> str:
    """The last complaint that a node of this launch made, if any."""
    files = sorted(
        (f for f in logs.rglob("*") if f.name in ("launch.txt", "err")), key=lambda f: f.stat().st_mtime
    )
    lines = [line for file in files for line in file.read_text(errors="replace").splitlines()]
    return next((line.partition("sportsense: ")[2] for line in reversed(lines) if "sportsense: " in line), "")


@contextmanager
def launched(file: str, arguments: Mapping[str, object], logs: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """The running graph, which is stopped on leaving the block. Its output goes under `logs`."""
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    environment = {**os.environ, "ROS_LOG_DIR": str(logs.absolute())}
    with (logs / "launch.txt").open("wb") as log:
        process = subprocess.Popen(
            launch_command(file, arguments),
            cwd=logs,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            yield process
        except InputError:
            # A graph that fails at once may be gone before anybody has seen it; its own word is better.
            if not failure_in(logs):
                raise
        finally:
            for number in (signal.SIGINT, signal.SIGKILL):
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, number)
                    process.wait(15)
    if cause := failure_in(logs):
        raise InputError(file, cause)
    if process.returncode > 0 and process.returncode != 128 + signal.SIGINT:
        raise InputError(file, f"the launch failed; see {logs}")
