"""Prints docs/reference.md from the declarations of the settings. Run it with ``make docs``."""

import argparse
import re
from importlib import import_module

from pydantic.fields import FieldInfo

from sport_core.cli import build_parser
from sport_core.settings import Settings, flag_of

MODULES = {
    "shared": ["sport_core.footage_settings", "sport_core.node_settings", "sport_core.ergometers.settings"],
    "drafting": ["drafting_ros.settings", "drafting_ros.rules", "drafting_ros.simulation.scenario"],
    **{suite: [f"{suite}_ros.settings"] for suite in ("rowing", "pedal", "ball3d", "armtrack", "tournament")},
}
SIGNS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
HEAD = """# Settings

Made by `make docs` from the declarations in the code. The name is the ROS parameter, the Python field
or the key in a file, and ends in its unit. A table with flags names the commands that take them."""


def choices(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    return next(action.choices for action in parser._actions if isinstance(action.choices, dict))


def verbs_taking(kind: type[Settings], suite: str) -> list[str]:
    """Known by their help, which is the fields' descriptions."""
    suites = [name for name in MODULES if name != "shared"] if suite == "shared" else [suite]
    return [
        f"`{name} {verb}`"
        for name in suites
        for verb, parser in choices(choices(build_parser([name]))[name]).items()
        if all(
            any(a.dest == key and (a.help or "").startswith(field.description) for a in parser._actions)
            for key, field in kind.model_fields.items()
        )
    ]


def limits(field: FieldInfo) -> str:
    bounds = ((sign, getattr(limit, name, None)) for limit in field.metadata for name, sign in SIGNS.items())
    return ", ".join(f"{sign} {value:g}" for sign, value in bounds if value is not None)


def default(field: FieldInfo) -> str:
    value = list(field.default) if isinstance(field.default, tuple) else field.default
    return "required" if field.is_required() else "" if value in (None, "", [], {}) else f"`{value}`"


def print_table(kind: type[Settings], suite: str) -> None:
    verbs = verbs_taking(kind, suite)
    title = re.sub(r"(?<!^)(?=[A-Z])", " ", kind.__name__.removesuffix("Settings")).capitalize()
    about = " ".join([f"{', '.join(verbs)}."] * bool(verbs) + (kind.__doc__ or "").splitlines()[:1])
    print(f"\n### {title}\n" + f"\n{about}\n" * bool(about))
    print(f"| name |{' flag |' * bool(verbs)} default | range | meaning |\n{'|---' * (4 + bool(verbs))}|")
    for name, field in kind.model_fields.items():
        flag = f" `{flag_of(name)}` |" * bool(verbs)
        print(f"| `{name}` |{flag} {default(field)} | {limits(field)} | {field.description} |")


if __name__ == "__main__":
    print(HEAD)
    for suite, modules in MODULES.items():
        print(f"\n## {suite.capitalize()}")
        for module in modules:
            for kind in vars(import_module(module)).values():
                if isinstance(kind, type) and issubclass(kind, Settings) and kind.__module__ == module:
                    print_table(kind, suite)
