"""Lines from oarlocks in, oars out; and water_speed, where the same logger reads an impeller."""

import numpy as np

from rowing_ros.columns import OAR_COLUMN
from rowing_ros.lines import LineFormat
from rowing_ros.messages import encode_oars, encode_speed, joint_name
from rowing_ros.nodes._talker import TalkerNode
from rowing_ros.settings import LineSettings
from sport_core.errors import InputError
from sport_core.ros.node import run

IMPELLER = "water_speed_m_s"


class OarlockNode(TalkerNode):
    NAME = "oarlock"

    def configure(self) -> None:
        self._format = LineFormat(
            self.settings(LineSettings).fields, lambda n: n == IMPELLER or OAR_COLUMN.fullmatch(n)
        )
        angles = [
            m for name in self._format.names if (m := OAR_COLUMN.fullmatch(name)) and m[3] == "angle_deg"
        ]
        if not angles:
            raise InputError("fields", "an oarlock needs an angle, such as seat1_port_angle_deg")
        self._joints = [joint_name(int(angle[1] or 1), angle[2] or "") for angle in angles]
        self._stems = [angle[0].removesuffix("angle_deg") for angle in angles]
        self.listen("oars", *["water_speed"] * (IMPELLER in self._format.names))

    def hear(self, line: str, arrived_ns: int) -> bool:
        stamp_ns, values = self._format.parse(line, arrived_ns)
        angles, forces = (
            np.array([values.get(s + name, np.nan) for s in self._stems]) for name in ("angle_deg", "force_n")
        )
        self.outlets["oars"].publish(encode_oars(stamp_ns, self._joints, angles, forces))
        if IMPELLER in values:
            self.outlets["water_speed"].publish(encode_speed(stamp_ns, values[IMPELLER]))
        return True


def main() -> None:
    run(OarlockNode)
