import json

import pytest

from sport_core.cli import main


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def run(capsys):
    """The summary of a verb."""

    def run(*words):
        assert main(["tournament", *map(str, words), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def refusal(capsys):
    """The one line with which a verb refuses."""

    def refusal(*words):
        assert main(["tournament", *map(str, words), "--json"]) == 2
        said = capsys.readouterr()
        assert (said.out, said.err.count("\n")) == ("", 1)
        return said.err

    return refusal
