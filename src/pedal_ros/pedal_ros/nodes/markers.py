"""image_raw in, markers out: one message for each picture."""

from pedal_ros.messages import MARKERS
from pedal_ros.vision.tracker import MarkerTracker
from sport_core.node_settings import InletSettings
from sport_core.pictures import Frame
from sport_core.ros.images import listen_to_frames
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import CurrentForFrames, serve


class MarkersNode(SportNode):
    NAME = "markers"

    def configure(self) -> None:
        inlet = self.settings(InletSettings)
        self._tracker = CurrentForFrames(self, lambda _size: MarkerTracker())
        self._publish = self.outlet(MARKERS)
        listen_to_frames(self, inlet.image_transport, serve(self, inlet.max_latency_s, self._answer))
        self.health.waiting_for = self.resolve_topic_name("image_raw")

    def _answer(self, frame: Frame) -> None:
        tracker = self._tracker.at(frame)
        self._publish(tracker.update(frame))
        if tracker.target is None:
            self.health.problem("no two markers go round together yet")


def main() -> None:
    run(MarkersNode)
