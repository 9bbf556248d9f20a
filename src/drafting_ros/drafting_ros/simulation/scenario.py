"""The script of a rendered ride."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from sport_core.boxes import Box
from sport_core.camera import Camera
from sport_core.settings import Settings, read_yaml, validated

DEMO_SCENARIO = Path(__file__).with_name("demo.yaml")

Kind = Literal["cyclist", "runner", "spectator", "parked_bicycle", "motorbike"]
Stretch = tuple[float, float, float]

TIGHTEST_RADIUS_M = 20


class Actor(Settings):
    """One of a scenario's actors."""

    kind: Kind = Field("cyclist", description="cyclist, runner, spectator, parked_bicycle or motorbike")
    path: list[tuple[float, float, float]] = Field(
        min_length=1,
        max_length=10_000,
        description="rows of [time_s, distance_m, lateral_m], joined by straight lines",
    )
    stature_m: float | None = Field(None, ge=1.3, le=2.2, description="body height; drawn if absent")
    torso_deg: float | None = Field(
        None, ge=5, le=80, description="torso above the horizontal, 12 is a tuck; drawn if absent"
    )
    postures: list[tuple[float, float]] = Field(
        [], max_length=10_000, description="rows of [time_s, torso_deg], for one who sits up or tucks down"
    )

    @field_validator("path", "postures")
    @classmethod
    def _in_order(cls, rows: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
        if np.any(np.diff([row[0] for row in rows]) <= 0):
            raise ValueError("times must increase")
        return rows

    def place_m(self, time_s: float) -> tuple[float, float]:
        """Distance from the leader's front edge, and lateral position."""
        times, distances, laterals = zip(*self.path, strict=True)
        return float(np.interp(time_s, times, distances)), float(np.interp(time_s, times, laterals))


class Lidar(Settings):
    """A scenario's lidar."""

    place: Literal["beside", "leader"] = Field(
        "beside", description="on a cargo bike beside, or on the leader"
    )
    height_m: float = Field(1.0, ge=0.3, le=3, description="above the road")
    lateral_m: float = Field(-3, ge=-10, le=10, description="of the cargo bike, which keeps between the two")
    late_s: float = Field(
        0, ge=-60, le=60, description="by which it starts after the camera, on a clock of its own"
    )


class Scenario(Settings):
    """The keys of a scenario file."""

    seed: int = Field(0, ge=0, description="draws the riders, the scenery and the disturbances")
    duration_s: float = Field(30, gt=0, le=21_600, description="length of the ride")
    rate_hz: float = Field(30, ge=1, le=240, description="frames a second")
    width_px: int = Field(1280, ge=160, le=4096, multiple_of=2, description="picture width")
    height_px: int = Field(720, ge=120, le=4096, multiple_of=2, description="picture height")
    hfov_deg: float = Field(80, ge=20, le=130, description="field of view before distortion")
    lens: Literal["plumb_bob", "equidistant"] = Field("plumb_bob", description="distortion model")
    distortion: list[float] = Field([-0.08, 0.01, 0, 0], description="the model's coefficients")
    camera_height_m: float = Field(0.9, ge=0.2, le=3, description="lens above the road")
    tilt_deg: float = Field(3, ge=-30, le=30, description="tilt at the start, positive downward")
    tilt_error_deg: float = Field(0, ge=-10, le=10, description="by which the tilt was mismeasured")
    yaw_deg: float = Field(
        0, ge=-20, le=20, description="of the mount; turns the road to the picture's right"
    )
    roll_deg: float = Field(0, ge=-20, le=20, description="of the mount; lowers the picture's right side")
    offset_m: float = Field(1.4, ge=0, le=5, description="leader's front edge to the camera")
    speed_m_s: float = Field(10, ge=0, le=30, description="the leader's speed")
    vibration_deg: float = Field(0.15, ge=0, le=2, description="standard deviation of the shake")
    tilt_drift_deg: float = Field(1, ge=-10, le=10, description="how far the mount slips in all")
    knocks: list[tuple[float, float]] = Field(
        [], max_length=100, description="rows of [time_s, tilt_deg] by which the mount slips at once"
    )
    stabilised: bool = Field(False, description="the shake reaches the IMU and not the picture")
    bends: list[Stretch] = Field(
        [], max_length=1000, description="rows of [start_s, end_s, radius_m]; positive to the picture's right"
    )
    crests: list[Stretch] = Field(
        [], max_length=1000, description="rows of [start_s, end_s, radius_m]; a negative radius is a dip"
    )
    blur_px: float = Field(0.6, ge=0, le=5, description="standard deviation of the lens blur")
    light_change: float = Field(0.3, ge=0, le=0.9, description="share of the light lost in shade")
    sun_deg: tuple[float, Annotated[float, Field(ge=5, le=90)]] | None = Field(
        None, description="[azimuth, elevation], for hard shadows; azimuth 0 is behind the followers"
    )
    bits_per_pixel: float = Field(0.16, gt=0, le=4, description="of the video; 0.16 is 10 Mbit/s at 1080p30")
    actors: list[Actor] = Field([], max_length=100, description="who is on the road")
    lidar: Lidar | None = Field(None, description="a VLP-16, whose scans go to the bag named lidar")

    @field_validator("bends", "crests")
    @classmethod
    def _rideable(cls, stretches: list[Stretch]) -> list[Stretch]:
        if any(
            end_s <= start_s or abs(radius_m) < TIGHTEST_RADIUS_M for start_s, end_s, radius_m in stretches
        ):
            raise ValueError(f"each must end after it starts, with a radius of {TIGHTEST_RADIUS_M} m or more")
        return stretches

    @property
    def frame_count(self) -> int:
        return max(1, round(self.duration_s * self.rate_hz))

    def camera(self) -> Camera:
        ideal = Camera.from_hfov(self.width_px, self.height_px, self.hfov_deg)
        k = ideal.matrix.ravel().tolist()
        return Camera.from_ros(ideal.size, k, self.lens, self.distortion, "the scenario's lens")


@dataclass(frozen=True)
class Truth:
    """`visible` is the share of the figure that is neither hidden nor outside the picture."""

    actor: int
    kind: str
    range_m: float
    lateral_m: float
    distance_m: float
    visible: float
    box: Box


def load_scenario(path: Path) -> Scenario:
    return validated(Scenario, read_yaml(path), path)
