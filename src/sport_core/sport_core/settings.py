"""A setting is declared once; flags, ROS parameters and the reference page derive from it."""

import argparse
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from sport_core.errors import InputError
from sport_core.notation import AmbiguousError, Notation, unit_of

UNITS = {"_m_s": "m/s", "_m": "m", "_s": "s", "_deg": "deg", "_px": "px", "_hz": "Hz"}
UNITS |= {"_nm": "N m", "_kg_m2": "kg m2", "_n": "N", "_rpm": "rpm"}


class Settings(BaseModel):
    """Frozen, checked values. ``model_fields_set`` tells the given from the assumed."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        protected_namespaces=(),
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: object, info: ValidationInfo) -> object:
        """A choice in any case; a number with a decimal comma, or with its unit."""
        name = str(info.field_name)
        kind = cls.model_fields[name].annotation
        if not isinstance(value, str):
            return value
        if kind not in (float, float | None):
            return value.lower() if get_origin(kind) is Literal else value
        try:
            return value if math.isnan(number := Notation().number(value, unit_of(name))) else number
        except AmbiguousError as error:
            raise ValueError(f"'{value}' {error}") from None
        except ValueError:
            return value


S = TypeVar("S", bound=BaseModel)


def split_unit(name: str) -> tuple[str, str]:
    """``tilt_deg`` gives ``("tilt", "deg")``."""
    for suffix, unit in UNITS.items():
        if name.endswith(suffix):
            return name.removesuffix(suffix), unit
    return name, ""


def flag_of(name: str) -> str:
    return "--" + split_unit(name)[0].replace("_", "-")


def validated(kind: type[S], values: object, source: object) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(source, f"{place}: {cause}" if place else cause) from None


def read_yaml(path: Path) -> Mapping[str, Any]:
    from sport_core.yaml_files import read_guarded, with_our_keys  # slow to import

    values = with_our_keys(read_guarded(path), path)
    if not isinstance(values, dict):
        raise InputError(path, "expected YAML of the form 'key: value'")
    return values


def add_flags(parser: argparse.ArgumentParser, title: str, kind: type[Settings]) -> None:
    group = parser.add_argument_group(title)
    for name, field in kind.model_fields.items():
        options: dict[str, Any] = {"help": field.description, "action": "store_true"}
        if field.annotation is not bool:
            stem, unit = split_unit(name)
            default = "" if field.default is None else f" (default: {field.default})"
            options = {
                "help": f"{field.description}{default}",
                "metavar": (unit or stem).upper().replace(" ", "_"),
            }
        group.add_argument(flag_of(name), dest=name, default=argparse.SUPPRESS, **options)


def from_flags(kind: type[S], arguments: argparse.Namespace) -> S:
    given = {name: value for name, value in vars(arguments).items() if name in kind.model_fields}
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        if not first["loc"]:
            raise InputError("the flags", cause) from None
        flag = flag_of(str(first["loc"][0]))
        if first["type"] == "missing":
            raise InputError(flag, "is required") from None
        raise InputError(f"{flag} {first['input']}", cause) from None
