"""Everything that a user of the drafting pipeline can set. Light enough for ``--help``."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from sport_core.settings import Settings


class Mount(Settings):
    """Where the camera sits on the bike. A value that is left out is assumed and widens sigma."""

    camera_height_m: float = Field(0.9, ge=0.2, le=3, description="height of the lens above the road")
    tilt_deg: float = Field(0.0, ge=-45, le=45, description="tilt of the camera, positive downward")
    offset_m: float = Field(1.4, ge=0, le=5, description="from the leader's front edge to the camera")

    @property
    def assumed(self) -> list[str]:
        return [name for name in type(self).model_fields if name not in self.model_fields_set]

    def sigma(self, name: str) -> float:
        """A setting's standard error. A measured tilt is no better than the mount that holds it."""
        measured, assumed = _MOUNT_SIGMAS[name]
        return measured if name in self.model_fields_set else assumed


_MOUNT_SIGMAS = {"camera_height_m": (0.01, 0.15), "tilt_deg": (1.5, 5.0), "offset_m": (0.02, 0.15)}


class DetectorSettings(Settings):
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
    method: Literal["fused", "paper", "exact", "wheel"] = Field(
        "fused",
        description="fused; or the paper's verdict and its range by handlebars (paper, exact) or wheel",
    )


class RangingSettings(MethodSettings):
    handlebar_height_m: float = Field(
        0.97, ge=0.5, le=1.5, description="typical height of a follower's bicycle"
    )
    rider_height_m: float = Field(1.58, ge=1, le=2.2, description="typical height of a rider on the bicycle")


class VerdictSettings(Settings):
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
    evidence_folder: Path = Field(Path("evidence"), description="receives a folder for each call")
