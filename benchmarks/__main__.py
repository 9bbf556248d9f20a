"""``python -m benchmarks [NAME...]`` prints each benchmark as Markdown."""

import argparse
import os
from importlib import import_module

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

USUAL = ["doors", "speed", "graph", "race", "rowing", "pedal", "ball3d", "armtrack", "tournament"]
LONG = ["accuracy", "trackers", "memory", "rig", "training", "recorder", "faults", "runtimes"]
LONG += ["variations", "videos", "limits", "offline", "install"]
LONG += ["rowing_accuracy", "pedal_accuracy", "ball3d_accuracy", "armtrack_accuracy"]

parser = argparse.ArgumentParser(prog="make bench ARGS=", description=f"Also to be had: {', '.join(LONG)}.")
parser.add_argument("names", nargs="*", default=USUAL, help=f"default: {' '.join(USUAL)}")
for name in parser.parse_args().names:
    if name not in USUAL + LONG:
        parser.error(f"no benchmark named {name}")
    print(f"\n## {name} ({os.cpu_count()} cores)\n", flush=True)
    import_module(f"benchmarks.{name}").main()
