"""A drafting rule is data: a preset, or a file of the same form."""

from pathlib import Path
from typing import Final, Literal

from pydantic import Field, field_validator, model_validator

from sport_core.errors import InputError
from sport_core.settings import Settings, read_yaml, validated
from sport_core.text import column_name

PRESETS = Path(__file__).with_name("presets")
STAYING: Final = "staying"
DROP_BACK: Final = "drop_back"
BACKING_OUT: Final = "backing_out"


class ExemptTime(Settings):
    """One of a rule's exempt_times."""

    name: str = Field("exempt time", min_length=1, max_length=100, description="shown in reports")
    start_s: float = Field(description="from the first frame")
    end_s: float = Field(description="from the first frame")

    @model_validator(mode="after")
    def _in_order(self) -> "ExemptTime":
        if self.end_s <= self.start_s:
            raise ValueError("it must end after it starts")
        return self


class ExemptPlace(Settings):
    """One of a rule's exempt_places."""

    name: str = Field("exempt place", min_length=1, max_length=100, description="shown in reports")
    latitude_deg: float = Field(ge=-90, le=90, description="of its middle")
    longitude_deg: float = Field(ge=-180, le=180, description="of its middle")
    radius_m: float = Field(gt=0, le=50_000, description="within which nobody is judged")


class Rule(Settings):
    """The keys of a rule file."""

    name: str = Field(max_length=100, description="shown in reports")
    version: int = Field(1, ge=1, le=10**9, description="raise it when the rule's numbers change")
    zone_length_m: float = Field(gt=0, le=25, description="front edge to front edge")
    zone_width_m: float = Field(3.0, gt=0, le=10, description="centred on the leader's line")
    allowed_s: float = Field(gt=0, le=600, description="the longest stay that is not an offence")
    drop_back_s: float | None = Field(
        None, gt=0, le=600, description="for an overtaken rider to leave the zone; allowed_s if absent"
    )
    offences: tuple[Literal["staying", "drop_back", "backing_out"], ...] = Field(
        (STAYING,), min_length=1, description="which of staying, drop_back and backing_out are called"
    )
    threshold: float = Field(0.96, ge=0.5, lt=1, description="the probability above which a call is made")
    distance_margin_m: float = Field(0, ge=0, le=5, description="a call needs the rider this far inside")
    time_margin_s: float = Field(0, ge=0, le=60, description="a call needs the rider this far over time")
    minimum_speed_m_s: float = Field(4.0, ge=0, le=30, description="below it nobody is judged")
    exempt_times: tuple[ExemptTime, ...] = Field((), max_length=200, description="when nobody is judged")
    exempt_places: tuple[ExemptPlace, ...] = Field((), max_length=200, description="where nobody is judged")

    @field_validator("offences", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        words = given.split(",") if isinstance(given, str) else given
        return [column_name(str(word)) for word in words] if isinstance(words, list) else given

    @model_validator(mode="after")
    def _margin_leaves_a_zone(self) -> "Rule":
        if self.distance_margin_m >= self.zone_length_m:
            raise ValueError("distance_margin_m leaves no zone")
        return self


def load_rule(name: str) -> Rule:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    path = presets.get(name.lower(), Path(name))
    if not path.exists():
        raise InputError(name, f"no such rule file, and not one of {', '.join(presets)}")
    return validated(Rule, {"name": path.stem[:100], **read_yaml(path)}, path)
