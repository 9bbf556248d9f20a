"""Installs the last commit into clean environments outside the checkout, and runs the main job from each.

``PYTHONS="python3.11 python3.13"`` names other interpreters. Each downloads PyTorch and the model.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
BAG = ROOT / "bags/drafting"
PYTHONS = "python3.10 python3.12 python3.15"
OF_THE_WORKSPACE = ("PYTHONPATH", "LD_LIBRARY_PATH", "VIRTUAL_ENV", "AMENT_PREFIX_PATH")


def _try(python: str, folder: Path, wheel_first: bool) -> None:
    environment = {name: value for name, value in os.environ.items() if name not in OF_THE_WORKSPACE}
    environment["SPORTSENSE_CACHE"] = str(folder / "cache")

    def run(*words: object) -> str:
        done = subprocess.run([*map(str, words)], cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def calls(*words: object) -> int:
        return len(
            json.loads(run("env/bin/sportsense", "drafting", *words, "--out", "out", "--json"))["violations"]
        )

    run(python, "-m", "venv", "env")
    pip, url = ["env/bin/python", "-m", "pip"], f"git+{ROOT.as_uri()}"
    run(*pip, "install", "--upgrade", "pip")  # that of Python 3.10 takes no extras with a local git URL
    run(*pip, "wheel", "--no-deps", url)
    sources = [("a wheel", next(folder.glob("*.whl")).as_uri()), ("a git URL", url)]
    (name, source), (other_name, other) = sources if wheel_first else sources[::-1]
    version = run("env/bin/python", "--version").strip()

    run(*pip, "install", f"sportsense @ {source}")
    torch = "PyTorch" if "torch==" in run(*pip, "freeze") else "no PyTorch"
    run("env/bin/sportsense", "tournament", "demo")
    print(f"| {version} | {name}, base: {torch} | `report` | {calls('report', BAG)} |", flush=True)
    for label, each in ((name, source), (other_name, other)):
        run(*pip, "uninstall", "--yes", "sportsense")
        run(*pip, "install", "--no-compile", f"sportsense[vision] @ {each}")
        found = calls("analyze", BAG, "--camera-height", 0.9, "--tilt", 3, "--rule", "10m20s")
        print(f"| {version} | {label}, with `vision` | `analyze` | {found} |", flush=True)


def main() -> None:
    print("| Python | installed from | verb | calls, of the bag's one |\n|---|---|---|---|")
    for number, python in enumerate(os.environ.get("PYTHONS", PYTHONS).split()):
        with tempfile.TemporaryDirectory() as folder:
            _try(python, Path(folder), wheel_first=number % 2 == 0)
