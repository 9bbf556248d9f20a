"""Runs each suite in a network namespace with no way out, where the kernel counts every try to find one."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.weights import yolo_weights

UNSHARE = ["unshare", "--map-root-user", "--net"]
CONTROL = [sys.executable, "-c", "import socket; socket.socket().connect_ex(('192.0.2.1', 80))"]
"""Tries once, for an address that is kept for documentation."""


def can_isolate() -> bool:
    return bool(shutil.which("unshare")) and not subprocess.run([*UNSHARE, "true"], check=False).returncode


def isolated(command: list[object], loopback: bool = False, **environment: object) -> tuple[str, int]:
    """What the command printed, and its count of tries. A name's look-up is one too."""
    script = "ip link set lo up && " * loopback + '"$@" && cat /proc/net/snmp* >&2'
    words = [
        *UNSHARE,
        "sh",
        "-c",
        script,
        "-",
        "env",
        *(f"{k}={v}" for k, v in environment.items()),
        *command,
    ]
    run = subprocess.run([*map(str, words)], capture_output=True, text=True, check=False)
    if run.returncode:
        raise RuntimeError(run.stderr)
    names, counts = (line.split() for line in re.findall(r"^Ip: .*", run.stderr, re.MULTILINE))
    tries = [counts[names.index("OutNoRoutes")], *re.findall(r"Ip6OutNoRoutes\s+(\d+)", run.stderr)]
    return run.stdout, sum(map(int, tries))


def main() -> None:
    bag, model = Path(__file__).parents[1] / "bags/drafting", ["--model", yolo_weights()]
    print("| command | tries to leave the machine |\n|---|---|")
    print(f"| a control, which tries once | {isolated(CONTROL)[1]} |")
    with tempfile.TemporaryDirectory() as folder:

        def row(label, *words, **options):
            tries = isolated(["sportsense", *words, "--out", tempfile.mkdtemp(dir=folder)], **options)[1]
            print(f"| {label} | {tries} |", flush=True)

        row("`drafting analyze`, DETR", "drafting", "analyze", bag)
        row("the same, exporting a YOLO", "drafting", "analyze", bag, *model, SPORTSENSE_CACHE=folder)
        row("the same, on ONNX Runtime", "drafting", "analyze", bag, *model, "--runtime", "onnxruntime")
        row("`armtrack demo`", "armtrack", "demo", *model)
        for suite in ("rowing", "pedal", "ball3d", "tournament"):
            row(f"`{suite} demo`", suite, "demo")
        row("`drafting demo --ros`", "drafting", "demo", "--ros", loopback=True)
