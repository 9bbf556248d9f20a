"""The rig's transforms. ``rig_link`` is on the road under the LiDAR, with x ahead."""

from scipy.spatial.transform import Rotation

from drafting_ros.lidar.rig import Rig
from drafting_ros.scene import BASE_FRAME
from sport_core.markers import Transform

RIG_FRAME = "rig_link"


def rig_transforms(rig: Rig, lidar_frame: str) -> list[Transform]:
    """As the last scan showed them: the sensor's height and lean, and where the leader is."""
    transforms = []
    if rig.ground:
        turn = Rotation.from_matrix(rig.ground.to_level @ rig.to_forward)
        transforms.append(
            Transform(RIG_FRAME, lidar_frame, (0, 0, rig.ground.sensor_height_m), turn.as_quat())
        )
    if rig.leader:
        transforms.append(Transform(RIG_FRAME, BASE_FRAME, (rig.leader.x_m, rig.leader.y_m, 0)))
    return transforms
