import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from drafting_ros.evidence.checking import verify_evidence
from drafting_ros.evidence.dossier import compile_dossier, recover
from drafting_ros.evidence.journal import Context
from drafting_ros.evidence.witness import Witness
from drafting_ros.observations import CYCLIST, Gap, Gaps
from drafting_ros.rules import Rule, load_rule
from drafting_ros.verdict.case import Terms
from drafting_ros.verdict.judge import Judge
from helpers import EPOCH_NS
from sport_core.boxes import Box
from sport_core.camera import Camera, load_camera
from sport_core.errors import InputError
from sport_core.pictures import BgrPicture
from sport_core.video import VideoFile

RULE = Rule(name="<short>", zone_length_m=10, allowed_s=5)
CAMERA = Camera(320, 240, 300, 300, 160, 120)


def witnessed(folder, duration_s):
    """A rider is in the zone from 40 s. Each picture's brightness is five times its time since 30 s."""
    judge = Judge(Terms(RULE))
    witness = Witness(RULE, lambda: Context.of("ride", RULE, CAMERA, {}), lambda _: folder / "call")
    for frame in range(round(duration_s * 20)):
        distance_m = 14 if frame < 800 else 8
        gap = Gap(3, CYCLIST, Box(140, 60, 180, 180), distance_m - 1.4, 0, distance_m, 0.2, 0.1, 0.2)
        verdicts = judge.update(Gaps(EPOCH_NS + frame * 50_000_000, frame, "", (gap,)))
        yield from witness.add(
            verdicts, BgrPicture(np.full((240, 320, 3), max(frame - 600, 0) // 4, np.uint8))
        )


@pytest.fixture
def dossier(tmp_path):
    (journal,) = witnessed(tmp_path, 55)
    return compile_dossier(journal)


def test_the_folder_shows_the_stay_from_before_entry_to_after_the_call(dossier):
    folder, seal = dossier
    shown_s = [30 + frame.picture.bgr[230, 10, 1] / 5 for frame in VideoFile(folder / "clip.mp4")]
    assert shown_s == pytest.approx(np.linspace(38.5, 48.5, len(shown_s)), abs=0.9)
    assert len(shown_s) > 95
    record = json.loads((folder / "call.json").read_text())
    assert (record["call"]["start_s"], record["call"]["decided_s"], record["notes"]) == (40.5, 45.5, [])
    assert (load_rule(str(folder / "rule.yaml")), load_camera(folder / "camera.yaml")) == (RULE, CAMERA)
    page = (folder / "index.html").read_text()
    assert "&lt;short&gt;" in page
    assert all(
        name in page and (folder / name).exists() for name in ("clip.mp4", "still.jpg", "decision.jpg")
    )
    assert [path.name for path in folder.parent.iterdir()] == ["call"]
    assert verify_evidence(folder.parent, seal) == {folder: seal}
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=folder, check=True)


def test_any_change_is_found(dossier, sportsense):
    folder, seal = dossier
    (folder / ".DS_Store").write_text("a file browser was here")
    assert sportsense("drafting", "verify", folder).stdout == f"{folder}: intact, with the seal {seal}\n"
    with pytest.raises(InputError, match="does not have this seal"):
        verify_evidence(folder, "0" * 64)
    (folder / "zebra.txt").write_text("")
    with pytest.raises(InputError, match=r"zebra.txt: was added"):
        verify_evidence(folder)
    (folder / "still.jpg").unlink()
    with pytest.raises(InputError, match=r"still.jpg: is missing"):
        verify_evidence(folder)
    (folder / "rule.yaml").write_text((folder / "rule.yaml").read_text().replace("10", "12"))
    result = sportsense("drafting", "verify", folder)
    assert (result.returncode, result.stderr) == (
        2,
        f"sportsense: {folder}/rule.yaml: has changed since it was sealed\n",
    )


def test_a_call_outlives_a_process_that_is_killed_just_after_it(tmp_path):
    script = "import os, sys, pathlib, test_evidence; "
    script += "list(test_evidence.witnessed(pathlib.Path(sys.argv[1]), 45.6)); os.kill(os.getpid(), 9)"
    paths = f"import sys; sys.path[:0] = {[str(path) for path in Path(__file__).parents[:2]]}; "
    assert (
        subprocess.run([sys.executable, "-c", paths + script, tmp_path], check=False).returncode
        == -signal.SIGKILL
    )
    (tmp_path / "broken.journal").write_bytes(b"half a page" * 100)
    with pytest.raises(InputError, match=r"broken.journal: the journal cannot be used"):
        recover(tmp_path)
    record = json.loads((tmp_path / "call/call.json").read_text())
    assert (record["clip_start_s"], record["clip_end_s"]) == pytest.approx((38.5, 45.5), abs=0.1)
    assert record["notes"] == ["The clip ends early, because the recording stopped."]
    assert list(verify_evidence(tmp_path)) == [tmp_path / "call"]
