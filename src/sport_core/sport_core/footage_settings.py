"""How to read footage and where its calibration comes from. Light enough for ``--help``."""

from pathlib import Path

from pydantic import Field

from sport_core.settings import Settings


class FootageSettings(Settings):
    """Also of the camera and player nodes."""

    camera: Path | None = Field(
        None, description="calibration, as ROS camera_info YAML; a bag may hold its own"
    )
    hfov_deg: float | None = Field(
        None, ge=5, le=160, description="horizontal field of view, in place of a calibration"
    )
    rescale_camera: bool = Field(False, description="the pictures are the calibrated ones, resized")
    fps: float | None = Field(None, ge=0.01, le=1000, description="frame rate of a folder of images")
    capture_fps: float | None = Field(
        None, ge=0.01, le=10_000, description="true frame rate of a video that plays slowed down or sped up"
    )
    topic: str | None = Field(None, description="image topic, where a bag holds several")
