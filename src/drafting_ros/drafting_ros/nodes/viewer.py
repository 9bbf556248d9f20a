"""verdicts and image_raw in, while somebody looks; markers, annotated and /tf_static out."""

from drafting_ros.annotation import annotated
from drafting_ros.messages import RULE, VERDICTS
from drafting_ros.observations import Verdicts
from drafting_ros.rules import Rule
from drafting_ros.scene import BASE_FRAME, camera_transforms, verdict_shapes
from drafting_ros.settings import Mount
from sport_core import messages
from sport_core.clock import to_ns
from sport_core.markers import MARKERS, encode_markers
from sport_core.node_settings import InletSettings
from sport_core.pictures import BgrPicture, Frame
from sport_core.ros.display import Display, static_transforms
from sport_core.ros.images import Shelf
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import serve
from sport_core.ros.topics import subscribe

PERIOD_NS, WIDEST_PX = to_ns(0.095), 960
IMAGE_PATIENCE_S, MAX_LATENCY_S = 0.02, 0.2


class ViewerNode(SportNode):
    NAME, LOSS = "viewer", "RViz shows nothing"
    _rule: Rule | None = None
    _shown_ns = 0

    def configure(self) -> None:
        static_transforms(self)(camera_transforms(self.settings(Mount)))
        self._markers, self._image = (
            Display(self, "markers", MARKERS),
            Display(self, "annotated", messages.IMAGE),
        )
        transport = self.settings(InletSettings).image_transport
        self._shelf = Shelf(self, transport, IMAGE_PATIENCE_S, self._image.watched)
        self._queue = serve(self, MAX_LATENCY_S, self._show)
        subscribe(self, RULE, self._take_rule)
        self.inlet(VERDICTS, self._admit, self._watched)
        self.health.needed = self._watched

    def _watched(self) -> bool:
        return self._markers.watched() or self._image.watched()

    def _take_rule(self, rule: Rule) -> None:
        self._rule = rule

    def _admit(self, verdicts: Verdicts) -> None:
        if not 0 <= verdicts.stamp_ns - self._shown_ns < PERIOD_NS:
            self._shown_ns = verdicts.stamp_ns
            self._queue(verdicts)

    def _show(self, verdicts: Verdicts) -> None:
        if (rule := self._rule) is None:
            return
        self._markers.show(lambda: encode_markers(verdict_shapes(verdicts, rule), BASE_FRAME))
        if self._image.watched() and (frame := self._shelf.take(verdicts.stamp_ns)):
            bgr = annotated(frame.picture.shrunk(WIDEST_PX), frame.picture.size[0], verdicts, rule, None)
            self._image.show(
                lambda: messages.encode_frame(Frame(frame.stamp_ns, BgrPicture(bgr)), messages.IMAGE)
            )


def main() -> None:
    run(ViewerNode)
