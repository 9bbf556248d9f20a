"""image_raw and verdicts in; a folder of evidence for each call out."""

import json
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from drafting_ros.evidence.journal import SUFFIX, Context, Journal
from drafting_ros.evidence.witness import Witness
from drafting_ros.messages import PROVENANCE, RULE, VERDICTS
from drafting_ros.observations import Call, Verdicts
from drafting_ros.provenance import Provenance
from drafting_ros.rules import Rule
from drafting_ros.settings import EvidenceSettings
from sport_core.errors import InputError
from sport_core.node_settings import InletSettings
from sport_core.ros.images import Calibration, Shelf
from sport_core.ros.node import SportNode, run
from sport_core.ros.topics import every, subscribe

IMAGE_PATIENCE_S = 0.02  # the picture left its source before any stage saw it


class WitnessNode(SportNode):
    NAME, LOSS = "witness", "calls get no evidence"
    _witness: Witness | None = None

    def configure(self) -> None:
        self._folder = self.settings(EvidenceSettings).evidence_folder.absolute()
        self._rule: Rule | None = None
        self._provenance: dict[str, Any] = {}
        self._compilers: list[subprocess.Popen[str]] = []
        self._waiting: SimpleQueue[Verdicts] = SimpleQueue()  # drops nothing: any one may hold a call
        self._calibration = Calibration(self)
        self._shelf = Shelf(self, self.settings(InletSettings).image_transport, IMAGE_PATIENCE_S)
        subscribe(self, RULE, self._take_rule)
        subscribe(self, PROVENANCE, self._take_provenance)
        self.inlet(VERDICTS, self._waiting.put)
        self._compile(map(Journal, sorted(self._folder.glob(f"*{SUFFIX}"))))
        every(self, 1.0, self._report_compilers)
        self.work(self._watch)

    def _take_rule(self, rule: Rule) -> None:
        self._rule = rule

    def _take_provenance(self, part: Provenance) -> None:
        self._provenance |= json.loads(part.json)

    def _circumstances(self) -> Context:
        camera = self._calibration.wait()
        if camera is None or self._rule is None:
            raise InputError("camera_info", "never arrived, so the call has no evidence")
        return Context.of(
            f"Camera {self.resolve_topic_name('image_raw')}", self._rule, camera, self._provenance
        )

    def _place(self, call: Call) -> Path:
        """Never an earlier call's, although a bike without a clock may start each day at the same time."""
        stem = f"{time.strftime('%Y%m%d-%H%M%S')}-rider-{call.rider}"
        return self._folder / "-".join([stem, *["again"] * len(list(self._folder.glob(f"{stem}*")))])

    def _watch(self) -> None:
        last_ns = 0
        while not self.life.stopping.is_set() or not (self._waiting.empty() or self._rule is None):
            if self._rule is None:
                self.life.stopping.wait(0.05)
                continue
            try:
                verdicts, begun = self._waiting.get(timeout=0.1), time.monotonic()
                if self._witness is None or verdicts.stamp_ns <= last_ns:
                    self._compile(self._witness.close() if self._witness else [])
                    self._witness = Witness(self._rule, self._circumstances, self._place)
                last_ns, frame = verdicts.stamp_ns, self._shelf.take(verdicts.stamp_ns)
                self._compile(self._witness.add(verdicts, frame.picture if frame else None))
                self.health.done(begun)
            except Empty:
                continue
            except (InputError, OSError) as error:  # a full disk must not stop the judging
                self.health.problem(error)
                self.get_logger().error(f"evidence is lost: {error}")

    def _compile(self, journals: Iterable[Journal]) -> None:
        """Each in a process of its own, which takes no time from the graph and outlives it."""
        for journal in journals:
            command = [sys.executable, "-m", "drafting_ros.evidence.dossier", str(journal.path)]
            self._compilers.append(
                subprocess.Popen(
                    command,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    start_new_session=True,
                )
            )

    def _report_compilers(self) -> None:
        for process in [process for process in self._compilers if process.poll() is not None]:
            self._compilers.remove(process)
            outcome = process.communicate()[0].strip().rpartition("\n")[2]
            self.get_logger().info(f"evidence: {outcome}")
            if process.returncode:
                self.health.problem(outcome)

    def close(self) -> None:
        if self._witness:
            self._compile(self._witness.close())


def main() -> None:
    run(WitnessNode)
