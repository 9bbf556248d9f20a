"""Makes the evidence for the calls in a recording, inside a folder of results."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from drafting_ros.evidence.checking import recording_hash
from drafting_ros.evidence.journal import Context, Journal
from drafting_ros.evidence.witness import Witness
from drafting_ros.observations import Verdicts
from drafting_ros.rules import Rule
from sport_core.camera import Camera
from sport_core.chapters import recording_files
from sport_core.pictures import Picture
from sport_core.seals import sha256


class Clerk:
    def __init__(self, recording: Path, out: Path) -> None:
        self._recording, self._out = recording, out
        self.replaced = [old for old in out.glob("evidence-[0-9]*") if recording_hash(old) == self._digest]
        """Evidence from any other recording is never removed."""
        self._journals: list[Journal] = []

    @cached_property
    def _digest(self) -> str:
        return sha256(*recording_files(self._recording))

    def begin(
        self, folder: Path, rule: Rule, camera: Camera, used: Mapping[str, Any], notes: Sequence[str]
    ) -> None:
        """`folder` is where the results are made, before they move to their place."""
        names = (f"evidence-{number}" for number in count(1))
        free = (
            name for name in names if self._out / name in self.replaced or not (self._out / name).exists()
        )

        def context() -> Context:
            hashed = {**used, "input_sha256": self._digest}
            return Context.of(self._recording.absolute().name, rule, camera, hashed, notes)

        self._witness = Witness(rule, context, lambda _: folder / next(free))

    def add(self, verdicts: Verdicts, picture: Picture | None) -> None:
        self._journals += self._witness.add(verdicts, picture)

    def seal(self, violations: Sequence[dict[str, Any]]) -> None:
        """Adds to each violation its folder and its seal."""
        from drafting_ros.evidence.dossier import compile_dossier  # slow to import

        for violation, journal in zip(violations, self._journals + self._witness.close(), strict=True):
            dossier, seal = compile_dossier(journal)
            violation |= {"evidence": dossier.name, "seal": seal}
