"""detections, each joined to its image by exact stamp, in; tracks out."""

import threading
from itertools import count

from drafting_ros.messages import DETECTIONS, TRACKS
from drafting_ros.observations import Detections
from drafting_ros.tracking.tracker import Tracker
from sport_core.errors import InputError
from sport_core.node_settings import InletSettings
from sport_core.pictures import Frame
from sport_core.ros.images import Calibration, listen_to_frames
from sport_core.ros.inbox import MOST_FRAMES
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import Current, serve

IMAGE_PATIENCE_S = 5.0


class TrackerNode(SportNode):
    NAME = "tracker"

    def configure(self) -> None:
        inlet = self.settings(InletSettings)
        names = count(1)
        self._tracker = Current(lambda camera: Tracker(camera, names))
        self._calibration = Calibration(self)
        self._frames: dict[int, Frame] = {}
        self._arrived = threading.Condition()
        self._publish = self.outlet(TRACKS)
        listen_to_frames(self, inlet.image_transport, self._keep)
        self.inlet(DETECTIONS, serve(self, inlet.max_latency_s, self._answer))

    def _keep(self, frame: Frame) -> None:
        with self._arrived:
            self._frames.setdefault(frame.stamp_ns, frame)
            if len(self._frames) > MOST_FRAMES:
                del self._frames[next(iter(self._frames))]
            self._arrived.notify()

    def _take(self, stamp_ns: int) -> Frame:
        """The image of this stamp. Those that came before it will not be asked for any more."""
        with self._arrived:
            self._arrived.wait_for(
                lambda: stamp_ns in self._frames or next(reversed(self._frames), stamp_ns) > stamp_ns,
                IMAGE_PATIENCE_S,
            )
            while stamp_ns in self._frames:
                frame = self._frames.pop(next(iter(self._frames)))
                if frame.stamp_ns == stamp_ns:
                    return frame
        raise InputError("image_raw", "no image has the stamp of these detections")

    def _answer(self, detections: Detections) -> None:
        frame = self._take(detections.stamp_ns)
        if camera := self._calibration.wait():
            camera = camera.fitted_to(frame.picture.size, "camera_info")
            self._publish(self._tracker.at(frame.stamp_ns, camera).update(frame, detections))


def main() -> None:
    run(TrackerNode)
