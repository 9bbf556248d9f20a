import ast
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
