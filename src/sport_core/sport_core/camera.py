"""A calibrated camera: pixels to rays and back, and ROS ``camera_info`` YAML."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import yaml
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from sport_core.errors import InputError
from sport_core.settings import read_yaml, validated

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Side = Annotated[int, Field(ge=1, le=16_384)]
"""Of a picture, in pixels, as a file states it."""

COEFFICIENT_COUNTS = {"plumb_bob": (4, 5), "rational_polynomial": (8,), "equidistant": (4,)}
_UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-6)
# OpenCV 5 folded the iterative variant into undistortPoints.
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


@dataclass(frozen=True)
class Camera:
    """A ray is ``(x/z, y/z)`` in the optical frame: x right, y down, z along the axis."""

    width_px: int
    height_px: int
    fx_px: float
    fy_px: float
    cx_px: float
    cy_px: float
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = (0.0,) * 5
    calibrated: bool = True
    focal_sigma: float | None = None
    """The relative error of the picture's scale, where the calibration has stated it."""

    @classmethod
    def from_hfov(cls, width_px: int, height_px: int, hfov_deg: float) -> "Camera":
        focal_px = width_px / 2 / math.tan(math.radians(hfov_deg) / 2)
        centre = (width_px - 1) / 2, (height_px - 1) / 2
        return cls(width_px, height_px, focal_px, focal_px, *centre, calibrated=False)

    @classmethod
    def from_ros(
        cls, size: tuple[int, int], k: Sequence[float], model: str, d: Sequence[float], source: object
    ) -> "Camera":
        """From the fields of a CameraInfo. No model and no coefficients means never calibrated."""
        if len(k) != 9 or not np.isfinite([*k, *d]).all() or min(k[0], k[4], *size) <= 0:
            raise InputError(source, "the camera is not calibrated (no usable camera matrix)")
        if k[6] or k[7]:
            raise InputError(source, "the camera matrix must end in the row 0, 0, 1; is it transposed?")
        calibrated = bool(model or len(d))
        model = model.lower().replace("fisheye", "equidistant").replace("radtan", "plumb_bob") or "plumb_bob"
        if model not in COEFFICIENT_COUNTS:
            known = ", ".join(COEFFICIENT_COUNTS)
            raise InputError(source, f"unknown distortion model '{model}'; known: {known}")
        counts = COEFFICIENT_COUNTS[model]
        distortion = tuple(map(float, d)) or (0.0,) * counts[-1]
        if len(distortion) not in counts:
            raise InputError(source, f"{model} takes {counts[-1]} coefficients, not {len(d)}")
        fx, fy, cx, cy = (float(k[index]) for index in (0, 4, 2, 5))
        return cls(*size, fx, fy, cx, cy, model, distortion, calibrated)

    @property
    def size(self) -> tuple[int, int]:
        return self.width_px, self.height_px

    @cached_property
    def matrix(self) -> Floats:
        return np.array([[self.fx_px, 0, self.cx_px], [0, self.fy_px, self.cy_px], [0, 0, 1.0]])

    def ros_distortion(self) -> tuple[str, list[float]]:
        return (self.model, list(self.distortion)) if self.calibrated else ("", [])

    def rays(self, pixels: ArrayLike) -> Floats:
        """Rays through pixel centres, with the lens distortion removed."""
        points = np.asarray(pixels, np.float64).reshape(-1, 1, 2)
        if not any(self.distortion) and self.model != "equidistant":
            return (points[:, 0] - (self.cx_px, self.cy_px)) / (self.fx_px, self.fy_px)
        lens = points, self.matrix, np.array(self.distortion)
        if self.model == "equidistant":
            rays = cv2.fisheye.undistortPoints(*lens, criteria=_UNDISTORT_UNTIL)
        else:
            rays = _undistort(*lens, R=None, P=None, criteria=_UNDISTORT_UNTIL)
        return np.asarray(rays, np.float64).reshape(-1, 2)

    def pixels(self, rays: ArrayLike) -> Floats:
        """The inverse of `rays`. A ray far outside the view is first drawn in to its rim."""
        points = np.asarray(rays, np.float64).reshape(-1, 2)
        if self.model == "equidistant":
            pixels = cv2.fisheye.distortPoints(points[:, None], self.matrix, np.array(self.distortion))
        elif any(self.distortion):
            # Beyond the picture the polynomial turns round and folds rays back into it.
            radii = np.maximum(np.hypot(*points.T), 1e-12)
            points = points * np.minimum(1.0, self._widest_ray / radii)[:, None]
            spatial = np.column_stack([points, np.ones(len(points))])
            still = np.zeros(3)
            pixels = cv2.projectPoints(spatial, still, still, self.matrix, np.array(self.distortion))[0]
        else:
            pixels = points * (self.fx_px, self.fy_px) + (self.cx_px, self.cy_px)
        return np.asarray(pixels, np.float64).reshape(-1, 2)

    @cached_property
    def _widest_ray(self) -> float:
        along = np.column_stack([np.linspace(0, 4, 401), np.zeros(401), np.ones(401)])
        bent = cv2.projectPoints(along, np.zeros(3), np.zeros(3), np.eye(3), np.array(self.distortion))
        turning = np.flatnonzero(np.diff(bent[0][:, 0, 0]) <= 0)
        return float(along[turning[0] if len(turning) else -1, 0])

    def fitted_to(self, size: tuple[int, int], source: object, rescale: bool = False) -> "Camera":
        """This camera for pictures of `size`. Another size is often another crop of the sensor."""
        if size == self.size:
            return self
        x, y = size[0] / self.width_px, size[1] / self.height_px
        same_shape = math.isclose(x, y, rel_tol=0.005)
        if not (same_shape and rescale):
            cause = "calibrated for {}x{} pictures, but these are {}x{}".format(*self.size, *size)
            hint = "; if they are only resized, turn on rescale-camera" if same_shape else ""
            raise InputError(source, cause + hint)
        return replace(
            self,
            width_px=size[0],
            height_px=size[1],
            fx_px=self.fx_px * x,
            fy_px=self.fy_px * y,
            cx_px=(self.cx_px + 0.5) * x - 0.5,
            cy_px=(self.cy_px + 0.5) * y - 0.5,
        )

    def projection(self) -> list[float]:
        return [float(value) for value in np.column_stack([self.matrix, np.zeros(3)]).flat]


class _Matrix(BaseModel):
    data: list[FiniteFloat]

    @model_validator(mode="before")
    @classmethod
    def _bare_or_in_rows(cls, given: object) -> object:
        data = given.get("data") if isinstance(given, dict) else given
        if isinstance(data, list) and all(isinstance(row, list) for row in data):
            data = [value for row in data for value in row]
        return {"data": data or []}


class _CameraFile(BaseModel):
    image_width: Side
    image_height: Side
    camera_matrix: _Matrix
    distortion_model: str = ""
    distortion_coefficients: _Matrix = _Matrix(data=[])
    focal_sigma: float | None = Field(None, ge=0, le=1)


def load_camera(path: Path) -> Camera:
    file = validated(_CameraFile, values := read_yaml(path), path)
    misnamed = [key for key in values if key.startswith("dist") and key not in _CameraFile.model_fields]
    if misnamed and not file.distortion_coefficients.data:
        raise InputError(path, f"has the key {misnamed[0][:40]}, where ROS has distortion_coefficients")
    camera = Camera.from_ros(
        (file.image_width, file.image_height),
        file.camera_matrix.data,
        file.distortion_model,
        file.distortion_coefficients.data,
        path,
    )
    return replace(camera, focal_sigma=file.focal_sigma)


def camera_yaml(camera: Camera) -> str:
    def matrix(rows: int, data: list[float]) -> dict[str, object]:
        return {"rows": rows, "cols": len(data) // rows, "data": data}

    model, coefficients = camera.ros_distortion()
    fields = {
        "image_width": camera.width_px,
        "image_height": camera.height_px,
        "camera_name": "camera",
        "camera_matrix": matrix(3, camera.matrix.ravel().tolist()),
        "distortion_model": model,
        "distortion_coefficients": matrix(1, coefficients),
        "rectification_matrix": matrix(3, np.eye(3).ravel().tolist()),
        "projection_matrix": matrix(3, camera.projection()),
    }
    if camera.focal_sigma is not None:
        fields["focal_sigma"] = camera.focal_sigma
    return yaml.safe_dump(fields, sort_keys=False, default_flow_style=None)


def save_camera(camera: Camera, path: Path) -> None:
    path.write_text(camera_yaml(camera), encoding="utf-8")
