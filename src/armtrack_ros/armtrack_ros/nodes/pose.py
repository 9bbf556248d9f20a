"""image_raw in, arm_pose out: one message for each picture, a second or two after it."""

from armtrack_ros.messages import POSES, POSES_DEPTH
from armtrack_ros.pipeline import Method
from armtrack_ros.poses import ArmPose
from armtrack_ros.settings import TrackerSettings
from sport_core import messages
from sport_core.node_settings import InletSettings
from sport_core.pictures import Frame
from sport_core.ros.images import listen_to_frames
from sport_core.ros.node import END_TYPE, SportNode, run
from sport_core.ros.stage import CurrentForFrames, serve
from sport_core.ros.topics import Inlet, message_class

END_OF_PICTURES = "end_of_pictures"
"""The source's end_of_input, remapped, so that the graph outlives the poses still held here."""


class PoseNode(SportNode):
    NAME = "pose"

    def configure(self) -> None:
        inlet = self.settings(InletSettings)
        self._method = Method.load(self.settings(TrackerSettings))
        self._tracker = self._method.new_tracker()
        self._current = CurrentForFrames(self, self._start_afresh)
        self._outlet = self.outlet(POSES, POSES_DEPTH)
        self._consumed = self.publisher("consumed", "std_msgs/msg/Header")
        queue = serve(self, inlet.max_latency_s, self._answer)
        listen_to_frames(self, inlet.image_transport, queue)
        Inlet(self, [END_OF_PICTURES], lambda *_: queue(None), [END_TYPE])
        self.health.waiting_for = self.resolve_topic_name("image_raw")

    def _publish(self, poses: list[ArmPose]) -> None:
        for pose in poses:
            self._outlet(pose)

    def _start_afresh(self, _size: tuple[int, int]) -> None:
        self._publish(self._tracker.finish())
        self._tracker = self._method.new_tracker()

    def _answer(self, frame: Frame | None) -> None:
        if frame is None:
            self._publish(self._tracker.finish())
            self.finish()
            return
        self._current.at(frame)
        self._publish(self._tracker.update(frame))
        self._consumed.publish(messages.serialised(messages.header(frame.stamp_ns)))

    def start(self) -> None:
        self._stop_source = self.publisher(END_OF_PICTURES, END_TYPE)
        super().start()

    def finish(self, failure: object = None) -> None:
        if failure is not None:
            self._stop_source.publish(message_class(END_TYPE)())
        super().finish(failure)


def main() -> None:
    run(PoseNode)
