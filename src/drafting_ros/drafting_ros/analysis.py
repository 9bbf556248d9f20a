"""From a recording to a folder of results."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from drafting_ros.annotation import annotated
from drafting_ros.ledger import Ledger
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.rules import Rule
from sport_core import __version__
from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.results import as_json, progress, result_folder
from sport_core.video import VideoWriter

FORMAT_VERSION = 1
ANNOTATED = "annotated.mp4"

Summary = dict[str, Any]


def analyze(
    recording: Path,
    out: Path,
    footage_settings: FootageSettings | None = None,
    setup: Setup | None = None,
    video: bool = False,
    notes: Sequence[str] = (),
) -> Summary:
    """Judge a video, a folder of images or a bag, and write the tables, summary and report."""
    footage_settings, setup = footage_settings or FootageSettings(), setup or Setup()
    footage = Footage(recording, footage_settings)
    inputs = [recording, Path(setup.verdict.rule), footage_settings.camera or recording]
    with result_folder(out, inputs, outdates=[ANNOTATED]) as folder, closing(Ledger()) as ledger:
        pipeline = Pipeline(footage.camera, setup)
        with ExitStack() as stack:
            writer = stack.enter_context(closing(VideoWriter(folder / ANNOTATED))) if video else None
            judged = stack.enter_context(closing(pipeline.run(footage)))
            for frame, verdicts in progress(judged, footage.frame_count, recording.name):
                ledger.add(verdicts)
                if writer:
                    time_s = to_s(frame.stamp_ns - ledger.first_ns)
                    writer.write(frame.stamp_ns, annotated(frame.picture, verdicts, pipeline.rule, time_s))
        camera = footage.camera
        settings = {
            "model": Path(setup.detector.model).name,
            "runtime": pipeline.network.runtime,
            "search_effort": setup.detector.search_effort,
            "picture": "{}x{}".format(*camera.size),
            "focal_px": round(camera.fy_px, 1),
            "lens": camera.model if camera.calibrated else "no distortion",
            **setup.mount.model_dump(),
            **setup.ranging.model_dump(),
            "sample_period_s": setup.verdict.sample_period_s,
        }
        assumed = setup.mount.assumed + ([] if camera.calibrated else ["lens"])
        notes = [*notes, *_caveats(pipeline, {name: settings[name] for name in assumed})]
        return _publish(folder, recording, ledger, pipeline.rule, settings, assumed, notes)


def report_recorded(bag_path: Path, out: Path, notes: Sequence[str] = ()) -> Summary:
    """The same results, from the verdicts that the nodes recorded in a bag."""
    from drafting_ros.messages import RULE, VERDICTS  # slow to import
    from sport_core.bags import Bag

    bag = Bag(bag_path)
    topics, rule_topics = bag.topics_of(VERDICTS.type_name), bag.topics_of(RULE.type_name)
    if len(topics) != 1 or len(rule_topics) != 1:
        raise InputError(
            bag_path, "needs the verdicts and the rule of one camera; analyze judges pictures afresh"
        )
    rules = {RULE.decode(record.data) for record in bag.records(rule_topics)}
    if len(rules) > 1:
        raise InputError(bag_path, "the rule changes during the recording")
    with result_folder(out, [bag_path], outdates=[ANNOTATED]) as folder, closing(Ledger()) as ledger:
        last_ns = None
        for record in progress(bag.records(topics), bag.counts[topics[0]], bag_path.name):
            verdicts = VERDICTS.decode(record.data)
            if last_ns is None or verdicts.stamp_ns > last_ns:  # a restarted node repeats its last inputs
                ledger.add(verdicts)
                last_ns = verdicts.stamp_ns
            elif to_s(last_ns - verdicts.stamp_ns) > 60:
                raise InputError(bag_path, f"time jumps back after frame {ledger.frames}")
        return _publish(
            folder, bag_path, ledger, rules.pop(), {"verdicts": f"recorded on {topics[0]}"}, [], notes
        )


def _caveats(pipeline: Pipeline, assumed: Mapping[str, object]) -> list[str]:
    notes = []
    if assumed:
        values = ", ".join(f"{name} = {value}" for name, value in assumed.items())
        notes.append(f"Assumed, which widens sigma: {values}.")
    if not pipeline.detector.knows_bicycles:
        notes.append("This model knows no bicycles: every person is measured, and nobody is called.")
    return notes


def _publish(
    folder: Path,
    recording: Path,
    ledger: Ledger,
    rule: Rule,
    settings: Mapping[str, object],
    assumed: Sequence[str],
    notes: Sequence[str],
) -> Summary:
    from drafting_ros.report import write_drafting_report  # slow to import

    summary = {
        "format_version": FORMAT_VERSION,
        "software_version": __version__,
        "input": recording.absolute().name,
        "frames": ledger.frames,
        "duration_s": round(ledger.duration_s, 3),
        "unknown_s": round(ledger.unknown_s, 3),
        "riders": len(ledger.riders),
        "violations": ledger.violations,
        "rule": rule.model_dump(),
        "settings": dict(settings),
        "assumed": list(assumed),
        "notes": list(notes),
    }
    ledger.write_tables(folder)
    write_drafting_report(folder / "report.html", summary, ledger, rule)
    (folder / "summary.json").write_text(as_json(summary), encoding="utf-8")
    return summary
