"""Every setting of the suite. Light enough for ``--help``."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from sport_core.settings import Settings


class ReconstructionSettings(Settings):
    motion: Literal["ballistic", "free"] = Field(
        "ballistic", description="ballistic for a ball in flight; free for anything that moves smoothly"
    )
    method: Literal["default", "paper"] = Field("default", description="default or paper")
    max_offset_s: float = Field(
        600, ge=0.1, le=7200, description="how far apart the cameras may have first seen the ball"
    )
    max_gap_s: float = Field(0.5, ge=0.05, le=2, description="the longest occlusion that is bridged")
    reach_m: float = Field(
        2.0,
        ge=0.8,
        le=200,
        description="a ball that stays farther beside the table's middle is another table's",
    )


class FrameSettings(Settings):
    marks: Path | None = Field(
        None,
        description="table of view, x_px, y_px: the table's four corners, or the two ends of a known length",
    )
    length_m: float | None = Field(None, gt=0, le=1e4, description="between the two marks of each view")
    positions: Path | None = Field(None, description="table of x_m, y_m, z_m: each camera's place, in order")
    calibration: Path | None = Field(
        None, description="calibration.json of an earlier result, for cameras that have not moved"
    )


class ViewSettings(Settings):
    capture_fps: float | None = Field(
        None, ge=0.01, le=10_000, description="true frame rate of videos that play slowed down"
    )
    fps: float | None = Field(None, ge=0.01, le=1000, description="frame rate of folders of images")
    rescale_camera: bool = Field(False, description="the pictures are the calibrated ones, resized")


class MarkingSettings(Settings):
    at_s: float = Field(3, ge=0, le=3600, description="when in each recording the picture is taken")


class ReconstructorSettings(Settings):
    cameras: str = Field(
        "cam1,cam2", description="the cameras' namespaces, by commas; the first keeps the time"
    )
    save_calibration: Path | None = Field(None, description="a new file that receives the calibration")
