"""detections, each joined by stamp to its image and to imu and fix, in; tracks out."""

from itertools import count

from drafting_ros.messages import DETECTIONS, TRACKS
from drafting_ros.observations import Detections
from drafting_ros.settings import Mount
from drafting_ros.tracking.tracker import Tracker
from sport_core.errors import InputError
from sport_core.node_settings import InletSettings
from sport_core.ros.images import Calibration, Shelf
from sport_core.ros.node import SportNode, run
from sport_core.ros.readings import Readings
from sport_core.ros.stage import Current, serve

IMAGE_PATIENCE_S = 5.0


class TrackerNode(SportNode):
    NAME, LOSS = "tracker", "nobody is judged"

    def configure(self) -> None:
        inlet, mount = self.settings(InletSettings), self.settings(Mount)
        names = count(1)
        self._tracker = Current(self, DETECTIONS.topic, lambda camera: Tracker(camera, mount, names))
        self._calibration, self._readings = Calibration(self), Readings(self)
        self._publish = self.outlet(TRACKS)
        self._shelf = Shelf(self, inlet.image_transport, IMAGE_PATIENCE_S)
        self.inlet(DETECTIONS, serve(self, inlet.max_latency_s, self._answer))

    def _answer(self, detections: Detections) -> None:
        if (frame := self._shelf.take(detections.stamp_ns)) is None:
            raise InputError("image_raw", "no image has the stamp of these detections")
        frame = self._readings.joined(frame)
        if camera := self._calibration.wait():
            camera = camera.fitted_to(frame.picture.size, "camera_info")
            self._publish(self._tracker.at(frame.stamp_ns, camera).update(frame, detections))


def main() -> None:
    run(TrackerNode)
