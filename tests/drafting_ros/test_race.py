import csv
import json
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from drafting_ros.evidence.checking import verify_evidence
from drafting_ros.pipeline import Setup
from drafting_ros.race.meeting import judge_race
from drafting_ros.race.roster import entries_of
from drafting_ros.race.workers import in_processes, on_cluster
from drafting_ros.settings import Mount, RaceSettings
from mortal import dies_once_or_always
from sport_core.footage_settings import FootageSettings

RECORDED = Path(__file__).parents[2] / "bags/drafting"


@contextmanager
def cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running.scheduler_address


def test_a_race_has_its_calls_survives_a_bad_file_and_resumes(short_ride, short_rule, sportsense, tmp_path):
    race, out = tmp_path / "race", tmp_path / "race/out"
    (race / "Zoë").mkdir(parents=True)
    shutil.copy(short_ride.video, race / "Zoë/ride one.mp4")
    shutil.copy(short_ride.camera_file, race / "lens.yaml")
    (race / "broken.mp4").write_bytes(b"junk")
    (race / "Roster.csv").write_text(
        "Start list\n\nRecording;Athlete;Camera;Camera height (m);Tilt (deg);Start\n"
        "zoë;=</script><b>;lens.yaml;0,9;3;7:59:58\nabsent.mp4;2\n"
    )
    words = "drafting", "race", race, "--rule", short_rule, "--out", out, "--json"
    summary = json.loads(sportsense(*words).stdout)
    (call,) = summary["violations"]
    assert (summary["rides"], summary["failed"], call["clock"]) == (2, 1, "roster")
    assert call["time_of_day"] == f"08:00:{int(call['decided_s']) - 2:02}"
    assert call["distance_m"] == pytest.approx(7, abs=0.5)
    assert list(verify_evidence(out / call["evidence"]).values()) == [call["seal"]]
    assert "broken.mp4: not a video" in summary["notes"][0]
    assert "absent.mp4" in summary["notes"][1]
    page = (out / "report.html").read_text()
    assert ("<b>" not in page, page.count("data:image/jpeg")) == (True, 1)
    with (out / "calls.csv").open() as file:
        assert next(csv.DictReader(file))["athlete"] == "'=</script><b>"

    (done,) = out.glob("rides/*/ride.json")
    made_ns = done.stat().st_mtime_ns
    assert json.loads(sportsense(*words).stdout) == summary
    assert done.stat().st_mtime_ns == made_ns


def test_a_cluster_and_local_processes_reuse_recorded_verdicts_alike(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=":")
    for name in "ab":
        shutil.copytree(RECORDED, tmp_path / "race" / name)
    local = judge_race(tmp_path / "race", tmp_path / "local")
    with cluster() as address:
        assert judge_race(tmp_path / "race", tmp_path / "dask", RaceSettings(scheduler=address)) == local
        job = partial(dies_once_or_always, tmp_path)
        assert dict(on_cluster(job, ["once", "never"], address)) == {"once": "ONCE", "never": "NEVER"}
    assert (local["reused"], local["calls"]) == (2, 2)
    assert all((tmp_path / "local" / call["evidence"] / "still.jpg").exists() for call in local["violations"])


def test_a_killed_process_loses_nothing_and_a_fatal_item_stops_no_other(tmp_path):
    results = in_processes(partial(dies_once_or_always, tmp_path), ["once", "always", "never"], 2)
    assert dict(results) == {"once": "ONCE", "always": None, "never": "NEVER"}


def test_recordings_are_found_once_each_and_the_roster_wins_over_the_flags(tmp_path):
    for name in (
        "7/GX020001.MP4",
        "7/GX010001.MP4",
        "7/GX010002.MP4",
        "7/GL010001.LRV",
        "8.mov",
        "._8.mov",
        "old/summary.json",
        "old/annotated.mp4",
        "cut/cut_0.mcap",
        "cut/cut_1.mcap",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "roster.csv").write_text(
        "recording,athlete,hfov_deg,tilt_deg\n7\\GX010002.MP4,b,,99\n7,a,90,\n8,c,,5\n"
    )
    flags = FootageSettings(camera=Path("c.yaml")), Setup(Mount(camera_height_m=1))
    entries, unused = entries_of(tmp_path, tmp_path / "out", None, *flags)
    assert [(e.name, e.athlete) for e in entries] == [
        ("7/GX010001.MP4", "a"),
        ("7/GX010002.MP4", "b"),
        ("8.mov", "c"),
        ("cut", None),
    ]
    assert (entries[0].footage, unused) == (FootageSettings(hfov_deg=90), [])
    assert "tilt_deg" in entries[1].fault
    assert (entries[2].setup.mount.tilt_deg, entries[2].setup.mount.assumed) == (5, ["offset_m"])
