"""YAML in which no key is repeated, and size, nesting and aliases are bounded."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from sport_core.errors import InputError

MOST_DEPTH = 10
BYTES_PER_VALUE = 5


class _TextLoader(yaml.SafeLoader):
    """Plain YAML would read the group NO as false, and the places 1.1 and 1.10 as one number."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return super().resolve(kind, value, (value == "<<", False))


@dataclass
class _Open:
    anchor: str | None
    values_before: int
    keys: set[str] | None
    children: int = 0


def _line(mark: Any) -> str:
    return f"line {mark.line + 1}: " if mark else ""


def _check(data: bytes, path: Path, most_values: int) -> None:
    """Reads events only, so that nothing is built from a file that aliases would blow up."""
    stack: list[_Open] = []
    sizes: dict[str | None, int] = {}
    values = 0
    for event in yaml.parse(data, _TextLoader):
        line = _line(event.start_mark)
        if isinstance(event, yaml.CollectionEndEvent):
            closed = stack.pop()
            sizes[closed.anchor] = values - closed.values_before
        if not isinstance(event, yaml.NodeEvent):
            continue
        if getattr(event, "tag", None):
            raise InputError(path, f"{line}YAML tags are not taken")
        if stack:
            parent = stack[-1]
            if parent.keys is not None and parent.children % 2 == 0 and isinstance(event, yaml.ScalarEvent):
                if event.value in parent.keys:
                    raise InputError(path, f"{line}'{event.value[:40]}' is listed twice")
                parent.keys.add(event.value)
            parent.children += 1
        if isinstance(event, yaml.CollectionStartEvent):
            keys: set[str] | None = set() if isinstance(event, yaml.MappingStartEvent) else None
            stack.append(_Open(event.anchor, values, keys))
            sizes[event.anchor] = most_values + 1  # an alias inside its own anchor has no end
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(stack) > MOST_DEPTH:
            raise InputError(path, f"{line}nested more than {MOST_DEPTH} deep")
        if values > most_values:
            raise InputError(path, f"{line}more than {most_values:,} values, with its aliases written out")


def read_guarded(path: Path, most_bytes: int = 1_000_000, as_text: bool = False) -> Any:
    """With `as_text`, no value is read as a number, a date or a truth."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
        if len(data) > most_bytes:
            raise InputError(path, f"larger than {most_bytes // 1000:,} kB, the limit for such a file")
        _check(data, path, most_bytes // BYTES_PER_VALUE)
        return yaml.load(data, _TextLoader if as_text else yaml.SafeLoader)
    except OSError as error:
        raise InputError(path, error) from None
    except yaml.MarkedYAMLError as error:
        raise InputError(path, f"{_line(error.problem_mark)}not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(path, f"not valid YAML in UTF-8: {error}") from None
