"""image_raw and camera_info in, detections out. The one place where a live graph sheds load."""

from itertools import count
from typing import NamedTuple

from drafting_ros.detection.detector import Detector, load_network
from drafting_ros.messages import DETECTIONS, PROVENANCE
from drafting_ros.provenance import Provenance, of_detection
from drafting_ros.settings import DetectorSettings, Mount
from sport_core.errors import InputError
from sport_core.node_settings import InletSettings
from sport_core.pictures import Frame
from sport_core.ros.images import Calibration, listen_to_frames
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import Current, Stamps, serve


class Arrival(NamedTuple):
    number: int
    frame: Frame


class DetectorNode(SportNode):
    NAME, LOSS = "detector", "nobody is judged"

    def configure(self) -> None:
        mount, settings = self.settings(Mount), self.settings(DetectorSettings)
        inlet = self.settings(InletSettings)
        network = load_network(settings)
        network.warm_up()
        self.get_logger().info(f"{network.name} runs on {network.runtime}")
        self.outlet(PROVENANCE)(Provenance.of(of_detection(network, settings)))
        self._detector = Current(self, "image_raw", lambda camera: Detector(network, camera, mount, settings))
        self._calibration = Calibration(self)
        self._publish = self.outlet(DETECTIONS)
        self._queue = serve(self, inlet.max_latency_s, self._answer)
        self._numbers = count()
        self._stamps = Stamps(self, "image_raw")
        listen_to_frames(self, inlet.image_transport, self._admit)
        self.health.waiting_for = self.resolve_topic_name("image_raw")

    def _admit(self, frame: Frame) -> None:
        try:
            self._stamps.jumped(frame.stamp_ns)  # here too, so that a late frame takes no number
        except InputError as error:
            self.health.drop(error)
        else:
            self._queue(Arrival(next(self._numbers), frame))

    def _answer(self, arrival: Arrival) -> None:
        if camera := self._calibration.wait():
            camera = camera.fitted_to(arrival.frame.picture.size, "camera_info")
            detector = self._detector.at(arrival.frame.stamp_ns, camera)
            self._publish(detector.search(arrival.frame, arrival.number))


def main() -> None:
    run(DetectorNode)
