"""tracks and camera_info in, gaps out."""

from drafting_ros.messages import GAPS, PROVENANCE, TRACKS
from drafting_ros.observations import Tracks
from drafting_ros.provenance import Provenance, of_ranging
from drafting_ros.ranging.ranger import Ranger
from drafting_ros.settings import Mount, RangingSettings
from sport_core.camera import Camera
from sport_core.ros.images import Calibration
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import Current, serve


class DistanceNode(SportNode):
    NAME, LOSS = "distance", "nobody is judged"

    def configure(self) -> None:
        mount, settings = self.settings(Mount), self.settings(RangingSettings)
        if mount.assumed:
            values = ", ".join(f"{name} = {getattr(mount, name)}" for name in mount.assumed)
            self.get_logger().warning(f"assumed, which widens sigma: {values}")
        announce = self.outlet(PROVENANCE)

        def ranger_for(camera: Camera) -> Ranger:
            announce(Provenance.of(of_ranging(camera, mount, settings)))
            return Ranger(camera, mount, settings)

        self._ranger = Current(self, TRACKS.topic, ranger_for)
        self._calibration = Calibration(self)
        self._publish = self.outlet(GAPS)
        self.inlet(TRACKS, serve(self, float("inf"), self._answer))

    def _answer(self, tracks: Tracks) -> None:
        if camera := self._calibration.wait():
            self._publish(self._ranger.at(tracks.stamp_ns, camera).update(tracks))


def main() -> None:
    run(DistanceNode)
