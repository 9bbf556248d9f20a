"""velodyne_points in; lidar/gaps, the rig's transforms and markers out."""

from drafting_ros.lidar.frames import rig_transforms
from drafting_ros.lidar.rig import Rig
from drafting_ros.lidar.scans import CLOUD, decode_cloud
from drafting_ros.messages import LIDAR_GAPS
from drafting_ros.scene import BASE_FRAME, lidar_shapes
from drafting_ros.settings import LidarSettings, Mount
from sport_core.markers import MARKERS, TRANSFORMS, encode_markers, encode_transforms
from sport_core.ros.display import Display
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import Current, serve
from sport_core.ros.topics import Inlet

MAX_LATENCY_S = 1.0


class LidarNode(SportNode):
    NAME = "lidar"

    def configure(self) -> None:
        settings, mount = self.settings(LidarSettings), self.settings(Mount)
        self._rig = Current(self, "velodyne_points", lambda: Rig(settings, mount.offset_m))
        self._publish = self.outlet(LIDAR_GAPS)
        self._markers, self._transforms = (
            Display(self, "lidar/markers", MARKERS),
            Display(self, "/tf", TRANSFORMS),
        )
        self._topic = self.health.waiting_for = self.resolve_topic_name("velodyne_points")
        queue = serve(self, MAX_LATENCY_S, self._answer)
        Inlet(self, [self._topic], lambda data, _: queue(data), [CLOUD])

    def _answer(self, data: bytes) -> None:
        scan = decode_cloud(data, self._topic)
        rig = self._rig.at(scan.stamp_ns)
        self._publish(gaps := rig.update(scan))
        self._transforms.show(lambda: encode_transforms(rig_transforms(rig, scan.frame_id), scan.stamp_ns))
        self._markers.show(lambda: encode_markers(lidar_shapes(gaps.gaps) if rig.leader else (), BASE_FRAME))


def main() -> None:
    run(LidarNode)
