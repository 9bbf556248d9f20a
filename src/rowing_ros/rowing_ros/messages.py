"""The sensors' topics, and the messages on them."""

import re
from typing import Any

import numpy as np

from rowing_ros.recording import Floats, Rig
from sport_core.clock import to_ns
from sport_core.messages import FIX, IMU, Codec, encode_reading, header, make, serialised, vector
from sport_core.sensors import Fix

JOINTS, TWIST, HEADER = "sensor_msgs/msg/JointState", "geometry_msgs/msg/TwistStamped", "std_msgs/msg/Header"
SENSOR_TYPES = {"oars": JOINTS, "imu": IMU, "fix": FIX, "vel": TWIST, "water_speed": TWIST}
SENSOR_FRAME, BOAT_FRAME = "imu", "boat_without_gravity"
JOINT = re.compile(r"seat(\d\d?)(?:_(port|starboard))?")
ANSWERS = "heard"
ANSWER_EVERY_NS = to_ns(0.25)
RIG = Codec(Rig, "sport_msgs/msg/RowingRig", "rig")


def joint_name(seat: int, side: str) -> str:
    return f"seat{seat}_{side}".rstrip("_")


def encode_oars(stamp_ns: int, names: list[str], angle_deg: Floats, force_n: Floats) -> bytes:
    fields = {"position": np.radians(angle_deg), "velocity": np.zeros(0), "effort": np.array(force_n, float)}
    return serialised(make(JOINTS, header=header(stamp_ns, ""), name=names, **fields))


def encode_imu(
    stamp_ns: int,
    accel_m_s2: Floats,
    turn_rad_s: Floats | None,
    attitude_deg: Floats | None = None,
    frame: str = SENSOR_FRAME,
) -> bytes:
    if attitude_deg is not None and np.isfinite(attitude_deg).all():
        from scipy.spatial.transform import Rotation

        orientation = Rotation.from_euler("xyz", attitude_deg, degrees=True).as_quat()
    else:
        orientation = None
    fields: dict[str, Any] = {"header": header(stamp_ns, frame)}
    for name, values, kind, size in (
        ("orientation", orientation, "Quaternion", 4),
        ("angular_velocity", turn_rad_s, "Vector3", 3),
        ("linear_acceleration", accel_m_s2, "Vector3", 3),
    ):
        fields[name] = vector(np.zeros(size) if values is None else values, kind)
        fields[f"{name}_covariance"] = np.eye(1, 9)[0] * (-1.0 if values is None else 0.0)  # REP 145
    return serialised(make(IMU, **fields))


def encode_speed(stamp_ns: int, speed_m_s: float) -> bytes:
    twist = make("geometry_msgs/msg/Twist", linear=vector((speed_m_s, 0, 0)), angular=vector((0, 0, 0)))
    return serialised(make(TWIST, header=header(stamp_ns, "boat"), twist=twist))


def encode_fix(stamp_ns: int, latitude_deg: float, longitude_deg: float) -> bytes:
    return encode_reading(Fix(stamp_ns, latitude_deg, longitude_deg))[1]
