"""What a user may choose. Light enough for ``--help``."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, create_model

from sport_core.footage_settings import FootageSettings
from sport_core.settings import Settings


class TrackerSettings(Settings):
    arm: Literal["auto", "left", "right"] = Field("auto", description="the throwing arm: left, right or auto")
    model: str = Field("yolo11n-pose", description="an ultralytics pose model: its name, a .pt or an .onnx")
    method: Literal["default", "paper"] = Field("default", description="default or paper")
    cascade: Path | None = Field(None, description="paper: an OpenCV cascade that finds heads")
    shape_model: Path | None = Field(
        None, description="paper: from armtrack train, in place of the shipped one"
    )
    ball: Literal["red", "yellow", "white", "volleyball"] = Field(
        "red", description="paper: red, yellow, white or volleyball"
    )


class AthleteSettings(Settings):
    height_m: float | None = Field(
        None, ge=0.8, le=2.5, description="the athlete's height, which turns pixels into metres"
    )


_CLOCK: dict[str, Any] = {
    name: (field.annotation, field)
    for name, field in FootageSettings.model_fields.items()
    if name in ("fps", "capture_fps", "topic")
}
ClipSettings = create_model("ClipSettings", __base__=Settings, **_CLOCK)
"""How to read footage, without the calibration that arms do not need."""
