"""One recording's part in a race. This is what a worker runs; it leaves all that it finds on the disk."""

import hashlib
import json
import re
import shutil
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from filelock import FileLock

from drafting_ros.analysis import analyze
from drafting_ros.detection.detector import load_network
from drafting_ros.race.roster import Entry
from drafting_ros.race.whereabouts import Whereabouts
from drafting_ros.recorded import recorded_rule, report_recorded
from drafting_ros.rules import load_rule
from drafting_ros.settings import DetectorSettings
from sport_core import __version__
from sport_core.bags import Bag
from sport_core.chapters import recording_files
from sport_core.disk import write_whole
from sport_core.errors import InputError
from sport_core.footage import is_bag
from sport_core.models.objects import ObjectDetector
from sport_core.results import Summary, as_json, quiet
from sport_core.tables import Table

OUTCOME = "ride.json"

Outcome = dict[str, Any]


def folder_of(entry: Entry, out: Path) -> Path:
    label = re.sub(r"[^A-Za-z0-9]+", "-", entry.name).strip("-")[-60:]
    return out / "rides" / f"{label}-{hashlib.sha256(entry.name.encode(errors='replace')).hexdigest()[:8]}"


def fingerprint(entry: Entry) -> str:
    """Changes with whatever would change the ride's result."""
    footage, setup = entry.footage, entry.setup
    files = [
        f
        for path in recording_files(entry.path)
        for f in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    files += [model] if (model := Path(setup.detector.model)).is_file() else []
    parts: list[object] = [__version__, [(f.name, f.stat().st_size, int(f.stat().st_mtime)) for f in files]]
    parts += [footage.camera and footage.camera.read_bytes(), footage.model_dump(exclude={"camera"})]
    parts += [setup.mount.known, setup.detector, setup.ranging, load_rule(setup.verdict.rule)]
    parts += [setup.verdict.sample_period_s, "rule" in setup.verdict.model_fields_set]
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


def finished(entry: Entry, out: Path) -> Outcome | None:
    """What an earlier run found, if nothing has changed since."""
    try:
        outcome: Outcome = json.loads((folder_of(entry, out) / OUTCOME).read_bytes())
        return outcome if outcome["fingerprint"] == fingerprint(entry) else None
    except (InputError, OSError, ValueError, LookupError):
        return None


def judge_ride(entry: Entry, out: Path) -> Outcome:
    """A failure is an outcome too, but is not kept: the next run tries again."""
    folder = folder_of(entry, out)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")), quiet():
            if outcome := finished(entry, out):
                return outcome
            (folder / OUTCOME).unlink(missing_ok=True)
            for left in folder.glob(".partial-*"):
                shutil.rmtree(left)
            outcome = {"fingerprint": fingerprint(entry)} | _outcome(entry, folder)
            write_whole(folder / OUTCOME, as_json(outcome))
            return outcome
    except InputError as error:
        return {"failure": error.cause if error.subject == str(entry.path) else str(error)}
    except Exception as error:  # one bad file must not stop a race
        return {"failure": " ".join(f"{type(error).__name__}: {error}".split())[:300]}


@lru_cache(maxsize=64)
def _network(settings: DetectorSettings, _thread: int) -> ObjectDetector:
    cv2.setNumThreads(settings.threads)
    return load_network(settings)


def _outcome(entry: Entry, folder: Path) -> Outcome:
    verdict = entry.setup.verdict
    recorded = recorded_rule(Bag(entry.path)) if is_bag(entry.path) else None
    reused = recorded is not None and (
        "rule" not in verdict.model_fields_set or recorded == load_rule(verdict.rule)
    )
    if reused:
        summary = report_recorded(entry.path, folder, evidence=True)
    else:
        network = _network(entry.setup.detector, threading.get_ident())
        summary = analyze(entry.path, folder, entry.footage, entry.setup, network=network)
    whereabouts = Whereabouts(entry.path, entry.footage, reused) if summary["violations"] else None
    return {
        **{name: summary[name] for name in ("duration_s", "unknown_s", "exempt_s", "riders", "notes")},
        "rule": summary["rule"]["name"],
        "reused": reused,
        "calls": [call | whereabouts.at(call["decided_s"]) for call in _calls(summary, folder)]
        if whereabouts
        else [],
    }


def _calls(summary: Summary, folder: Path) -> Iterator[dict[str, Any]]:
    """Each with the whole of its stay, which goes on after the decision."""
    stays, samples = (
        np.array([[*map(table.number, cells)] for cells in table]).reshape(-1, len(table.columns))
        for table in (
            Table(folder / "stays.csv", ["rider", "start_s", "end_s"]),
            Table(folder / "distances.csv", ["rider", "time_s", "distance_m", "probability"]),
        )
    )
    for call in summary["violations"]:
        ends_s = stays[(stays[:, 0] == call["rider"]) & (stays[:, 1] <= call["decided_s"]), 2]
        end_s = float(ends_s.max(initial=call["decided_s"]))
        rider, time_s = samples[:, :2].T
        during = samples[
            (rider == call["rider"]) & (time_s >= call["start_s"] - 1e-3) & (time_s <= end_s + 1e-3)
        ]
        stay_s, distance_m = end_s - call["start_s"], float(np.median(during[:, 2]))
        yield call | {
            "probability": max(call["probability"], float(during[:, 3].max())),
            "stay_s": round(stay_s, 1),
            "distance_m": round(distance_m, 2),
            "metre_seconds": round(stay_s * (summary["rule"]["zone_length_m"] - distance_m), 1),
        }
