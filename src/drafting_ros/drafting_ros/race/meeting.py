"""Judges every ride of a race, and gathers the calls on one page."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from drafting_ros.pipeline import Setup
from drafting_ros.race.ride import Outcome, finished, folder_of, judge_ride
from drafting_ros.race.roster import Entry, entries_of
from drafting_ros.race.workers import in_processes, on_cluster
from drafting_ros.report import TEMPLATES
from drafting_ros.rules import load_rule
from drafting_ros.settings import RaceSettings
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import BgrPicture, EncodedPicture
from sport_core.report import embedded_jpeg, write_report
from sport_core.results import Summary, progress, result_folder, versioned, write_summary
from sport_core.tables import write_table

THUMBNAIL_PX, MOST_NAMED = 140, 10
CALL_COLUMNS = [
    "call",
    "athlete",
    "recording",
    "time_of_day",
    "clock",
    "latitude_deg",
    "longitude_deg",
    "offence",
]
CALL_COLUMNS += [
    "rule",
    "start_s",
    "decided_s",
    "stay_s",
    "distance_m",
    "probability",
    "caveat",
    "evidence",
    "seal",
]
RIDE_COLUMNS = [
    "recording",
    "athlete",
    "duration_s",
    "unknown_s",
    "riders",
    "calls",
    "rule",
    "reused",
    "failure",
]


def judge_race(
    folder: Path,
    out: Path,
    settings: RaceSettings | None = None,
    footage_settings: FootageSettings | None = None,
    setup: Setup | None = None,
) -> Summary:
    """Rides that an earlier run has finished are not judged again. The roster wins over the settings."""
    settings, footage, setup = (
        settings or RaceSettings(),
        footage_settings or FootageSettings(),
        setup or Setup(),
    )
    zone = _zone(settings.timezone)
    load_rule(setup.verdict.rule)
    if out.exists() and not out.is_dir():
        raise InputError(out, "is a file; the results need a folder")
    entries, unused = entries_of(folder, out, settings.roster, *_for_workers(footage, setup))
    outcomes = {e.name: {"failure": e.fault} if e.fault else finished(e, out) for e in entries}
    # The longest first, so that none is left to run alone at the end.
    waiting = sorted(
        (entry for entry in entries if not outcomes[entry.name]), key=lambda entry: -_size(entry.path)
    )
    job = partial(judge_ride, out=out.absolute())
    if settings.scheduler and waiting:
        results = on_cluster(job, waiting, settings.scheduler)
    else:
        results = in_processes(job, waiting, settings.workers or _cores())
    with closing(results):
        for entry, outcome in progress(results, len(waiting), folder.name, "rides"):
            outcomes[entry.name] = outcome or {"failure": "it killed the worker, each time that it was tried"}
    return _publish(folder, out, [(entry, outcomes[entry.name] or {}) for entry in entries], unused, zone)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _zone(name: str | None) -> tzinfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError):
        raise InputError(name, "no such time zone; name one as Europe/Brussels") from None


def _size(path: Path) -> int:
    return sum(
        file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]) if file.is_file()
    )


def _for_workers(footage: FootageSettings, setup: Setup) -> tuple[FootageSettings, Setup]:
    """They have working folders of their own, and a core each."""

    def anywhere(name: str) -> str:
        return str(Path(name).absolute()) if Path(name).exists() else name

    detector, verdict = setup.detector, setup.verdict
    detector = detector.model_copy(
        update={"model": anywhere(detector.model), "threads": detector.threads or 1}
    )
    if "rule" in verdict.model_fields_set:
        verdict = verdict.model_copy(update={"rule": anywhere(verdict.rule)})
    footage = footage.model_copy(update={"camera": footage.camera and footage.camera.absolute()})
    return footage, replace(setup, detector=detector, verdict=verdict)


def _calls(entry: Entry, outcome: Outcome, out: Path, zone: tzinfo | None) -> Iterator[dict[str, Any]]:
    ride = folder_of(entry, out).relative_to(out).as_posix()
    for call in outcome.get("calls", ()):
        time, clock = call["time"] and datetime.fromisoformat(call["time"]), call["clock"]
        if entry.start and clock != "GPS":
            time, clock = entry.start + timedelta(seconds=call["decided_s"]), "roster"
        identity = f"{entry.name} {call['rider']} {call['start_s']} {call['offence']}"
        yield call | {
            "call": hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:10].translate(_LETTERS),
            "athlete": entry.athlete,
            "recording": entry.name,
            "time_of_day": time and f"{time.astimezone(zone) if time.tzinfo else time:%H:%M:%S}",
            "clock": clock,
            "rule": outcome["rule"],
            "ride": ride,
            "evidence": f"{ride}/{call['evidence']}" if "evidence" in call else None,
            "seal": call.get("seal"),
        }


_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")  # a spreadsheet would read 12e45 as a number


def _thumbnail(out: Path, call: Mapping[str, Any]) -> str | None:
    with suppress(OSError, InputError):
        still = out / (call["evidence"] or "") / "still.jpg"
        return embedded_jpeg(BgrPicture(EncodedPicture.read(still).shrunk(THUMBNAIL_PX)).compressed()[1])
    return None


def _publish(
    folder: Path, out: Path, results: Sequence[tuple[Entry, Outcome]], unused: list[str], zone: tzinfo | None
) -> Summary:
    calls = [call for entry, outcome in results for call in _calls(entry, outcome, out, zone)]
    calls.sort(key=lambda call: (-round(call["probability"], 2), -call["metre_seconds"], call["call"]))
    rides: list[dict[str, Any]] = [
        dict.fromkeys(RIDE_COLUMNS)
        | outcome
        | {
            "recording": entry.name,
            "athlete": entry.athlete,
            "ride": folder_of(entry, out).relative_to(out).as_posix(),
        }
        | ({} if "failure" in outcome else {"calls": len(outcome["calls"]), "reused": int(outcome["reused"])})
        for entry, outcome in results
    ]
    failures = [f"{ride['recording']}: {ride['failure']}" for ride in rides if ride["failure"]]
    if len(failures) == len(rides):
        raise InputError(folder, f"no ride could be judged; {failures[0]}")
    rules = sorted({ride["rule"] for ride in rides} - {None})
    remarks: dict[str, list[str]] = {
        "Not judged": failures,
        "The rides were judged under different rules": rules * (len(rules) > 1),
        "In the roster, with no recording": unused,
        "No athlete is known for": [ride["recording"] for ride in rides if not ride["athlete"]],
    }
    summary = versioned(
        1,
        input=folder.absolute().name,
        rides=len(rides),
        failed=len(failures),
        reused=sum(ride["reused"] or 0 for ride in rides),
        **{name: round(sum(ride[name] or 0 for ride in rides), 1) for name in ("duration_s", "unknown_s")},
        calls=len(calls),
        violations=[{name: call[name] for name in CALL_COLUMNS} for call in calls],
        notes=[
            f"{title}: {'; '.join(names[:MOST_NAMED])}"
            + f"; and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
            for title, names in remarks.items()
            if names
        ],
    )
    with result_folder(out, [folder / "roster.csv"]) as work:
        write_table(work / "calls.csv", CALL_COLUMNS, calls)
        write_table(work / "rides.csv", RIDE_COLUMNS, rides)
        write_summary(work, summary)
        page = {"summary": summary, "calls": calls, "rides": rides, "thumbnail": partial(_thumbnail, out)}
        write_report(TEMPLATES / "race.html", work / "report.html", **page)
    return summary
