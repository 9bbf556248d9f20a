"""The imu and fix topics, joined to frames by stamp."""

import threading
from dataclasses import replace

from sport_core import messages
from sport_core.clock import to_ns
from sport_core.errors import InputError
from sport_core.pictures import Frame
from sport_core.ros.node import SportNode
from sport_core.ros.topics import Inlet
from sport_core.sensors import ImuSample, SensorLog

DEPTH = 1000
PATIENCE_S = 0.5
SILENT_AFTER_NS = to_ns(1.0)


def read_imu(data: bytes) -> ImuSample:
    if not isinstance(sample := messages.decode_reading(data, messages.IMU, "imu"), ImuSample):
        raise InputError("imu", "its turn rate or acceleration is NaN or absent, so it is not used")
    return sample


class Readings:
    def __init__(self, node: SportNode) -> None:
        self._node, self._log = node, SensorLog()
        self._arrived = threading.Condition()
        self._imu_ns: int | None = None
        for topic, type_name in messages.SENSOR_TYPES.items():
            Inlet(node, [topic], self._received, [type_name], DEPTH)

    def _received(self, data: bytes, type_name: str) -> None:
        try:
            reading = (
                read_imu(data)
                if type_name == messages.IMU
                else messages.decode_reading(data, type_name, "fix")
            )
        except InputError as error:
            self._node.health.problem(error)
            return
        with self._arrived:
            if reading:
                self._log.add(reading)
            if isinstance(reading, ImuSample):
                self._imu_ns = reading.stamp_ns
                self._arrived.notify()

    def joined(self, frame: Frame) -> Frame:
        """Waits until a running IMU has got as far as the frame; one that falls silent is waited for once."""

        def caught_up() -> bool:
            return self._imu_ns is None or not 0 < frame.stamp_ns - self._imu_ns < SILENT_AFTER_NS

        with self._arrived:
            if not self._arrived.wait_for(caught_up, PATIENCE_S):
                self._imu_ns = None
            return replace(frame, readings=self._log.take(frame.stamp_ns))
