"""The workloads of the five other suites."""

import math
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pandas as pd

from armtrack_ros import analysis as arms
from armtrack_ros.pipeline import Method
from armtrack_ros.settings import TrackerSettings
from armtrack_ros.simulation.film import Film
from ball3d_ros import analysis as balls
from ball3d_ros.demo import record
from ball3d_ros.messages import CANDIDATES
from ball3d_ros.simulation.phones import set_up, sighted
from ball3d_ros.simulation.play import play
from benchmarks import tournament as enumeration
from benchmarks.ball3d import match
from benchmarks.weights import yolo_weights
from benchmarks.workloads import UNPACED, Graph, Workload, Yardstick, decoding, made, parsing, repeat_video
from pedal_ros import analysis as pedals
from pedal_ros.messages import REVOLUTIONS
from pedal_ros.pipeline import Setup
from pedal_ros.settings import BrakeSettings
from pedal_ros.simulation.film import LEDS, film
from pedal_ros.simulation.rider import PAPERS_BIKE, Rider, Truth
from pedal_ros.simulation.sensors import Rig, Scene
from rowing_ros import results
from rowing_ros.demo import write_camp
from rowing_ros.season import load
from rowing_ros.settings import CrewSettings, FingerprintSettings, SpeedSettings
from rowing_ros.simulation import CAMP, on_another_clock, row, write_plain
from rowing_ros.stroke_messages import STROKES
from sport_core.bags import BagWriter, Record
from sport_core.camera import save_camera
from sport_core.clock import to_ns
from sport_core.messages import Codec
from sport_core.video import VideoFile
from tournament_ros.analysis import solve
from tournament_ros.messages import ODDS, RESULTS
from tournament_ros.settings import SamplingSettings
from tournament_ros.tournament import Game, Tournament

SEED = 6200
CONSUMED = SimpleNamespace(topic="consumed", type_name="std_msgs/msg/Header", decode=bytes)
"""Answers each frame at once, whereas the last poses come when the graph is already ending."""


def rowing(large):
    minutes = 200 if large else 2

    def write(work):
        rowed = row(CAMP * 2, 22 * minutes, SEED, False, 23, range(200, 22 * minutes, 200)).recording
        write_plain(work / "eight", rowed, on_another_clock(rowed, 77.0, 1.00005))

    eight = made(f"eight-{minutes}", write) / "eight"
    return Workload(
        f"{minutes} min of an eight",
        ["rowing", "analyze", eight],
        lambda out: results.analysis(load([eight]), out),
        parsing(*eight.glob("*.csv")),
        Graph("rowing_replay.launch.xml", {"file": eight, "rate": 0}, STROKES, 8 * 22 * minutes),
    )


def rowing_study(verb, large):
    strokes = 2400 if large else 120
    camp = made(f"camp-{strokes}", lambda work: write_camp(work, SEED, strokes))
    lineup, outings = camp / "lineup.csv", sorted(path for path in camp.iterdir() if path.is_dir())
    jobs = {
        "fingerprint": lambda out: results.fingerprints(load(outings), lineup, FingerprintSettings(), out),
        "speed": lambda out: results.speeds(load(outings), SpeedSettings(), out),
        "crews": lambda out: results.lineups(load(outings), lineup, CrewSettings(), out),
    }
    return Workload(
        f"six doubles, {strokes} strokes each",
        ["rowing", verb, *outings, *["--lineup", lineup] * (verb != "speed")],
        jobs[verb],
        parsing(*camp.glob("*/*.csv")),
    )


def _pedal(name, path, yardstick, rider=None):
    brake_nm = Rider().brake_torque_nm
    setup, sources = Setup(PAPERS_BIKE), pedals.Sources(BrakeSettings(brake_torque_nm=brake_nm))
    bike = {"flywheel_inertia_kg_m2": 0.6576, "gear": "50/13", "brake_torque_nm": brake_nm}
    turns = rider and round(rider.cadence_rpm * rider.duration_s / 60)
    return Workload(
        name,
        [
            "pedal",
            "analyze",
            path,
            "--flywheel-inertia",
            0.6576,
            "--gear",
            "50/13",
            "--brake-torque",
            brake_nm,
        ],
        lambda out: pedals.analyze(path, out, setup, sources),
        yardstick,
        rider and Graph("pedal.launch.xml", {"source": path, **bike, **UNPACED}, REVOLUTIONS, turns),
    )


def pedal_video(large):
    rider = Rider(seed=SEED, duration_s=600 if large else 20)
    folder = made(
        f"pedal-{rider.duration_s}", lambda work: film(Scene(Truth(rider), Rig()), LEDS, work / "a.mp4")
    )
    return _pedal(f"{rider.duration_s} s of 720p", folder / "a.mp4", decoding(folder / "a.mp4"), rider)


def pedal_markers(large):
    minutes = 100 if large else 1

    def write(work):
        track = Scene(Truth(Rider(seed=SEED, duration_s=60 * minutes)), Rig()).markers()
        table = pd.DataFrame(track.pedal.copy().view(float), columns=["x1_px", "y1_px", "x2_px", "y2_px"])
        table.assign(time_s=track.time_s).round(4).to_csv(work / "markers.csv", index=False)

    markers = made(f"markers-{minutes}", write) / "markers.csv"
    return _pedal(f"{minutes} min of markers", markers, parsing(markers))


def _ball3d(name, views, yardstick, graph=None):
    flags = [word for view in views for word in ("--view", *view)]
    return Workload(
        name, ["ball3d", "reconstruct", *flags], lambda out: balls.analyze(views, out), yardstick, graph
    )


def ball3d_videos(large):
    seconds, phones = 100 if large else 10, set_up(SEED, 2, (1280, 720), lead_s=2.0)
    folder = made(
        f"rallies-{seconds}", lambda work: record(work, play(SEED, seconds), phones, play(SEED + 1, seconds))
    )
    views = [(folder / f"phone{n}.mp4", folder / f"phone{n}.yaml") for n in (1, 2)]
    arguments = {
        f"{key}{n}": path
        for n, view in enumerate(views, 1)
        for key, path in zip(("source", "camera"), view, strict=True)
    }
    answer = Codec(CANDIDATES.kind, CANDIDATES.type_name, "cam1/candidates")
    graph = Graph("ball3d.launch.xml", arguments | UNPACED, answer, VideoFile(views[0][0]).frame_count)
    return _ball3d(
        f"{seconds} s from two 720p cameras", views, decoding(*(video for video, _ in views)), graph
    )


def ball3d_tables(large):
    minutes = 60 if large else 0.5

    def write(work):
        rallies = match(minutes, SEED)
        for number, phone in enumerate(set_up(SEED)):
            view = sighted(rallies, phone, number)
            table = pd.DataFrame(view.pixels, columns=["x_px", "y_px"]).assign(time_s=view.times_s)
            table.round(5).to_csv(work / f"{number}.csv", index=False)
            save_camera(view.camera, work / f"{number}.yaml")

    folder = made(f"match-{minutes}", write)
    views = [(folder / f"{number}.csv", folder / f"{number}.yaml") for number in (0, 1)]
    return _ball3d(f"{minutes} min of detections", views, parsing(*(table for table, _ in views)))


def armtrack(large):
    lap_s, laps, model = 2, 15 if large else 1, str(yolo_weights())

    def write(work):
        repeat_video(Film(SEED, duration_s=lap_s).write(work / "lap.mp4"), work / "over.mp4", lap_s, laps)

    video = made(f"over-{laps}", write) / "over.mp4"
    arguments = {"source": video, "model": model, **UNPACED}
    return Workload(
        f"{laps * lap_s} s of 360p at 60 fps",
        ["armtrack", "analyze", video, "--model", model],
        lambda out: arms.analyze(video, out, Method.load(TrackerSettings(model=model))),
        decoding(video),
        Graph("armtrack.launch.xml", arguments, CONSUMED, 60 * laps * lap_s),
    )


def tournament(large):
    """The nodes give the odds again after each game of the first round."""
    teams = 160 if large else 16
    byes = 2 ** math.ceil(math.log2(teams)) - teams
    pairs = [(seed, teams + byes + 1 - seed) for seed in range(byes + 1, (teams + byes) // 2 + 1)]

    def write(work):
        (work / "cup.yaml").write_text(f"stages:\n  - {{play: knockout, teams: 1-{teams}, best_of: 3}}\n")
        with closing(BagWriter(work / "games")) as bag:
            for number, pair in enumerate(pairs, 1):
                game = Game(*map(str, pair), stamp_ns=to_ns(number))
                bag.write(Record("/results", game.stamp_ns, RESULTS.encode(game)), RESULTS.type_name)

    folder = made(f"cup-{teams}", write)
    cup, odds = folder / "cup.yaml", Tournament.load(folder / "cup.yaml").teams.odds
    arguments = {"bag": folder / "games", "format": cup, "exit_at_end": False}
    return Workload(
        f"a knockout of {teams}, best of three",
        ["tournament", "solve", cup],
        lambda out: solve(Tournament.load(cup), SamplingSettings(), out=out),
        Yardstick("100,000 runs in NumPy", lambda: enumeration.played_out(odds, 100_000)),
        Graph("tournament_replay.launch.xml", arguments, ODDS, len(pairs) + 1),
    )


FEATURES = {
    "rowing analyze": rowing,
    **{f"rowing {verb}": partial(rowing_study, verb) for verb in ("fingerprint", "speed", "crews")},
    "pedal video": pedal_video,
    "pedal table": pedal_markers,
    "ball3d videos": ball3d_videos,
    "ball3d tables": ball3d_tables,
    "armtrack analyze": armtrack,
    "tournament solve": tournament,
}
