"""From a recording to a folder of results."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from drafting_ros import provenance
from drafting_ros.annotation import annotated, viewable
from drafting_ros.evidence.checking import recording_hash
from drafting_ros.evidence.journal import Context
from drafting_ros.evidence.witness import Witness
from drafting_ros.ledger import Ledger
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.summary import ANNOTATED, publish, summarise
from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.results import Summary, progress, result_folder
from sport_core.seals import sha256
from sport_core.video import VideoWriter

NO_BICYCLES = "This model knows no bicycles: every person is measured, and nobody is called."


def analyze(
    recording: Path,
    out: Path,
    footage_settings: FootageSettings | None = None,
    setup: Setup | None = None,
    video: bool = False,
    notes: Sequence[str] = (),
) -> Summary:
    """Judge a video, a folder of images or a bag, and write the tables, summary, report and evidence."""
    footage_settings, setup = footage_settings or FootageSettings(), setup or Setup()
    footage = Footage(recording, footage_settings)
    inputs = [recording, Path(setup.verdict.rule), footage_settings.camera or recording]
    digest = cache(lambda: sha256(recording))
    # Evidence from any other recording is never removed.
    replaced = [old for old in out.glob("evidence-[0-9]*") if recording_hash(old) == digest()]
    names = (f"evidence-{number}" for number in count(1))
    free = (name for name in names if out / name in replaced or not (out / name).exists())
    with (
        result_folder(out, inputs, lambda _: [out / ANNOTATED, *replaced]) as folder,
        closing(Ledger()) as ledger,
    ):
        camera, pipeline = footage.camera, Pipeline(footage.camera, setup)
        used = provenance.of_detection(pipeline.network, setup.detector)
        used |= provenance.of_ranging(camera, setup.mount, setup.ranging)
        used |= provenance.of_verdict(setup.verdict.paper_period_s(setup.ranging.method))

        def context() -> Context:
            hashed = used | {"input_sha256": digest()}
            return Context.of(recording.absolute().name, pipeline.rule, camera, hashed, notes)

        journals = []
        witness = Witness(pipeline.rule, context, lambda _: folder / next(free))
        with ExitStack() as stack:
            writer = stack.enter_context(closing(VideoWriter(folder / ANNOTATED))) if video else None
            judged = stack.enter_context(closing(pipeline.run(footage)))
            for frame, verdicts in progress(judged, footage.frame_count, recording.name):
                ledger.add(verdicts)
                journals += witness.add(verdicts, frame.picture)
                if writer:
                    bgr, time_s = viewable(frame.picture), ledger.time_s(frame.stamp_ns)
                    writer.write(
                        frame.stamp_ns, annotated(bgr, camera.width_px, verdicts, pipeline.rule, time_s)
                    )

        from drafting_ros.evidence.dossier import compile_dossier  # slow to import

        for violation, journal in zip(ledger.violations, journals + witness.close(), strict=True):
            dossier, seal = compile_dossier(journal)
            violation |= {"evidence": dossier.name, "seal": seal}
        if heading := pipeline.heading:
            used |= {
                "measured_tilt_deg": round(heading.tilt_deg, 1),
                "measured_yaw_deg": round(heading.yaw_deg, 1),
            }
        notes = [*notes, *([] if pipeline.detector.knows_bicycles else [NO_BICYCLES])]
        return publish(
            folder, summarise(recording, ledger, pipeline.rule, used, notes), ledger, pipeline.rule
        )


def report_recorded(bag_path: Path, out: Path, notes: Sequence[str] = ()) -> Summary:
    """The same results but for the evidence, from the verdicts that the nodes recorded in a bag."""
    from drafting_ros.messages import PROVENANCE, RULE, VERDICTS  # slow to import
    from sport_core.bags import Bag

    bag = Bag(bag_path)
    topics, rule_topics = bag.topics_of(VERDICTS.type_name), bag.topics_of(RULE.type_name)
    if len(topics) != 1 or len(rule_topics) != 1:
        raise InputError(
            bag_path, "needs the verdicts and the rule of one camera; analyze judges pictures afresh"
        )
    rule, *others = {RULE.decode(record.data) for record in bag.records(rule_topics)}
    if others:
        raise InputError(bag_path, "the rule changes during the recording")
    used: dict[str, Any] = {"verdicts": f"recorded on {topics[0]}"}
    for record in bag.records(bag.topics_of(PROVENANCE.type_name)):
        used |= json.loads(PROVENANCE.decode(record.data).json)
    with result_folder(out, [bag_path]) as folder, closing(Ledger()) as ledger:
        last_ns = None
        for record in progress(bag.records(topics), bag.counts[topics[0]], bag_path.name):
            verdicts = VERDICTS.decode(record.data)
            if last_ns is None or verdicts.stamp_ns > last_ns:  # a restarted node repeats its last inputs
                ledger.add(verdicts)
                last_ns = verdicts.stamp_ns
            elif to_s(last_ns - verdicts.stamp_ns) > 60:
                raise InputError(bag_path, f"time jumps back after frame {ledger.frames}")
        return publish(folder, summarise(bag_path, ledger, rule, used, notes), ledger, rule)
