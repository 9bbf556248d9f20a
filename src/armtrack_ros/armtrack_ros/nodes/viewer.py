"""arm_pose, actions and image_raw in, while somebody looks; markers and annotated out."""

from collections import deque

from armtrack_ros import drawing
from armtrack_ros.actions import ArmAction
from armtrack_ros.messages import ACTIONS, POSES, POSES_DEPTH
from armtrack_ros.poses import ArmPose
from armtrack_ros.scene import FRAME, arm_shapes
from armtrack_ros.settings import AthleteSettings
from armtrack_ros.summary import action_in_words
from sport_core import messages
from sport_core.clock import to_ns, to_s
from sport_core.markers import MARKERS, Transform, encode_markers
from sport_core.node_settings import InletSettings
from sport_core.pictures import BgrPicture, Frame, Pixels
from sport_core.ros.display import Display, static_transforms
from sport_core.ros.images import listen_to_frames
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import serve
from sport_core.ros.topics import Inlet

WIDEST_PX, PICTURE_PERIOD_NS, KEPT_PICTURES = 640, to_ns(1 / 34), 150
MAX_LATENCY_S, LONGEST_PAUSE_S = 3.0, 0.1


class ViewerNode(SportNode):
    NAME, LOSS = "viewer", "RViz shows nothing"

    def configure(self) -> None:
        self._height_m = self.settings(AthleteSettings).height_m
        self._markers, self._image = (
            Display(self, "markers", MARKERS),
            Display(self, "annotated", messages.IMAGE),
        )
        self._pictures: deque[tuple[int, float, Pixels]] = deque(maxlen=KEPT_PICTURES)
        self._swing: list[ArmPose] = []
        self._shown, self._text = ArmPose(0), ""
        static_transforms(self)([Transform("map", FRAME)])
        listen_to_frames(self, self.settings(InletSettings).image_transport, self._keep, self._image.watched)
        self.inlet(ACTIONS, self._hear)
        queue = serve(self, MAX_LATENCY_S, self._show, POSES_DEPTH)
        Inlet(
            self,
            [POSES.topic],
            lambda data, _: queue(POSES.decode(data)),
            [POSES.type_name],
            POSES_DEPTH,
            self._watched,
        )
        self.health.waiting_for, self.health.needed = self.resolve_topic_name(POSES.topic), self._watched

    def _watched(self) -> bool:
        return self._markers.watched() or self._image.watched()

    def _keep(self, frame: Frame) -> None:
        """Small and few, since they wait seconds for their poses."""
        if not self._pictures or not 0 <= frame.stamp_ns - self._pictures[-1][0] < PICTURE_PERIOD_NS:
            bgr = frame.picture.shrunk(WIDEST_PX)
            self._pictures.append((frame.stamp_ns, bgr.shape[1] / frame.picture.size[0], bgr))

    def _hear(self, action: ArmAction) -> None:
        self._text = action_in_words(vars(action))

    def _show(self, pose: ArmPose) -> None:
        # Poses come in bursts; they are shown at a little over their own pace.
        self.life.stopping.wait(
            min(max(0.8 * to_s(pose.stamp_ns - self._shown.stamp_ns), 0), LONGEST_PAUSE_S)
        )
        if pose.swinging:
            self._swing = [*self._swing, pose] if self._shown.swinging else [pose]
        self._shown = pose
        self._markers.show(
            lambda: encode_markers(arm_shapes(pose, self._swing, self._text, self._height_m), FRAME)
        )
        for stamp_ns, scale, bgr in list(self._pictures):
            if stamp_ns == pose.stamp_ns:
                self._annotate(drawing.draw_pose(bgr, pose, scale), stamp_ns)

    def _annotate(self, bgr: Pixels, stamp_ns: int) -> None:
        picture = BgrPicture(drawing.caption(bgr, self._text or "no action yet"))
        self._image.show(lambda: messages.encode_frame(Frame(stamp_ns, picture), messages.IMAGE))


def main() -> None:
    run(ViewerNode)
