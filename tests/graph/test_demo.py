import json
import subprocess

from sport_core.bags import Bag


def test_the_demo_runs_five_nodes_to_a_call_a_bag_and_a_report(tmp_path):
    command = ["sportsense", "drafting", "demo", "--ros", "--json", "--out", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    summary = json.loads(result.stdout)
    assert (summary["frames"], summary["unknown_s"], summary["riders"]) == (960, 0, 3)
    assert len(summary["violations"]) == 1
    assert "(true  8.0) CALLED" in result.stderr
    assert "rendered" in (tmp_path / "report.html").read_text()
    assert len(list(tmp_path.glob("evidence-*/*/clip.mp4"))) == 1
    counts = Bag(next(tmp_path.glob("bag-*"))).counts
    chain = ["/image_raw/compressed", "/detections", "/tracks", "/gaps", "/verdicts"]
    assert [counts[topic] for topic in chain] == [960] * 5
