"""Each feature through the command, Python and the nodes, on a small input and on ten times a usual one.

``FEATURES=pedal,judge make bench ARGS=doors`` runs only those whose names hold one of the words.
"""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cloudpickle
import psutil

from benchmarks.workloads import Graph, Workload, drafting, suites
from sport_core.ros.launching import launched
from sport_core.ros.listening import listen

LONGEST_GRAPH_S = 40
LEAST_ANSWERED = 0.75  # the first turns, strokes and frames bring no answer
TIMER = """
import pickle, sys, time
job = pickle.load(sys.stdin.buffer)
begun = time.perf_counter()
job()
print(time.perf_counter() - begun)
"""


class TimeUpError(Exception):
    pass


@contextmanager
def peaks_mb(pid: int) -> Iterator[dict[int, float]]:
    """The peak resident memory of a process and of each descendant, as the kernel keeps it."""
    peaks, over = {}, threading.Event()

    def watch():
        while not over.wait(0.1):
            with suppress(psutil.Error):  # a process may end at any moment
                for process in (root := psutil.Process(pid), *root.children(recursive=True)):
                    with suppress(OSError, TypeError):  # a zombie has no memory
                        status = Path(f"/proc/{process.pid}/status").read_text()
                        peaks[process.pid] = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peaks
    finally:
        over.set()


def _run(command: list[object], given: bytes = b"") -> tuple[bytes, float]:
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*map(str, command)], **pipes) as process, peaks_mb(process.pid) as peaks:
        printed, complaint = process.communicate(given)
    if process.returncode:
        raise RuntimeError(complaint.decode())
    return printed, sum(peaks.values())


def _cell(seconds: float, megabytes: float) -> str:
    return f"{seconds:.{1 if seconds >= 1 else 2}f} ({megabytes:.0f})"


def _command(words: list[object], out: Path) -> str:
    begun = time.perf_counter()
    megabytes = _run(["sportsense", *words, "--out", out])[1]
    return _cell(time.perf_counter() - begun, megabytes)


def _python(job: Callable[[], object]) -> tuple[float, float]:
    """In a fresh process, not counting the imports at the top of a script."""
    printed, megabytes = _run([sys.executable, "-c", TIMER], cloudpickle.dumps(job))
    return float(printed.split()[-1]), megabytes


def _nodes(graph: Graph, logs: Path) -> str:
    """From the launch to the last answer. A run that is cut short is scaled by the share answered."""
    begun, answered_s, about = time.perf_counter(), [], ""

    def note(_):
        answered_s.append(time.perf_counter() - begun)
        if answered_s[-1] > LONGEST_GRAPH_S and len(answered_s) < LEAST_ANSWERED * graph.answers:
            raise TimeUpError
        if len(answered_s) >= graph.answers:
            process.terminate()

    with launched(graph.file, graph.arguments, logs) as process, peaks_mb(process.pid) as peaks:
        try:
            listen(graph.answer, note, process)
        except TimeUpError:
            answered_s[-1] += (answered_s[-1] - answered_s[0]) * (graph.answers / len(answered_s) - 1)
            about = "about "
    if not about and len(answered_s) < LEAST_ANSWERED * graph.answers:
        return f"**{len(answered_s)} answers of {graph.answers}**"
    return about + _cell(answered_s[-1], sum(peaks.values()))


def _row(name: str, workload: Workload, folder: Path) -> str:
    job, graph, yardstick = workload.python, workload.graph, workload.yardstick
    cells = [
        _command(workload.command, folder / "command"),
        _cell(*_python(lambda: job(folder / "python"))),
        _nodes(graph, folder / "logs") if graph else "",
        f"{yardstick.name}: {_python(yardstick.job)[0]:.2f}",
    ]
    return f"| {name} | {workload.input} | {' | '.join(cells)} |"


def main() -> None:
    wanted = os.environ.get("FEATURES", "").split(",")
    print("Seconds, and in brackets peak memory in MB. Simulated inputs.\n")
    print("| feature | input | command | Python | nodes | limit or peer |\n" + "|---" * 6 + "|")
    for name, feature in (drafting.FEATURES | suites.FEATURES).items():
        if any(word in name for word in wanted):
            with tempfile.TemporaryDirectory() as folder:
                _command(feature(False).command, Path(folder))  # exports models and compiles kernels, once
                for large in (False, True):
                    print(_row(name * (not large), feature(large), Path(folder, str(large))), flush=True)
