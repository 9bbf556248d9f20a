"""The parameters of the shared nodes. Importable without ROS, for the reference page."""

from pathlib import Path
from typing import Literal

from pydantic import Field, FilePath

from sport_core.settings import Settings


def listed(names: str) -> list[str]:
    """A launch file cannot pass an empty list, so lists are given by commas."""
    return [name.strip() for name in names.split(",") if name.strip()]


class LifeSettings(Settings):
    """Of every node."""

    exit_at_end: bool = Field(False, description="exit when the source has ended or a node could not start")
    params_file: FilePath | None = Field(
        None, description="set by the launch files, as ros2 launch only warns of a file that is missing"
    )


class PaceSettings(Settings):
    """Of the camera and the player, for a recording."""

    rate: float = Field(1.0, ge=0, le=1000, description="playback speed of a recording; 0 is unlimited")
    lockstep: bool = Field(False, description="wait for the last stage, so that no frame is dropped")
    answer_topic: str = Field("verdicts", description="where the last stage answers each frame")
    wait_for: str = Field("", description="nodes that must be listening before a recording starts, by commas")


class CameraSettings(Settings):
    """Of the camera node."""

    source: str = Field(description="a V4L2 device, a GStreamer pipeline, a video or a folder of images")
    frame_id: str = Field("camera_optical_frame", description="of the published headers")


class PlayerSettings(Settings):
    """Of the player node."""

    bag: Path = Field(description="the bag to play")
    also_play: str = Field("", description="recorded sport_msgs topics that are inputs, by commas")
    play_results: bool = Field(False, description="also play recorded sport_msgs and diagnostics")


class RecorderSettings(Settings):
    """Of the recorder node."""

    output_bag: Path | None = Field(None, description="a new folder; ride-DATE-TIME in bag_folder if absent")
    bag_folder: Path = Field(Path(), description="where the bags go that are not named")
    storage: Literal["mcap", "sqlite3"] = Field("mcap", description="mcap or sqlite3")
    record_topics: str = Field(description="topics to record, by commas")
    record_if_present: str = Field("", description="further topics, whose absence is no fault")
    repeat_topics: str = Field("", description="further topics that speak once; every file repeats them")
    split_mb: float = Field(500, ge=0.01, description="a new file is begun at this size")
    budget_gb: float | None = Field(
        None, gt=0, description="for the unnamed bags in bag_folder, whose oldest files go; none go if absent"
    )
    reserve_gb: float = Field(0.5, ge=0, description="recording stops when the disk has less room than this")
    keep_before_s: float = Field(240, ge=0, description="how far back a message on keep_recording protects")


class EncoderSettings(Settings):
    """Of the encoder node."""

    video_mbit_per_s: float = Field(8, ge=0.1, le=200, description="at most; 8 is 3.6 GB an hour")
    video_preset: Literal["ultrafast", "superfast", "veryfast", "faster"] = Field(
        "ultrafast", description="x264's, up to faster; a slower one gives a better picture"
    )


class InletSettings(Settings):
    """Of the nodes that take images."""

    image_transport: Literal["auto", "raw", "compressed"] = Field(
        "auto", description="raw or compressed; auto takes image_raw where both are offered"
    )
    max_latency_s: float = Field(1.5, ge=0.05, le=3, description="a frame that has waited longer is dropped")
