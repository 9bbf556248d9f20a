"""The pedal suite's settings. Light enough for ``--help``."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from sport_core.settings import Settings

Side = Literal["left", "right"]


class Gearing(Settings):
    gear: float = Field(ge=0.2, le=50, description="turns of the flywheel for one of the crank, as 50/13")
    crank_inertia_kg_m2: float = Field(0.02, ge=0, le=10, description="of cranks, pedals and chainrings")

    @field_validator("gear", mode="before")
    @classmethod
    def _from_teeth(cls, value: object) -> object:
        teeth = re.fullmatch(r"\s*(\d+)\s*[/:xX]\s*([1-9]\d*)\s*", str(value))
        return int(teeth[1]) / int(teeth[2]) if teeth else value


class Bike(Gearing):
    flywheel_inertia_kg_m2: float = Field(gt=0, le=100, description="the verb inertia measures it")
    crank_length_m: float = Field(0.1725, ge=0.08, le=0.25, description="from axle to pedal")
    crank_flex_mm_kn: float | None = Field(
        None,
        ge=0,
        le=20,
        description="how far the pedal yields along its path; if absent, 0 with a wider band",
    )
    fixed_gear: bool = Field(False, description="no gear was changed, so a leap in cadence is the rider's")

    @property
    def inertia_kg_m2(self) -> float:
        """Of all that turns, as the crank feels it: the paper's K."""
        return self.crank_inertia_kg_m2 + self.gear**2 * self.flywheel_inertia_kg_m2


class BrakeSettings(Settings):
    brake_torque_nm: float | None = Field(
        None, gt=0, le=500, description="at the crank; if absent, from a log or the ergometer's readings"
    )


class BrakeLogSettings(Settings):
    brake_log: Path | None = Field(
        None, description="a FIT file, a bag, or a table of time_s and brake_torque_nm, force_n or power_w"
    )
    brake_offset_s: float = Field(0, description="the log's time at the recording's time 0")


class MethodSettings(Settings):
    side: Side | None = Field(
        None, description="the filmed leg, left or right; if absent, the one that forward pedalling shows"
    )
    method: Literal["harmonic", "paper"] = Field("harmonic", description="harmonic or paper")
    row_time_s: float | None = Field(
        None, ge=-1e-3, le=1e-3, description="a rolling shutter's delay from row to row; fitted if absent"
    )


class PaperSettings(Settings):
    window: int = Field(121, ge=5, le=401, description="Savitzky-Golay window, in samples at 200 Hz")
    degree: int = Field(2, ge=2, le=4, description="Savitzky-Golay degree")
    correction: Literal["none", "least-error", "eccentricity"] = Field(
        "least-error", description="of the markers' position: none, least-error or eccentricity"
    )
    eccentricity: float = Field(0.25, ge=0, le=0.6, description="what that correction prescribes")

    @field_validator("window")
    @classmethod
    def _odd(cls, window: int) -> int:
        if window % 2 == 0:
            raise ValueError("must be odd")
        return window


class MocapSettings(Settings):
    pedal_markers: str = Field("", description="one or two names, by commas; if absent, the most circular")
    frame_markers: str = Field("", description="names by commas, or none; if absent, found by name")
    up: Literal["x", "y", "z"] | None = Field(None, description="the vertical axis; y in TRC and z in C3D")


class ReferenceSettings(Settings):
    reference: Path | None = Field(None, description="measured torque to score against: time_s, torque_nm")
    reference_offset_s: float | None = Field(
        None, description="the reference's time at the recording's time 0; found if absent"
    )
