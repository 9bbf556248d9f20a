"""The stages in order."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field

from drafting_ros.detection.detector import Detector, load_network
from drafting_ros.observations import Detection, Detections, Heading, Tracks, Verdicts
from drafting_ros.ranging.ranger import Ranger
from drafting_ros.rules import load_rule
from drafting_ros.settings import DetectorSettings, Mount, RangingSettings, VerdictSettings
from drafting_ros.tracking.tracker import Tracker
from drafting_ros.verdict.case import Terms
from drafting_ros.verdict.judge import Judge
from sport_core.camera import Camera
from sport_core.models.objects import ObjectDetector
from sport_core.pictures import Frame
from sport_core.threads import ahead

FRAMES_AHEAD = 12


@dataclass(frozen=True)
class Setup:
    mount: Mount = field(default_factory=Mount)
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    ranging: RangingSettings = field(default_factory=RangingSettings)
    verdict: VerdictSettings = field(default_factory=VerdictSettings)


class Pipeline:
    """Judges one ride. Stamps must increase. Pass `network` to load a model once for many rides."""

    def __init__(self, camera: Camera, setup: Setup, network: ObjectDetector | None = None) -> None:
        self.rule = load_rule(setup.verdict.rule)
        self.network = network or load_network(setup.detector)
        self.detector = Detector(self.network, camera, setup.mount, setup.detector)
        self.tracker = Tracker(camera, setup.mount)
        self.ranger = Ranger(camera, setup.mount, setup.ranging)
        self.judge = Judge(Terms(self.rule, setup.verdict.paper_period_s(setup.ranging.method)))
        self.heading: Heading | None = None
        """The last that was measured."""
        self.detections: tuple[Detection, ...] = ()
        self.tracks = Tracks(0, 0, "", None, ())
        """These two are of the frame that was judged last."""
        self._frames = 0

    def update(self, frame: Frame) -> Verdicts:
        return self._conclude(*self._search(frame))

    def run(self, frames: Iterable[Frame]) -> Generator[tuple[Frame, Verdicts], None, None]:
        """`update` for each frame, with reading, detection and tracking on a thread each."""
        with (
            closing(ahead(frames, FRAMES_AHEAD)) as read,
            closing(ahead(map(self._search, read), FRAMES_AHEAD)) as searched,
        ):
            for frame, detections in searched:
                yield frame, self._conclude(frame, detections)

    def _search(self, frame: Frame) -> tuple[Frame, Detections]:
        self._frames += 1
        return frame, self.detector.search(frame, self._frames - 1)

    def _conclude(self, frame: Frame, detections: Detections) -> Verdicts:
        tracks = self.tracker.update(frame, detections)
        self.heading = tracks.heading or self.heading
        self.detections, self.tracks = detections.detections, tracks
        gaps = self.ranger.update(tracks)
        return self.judge.update(gaps)
