"""A drafting rule is data: a preset, or a file of the same form."""

from pathlib import Path

from pydantic import Field

from sport_core.errors import InputError
from sport_core.settings import Settings, read_yaml, validated

PRESETS = Path(__file__).with_name("presets")


class Rule(Settings):
    name: str = Field(max_length=100, description="shown in reports")
    version: int = Field(1, ge=1, description="raise it when the rule's numbers change")
    zone_length_m: float = Field(gt=0, le=25, description="front edge to front edge")
    zone_width_m: float = Field(3.0, gt=0, le=10, description="centred on the leader")
    allowed_s: float = Field(gt=0, le=600, description="the longest stay that is not an offence")
    threshold: float = Field(0.5, ge=0.5, lt=1, description="the probability above which a call is made")


def load_rule(name: str) -> Rule:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    path = presets.get(name.lower(), Path(name))
    if not path.exists():
        raise InputError(name, f"no such rule file, and not one of {', '.join(presets)}")
    return validated(Rule, {"name": path.stem, **read_yaml(path)}, path)
