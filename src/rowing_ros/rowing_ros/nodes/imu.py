"""Lines from an inertial sensor in, imu out."""

import numpy as np

from rowing_ros.columns import ACCEL, GYRO
from rowing_ros.lines import LineFormat
from rowing_ros.messages import encode_imu
from rowing_ros.nodes._talker import TalkerNode
from rowing_ros.settings import LineSettings
from sport_core.errors import InputError
from sport_core.ros.node import run


class ImuNode(TalkerNode):
    NAME = "imu"

    def configure(self) -> None:
        self._format = LineFormat(self.settings(LineSettings).fields, (ACCEL + GYRO).__contains__)
        self._has_gyro = set(GYRO) <= set(self._format.names)
        if not set(ACCEL) <= set(self._format.names):
            raise InputError("fields", f"an IMU needs {', '.join(ACCEL)}")
        self.listen("imu")

    def hear(self, line: str, arrived_ns: int) -> bool:
        stamp_ns, values = self._format.parse(line, arrived_ns)
        turn_rad_s = np.array([values[name] for name in GYRO]) if self._has_gyro else None
        self.outlets["imu"].publish(
            encode_imu(stamp_ns, np.array([values[name] for name in ACCEL]), turn_rad_s)
        )
        return True


def main() -> None:
    run(ImuNode)
