"""A ledger as a result: its summary, tables and report."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from drafting_ros.ledger import Ledger
from drafting_ros.observations import AHEAD
from drafting_ros.provenance import assumption_notes, settings_of, threshold_of
from drafting_ros.rules import DROP_BACK, Rule
from sport_core.results import Summary, versioned, write_summary

FORMAT_VERSION = 1
ANNOTATED = "annotated.mp4"


def summarise(
    source: Path, ledger: Ledger, rule: Rule, provenance: Mapping[str, Any], notes: Sequence[str]
) -> Summary:
    notes = [*notes, *assumption_notes(provenance)]
    overstayed = [
        s for s in ledger.stays if s["entered"] == AHEAD and s["end_s"] - s["start_s"] > rule.allowed_s
    ]
    if overstayed and DROP_BACK not in rule.offences:
        riders = ", ".join(map(str, sorted({stay["rider"] for stay in overstayed}, key=str)[:20]))
        notes.append(f"Overtaken and slow to drop back, which this rule does not call: rider {riders}.")
    return {
        **versioned(FORMAT_VERSION),
        "input": source.absolute().name,
        "frames": ledger.frames,
        "duration_s": round(ledger.duration_s, 3),
        "unknown_s": round(ledger.unjudged_s(exempt=False), 3),
        "exempt_s": round(ledger.unjudged_s(exempt=True), 3),
        "riders": len(ledger.riders),
        "violations": ledger.violations,
        "rule": rule.model_dump(mode="json"),
        "threshold": threshold_of(rule, provenance),
        **settings_of(provenance),
        "notes": notes,
    }


def publish(folder: Path, summary: Summary, ledger: Ledger, rule: Rule) -> Summary:
    from drafting_ros.report import write_drafting_report  # slow to import

    ledger.write_tables(folder)
    write_drafting_report(folder / "report.html", summary, ledger, rule)
    write_summary(folder, summary)
    return summary
