import json
import time

import pytest

from drafting_ros.analysis import analyze
from drafting_ros.evidence.checking import verify_evidence
from drafting_ros.evidence.dossier import recover
from drafting_ros.messages import GAPS, VERDICTS
from drafting_ros.pipeline import Setup
from drafting_ros.recorded import report_recorded
from drafting_ros.settings import VerdictSettings
from helpers import bag_of
from sport_core import messages
from sport_core.bags import Bag
from sport_core.errors import InputError
from sport_core.ros.launching import failure_in, launched


def run_to_the_end(file, arguments, logs):
    from sport_core.ros.listening import listen

    with launched(file, arguments, logs) as graph:
        listen(VERDICTS, lambda _: None, graph)


def assert_same_as_analyze(pictures, verdicts, ride, rule, folder):
    offline = analyze(
        pictures, folder / "offline", None, Setup(ride.mount, verdict=VerdictSettings(rule=str(rule)))
    )
    online = report_recorded(verdicts, folder / "online")
    assert (online["frames"], online["unknown_s"], len(online["violations"])) == (90, 0, 1)
    (evidence,) = (folder / "logs").rglob("evidence")
    recover(evidence)
    (live,) = verify_evidence(evidence)
    record = json.loads((live / "call.json").read_text())
    assert online["violations"] == [record["call"]]
    assert record["call"].items() < offline["violations"][0].items()
    assert record["settings"].items() < offline["settings"].items() | online["settings"].items()
    assert record["settings"]["model_sha256"] == offline["settings"]["model_sha256"]
    assert record["clip_end_s"] - record["clip_start_s"] > 5
    assert (folder / "online/distances.csv").read_text() == (folder / "offline/distances.csv").read_text()


@pytest.mark.parametrize(
    ("composed", "type_name", "storage", "namespace"),
    [(False, messages.IMAGE, "mcap", "/"), (True, messages.COMPRESSED_IMAGE, "sqlite3", "/bike7")],
)
def test_a_replayed_bag_gives_the_same_calls_and_distances_as_analyze(
    composed, type_name, storage, namespace, short_ride, short_rule, tmp_path
):
    bag = bag_of(short_ride, tmp_path / "ride", type_name, storage, sensors=composed)
    arguments = {
        "bag": bag,
        "composed": composed,
        "namespace": namespace,
        "use_sim_time": composed,
        "rule": short_rule,
    }
    recording = {"record": True, "output_bag": tmp_path / "verdicts", "storage": storage}
    run_to_the_end(
        "replay.launch.xml", arguments | recording | short_ride.mount.model_dump(), tmp_path / "logs"
    )
    assert f"{namespace.rstrip('/')}/verdicts" in Bag(tmp_path / "verdicts").types
    gaps = [
        GAPS.decode(r.data) for r in Bag(tmp_path / "verdicts").records([f"{namespace.rstrip('/')}/gaps"])
    ]
    assert gaps[-1].leader.latitude_deg == (pytest.approx(50, abs=0.001) if composed else None)
    assert_same_as_analyze(bag, tmp_path / "verdicts", short_ride, short_rule, tmp_path)


def test_a_recorded_ride_holds_the_pictures_that_gave_its_verdicts(short_ride, short_rule, tmp_path):
    (tmp_path / "p.yaml").write_text(f"/**:\n  ros__parameters:\n    rule: {short_rule}\n")
    arguments = {
        "source": short_ride.video,
        "camera": short_ride.camera_file,
        "params_file": tmp_path / "p.yaml",
    }
    arguments |= {
        "model": "detr",
        "lockstep": True,
        "rate": 0,
        "exit_at_end": True,
        "image_transport": "compressed",
    }
    arguments |= {
        "record": True,
        "record_jpeg": True,
        "output_bag": tmp_path / "ride",
        **short_ride.mount.model_dump(),
    }
    run_to_the_end("bike.launch.xml", arguments, tmp_path / "logs")
    assert_same_as_analyze(tmp_path / "ride", tmp_path / "ride", short_ride, short_rule, tmp_path)


def test_a_missing_bag_ends_the_graph_with_its_cause(tmp_path):
    with pytest.raises(InputError, match="absent: No such file"):
        run_to_the_end("replay.launch.xml", {"bag": tmp_path / "absent", "composed": True}, tmp_path / "logs")


def test_a_graph_that_failed_unseen_still_gives_its_cause(tmp_path):
    def miss_it():
        with launched("replay.launch.xml", {"bag": tmp_path / "absent", "composed": True}, tmp_path / "logs"):
            while not failure_in(tmp_path / "logs"):
                time.sleep(0.1)
            raise InputError("the launch", "no node appeared")

    with pytest.raises(InputError, match="absent: No such file"):
        miss_it()
