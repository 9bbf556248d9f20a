"""YAML that is only data, in which no key is repeated, and size, nesting and aliases are bounded."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from sport_core.errors import InputError
from sport_core.text import column_name, read_text

MOST_DEPTH = 10
BYTES_PER_VALUE = 5
LONGEST_VALUE = 100
"""Longer text counts as several values."""
_RESOLVED = re.compile(
    r"<<|~|null|[-+]?(0|[1-9]\d{0,17})|[-+]?[\d.]*\.\d*(e[-+]\d+|inf|nan)?|", re.IGNORECASE
)


class _TextLoader(yaml.CSafeLoader):
    """Plain YAML would read the group NO as false, and the places 1.1 and 1.10 as one number."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return super().resolve(kind, value, (value == "<<", False))


class _NumberLoader(yaml.CSafeLoader):
    """Plain YAML would read 025 as 21, and yes as 1. They stay text, for their field's type to read."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        plain = kind is yaml.ScalarNode and len(value) <= LONGEST_VALUE and _RESOLVED.fullmatch(value)
        return super().resolve(kind, value, implicit if plain else (False, False))


@dataclass
class _Node:
    """With its aliases written out."""

    values: int = 1
    depth: int = 0
    keys: set[str] | None = None
    children: int = 0


def _check(text: str, path: Path, most_values: int) -> None:
    """Reads events only, so that nothing is built from a file that aliases would blow up."""
    stack: list[_Node] = []
    anchors: dict[str | None, _Node] = {}
    values = 0
    for event in yaml.parse(text, _TextLoader):
        line = f"line {event.start_mark.line + 1 if event.start_mark else 1}: "
        if getattr(event, "tag", None):
            raise InputError(path, f"{line}YAML tags are not taken")
        if isinstance(event, yaml.CollectionStartEvent):
            node = _Node(depth=1, keys=set() if isinstance(event, yaml.MappingStartEvent) else None)
        elif isinstance(event, yaml.ScalarEvent):
            node = _Node(1 + len(event.value) // LONGEST_VALUE)
            if stack and (keys := stack[-1].keys) is not None and stack[-1].children % 2 == 0:
                if event.value in keys:
                    raise InputError(path, f"{line}'{event.value[:40]}' is listed twice")
                keys.add(event.value)
        elif isinstance(event, yaml.AliasEvent):
            node = anchors.get(event.anchor, _Node())
        elif isinstance(event, yaml.CollectionEndEvent):
            node = stack.pop()
        else:
            continue
        endless = any(node is parent for parent in stack)  # an alias inside its own anchor
        values += node.values * isinstance(event, yaml.NodeEvent)
        if endless or values > most_values:
            raise InputError(path, f"{line}more than {most_values:,} values, with its aliases written out")
        if len(stack) + node.depth > MOST_DEPTH:
            raise InputError(path, f"{line}nested more than {MOST_DEPTH} deep, with its aliases written out")
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            anchors[event.anchor] = node
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(node)
        elif stack:
            stack[-1].values += node.values
            stack[-1].depth = max(stack[-1].depth, node.depth + 1)
            stack[-1].children += 1


def read_guarded(path: Path, most_bytes: int = 1_000_000, as_text: bool = False) -> Any:
    """With `as_text`, no value is read as a number."""
    text = unicodedata.normalize("NFC", read_text(path, most_bytes))
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as copied from a web page
    try:
        _check(text, path, most_bytes // BYTES_PER_VALUE)
        return yaml.load(text, _TextLoader if as_text else _NumberLoader)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and has a limit of its own
            raise InputError(path, f"nested more than {MOST_DEPTH} deep") from None
        lines = text.split("\n")
        line = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
        cause = "indent with spaces, not tabs" if re.match(r" *\t", lines[line]) else error.problem
        raise InputError(path, f"line {line + 1}: not valid YAML: {cause}, in {lines[line][:40]!r}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(path, f"not valid YAML: {getattr(error, 'reason', error)}") from None


def with_our_keys(value: Any, path: Path, nested: bool = True) -> Any:
    """``Zone length (m)`` is the key ``zone_length_m``."""
    if isinstance(value, list) and nested:
        return [with_our_keys(each, path) for each in value]
    if not isinstance(value, dict):
        return value
    renamed: dict[str, Any] = {}
    for key, each in value.items():
        if (name := column_name(str(key))) in renamed:
            raise InputError(path, f"'{name[:40]}' is listed twice")
        renamed[name] = with_our_keys(each, path) if nested else each
    return renamed
