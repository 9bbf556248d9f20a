import json

import pytest

from rowing_ros.files.recognise import read_recording
from rowing_ros.outing import analyse
from rowing_ros.simulation import CAMP, camp, row
from sport_core.cli import main


@pytest.fixture(scope="session")
def data(real_data):
    return real_data / "rowing"


@pytest.fixture(scope="session")
def eight(data):
    return analyse("eight", read_recording(data / "peach_eight/eight_1k.txt"))


@pytest.fixture(scope="session")
def double():
    """Two pieces of twenty strokes."""
    return row(CAMP[:2], 40, seed=11, rests_after=[20])


@pytest.fixture(scope="session")
def races():
    return [analyse(name, race.recording) for name, race in camp(seed=7, strokes=150).items()]


@pytest.fixture
def rowing(capsys, tmp_path):
    """Runs a verb in this process. Gives the summary, or the line of complaint."""

    def run(*words):
        status = main(["rowing", *map(str, words), "--out", str(tmp_path / "out"), "--json"])
        out, error = capsys.readouterr()
        if status == 0:
            return json.loads(out)
        assert (status, out, error.count("\n")) == (2, "", 1)
        return error

    return run
