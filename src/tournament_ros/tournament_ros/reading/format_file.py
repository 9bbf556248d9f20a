"""What a format file may say."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from sport_core.errors import InputError
from sport_core.settings import Settings, validated
from sport_core.yaml_files import read_guarded, with_our_keys

MOST_BYTES = 100_000
SHIPPED = Path(__file__).parents[1] / "formats"
MOST_TEAMS = 256
RANGE = re.compile(r"(\d{1,18})\s*(?:-|\.\.)\s*(\d{1,18})")


def _written_out(entrants: object) -> object:
    """``1-3`` is the seeds 1, 2 and 3."""
    listed = [entrants] if isinstance(entrants, str) else entrants
    if not isinstance(listed, list):
        return entrants
    words: list[object] = []
    for word in listed:
        span = RANGE.fullmatch(word) if isinstance(word, str) else None
        words += map(str, range(int(span[1]), int(span[2]) + 1)[: 2 * MOST_TEAMS]) if span else [word]
        if len(words) > MOST_TEAMS:
            raise ValueError(f"more than {MOST_TEAMS} teams")
    return words


Name = Annotated[str, Field(min_length=1, max_length=100)]
Entrants = Annotated[tuple[Name, ...], BeforeValidator(_written_out)]
Kind = Literal[
    "round-robin",
    "knockout",
    "double-elimination",
    "modified-double-elimination",
    "double-elimination-without-final",
]


class StageFile(Settings):
    name: Name
    play: Kind
    groups: dict[Name, Entrants] = Field(min_length=1, max_length=MOST_TEAMS // 2)
    order: Literal["listed", "seeded"] | None = None
    draw: Literal["none", "within-groups", "open"] = "none"
    pots: tuple[Entrants, ...] = Field((), max_length=MOST_TEAMS // 2)
    best_of: int = Field(1, ge=1, le=15)
    final_best_of: int | None = Field(None, ge=1, le=15)
    third_place: bool = False
    legs: int = Field(1, ge=1, le=12)
    tiebreak: Literal["head-to-head", "lot"] = "head-to-head"

    @model_validator(mode="before")
    @classmethod
    def _teams_are_one_group(cls, stage: object) -> object:
        if not isinstance(stage, dict):
            return stage
        if ("teams" in stage) == ("groups" in stage):
            raise ValueError("needs either teams, a list, or groups, a list for each name")
        groups = stage["groups"] if "groups" in stage else {str(stage.get("name")): stage["teams"]}
        bare_ranges = isinstance(groups, dict) and all(isinstance(each, str) for each in groups.values())
        rest = {key: value for key, value in stage.items() if key != "teams"}
        return {"order": "seeded" if bare_ranges else None, **rest, "groups": groups}

    @field_validator("best_of", "final_best_of")
    @classmethod
    def _odd(cls, games: int) -> int:
        if games % 2 == 0:
            raise ValueError("a series needs an odd number of games")
        return games

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> "StageFile":
        idle = {"legs", "tiebreak"} if self.play != "round-robin" else {"best_of", "final_best_of"}
        idle |= {"third_place"} if self.play != "knockout" else set()
        if given := sorted(idle & self.model_fields_set):
            raise ValueError(f"{given[0]} does not apply to a {self.play}")
        if self.pots and self.draw != "none":
            raise ValueError("has both pots and a draw; pots are a draw of their own")
        return self


class FormatFile(Settings):
    name: Name
    stages: tuple[StageFile, ...] = Field(min_length=1, max_length=32)
    winner: Name | None = None


def format_path(name: str | Path) -> Path:
    """A file, or the name of a shipped format."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
    path = Path(name)
    if not path.is_file() and str(name).lower().removesuffix(".yaml") in shipped:
        return shipped[str(name).lower().removesuffix(".yaml")]
    if not path.exists():
        raise InputError(name, f"no such format file, and not one of {', '.join(shipped)}")
    return path


def read_format_file(path: Path) -> FormatFile:
    values = with_our_keys(read_guarded(path, MOST_BYTES, as_text=True), path, nested=False)
    if not isinstance(values, dict) or not isinstance(values.get("stages"), list):
        raise InputError(path, "expected a format, with a list under 'stages'")
    stages = []
    for number, stage in enumerate(values["stages"], 1):
        named = (
            {"name": f"Stage {number}", **with_our_keys(stage, path, nested=False)}
            if isinstance(stage, dict)
            else {}
        )
        stages.append(validated(StageFile, named, f"{path}: stage '{named.get('name', number)!s:.40}'"))
    return validated(FormatFile, {"name": path.stem[:100], **values, "stages": stages}, path)
