"""NMEA 0183 in, fix and vel out."""

from rowing_ros.lines import parse_nmea
from rowing_ros.messages import encode_fix, encode_speed
from rowing_ros.nodes._talker import TalkerNode
from sport_core.ros.node import run


class GpsNode(TalkerNode):
    NAME = "gps"

    def configure(self) -> None:
        self.listen("fix", "vel")
        self.health.waiting_for = f"an RMC sentence with a fix from {self.health.waiting_for}"

    def hear(self, line: str, arrived_ns: int) -> bool:
        if fix := parse_nmea(line):
            self.outlets["fix"].publish(encode_fix(arrived_ns, *fix[:2]))
            self.outlets["vel"].publish(encode_speed(arrived_ns, fix[2]))
        return fix is not None


def main() -> None:
    run(GpsNode)
