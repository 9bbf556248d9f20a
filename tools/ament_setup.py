"""The setup.py of every Python package under src/, for colcon. pip reads pyproject.toml instead."""

import os
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

manifest = ElementTree.parse("package.xml")
name = manifest.findtext("name")
nodes = sorted(path.stem for path in Path(name, "nodes").glob("[!_]*.py"))
data = [
    str(Path(folder, file).relative_to(name))
    for folder, _, files in os.walk(name, followlinks=True)
    for file in files
    if "__pycache__" not in folder and not file.endswith(".py")
]

setup(
    name=name,
    version=manifest.findtext("version"),
    packages=find_packages(include=[name, f"{name}.*"]),
    package_data={name: data},
    extras_require={"test": ["pytest"]},  # else colcon looks for unittest's tests, and fails on finding none
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{name}"]),
        (f"share/{name}", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"{node} = {name}.nodes.{node}:main" for node in nodes]},
    options={
        "develop": {"script_dir": f"$base/lib/{name}"},
        "install": {"install_scripts": f"$base/lib/{name}"},
    },
)
