"""The parameters of the shared nodes. Importable without ROS, for the reference page."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from sport_core.settings import Settings


class LifeSettings(Settings):
    exit_at_end: bool = Field(False, description="exit when the source has ended or a node could not start")


class PaceSettings(Settings):
    rate: float = Field(1.0, ge=0, le=1000, description="playback speed of a recording; 0 is unlimited")
    lockstep: bool = Field(False, description="wait for the last stage, so that no frame is dropped")
    answer_topic: str = Field("verdicts", description="where the last stage answers each frame")
    wait_for: str = Field("", description="nodes that must be listening before a recording starts, by commas")


class CameraSettings(Settings):
    source: str = Field(description="a V4L2 device, a GStreamer pipeline, a video or a folder of images")
    frame_id: str = Field("camera_optical_frame", description="of the published headers")


class PlayerSettings(Settings):
    bag: Path = Field(description="the bag to play")
    play_results: bool = Field(False, description="also play recorded sport_msgs and diagnostics")


class RecorderSettings(Settings):
    output_bag: Path | None = Field(None, description="a new folder; ride-DATE-TIME if absent")
    storage: Literal["mcap", "sqlite3"] = Field("mcap", description="mcap or sqlite3")
    record_topics: str = Field(description="topics to record, by commas")
    record_if_present: str = Field("", description="further topics, whose absence is no fault")


class InletSettings(Settings):
    image_transport: Literal["auto", "raw", "compressed"] = Field(
        "auto", description="raw or compressed; auto takes image_raw where both are offered"
    )
    max_latency_s: float = Field(1.5, ge=0.05, le=3, description="a frame that has waited longer is dropped")
