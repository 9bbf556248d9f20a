import ast
import json
import re
import shlex
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

from sport_core.cli import build_parser

ROOT = Path(__file__).parents[1]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_imports_run_one_way():
    shells = {"ros", "nodes", "demo.py"}
    for path in ROOT.glob("src/*/*/**/*.py"):
        names = list(imports(path))
        parts = set(path.relative_to(ROOT).parts)
        own = path.relative_to(ROOT).parts[1]
        assert not [n for n in names if n.split(".")[0].endswith("_ros") and n.split(".")[0] != own], path
        if not parts & shells:
            assert not [
                name for name in names if name.startswith("rclpy") or shells & set(name.split("."))
            ], path


def test_the_reference_page_is_current():
    page = subprocess.run(
        [sys.executable, ROOT / "tools/reference.py"], capture_output=True, text=True, check=True
    )
    assert page.stdout == (ROOT / "docs/reference.md").read_text(), "run make docs"


def test_the_shipped_bag_opens_and_gives_its_call_both_ways(sportsense, tmp_path):
    bag = ROOT / "bags/drafting"
    for words in (["report", bag], ["analyze", bag, "--camera-height", 0.9, "--tilt", 3, "--rule", "10m20s"]):
        summary = json.loads(sportsense("drafting", *words, "--out", tmp_path, "--json").stdout)
        assert (summary["frames"], summary["riders"], len(summary["violations"])) == (46, 2, 1)


def subcommands(parser):
    return next(action.choices for action in parser._actions if isinstance(action.choices, dict))


def documented_commands():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "bags/README.md"):
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
            lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines())
            yield from (words[1:] for words in lines if words[:1] == ["sportsense"])


def test_every_command_in_the_manual_and_in_the_help_is_one_that_the_program_takes():
    examples = [
        shlex.split(verb.epilog.partition("sportsense ")[2])
        for entry in entry_points(group="sportsense.suites")
        for verb in subcommands(subcommands(build_parser([entry.name]))[entry.name]).values()
    ]
    commands = [*documented_commands(), *examples]
    assert len(commands) > 60
    for words in commands:
        assert callable(build_parser(words).parse_args(words).run), words


def test_the_manuals_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
