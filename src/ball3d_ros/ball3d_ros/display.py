"""What RViz draws: the path, the cameras' frames and the scene."""

import numpy as np
from scipy.spatial.transform import Rotation

from ball3d_ros.calibration import Calibration
from ball3d_ros.shots import Shot
from ball3d_ros.table import BALL_RADIUS_M, LENGTH_M, NET_HEIGHT_M, NET_WIDTH_M, WIDTH_M
from sport_core import markers
from sport_core.camera import Floats
from sport_core.clock import to_ns
from sport_core.markers import Shape, Transform
from sport_core.messages import header, make, serialised, vector

WORLD_FRAME, PATH = "table", "nav_msgs/msg/Path"
_ORANGE, _WHITE = (1.0, 0.6, 0.1, 1.0), (1.0, 1.0, 1.0, 1.0)


def encode_path(times_s: Floats, points_m: Floats) -> bytes:
    upright = vector(markers.UPRIGHT, "Quaternion")
    poses = [
        make(
            "geometry_msgs/msg/PoseStamped",
            header=header(to_ns(time_s), WORLD_FRAME),
            pose=make("geometry_msgs/msg/Pose", position=vector(point_m, "Point"), orientation=upright),
        )
        for time_s, point_m in zip(times_s.tolist(), points_m, strict=True)
    ]
    return serialised(make(PATH, header=poses[-1].header, poses=poses))


def camera_frames(names: list[str], calibration: Calibration) -> list[Transform]:
    return [
        Transform(
            WORLD_FRAME,
            f"{name.strip('/')}_optical_frame",
            station.position_m.tolist(),
            Rotation.from_matrix(station.rotation.T).as_quat(),
        )
        for name, station in zip(names, calibration.rig, strict=True)
    ]


def scene(calibration: Calibration, shots: list[Shot], ball_m: Floats) -> list[Shape]:
    shapes = [Shape("ball", markers.SPHERE, _WHITE, [2 * BALL_RADIUS_M] * 3, ball_m.tolist())]
    for station in calibration.rig:
        rim_m = station.position_m + 0.4 * station.directions(
            np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * station.camera.size
        )
        edges_m = [
            point for n in range(4) for point in (station.position_m, rim_m[n], rim_m[n - 1], rim_m[n])
        ]
        shapes.append(
            Shape("cameras", markers.LINE_LIST, _WHITE, (0.01, 0, 0), points_m=[p.tolist() for p in edges_m])
        )
    if calibration.at_table:
        landings = [
            (x, y, 0.0) for shot in shots if (x := shot.bounce_x_m) is not None and (y := shot.bounce_y_m)
        ]
        shapes += [
            Shape("table", markers.CUBE, (0.1, 0.3, 0.6, 1), (WIDTH_M, LENGTH_M, 0.02), (0, 0, -0.01)),
            Shape(
                "table",
                markers.CUBE,
                (1, 1, 1, 0.5),
                (NET_WIDTH_M, 0.005, NET_HEIGHT_M),
                (0, 0, NET_HEIGHT_M / 2),
            ),
            *[Shape("bounces", markers.SPHERE_LIST, _ORANGE, [0.05] * 3, points_m=landings)] * bool(landings),
        ]
    if shots:
        text = f"{shots[-1].hitter}: {shots[-1].speed_m_s:.1f} m/s"
        shapes.append(Shape("speed", markers.TEXT, _ORANGE, (0, 0, 0.15), (0, 0, 1.0), text=text))
    return shapes
