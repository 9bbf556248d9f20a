"""An active shape model of the arm. A shape is 24 landmarks, held as complex numbers x + iy.

They run up one side from the shoulder to the hand, and back down the other.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from armtrack_ros.foreground import Singles, sampled
from sport_core.camera import Floats
from sport_core.settings import Settings, read_yaml, validated

Shape = NDArray[np.complex128]

LANDMARKS = 24
JOINT_PAIRS = np.array([[0, 23], [5, 18], [10, 13]])
"""Shoulder, elbow and wrist each lie midway between two landmarks."""
SHIPPED = Path(__file__).with_name("arm_shape.json")
ARM_PX = 80
"""Profiles are learnt, and searched for, on arms of about this length."""
PROFILE_PX, SEARCH_PX = np.arange(-2, 3), np.linspace(-7, 7, 15)
KEPT_VARIANCE, MOST_SIGMAS, ROUNDS = 0.999, 3, 8

Row = Annotated[list[float], Field(min_length=2 * LANDMARKS, max_length=2 * LANDMARKS)]
Profile = Annotated[list[float], Field(min_length=len(PROFILE_PX), max_length=len(PROFILE_PX))]


def as_points(shape: Shape) -> Floats:
    return np.stack([shape.real, shape.imag], axis=-1)


def joints_of(shape: Shape) -> Floats:
    return as_points(shape[JOINT_PAIRS].mean(axis=1))


def _vector(shapes: Shape) -> Floats:
    return np.concatenate([shapes.real, shapes.imag], axis=-1)


def _shape(vectors: Floats) -> Shape:
    return np.asarray(vectors[..., :LANDMARKS] + 1j * vectors[..., LANDMARKS:])


def _outward(shape: Shape) -> Shape:
    along = np.gradient(shape)
    return np.asarray(-1j * along / (abs(along) + 1e-9))


def _profiles(mask: Singles, shape: Shape, offsets_px: Floats) -> Floats:
    steps = offsets_px[:, None] + PROFILE_PX
    return sampled(mask, as_points(shape[:, None, None] + _outward(shape)[:, None, None] * steps))


def _standard(shape: Shape) -> Shape:
    """Clockwise in the picture, with the shoulder at 0 and the wrist at 1."""
    clockwise = (shape.conj() * np.roll(shape, -1)).imag.sum() > 0
    shoulder, _, wrist = shape[JOINT_PAIRS].mean(axis=1)
    return np.asarray((shape[:: 1 if clockwise else -1] - shoulder) / (wrist - shoulder))


class ShapeModel(Settings):
    format_version: Literal[1] = 1
    mean: Row
    modes: list[Row] = Field(min_length=1)
    """Eigenvectors, each as long as the standard deviation along it."""
    profile: Profile
    profile_precision: list[Profile] = Field(min_length=len(PROFILE_PX), max_length=len(PROFILE_PX))

    @classmethod
    def load(cls, path: Path) -> "ShapeModel":
        return validated(cls, read_yaml(path), path)

    @classmethod
    def train(cls, contours: Sequence[Shape]) -> "ShapeModel":
        """Each contour also counts mirrored, so that the model serves either arm and either direction."""
        shapes = np.array([_standard(shape) for contour in contours for shape in (contour, contour.conj())])
        vectors = _vector(shapes)
        variances, directions = np.linalg.eigh(np.cov(vectors.T))
        variances, directions = variances[::-1].clip(1e-12), directions.T[::-1]
        kept = np.searchsorted(np.cumsum(variances), KEPT_VARIANCE * variances.sum()) + 1
        profiles = []
        for shape in shapes[:400] * ARM_PX + ARM_PX * (0.5 + 1j):
            mask = np.zeros((2 * ARM_PX,) * 2, np.float32)
            cv2.fillPoly(mask, [as_points(shape).round().astype(np.int32)], 1)
            profiles += list(_profiles(mask, shape, np.zeros(1))[:, 0])
        precision = np.linalg.inv(np.cov(np.transpose(profiles)) + 0.05 * np.eye(len(PROFILE_PX)))
        return cls(
            mean=vectors.mean(axis=0).round(4).tolist(),
            modes=(directions * np.sqrt(variances)[:, None])[:kept].round(4).tolist(),
            profile=np.mean(profiles, axis=0).round(4).tolist(),
            profile_precision=precision.round(4).tolist(),
        )

    def fit(self, mask: Singles, shoulder: complex, tip: complex) -> Shape:
        """The shape nearest to the mask's edges, from a first guess of its two ends."""
        mean, modes = _shape(np.array(self.mean)), _shape(np.array(self.modes))
        scale = (tip - shoulder) / mean.real.max()
        shape = shoulder + scale * mean
        for _ in range(ROUNDS):
            misfit = _profiles(mask, shape, SEARCH_PX) - self.profile
            distances = np.einsum("lsi,ij,lsj->ls", misfit, np.array(self.profile_precision), misfit)
            best = (distances + 0.02 * SEARCH_PX**2).argmin(axis=1)
            targets = shape + _outward(shape) * SEARCH_PX[best]
            weights = np.tile(0.05 + (distances.min(axis=1) < 8), 2)
            # Place, turn, size and the modes at once; the last rows keep the modes likely.
            design = _vector(
                np.vstack([np.outer([1, 1j], np.ones(LANDMARKS)), mean, 1j * mean, scale * modes])
            )
            rows = np.vstack([design.T * weights[:, None], np.eye(len(design))[4:]])
            found = np.linalg.lstsq(rows, np.pad(_vector(targets) * weights, (0, len(modes))), rcond=None)[0]
            scale = complex(*found[2:4])
            shape = complex(*found[:2]) + scale * (mean + found[4:].clip(-MOST_SIGMAS, MOST_SIGMAS) @ modes)
        return np.asarray(shape)
