"""markers or imu in, with ergometer and camera_info; revolutions out."""

import math
import time

from pedal_ros.live import LiveTorque
from pedal_ros.messages import MARKERS, REVOLUTIONS
from pedal_ros.pipeline import Setup
from pedal_ros.settings import Bike, BrakeSettings, MethodSettings, PaperSettings
from pedal_ros.tracks import Markers
from sport_core import messages
from sport_core.clock import to_ns
from sport_core.ergometers.messages import ERGOMETER
from sport_core.ergometers.reading import ErgometerReading
from sport_core.ros.images import Calibration
from sport_core.ros.node import SportNode, run
from sport_core.ros.readings import read_imu
from sport_core.ros.stage import Current, serve
from sport_core.ros.topics import Inlet
from sport_core.sensors import ImuSample

IMU_DEPTH = 1000
MARKERS_WIN_S = 2.0
UNSEEN_NS = to_ns(1.5)


class TorqueNode(SportNode):
    NAME = "torque"

    def configure(self) -> None:
        setup = Setup(self.settings(Bike), self.settings(MethodSettings), self.settings(PaperSettings))
        brake_torque_nm = self.settings(BrakeSettings).brake_torque_nm
        self._stage = Current(self, "markers or imu", lambda _kind: LiveTorque(brake_torque_nm, setup))
        self._live: LiveTorque | None = None
        self._filmed_at, self._seen_ns = -MARKERS_WIN_S, 0
        self._calibration = Calibration(self)
        self._publish = self.outlet(REVOLUTIONS)
        self._consumed = self.publisher("consumed", "std_msgs/msg/Header")
        self._queue = serve(self, float("inf"), self._answer, most=IMU_DEPTH)
        Inlet(self, ["imu"], self._take_imu, [messages.IMU], IMU_DEPTH)
        self.inlet(ERGOMETER, self._queue)
        self.inlet(MARKERS, self._take_markers)
        self.health.waiting_for += f" or {self.resolve_topic_name('imu')}"

    def _take_markers(self, markers: Markers) -> None:
        self._filmed_at = time.monotonic()
        self._queue(markers)

    def _take_imu(self, data: bytes, _: str) -> None:
        """Beside a camera, an IMU is the camera's own and not on the crank."""
        if time.monotonic() - self._filmed_at > MARKERS_WIN_S:
            self._queue(read_imu(data))

    def _answer(self, sample: Markers | ImuSample | ErgometerReading) -> None:
        if isinstance(sample, ErgometerReading):
            if self._live:
                self._live.hear(sample)
            return
        self._live = live = self._stage.at(sample.stamp_ns, type(sample))
        live.camera = self._calibration.camera
        for revolution in live.update(sample):
            self._publish(revolution)
            self.get_logger().info(revolution.in_words())
        if not isinstance(sample, Markers) or math.isfinite(sample.x1_px + sample.x2_px):
            self._seen_ns = sample.stamp_ns
        if abs(sample.stamp_ns - self._seen_ns) > UNSEEN_NS:
            self.health.problem("markers: NaN, since the two on the pedal are not seen")
        elif live.problem:
            self.health.problem(live.problem)
        self._consumed.publish(messages.serialised(messages.header(sample.stamp_ns)))


def main() -> None:
    run(TorqueNode)
