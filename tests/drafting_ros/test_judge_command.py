import json
import re

import numpy as np
import pytest

from drafting_ros.observations import CYCLIST, Gap, Gaps
from drafting_ros.rules import load_rule
from drafting_ros.sensor_file import NO_BOX, judge_file
from drafting_ros.settings import SensorSettings, VerdictSettings
from drafting_ros.verdict.case import Terms
from drafting_ros.verdict.judge import Judge
from sport_core.errors import InputError

RULE = VerdictSettings(rule="10m20s")
CLEAN = "time_s,rider,distance_m,sigma_m\n" + "".join(
    f"{100 + n / 5},{rider},{distance_m},0.25\n"
    for n in range(150)
    for rider, distance_m in ((7, 8.5), (9, 12.5))
)


def judged(tmp_path, text, encoding="utf-8", **sensor):
    (tmp_path / "gaps.csv").write_bytes(text.encode(encoding))
    return judge_file(tmp_path / "gaps.csv", None, RULE, SensorSettings(**sensor))


def test_the_command_prints_the_calls_on_the_files_clock(sportsense, tmp_path):
    (tmp_path / "gaps.csv").write_text(CLEAN)
    result = sportsense("drafting", "judge", tmp_path / "gaps.csv", "--rule", "10m20s", "--json")
    (call,) = json.loads(result.stdout)["violations"]
    assert (call["rider"], call["start_s"], call["decided_s"], call["caveat"]) == (
        7,
        100,
        120.6,
        "speed unknown",
    )
    assert "scale_sigma = 0.04" in result.stderr


def test_a_larger_shared_error_withholds_the_call_but_the_papers_verdict_knows_none(tmp_path):
    assert not judged(tmp_path, CLEAN, scale_sigma=0.15)["violations"]
    assert judged(tmp_path, CLEAN, scale_sigma=0.15, method="paper")["violations"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        pytest.param(
            CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "utf-8-sig", id="Excel"
        ),
        pytest.param(CLEAN.replace(",", "\t"), "utf-16", id="Unicode text"),
        pytest.param("Côte, stage 2\n\n" + CLEAN.upper().replace("\n", "\n,,,\n"), "cp1252", id="titled"),
        pytest.param(
            "Time (s), Rider, Distance [m], Sigma m\n" + "\n".join(CLEAN.split()[:0:-1]),
            "ascii",
            id="reversed",
        ),
        pytest.param(CLEAN + "129.8,7,8.5,0.25\n110.1,7,,\n", "ascii", id="a repeated row and an empty one"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_result(text, encoding, tmp_path):
    assert judged(tmp_path, text, encoding) == judged(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a table with the columns"),
        (CLEAN.replace("sigma_m", "error"), "not a table with the column sigma_m"),
        (CLEAN.split()[0], "holds no distances"),
        (CLEAN + "130,7,near,0.2", "line 302: 'near' is not a number"),
        (CLEAN + "130,7,8", "line 302: 3 cells"),
        (CLEAN + "130,7,8,5,0,2", "line 302: 6 cells"),
        (CLEAN + "130,7,8,-1", "line 302: .* sigma of 0 or more"),
        (CLEAN + "100,7,12,0.2", "rider 7 has two distances at 100 s"),
        (CLEAN + "1750000000000,7,8,0.2", "time_s reaches 1.75e\\+12"),
        ("time_s,rider,distance_m,sigma_m\n0,1,8,0.2\n4,1,8,0.2", "samples are 4 s apart"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_table_is_refused_with_its_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=f"gaps.csv: .*{cause}"):
        judged(tmp_path, text)


def test_a_riders_name_stays_text(tmp_path):
    (tmp_path / "gaps.csv").write_text(CLEAN.replace(",7,", ",=1+<b>,"))
    summary = judge_file(tmp_path / "gaps.csv", tmp_path / "out", RULE)
    assert summary["violations"][0]["rider"] == "=1+<b>"
    assert "<b>" not in (tmp_path / "out/report.html").read_text()
    assert re.search(
        r"^'=1\+<b>,100.0,129.\d,8.5,29.8,29.8,", (tmp_path / "out/riders.csv").read_text(), re.M
    )


def test_simulate_puts_both_verdicts_side_by_side(sportsense, tmp_path):
    result = sportsense("drafting", "simulate", "--riders", 200, "--hours", 0.02, "--out", tmp_path, "--json")
    soon = {
        (r["period_s"], r["distance_m"]): r["called_within_30_s"]
        for r in json.loads(result.stdout)["results"]
    }
    assert len(soon) == 45
    assert soon[0.0333, 9] > 0.8 > 0.4 > soon[1, 9] > soon[0.5, 9]
    assert (tmp_path / "report.html").read_text().count("<figure") == 4


def test_a_file_is_judged_as_its_samples_would_be_one_by_one(tmp_path):
    random, times_s = np.random.default_rng(3), np.arange(1500) / 30
    read_m = random.normal(random.uniform(8.8, 9.8, (25, 1)), 0.5, (25, 1500)).round(3)
    unseen = (times_s > 9) & (times_s < 9 + random.uniform(0, 1.6, (25, 1)))
    judge, lines, calls = Judge(Terms(load_rule("10m20s"), together=False)), [CLEAN.split()[0]], []
    for frame, time_s in enumerate(times_s):
        seen = [(rider, float(read_m[rider, frame])) for rider in range(25) if not unseen[rider, frame]]
        lines += [f"{time_s},{rider},{m},0.5" for rider, m in seen]
        errors = {rider: (np.hypot(0.5, 0.04 * (m - 1.4)), 0.1, 0.04 * (m - 1.4)) for rider, m in seen}
        gaps = tuple(Gap(rider, CYCLIST, NO_BOX, m - 1.4, 0, m, *errors[rider]) for rider, m in seen)
        calls += judge.update(Gaps(round(time_s * 1e9), frame, "", gaps)).calls
    from_file = {
        call["rider"]: call["decided_s"] for call in judged(tmp_path, "\n".join(lines))["violations"]
    }
    assert 5 < len(calls) < 20
    assert from_file.keys() == {call.rider for call in calls}
    assert np.mean([abs(from_file[call.rider] - call.decided_ns / 1e9) < 0.6 for call in calls]) > 0.9
