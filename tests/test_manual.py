"""The manual's commands and programs are run as they are written, page by page."""

import json
import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path
from xml.etree import ElementTree

import pytest
from tools.reference import choices

from manual_inputs import BY_PAGE, ROOT, STORED
from sport_core.cli import build_parser, main

PAGES = [ROOT / "README.md", ROOT / "bags/README.md", *sorted(ROOT.glob("docs/*.md"))]
SLOW = {"training", "lidar"}


def steps(page):
    """Each shell command as its words, and each program as its text."""
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL):
        if language == "python":
            yield block
        else:
            yield from (shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines())


def ours(page):
    return [step for step in steps(page) if isinstance(step, str) or step[:1] == ["sportsense"]]


@pytest.mark.parametrize("page", [*filter(ours, PAGES)], ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_can_be_followed(page, request, tmp_path, monkeypatch, capsys):
    if page.stem in SLOW and not os.environ.get("THOROUGH"):
        pytest.skip("takes minutes; set THOROUGH=1")
    monkeypatch.chdir(tmp_path)
    Path("bags").symlink_to(ROOT / "bags")
    BY_PAGE.get(page.stem, id)(request)
    seal = json.loads((STORED / "drafting/summary.json").read_text())["violations"][0]["seal"]
    for step in ours(page):
        if isinstance(step, str):
            exec(step, {})
        elif "--scheduler" in step:  # needs the reader's cluster; test_race has one of its own
            assert build_parser(step[1:]).parse_args(step[1:]).scheduler
        else:
            words = [seal if word.endswith("…") else word for word in step[1:]]
            assert main(words) == 0, (step, capsys.readouterr().err)
            assert capsys.readouterr().out


def arguments_of(file):
    tree = ElementTree.parse(ROOT / "launch" / file).getroot()
    included = (arguments_of(each.get("file").rpartition("/")[2]) for each in tree.iter("include"))
    return {each.get("name") for each in tree.findall("arg")}.union(*included)


def test_the_launch_files_take_the_arguments_that_the_manual_gives_them():
    launches = [step[3:] for page in PAGES for step in steps(page) if step[:2] == ["ros2", "launch"]]
    assert len(launches) > 10
    for file, *given in launches:
        assert {word.partition(":=")[0] for word in given} <= arguments_of(file), file


def test_every_verb_takes_the_example_in_its_help():
    for entry in entry_points(group="sportsense.suites"):
        for verb in choices(choices(build_parser([entry.name]))[entry.name]).values():
            words = shlex.split(verb.epilog.partition("sportsense ")[2])
            assert callable(build_parser(words).parse_args(words).run), words


def test_the_reference_page_is_current():
    page = subprocess.run(
        [sys.executable, ROOT / "tools/reference.py"], capture_output=True, text=True, check=True
    )
    assert page.stdout == (ROOT / "docs/reference.md").read_text(), "run make docs"


def test_the_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
