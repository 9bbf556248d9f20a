"""From a journal to the folder that an official opens."""

import os
import shutil
import sys
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from filelock import FileLock

from drafting_ros.annotation import annotated
from drafting_ros.evidence.journal import SUFFIX, Docket, Journal
from drafting_ros.evidence.witness import AFTER_NS
from drafting_ros.ledger import COLUMNS, Ledger
from drafting_ros.provenance import threshold_of
from drafting_ros.report import TEMPLATES, plot_rider
from sport_core import seals
from sport_core.clock import to_s
from sport_core.disk import flush
from sport_core.errors import InputError
from sport_core.pictures import BgrPicture, EncodedPicture
from sport_core.report import write_report
from sport_core.results import as_json
from sport_core.video import VideoWriter

FORMAT_VERSION = 1
EARLIEST_DATE_S = 1e9  # a smaller stamp counts from the start of a recording


def recover(folder: Path) -> list[tuple[Path, str]]:
    """Compile the journals that a stop or a power cut has left. A damaged one holds up no other."""
    compiled, failures = [], []
    for path in sorted(path for path in folder.iterdir() if path.suffix == SUFFIX):
        try:
            compiled.append(compile_dossier(Journal(path)))
        except InputError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return compiled


def compile_dossier(journal: Journal) -> tuple[Path, str]:
    """The folder and its seal. The journal is removed only once the folder is whole on the disk."""
    folder = journal.path.with_suffix("")
    lock = folder.with_name(f".{folder.name}.lock")
    with FileLock(lock):
        if not folder.exists():
            work = folder.with_name(f".{folder.name}.partial")
            shutil.rmtree(work, ignore_errors=True)
            work.mkdir()
            try:
                _fill(work, journal)
                seals.seal(work)
                for path in (*work.iterdir(), work):
                    flush(path)
                work.rename(folder)
            finally:
                shutil.rmtree(work, ignore_errors=True)
            flush(folder.parent)
        seal = seals.verify(folder)
        journal.path.unlink(missing_ok=True)
    lock.unlink(missing_ok=True)
    return folder, seal


def _fill(folder: Path, journal: Journal) -> None:
    docket, still = journal.docket()
    context, rider = docket.context, docket.call.rider
    with closing(Ledger(docket.zero_ns)) as ledger:
        pictured_s = _write_clip(folder, journal, docket, ledger)
        ledger.write_distances(folder, [rider])
        (series,) = ledger.series([record for record in ledger.riders if record.rider == rider]).values()
        record = _record(
            docket,
            ledger,
            pictured_s,
            np.loadtxt(folder / "distances.csv", delimiter=",", skiprows=1, ndmin=2),
        )
        threshold = threshold_of(context.rule, context.settings)
        plot = plot_rider(rider, series, ledger, context.rule, threshold)
    if still:
        (folder / "still.jpg").write_bytes(still)
    texts = {
        "call.json": as_json(record),
        "camera.yaml": context.camera_yaml,
        "rule.yaml": yaml.safe_dump(context.rule.model_dump(mode="json"), sort_keys=False),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    page = {"summary": record, "rule": context.rule, "plot": plot, "has_still": bool(still)}
    write_report(TEMPLATES / "evidence.html", folder / "index.html", **page)


def _write_clip(folder: Path, journal: Journal, docket: Docket, ledger: Ledger) -> list[float]:
    """Also fills the ledger. Returns the times of the clip's frames."""
    context, call, pictured_s = docket.context, docket.call, []
    # On one thread, so that the seal does not depend on how many cores made it.
    with closing(VideoWriter(folder / "clip.mp4", rate_hz=10, threads=1)) as clip:
        for verdicts, jpeg in journal.entries():
            ledger.add(verdicts)
            if jpeg:
                pictured_s.append(ledger.time_s(verdicts.stamp_ns))
                bgr = EncodedPicture(jpeg, journal.path).bgr
                annotated(bgr, context.width_px, verdicts, context.rule, pictured_s[-1], call.rider)
                clip.write(verdicts.stamp_ns, bgr)
                if verdicts.stamp_ns <= call.decided_ns:
                    decision = bgr
    if pictured_s and pictured_s[0] <= ledger.time_s(call.decided_ns):
        (folder / "decision.jpg").write_bytes(BgrPicture(decision).compressed()[1])
    return pictured_s


def _record(docket: Docket, ledger: Ledger, pictured_s: list[float], rows: Any) -> dict[str, Any]:
    context, call = docket.context, ledger.violation(docket.call)
    columns = dict(zip(COLUMNS, rows.T, strict=True))
    during = (columns["time_s"] >= call["start_s"] - 1e-3) & (columns["time_s"] <= call["decided_s"] + 1e-3)
    steps_s = np.diff(columns["time_s"][during])
    notes = list(context.notes)
    if not pictured_s:
        notes.append("No pictures reached the witness, so there is no clip.")
    else:
        if pictured_s[0] > call["start_s"] - 0.5:
            notes.append("The clip does not show the rider entering the zone.")
        if pictured_s[-1] < call["decided_s"] + to_s(AFTER_NS) - 1:
            notes.append("The clip ends early, because the recording stopped.")
    decided_s = to_s(docket.call.decided_ns)
    decided = datetime.fromtimestamp(decided_s, timezone.utc) if decided_s > EARLIEST_DATE_S else None
    return {
        "format_version": FORMAT_VERSION,
        "input": context.input,
        "call": call,
        "decided_utc": decided and decided.strftime("%Y-%m-%d %H:%M:%S UTC"),
        "nearest_m": float(columns["distance_m"][during].min()),
        "farthest_m": float(columns["distance_m"][during].max()),
        "sigma_m": float(np.median(columns["sigma_m"][during])),
        "longest_unseen_s": round(float(steps_s.max() - np.median(steps_s)), 2) if len(steps_s) else 0.0,
        "clip_start_s": round(pictured_s[0], 3) if pictured_s else None,
        "clip_end_s": round(pictured_s[-1], 3) if pictured_s else None,
        "settings": context.settings,
        "assumed": context.assumed,
        "notes": notes,
    }


if __name__ == "__main__":  # the live witness runs this beside the graph, at the lowest priority
    os.nice(19)
    print("{} sealed {}".format(*compile_dossier(Journal(Path(sys.argv[1])))))
