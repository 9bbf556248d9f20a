import ast
import json
import subprocess
import sys
from pathlib import Path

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
