"""Files in the formats that users keep. They must always open: add new ones, and never change these."""

import json
import shutil
from pathlib import Path

import pytest
from benchmarks.offline import CONTROL, can_isolate, isolated

from drafting_ros.settings import Mount
from sport_core.bags import Bag
from sport_core.camera import load_camera
from sport_core.cli import main

STORED, BAGS = Path(__file__).with_name("stored"), Path(__file__).parents[1] / "bags"
SUMMARY = json.loads((STORED / "drafting/summary.json").read_text())


@pytest.fixture
def run(capsys, tmp_path):
    def run(*words):
        assert main([*map(str, words), "--out", str(tmp_path / "out"), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("suite", ["drafting", "rowing", "pedal", "ball3d", "armtrack", "tournament"])
def test_every_message_of_a_bag_is_read_by_todays_definitions(suite):
    from sport_core.messages import deserialised, serialised

    bag = Bag(BAGS / suite)
    records = list(bag.records(bag.types))
    assert len(records) == sum(bag.counts.values()) > 0
    for record in records:
        again = serialised(deserialised(record.data, bag.types[record.topic], suite))
        assert 0 <= len(record.data) - len(again) < 4  # a publisher may pad


def test_recorded_verdicts_give_their_call(run):
    summary = run("drafting", "report", BAGS / "drafting")
    assert (summary["frames"], summary["riders"], len(summary["violations"])) == (46, 2, 1)


@pytest.mark.skipif(not can_isolate(), reason="this machine gives no network namespace")
def test_recorded_pictures_give_their_call_with_no_try_to_reach_a_network(detr, tmp_path):
    flags = ["--camera-height", 0.9, "--tilt", 3, "--rule", "10m20s", "--out", tmp_path, "--json"]
    printed, tries = isolated(["sportsense", "drafting", "analyze", BAGS / "drafting", *flags])
    assert (len(json.loads(printed)["violations"]), tries, isolated(CONTROL)[1]) == (1, 0, 1)


def test_a_lens_and_a_mount_keep_their_values():
    camera, mount = load_camera(STORED / "bike/camera.yaml"), Mount(mount=STORED / "bike/mount.yaml")
    assert (camera.size, camera.fy_px, camera.focal_sigma) == ((960, 540), pytest.approx(476.2474), 0.01297)
    assert (mount.camera_height_m, mount.tilt_deg, mount.offset_m) == (0.9092, 2.95, 1.35)


def test_evidence_keeps_its_seal_and_a_journal_still_becomes_evidence(tmp_path):
    (call,) = SUMMARY["violations"]
    assert main(["drafting", "verify", str(STORED / "drafting"), "--seal", call["seal"]]) == 0
    shutil.copy(STORED / "call.journal", tmp_path)
    assert main(["drafting", "recover", str(tmp_path)]) == 0
    assert json.loads((tmp_path / "call/call.json").read_text())["call"].items() < call.items()


def test_a_results_distances_and_rule_give_its_call_again(run):
    rule = STORED / "drafting/evidence-1/rule.yaml"
    (call,) = run("drafting", "judge", STORED / "drafting/distances.csv", "--rule", rule)["violations"]
    assert {key: call[key] for key in ("rider", "decided_s")}.items() < SUMMARY["violations"][0].items()


def test_a_pedal_result_is_compared(run):
    changes = {
        row["figure"]: row for row in run("pedal", "compare", STORED / "pedal", STORED / "pedal")["changes"]
    }
    assert (changes["power_w"]["first"], changes["power_w"]["change"]) == (pytest.approx(223, abs=1), 0)


def test_a_ball3d_calibration_is_used(run):
    views = ["--view", BAGS / "ball3d", "auto"] * 2
    assert (
        run("ball3d", "reconstruct", *views, "--calibration", STORED / "ball3d/calibration.json")["shots"]
        == 11
    )
