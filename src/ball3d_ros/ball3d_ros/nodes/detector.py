"""image_raw in, candidates out. One runs in each camera's namespace."""

from ball3d_ros.candidates import CandidateFinder
from ball3d_ros.messages import CANDIDATES
from sport_core.node_settings import InletSettings
from sport_core.pictures import Frame
from sport_core.ros.images import listen_to_frames
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import CurrentForFrames, serve


class DetectorNode(SportNode):
    NAME = "detector"

    def configure(self) -> None:
        inlet = self.settings(InletSettings)
        self._finder = CurrentForFrames(self, lambda _size: CandidateFinder())
        self._publish = self.outlet(CANDIDATES, depth=1000)
        listen_to_frames(self, inlet.image_transport, serve(self, inlet.max_latency_s, self._answer))
        self.health.waiting_for = self.resolve_topic_name("image_raw")

    def _answer(self, frame: Frame) -> None:
        if answer := self._finder.at(frame).update(frame):
            self._publish(answer)


def main() -> None:
    run(DetectorNode)
