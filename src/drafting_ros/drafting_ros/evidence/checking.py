"""Checks evidence folders against their manifests, their seals and their recording."""

import json
from pathlib import Path

from sport_core import seals
from sport_core.chapters import recording_files
from sport_core.errors import InputError

MARKS = (seals.MANIFEST, "call.json")


def verify_evidence(folder: Path, seal: str | None = None, recording: Path | None = None) -> dict[Path, str]:
    """The seals of one evidence folder, or of all those in a folder. A result's summary must agree."""
    folders = [
        f for f in (folder, *sorted(folder.iterdir())) if any((f / n).exists() for n in MARKS if f.is_dir())
    ]
    found = {each: seals.verify(each) for each in folders}
    for name, recorded in _recorded_seals(folder).items():
        if found.get(folder / name) != recorded:
            cause = "its seal is not the one in summary.json" if folder / name in found else "is missing"
            raise InputError(folder / name, cause)
    if not found:
        raise InputError(folder, f"holds no evidence: there is no {seals.MANIFEST}")
    if seal and seal.strip().lower() not in found.values():
        raise InputError(folder, "does not have this seal")
    if recording:
        digest = seals.sha256(*recording_files(recording))
        for each in found:
            if recording_hash(each) != digest:
                raise InputError(recording, f"is not the recording from which {each.name} was made")
    return found


def recording_hash(folder: Path) -> str | None:
    """Of the recording that an evidence folder was made from."""
    try:
        return str(json.loads((folder / "call.json").read_bytes())["settings"]["input_sha256"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def _recorded_seals(result: Path) -> dict[str, str]:
    """The evidence folders that a result's summary lists."""
    try:
        calls = json.loads((result / "summary.json").read_bytes())["violations"]
        return {Path(call["evidence"]).name: call["seal"] for call in calls if "evidence" in call}
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}
