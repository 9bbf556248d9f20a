"""No file runs code or leads elsewhere. Playlists and bags are tried beside their readers' other tests."""

import re
from pathlib import Path

import pytest

from drafting_ros.evidence.checking import verify_evidence
from drafting_ros.pipeline import Setup
from drafting_ros.race.roster import entries_of
from sport_core import seals
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.models.store import exported

LOADERS_OF_CODE = re.compile(
    r"\b(import|from) (pickle|marshal|shelve|dill)\b|\b(np|numpy|joblib|torch)\.load\("
    r"|read_pickle|allow_pickle|trust_remote_code|unsafe_load|AnyReader|(?<![\w.])(eval|exec)\("
)


def test_no_source_uses_a_loader_that_can_run_code():
    sources = list(Path(__file__).parents[1].glob("src/*/*/**/*.py"))
    assert len(sources) > 100
    assert not [path.name for path in sources if LOADERS_OF_CODE.search(path.read_text())]


def test_an_export_imports_nothing_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPORTSENSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    (tmp_path / "filelock.py").write_text("open('ran', 'w')")
    with pytest.raises(InputError, match="no such file"):
        exported("missing.onnx")
    assert not (tmp_path / "ran").exists()


def test_neither_a_roster_nor_its_mount_file_names_a_model(tmp_path):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "mount.yaml").write_text("camera_height_m: 1\nmodel: theirs.pt\n")
    (tmp_path / "roster.csv").write_text("recording,athlete,model,mount\na.mp4,7,theirs.pt,mount.yaml\n")
    (entry,), _ = entries_of(tmp_path, tmp_path / "out", None, FootageSettings(), Setup())
    assert (entry.athlete, entry.setup.detector) == ("7", Setup().detector)


@pytest.mark.parametrize("name", ["../private", "..", "link"])
def test_a_manifest_leads_to_nothing_outside_its_folder(name, tmp_path):
    (private := tmp_path / "private").write_text("private")
    (folder := tmp_path / "evidence").mkdir()
    if name == "link":
        (folder / name).symlink_to(private)
    (folder / seals.MANIFEST).write_text(f"{seals.sha256(private)}  {name}\n")
    with pytest.raises(InputError, match=r"is damaged|is missing|not a plain file"):
        verify_evidence(folder)
