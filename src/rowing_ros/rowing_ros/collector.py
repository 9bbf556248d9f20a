"""From messages back to a recording, for a bag and for the live node alike."""

import math
from collections import defaultdict, deque
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from rowing_ros.messages import BOAT_FRAME, JOINT, SENSOR_TYPES
from rowing_ros.recording import Floats, Motion, Oar, Recording, Rig, Track
from sport_core.clock import to_s
from sport_core.messages import deserialised, stamp_of


class Collector:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.rig: Rig | None = None
        self._rows: dict[Any, deque[tuple[float, ...]]] = defaultdict(deque)
        """The time first; by topic, or by seat and side."""
        self._in_boat_axes = False

    def add(self, topic: str, data: bytes) -> None:
        """`topic` is one of `SENSOR_TYPES`."""
        message, time_s = deserialised(data, SENSOR_TYPES[topic], self.source), to_s(stamp_of(data))
        if topic == "oars":
            forces_n = [*message.effort.tolist(), *[math.nan] * len(message.name)]
            for name, angle_rad, force_n in zip(
                message.name, message.position.tolist(), forces_n, strict=False
            ):
                if joint := JOINT.fullmatch(name):
                    self._rows[int(joint[1]), joint[2] or ""].append(
                        (time_s, math.degrees(angle_rad), force_n)
                    )
        elif topic == "imu":
            self._in_boat_axes = message.header.frame_id == BOAT_FRAME
            row = [time_s]
            for name, axes in (
                ("linear_acceleration", "xyz"),
                ("angular_velocity", "xyz"),
                ("orientation", "xyzw"),
            ):
                given = getattr(message, f"{name}_covariance")[0] != -1
                row += [getattr(getattr(message, name), axis) if given else math.nan for axis in axes]
            self._rows[topic].append(tuple(row))
        elif topic != "fix":
            self._rows[topic].append((time_s, math.hypot(message.twist.linear.x, message.twist.linear.y)))
        elif message.status.status >= 0:
            self._rows[topic].append((time_s, message.latitude, message.longitude))

    def forget(self, before_s: float) -> None:
        for rows in self._rows.values():
            while rows and rows[0][0] < before_s:
                rows.popleft()

    def recording(self, until_s: float = math.inf) -> Recording:
        tables = {}
        for key, rows in self._rows.items():
            table = np.fromiter(chain.from_iterable(rows), float).reshape(len(rows), -1 if rows else 1)
            if len(table := table[table[:, 0] <= until_s]) > 1:
                tables[key] = np.where(np.isinf(table), np.nan, table)[np.argsort(table[:, 0], kind="stable")]
        oars = [Oar(*key, *tables[key].T) for key in sorted(key for key in tables if isinstance(key, tuple))]
        tracks = [
            Track(tables[t][:, 0], t == "water_speed", tables[t][:, 1])
            for t in ("vel", "water_speed")
            if t in tables
        ]
        if "fix" in tables:
            tracks.insert(0, Track(tables["fix"][:, 0], place_deg=tables["fix"][:, 1:]))
        motion = self._motion(tables["imu"]) if "imu" in tables else None
        count = max(map(len, tables.values()), default=0)
        return Recording(self.source, "bag", count, tuple(oars), self.rig, motion, tuple(tracks))

    def _motion(self, rows: Floats) -> Motion:
        attitude_deg, oriented = np.full((len(rows), 3), np.nan), np.linalg.norm(rows[:, 7:], axis=1) > 0.5
        if self._in_boat_axes and oriented.any():
            attitude_deg[oriented] = Rotation.from_quat(rows[oriented, 7:]).as_euler("xyz", degrees=True)
        return Motion(rows[:, 0], rows[:, 1:4], rows[:, 4:7], attitude_deg, self._in_boat_axes)
