"""calibration.json: the cameras and the frame, without the clocks, which each recording has anew."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
from scipy.spatial.transform import Rotation

from ball3d_ros.calibration import Calibration
from ball3d_ros.landmarks import Scale
from ball3d_ros.motion import Flight
from ball3d_ros.rig import Station
from sport_core.camera import Camera, Side
from sport_core.errors import InputError
from sport_core.results import as_json
from sport_core.settings import read_yaml, validated

Vector = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class _Station(BaseModel):
    size_px: tuple[Side, Side]
    camera_matrix: list[FiniteFloat]
    distortion_model: str
    distortion_coefficients: list[FiniteFloat]
    position_m: Vector
    rotation_rad: Vector
    """From the optical frame to the world, as a rotation vector."""
    readout_s: float = Field(ge=-1, le=1)
    noise_px: float = Field(gt=0, le=100)


class _Air(BaseModel):
    gravity_m_s2: Vector
    drag_per_m: FiniteFloat


class _File(BaseModel):
    format_version: Literal[1]
    scale_from: Scale
    at_table: bool
    air: _Air | None
    cameras: list[_Station]


def save_calibration(calibration: Calibration, path: Path) -> None:
    cameras = [
        _Station(
            size_px=station.camera.size,
            camera_matrix=station.camera.matrix.ravel().tolist(),
            distortion_model=station.camera.model,
            distortion_coefficients=list(station.camera.distortion),
            position_m=tuple(station.position_m),
            rotation_rad=tuple(Rotation.from_matrix(station.rotation.T).as_rotvec()),
            readout_s=station.readout_s,
            noise_px=station.noise_px,
        )
        for station in calibration.rig
    ]
    motion, air = calibration.motion, None
    if isinstance(motion, Flight):
        air = _Air(gravity_m_s2=tuple(motion.gravity_m_s2), drag_per_m=motion.drag_per_m)
    file = _File(
        format_version=1,
        scale_from=calibration.scale_from,
        at_table=calibration.at_table,
        air=air,
        cameras=cameras,
    )
    path.write_text(as_json(file.model_dump()), encoding="utf-8")


def load_calibration(path: Path, view_count: int) -> Calibration:
    file = validated(_File, read_yaml(path), path)
    if len(file.cameras) != view_count or len({each.position_m for each in file.cameras}) != view_count:
        raise InputError(path, f"does not hold {view_count} cameras in different places, one for each view")
    rig = [
        Station(
            Camera.from_ros(
                each.size_px, each.camera_matrix, each.distortion_model, each.distortion_coefficients, path
            ),
            Rotation.from_rotvec(each.rotation_rad).as_matrix().T,
            np.array(each.position_m),
            readout_s=each.readout_s,
            noise_px=each.noise_px,
        )
        for each in file.cameras
    ]
    flight = Flight(np.array(file.air.gravity_m_s2), file.air.drag_per_m) if file.air else None
    return Calibration(rig, flight, file.scale_from, file.at_table)
