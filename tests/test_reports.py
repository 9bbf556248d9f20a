"""Plots show what the data holds, and a name from a user's file stays text wherever it is written."""

import csv
import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from sport_core import words
from sport_core.cli import main
from sport_core.plots import Axis, Plot
from sport_core.plots.paths import GRID
from sport_core.tables import write_table

BAGS = Path(__file__).parents[1] / "bags"
NAME = "=1;@A1 \"'><x-y onload=z>{{7}}$\\q$ &amp; 東\x1b[2J\x9b\u202e"
SHOWN = "=1;@A1 \"'><x-y onload=z>{{7}}$\\q$ &amp; 東\\x1b[2J\\x9b\\u202e"
SCRIPT = "</script><x-y>"
COMMANDS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def strokes(plot):
    """Each unbroken run of the first mark, in the units that a reader takes from the tick labels."""

    def read(ticks, shares):
        places, texts = zip(*ticks, strict=True)
        return np.polyval(np.polyfit(places, [float(t.replace(words.MINUS, "-")) for t in texts], 1), shares)

    runs = (re.findall(r"-?\d+", run) for run in next(plot.shapes())[1].split("M")[1:])
    shares = (np.array(run, float).reshape(-1, 2).cumsum(axis=0) / GRID for run in runs)
    return [np.column_stack([read(plot.x_ticks, s[:, 0]), read(plot.y_ticks, 1 - s[:, 1])]) for s in shares]


@pytest.mark.parametrize("seed", range(10))
def test_a_line_lies_where_its_axes_say(seed):
    random = np.random.default_rng(seed)
    sizes = 10.0 ** random.uniform(-4, 7, 2)
    points = sizes * (random.normal(size=(30, 2)) + random.uniform(-50, 50, 2))
    plot = Plot(Axis(), Axis(flipped=bool(seed % 2)), height_rem=random.uniform(4, 20))
    plot.line(*points.T)
    (drawn,) = strokes(plot)
    assert (np.abs(drawn - points) < np.ptp(points, axis=0) / 1000).all()


def test_a_long_series_is_thinned_without_losing_a_peak_or_a_dropout():
    time_s = np.arange(0, 5 * 3600, 1 / 30)
    values = np.random.default_rng(0).normal(10, 0.1, len(time_s))
    values[[100_001, 300_007, 400_003]] = 2, 14, np.nan
    plot = Plot(Axis(), Axis())
    plot.line(time_s, values)
    plot.band(time_s, values, 0.5)
    plot.dots(time_s, values)
    plot.boxes((time_s[::4], time_s[1::4]))
    before, after = strokes(plot)
    assert before[before[:, 1].argmin()] == pytest.approx((time_s[100_001], 2), rel=0.005)
    assert before[before[:, 1].argmax()] == pytest.approx((time_s[300_007], 14), rel=0.005)
    assert before[-1, 0] <= time_s[400_003] + 5 <= after[0, 0] + 10 < before[-1, 0] + 80
    assert max(len(path) for _, path in plot.shapes()) < 100_000


@pytest.mark.parametrize("scale", ["linear", "whole", "clock"])
@pytest.mark.parametrize("values", [[], [np.nan], [0], [80, 80 + 1e-12], [-3, np.inf], [1.7e9, 1e15]])
def test_any_data_gets_ticks_on_the_plot(values, scale):
    plot = Plot(Axis(scale=scale), Axis(low=0))
    plot.line(values, values)
    for ticks in (plot.x_ticks, plot.y_ticks):
        assert len({text for _, text in ticks}) == len(ticks) > 0
        assert all(-1e-6 < share < 1 + 1e-6 for share, _ in ticks)
    assert not any(re.search("nan|inf", path) for _, path in plot.shapes())


def test_numbers_round_as_people_write_them():
    times_s = 59.96, 245.3, 3599.99, 18_061, -2.5, None
    assert list(map(words.clock, times_s)) == [
        *("1:00.0", "4:05.3", "1:00:00.0", "5:01:01.0"),
        *(f"{words.MINUS}0:02.5", "unknown"),
    ]
    assert [words.number(value) for value in (-0.04, -1.26, np.nan)] == [
        "0.0",
        f"{words.MINUS}1.3",
        "unknown",
    ]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def check_page(path):
    page = Page(path)
    assert not COMMANDS.search(path.read_text())
    for tag, attributes in page.tags:
        assert tag != "x-y"
        assert not [name for name in attributes if name.startswith("on")]
        for link in filter(None, map(attributes.get, ("href", "src", "poster"))):
            assert link.startswith("data:") or (path.parent / link).is_file()
        if tag in ("img", "figure", "canvas", "video"):
            assert attributes.get("alt") or attributes.get("aria-label")
    return page.text


def check_table(path):
    for separator in ",;":
        with path.open(newline="") as file:
            for cell in (cell for row in csv.reader(file, delimiter=separator) for cell in row):
                assert not re.match(r"\s*([=+@]|-[^\d])", cell), (path.name, cell)
    assert not COMMANDS.search(path.read_text())


@pytest.fixture
def shown(tmp_path, capsys):
    """Runs a command, checks all that it wrote, and gives the text of its report."""

    def run(*arguments):
        assert main([*map(str, arguments), "--out", str(tmp_path / "out")]) == 0
        assert not COMMANDS.search("".join(capsys.readouterr()))
        for table in (tmp_path / "out").rglob("*.csv"):
            check_table(table)
        pages = {page: check_page(page) for page in (tmp_path / "out").rglob("*.html")}
        return pages[tmp_path / "out/report.html"]

    return run


def table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return path


def test_headers_and_cells_start_no_formula(tmp_path):
    cells = "=a", " +a", "\t@a", "a;-a", "a\r=a", "a\n=a", 'a;"=a', "caf\udce9"
    write_table(tmp_path / "t.csv", ["n", *cells], [{"n": -1.5, **{cell: cell for cell in cells}}])
    check_table(tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1].startswith("-1.5,'=a,")


def test_a_refusal_is_one_harmless_line(tmp_path, capsys):
    assert main(["drafting", "judge", str(tmp_path / f"{NAME}\nCALL.csv")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{SHOWN}\\nCALL.csv" in line


def test_drafting_keeps_riders_rules_and_files_as_text(shown, tmp_path):
    rows = [(step / 2, NAME, 6, 0.2) for step in range(20)]
    gaps = table(tmp_path / f"{NAME}.csv", ("time_s", "rider", "distance_m", "sigma_m"), *rows)
    (tmp_path / "rule.yaml").write_text(f"name: {json.dumps(NAME)}\nzone_length_m: 10\nallowed_s: 3\n")
    text = shown("drafting", "judge", gaps, "--rule", tmp_path / "rule.yaml")
    assert all(phrase in text for phrase in (f"Rider {SHOWN} is called", f"Rule {SHOWN},", f"{SHOWN}.csv"))
    first = (tmp_path / "out/report.html").read_bytes()
    shown("drafting", "judge", gaps, "--rule", tmp_path / "rule.yaml")
    assert (tmp_path / "out/report.html").read_bytes() == first


def test_a_race_keeps_athletes_and_folders_as_text(shown, tmp_path):
    shutil.copytree(BAGS / "drafting", tmp_path / NAME / "javascript:z()#?")
    table(tmp_path / NAME / "roster.csv", ("recording", "athlete"), ("javascript:z()#?", NAME + SCRIPT))
    assert f"behind {SHOWN}{SCRIPT}:" in shown("drafting", "race", tmp_path / NAME, "--workers", 1)


def test_a_tournament_keeps_teams_and_formats_as_text(shown, tmp_path):
    stage = {"name": "<x-y>", "play": "knockout", "teams": [1, 2]}
    (tmp_path / "cup.yaml").write_text(json.dumps({"name": NAME, "stages": [stage]}))
    # A team whose name cannot be printed is refused.
    teams = table(tmp_path / "teams.csv", ("team", "elo"), (SHOWN, 1600), (SCRIPT, 1500))
    text = shown("tournament", "solve", tmp_path / "cup.yaml", "--teams", teams)
    assert all(phrase in text for phrase in (f"Odds: {SHOWN}", f"Favourite: {SHOWN}", SCRIPT))


def test_rowing_keeps_rowers_and_outings_as_text(shown, tmp_path):
    from rowing_ros.simulation import CAMP, row, write_plain

    for seed, outing in enumerate((NAME, "second")):
        recording = row(CAMP[:2], 30, seed).recording
        write_plain(tmp_path / "camp" / outing, recording, recording)
    seats = [(outing, *seat) for outing in (NAME, "second") for seat in ((1, NAME), (2, SCRIPT))]
    lineup = table(tmp_path / "lineup.csv", ("outing", "seat", "rower"), *seats)
    assert SHOWN in shown("rowing", "analyze", tmp_path / "camp")
    for verb in (["crews"], ["fingerprint", "--classifier", "knn", "--features", 2]):
        assert SHOWN in shown("rowing", *verb, tmp_path / "camp", "--lineup", lineup)


def test_pedal_keeps_files_as_text(shown, tmp_path):
    from pedal_rides import BIKE_FLAGS, scene_of, write_markers

    markers = write_markers(tmp_path / f"{NAME}.csv", scene_of(duration_s=10).markers())
    assert SHOWN in shown("pedal", "analyze", markers, *BIKE_FLAGS, "--brake-torque", 26.4)
    ride = (tmp_path / "out").rename(tmp_path / "ride")
    assert f"2: {SHOWN}" in shown("pedal", "compare", ride, ride)


def test_armtrack_keeps_files_as_text(shown, tmp_path):
    from armtrack_ros.evaluation import JOINT_COLUMNS

    joints = table(tmp_path / f"{NAME}.csv", ("frame", *JOINT_COLUMNS), (0, 10, 10, 20, 30, 40, 35))
    assert SHOWN in shown("armtrack", "evaluate", joints, "--labels", joints)


def test_ball3d_keeps_cameras_as_text(shown, tmp_path):
    from ball3d_ros.simulation.phones import set_up, sighted
    from ball3d_ros.simulation.play import play
    from sport_core.camera import save_camera

    rallies, views = play(31, 4), []
    for name, phone in zip(("first", NAME), set_up(31, 2, (640, 360)), strict=True):
        view = sighted(rallies, phone, 0, noise_px=0.15)
        rows = np.column_stack([view.times_s, view.pixels]).tolist()
        save_camera(view.camera, camera := tmp_path / f"{name}.yaml")
        views += ["--view", table(tmp_path / f"{name}.csv", ("time_s", "x_px", "y_px"), *rows), camera]
    assert f"{SHOWN}.csv" in shown("ball3d", "reconstruct", *views)
