"""From a recording to a folder of results."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from drafting_ros import provenance
from drafting_ros.annotation import WIDEST_PX, annotated
from drafting_ros.evidence.clerk import Clerk
from drafting_ros.ledger import Ledger
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.summary import ANNOTATED, publish, summarise
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.models.objects import ObjectDetector
from sport_core.results import Summary, progress, result_folder
from sport_core.video import VideoWriter

NO_BICYCLES = "This model knows no bicycles: every person is measured, and nobody is called."


def analyze(
    recording: Path,
    out: Path,
    footage_settings: FootageSettings | None = None,
    setup: Setup | None = None,
    video: bool = False,
    notes: Sequence[str] = (),
    network: ObjectDetector | None = None,
) -> Summary:
    """Judge a video, a folder of images or a bag, and write the tables, summary, report and evidence."""
    footage_settings, setup = footage_settings or FootageSettings(), setup or Setup()
    footage = Footage(recording, footage_settings)
    camera, pipeline = footage.camera, Pipeline(footage.camera, setup, network)
    used = provenance.of_detection(pipeline.network, setup.detector)
    used |= provenance.of_ranging(camera, setup.mount, setup.ranging)
    used |= provenance.of_verdict(setup.verdict.paper_period_s(setup.ranging.method))
    inputs = [
        recording,
        Path(setup.verdict.rule),
        *filter(None, [footage_settings.camera, setup.mount.mount]),
    ]
    clerk = Clerk(recording, out)
    with (
        result_folder(out, inputs, lambda _: [out / ANNOTATED, *clerk.replaced]) as folder,
        closing(Ledger()) as ledger,
    ):
        clerk.begin(folder, pipeline.rule, camera, used, notes)
        with ExitStack() as stack:
            writer = stack.enter_context(closing(VideoWriter(folder / ANNOTATED))) if video else None
            judged = stack.enter_context(closing(pipeline.run(footage)))
            for frame, verdicts in progress(judged, footage.frame_count, recording.name):
                ledger.add(verdicts)
                clerk.add(verdicts, frame.picture)
                if writer:
                    bgr, time_s = frame.picture.shrunk(WIDEST_PX), ledger.time_s(frame.stamp_ns)
                    writer.write(
                        frame.stamp_ns, annotated(bgr, camera.width_px, verdicts, pipeline.rule, time_s)
                    )
        clerk.seal(ledger.violations)
        if heading := pipeline.heading:
            used |= {
                "measured_tilt_deg": round(heading.tilt_deg, 1),
                "measured_yaw_deg": round(heading.yaw_deg, 1),
            }
        notes = [*notes, *([] if pipeline.detector.knows_bicycles else [NO_BICYCLES])]
        return publish(
            folder, summarise(recording, ledger, pipeline.rule, used, notes), ledger, pipeline.rule
        )
