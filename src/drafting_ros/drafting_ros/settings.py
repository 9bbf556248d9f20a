"""Everything that a user of the drafting pipeline can set. Light enough for ``--help``."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, PrivateAttr, model_validator

from sport_core.settings import Settings, read_yaml, validated

Method = Literal["fused", "paper", "exact", "wheel"]
METHODS: tuple[Method, ...] = get_args(Method)


class ErrorModel(Settings):
    """What a comparison with a better sensor has shown of one method."""

    scale: float = Field(1, ge=0.5, le=2, description="multiplies the range")
    shared_factor: float = Field(1, ge=0.1, le=100, description="multiplies the error that samples share")
    own_factor: float = Field(1, ge=0.1, le=100, description="multiplies each sample's own error")


class MountFile(Settings):
    """The keys of a mount file."""

    format_version: Literal[1] = Field(1, description="of this file")
    camera_height_m: float | None = Field(None, ge=0.2, le=3, description="as the flag")
    camera_height_sigma_m: float = Field(0, ge=0, le=3, description="its standard error")
    tilt_deg: float | None = Field(None, ge=-45, le=45, description="as the flag")
    tilt_sigma_deg: float = Field(0, ge=0, le=45, description="its standard error")
    offset_m: float | None = Field(None, ge=0, le=5, description="as the flag")
    errors: dict[Method, ErrorModel] = Field({}, description="an error model for each method")


def save_mount(mount: MountFile, path: Path) -> None:
    import yaml

    path.write_text(yaml.safe_dump(mount.model_dump(exclude_none=True), sort_keys=False), encoding="utf-8")


class Mount(Settings):
    """Where the camera sits on the bike. A value that is left out is assumed and widens sigma."""

    camera_height_m: float = Field(0.9, ge=0.2, le=3, description="height of the lens above the road")
    tilt_deg: float = Field(0.0, ge=-45, le=45, description="tilt of the camera, positive downward")
    offset_m: float = Field(1.4, ge=0, le=5, description="from the leader's front edge to the camera")
    mount: Path | None = Field(
        None,
        exclude=True,
        description="a file from calibrate or validate, for whichever of these is not given",
    )
    _file: MountFile | None = PrivateAttr(None)

    @model_validator(mode="wrap")
    @classmethod
    def _with_its_file(cls, values: Any, build: Callable[[Any], "Mount"]) -> "Mount":
        mount = build(values)
        if mount.mount and not mount._file:
            file = validated(MountFile, read_yaml(mount.mount), mount.mount)
            mount = build(file.model_dump(include=set(_MOUNT_SIGMAS), exclude_none=True) | values)
            mount._file = file
        return mount

    @property
    def assumed(self) -> list[str]:
        return [name for name in _MOUNT_SIGMAS if name not in self.model_fields_set]

    @property
    def known(self) -> MountFile:
        """The file, with the given values in place of its own."""
        file = self._file or MountFile()
        given = {name: getattr(self, name) for name in _MOUNT_SIGMAS if name not in self.assumed}
        replaced = {_FITTED_SIGMAS[n]: 0 for n in _FITTED_SIGMAS if given.get(n) != getattr(file, n)}
        return file.model_copy(update=given | replaced)

    def sigma(self, name: str) -> float:
        """A setting's standard error. A measured tilt is no better than the mount that holds it."""
        measured, assumed = _MOUNT_SIGMAS[name]
        fitted = getattr(self.known, _FITTED_SIGMAS[name]) if self.mount and name in _FITTED_SIGMAS else 0
        return math.hypot(measured, fitted) if name in self.model_fields_set else assumed

    def without_errors(self) -> "Mount":
        mount = self.model_copy()
        mount._file = self._file and self._file.model_copy(update={"errors": {}})
        return mount

    def errors(self, method: Method) -> ErrorModel:
        return self.known.errors.get(method, ErrorModel())


_MOUNT_SIGMAS = {"camera_height_m": (0.01, 0.15), "tilt_deg": (1.5, 5.0), "offset_m": (0.02, 0.15)}
_FITTED_SIGMAS = {"camera_height_m": "camera_height_sigma_m", "tilt_deg": "tilt_sigma_deg"}


class DetectorSettings(Settings):
    """Also of the detector node."""

    model: str = Field(
        "detr", description="detr, a DETR hub name or folder, an ultralytics name, .pt or .onnx, or auto"
    )
    runtime: Literal["auto", "tensorrt", "cuda", "openvino", "onnxruntime"] = Field(
        "auto", description="tensorrt, cuda, openvino or onnxruntime; auto takes the first that is present"
    )
    threads: int = Field(0, ge=0, le=256, description="CPU threads for the network; 0 is one for each core")
    search_effort: float = Field(
        1.0, ge=0.1, le=20, description="scales how many crops are searched in each second of footage"
    )


class MethodSettings(Settings):
    """Of the distance and probability nodes."""

    method: Method = Field(
        "fused",
        description="fused; or the paper's verdict and its range by handlebars (paper, exact) or wheel",
    )


class RangingSettings(MethodSettings):
    """Also of the distance node."""

    handlebar_height_m: float = Field(
        0.97, ge=0.5, le=1.5, description="typical height of a follower's bicycle"
    )
    rider_height_m: float = Field(1.58, ge=1, le=2.2, description="typical height of a rider on the bicycle")


class VerdictSettings(Settings):
    """Also of the probability node."""

    rule: str = Field("12m25s", description="10m20s, 12m25s, 12m25s-all, 20m45s, or a rule file")
    sample_period_s: float = Field(
        1.0, ge=0.1, le=4, description="time between the samples of the paper's verdict"
    )

    def paper_period_s(self, method: str) -> float | None:
        return None if method == "fused" else self.sample_period_s


class SensorSettings(Settings):
    method: Literal["fused", "paper"] = Field("fused", description="fused, or the paper's verdict")
    scale_sigma: float = Field(
        0.04, ge=0, le=0.5, description="the relative error that all of one rider's ranges share"
    )
    offset_m: float = Field(1.4, ge=0, le=5, description="the part of each distance that is not range")


class SimulationSettings(Settings):
    riders: int = Field(1000, ge=1, le=20_000, description="at each distance")
    hours: float = Field(5, ge=0.01, le=24, description="for which a rider who is not called rides on")
    fps: int = Field(30, ge=2, le=120, description="samples a second for the default verdict")
    scale_sigma: float = Field(0.04, ge=0, le=0.5, description="the shared error that it is told of")
    seed: int = Field(0, ge=0, description="draws the errors")


class EvidenceSettings(Settings):
    """Of the witness node."""

    evidence_folder: Path = Field(Path("evidence"), description="receives a folder for each call")


class TrainingSettings(Settings):
    base: str = Field("yolo11n", description="the ultralytics model to start from: a name or a .pt file")
    epochs: int = Field(30, ge=1, le=1000, description="passes over the training crops")
    frozen_layers: int = Field(0, ge=0, le=22, description="first layers left as they are, which saves time")
    label_period_s: float = Field(
        1.0, ge=0.05, le=600, description="between the frames that the model labels"
    )
    seed: int = Field(0, ge=0, le=2**31, description="draws the crops and their order")


class BoardSettings(Settings):
    board: str = Field(
        "9x6",
        pattern=r"^([3-9]|[1-9]\d)[xX]([3-9]|[1-9]\d)$",
        description="inner corners of a chessboard; of a ChArUco board, those or its squares",
    )
    lens: Literal["auto", "plumb_bob", "rational_polynomial", "equidistant"] = Field(
        "auto", description="plumb_bob, rational_polynomial or equidistant; auto picks the first or the last"
    )

    @property
    def size(self) -> tuple[int, int]:
        across, down = self.board.lower().split("x")
        return int(across), int(down)


class LidarSettings(Settings):
    """Also of the lidar node."""

    lidar_place: Literal["beside", "leader"] = Field(
        "beside", description="beside, on a rig that rides next to both bikes; or leader, on the leading bike"
    )
    lidar_yaw_deg: float = Field(
        0, ge=-180, le=180, description="of its x axis, to the left of the way ahead"
    )
    lidar_offset_m: float = Field(
        1.4, ge=0, le=5, description="on the leader: from the front edge to the LiDAR"
    )
    lidar_topic: str | None = Field(
        None, description="PointCloud2 or VelodyneScan topic, where a bag has several"
    )


class ValidationSettings(Settings):
    clock_offset_s: float | None = Field(
        None, description="by which the first scan is later than the first frame; found if absent"
    )


class RaceSettings(Settings):
    roster: Path | None = Field(
        None, description="each recording's athlete and camera; DIR/roster.csv if absent"
    )
    workers: int = Field(0, ge=0, le=1024, description="local processes; 0 is one for each core")
    scheduler: str | None = Field(
        None, description="address of a Dask scheduler, whose workers share the disk"
    )
    timezone: str | None = Field(
        None, description="of the race, as Europe/Brussels; this machine's if absent"
    )
