"""The arm tracker against release labels, four calibrated views and rendered joints."""

import csv
import sys
from dataclasses import astuple

import numpy as np

from armtrack_ros.analysis import track_file
from armtrack_ros.evaluation import arm_box, region_scores, scores
from armtrack_ros.extension import ABOVE, BELOW, LIMIT_DEG, UNDECIDED
from armtrack_ros.pipeline import Method, track
from armtrack_ros.settings import TrackerSettings
from armtrack_ros.simulation.athlete import Action
from armtrack_ros.simulation.film import Film
from benchmarks import armtrack_truth as truth
from benchmarks.armtrack_baselines import camshift, largest_person, mediapipe_joints, stock_model
from benchmarks.weights import yolo_weights
from sport_core.boxes import Box
from sport_core.footage_settings import FootageSettings

FIRST_SEED = 2000
"""The method was developed on lower seeds."""


def method(name="default"):
    return Method.load(TrackerSettings(model=str(yolo_weights()), method=name))


def table(names, rows):
    print("\n| " + " | ".join(names) + " |\n" + "|---" * len(names) + "|")
    for row in rows:
        print(
            "| "
            + " | ".join(f"{c:.3f}".rstrip("0").rstrip(".") if isinstance(c, float) else str(c) for c in row)
            + " |",
            flush=True,
        )


def bowling():
    with (truth.BOWLING / "labels.csv").open() as file:
        owners = {row["clip"]: row["class"] for row in csv.DictReader(file)}

    def rows(ours):
        for name, release in truth.release_frames().items():
            clip = track_file(truth.BOWLING / name, FootageSettings(), ours)
            for a in clip.actions:
                extension = f"{a.extension_deg:.0f} ({a.extension_low_deg:.0f} to {a.extension_high_deg:.0f})"
                yield name, a.arm, release, clip.frame_of(a), extension, a.screening, owners[name]
            if not clip.actions:
                yield name, "none", release, "", "", "", owners[name]

    names = ["clip", "arm", "labelled release", "found", "extension (°)", "screening", "owner's label"]
    table(names, rows(method()))


def laboratory():
    ours, yolo = method(), stock_model(yolo_weights())
    runs = {
        "the model, frame by frame": lambda: [
            [largest_person(result) for result in yolo(view, stream=True, verbose=False)]
            for view in truth.VIEWS
        ],
        "MediaPipe": lambda: mediapipe_joints(truth.VIEWS),
        "sportsense": lambda: [
            truth.six_joints(track_file(view, FootageSettings(), ours).poses) for view in truth.VIEWS
        ],
    }
    results = ((name, *truth.triangulated(np.array(run())).values()) for name, run in runs.items())
    names = ["tracker", "mean (px)", "median (px)", "joints present", "left wrist's range (m)", "right's"]
    table(names, ((*row[:-1], *row[-1]) for row in results))


def film_of(number, extension_deg, rate_hz, off_side_deg):
    random = np.random.default_rng(seed := FIRST_SEED + number)
    action = Action(random.uniform(0.45, 0.5), extension_deg, random.uniform(0, 3))
    pan_px_s, mirrored = random.uniform(-20, 20), bool(random.integers(2))
    return Film(seed, action, 0.75, rate_hz, off_side_deg, mirrored=mirrored, pan_px_s=pan_px_s)


def extension(side_on=30, others=6):
    groups = [(120, 0, [5, 25] * (side_on // 2))]
    groups += [(hz, deg, np.linspace(0, 40, others)) for hz, deg in ((120, 30), (60, -30), (30, 30), (30, 0))]
    ours, labels, found, rows, number = method(), {}, {}, [], 0
    for rate_hz, off_side_deg, extensions_deg in groups:
        tally = []
        for true_deg in extensions_deg:
            film = film_of(number := number + 1, true_deg, rate_hz, off_side_deg)
            clip = track(film, ours)
            labels |= {(number, frame): arm for frame, arm in truth.over_the_shoulder(film).items()}
            found |= {(number, frame): arm for frame, arm in enumerate(clip.arms_px())}
            if len(clip.actions) != 1:
                tally.append((0, 0, 0, 0, 0, 0, np.nan))
                continue
            a, over = clip.actions[0], true_deg > LIMIT_DEG
            right = a.screening == (ABOVE if over else BELOW)
            covered = a.extension_low_deg <= true_deg and not true_deg > a.extension_high_deg
            arm, side = a.arm == ("left" if film.mirrored else "right"), (a.extension_deg > LIMIT_DEG) == over
            wrong = not right and a.screening != UNDECIDED
            tally.append((1, arm, covered, side, right, wrong, abs(a.extension_deg - true_deg)))
        *counts, errors_deg = np.array(tally).T
        rows.append(
            (rate_hz, off_side_deg, len(tally), *(int(c.sum()) for c in counts), np.nanmean(errors_deg))
        )
    names = ["fps", "off side-on (°)", "actions", "found", "arm named", "interval covers"]
    table(
        [*names, "estimate on right side", "interval on right side", "on wrong side", "mean error (°)"], rows
    )
    figures = scores(labels, found)
    table(["frames", *figures], [[len(labels), *figures.values()]])


def baselines(count=8):
    methods, pairs = {name: method(name) for name in ("default", "paper")}, {}
    for number in range(count):
        film = film_of(500 + number, 5 * number, 60, 0)
        frames, labels = list(film), truth.over_the_shoulder(film)
        true_boxes, boxes = [arm_box(arm) for arm in labels.values()], {}
        for name, each in methods.items():
            boxes[name] = map(arm_box, track(frames, each).arms_px()[list(labels)])
        pictures, first = [frames[i].picture.bgr for i in labels], true_boxes[0] & frames[0].picture.box
        for name, kalman in (("CAMSHIFT", False), ("CAMSHIFT with a Kalman filter", True)):
            boxes[name] = [Box(*box) for box in camshift(pictures, tuple(map(round, astuple(first))), kalman)]
        for name, found in boxes.items():
            pairs.setdefault(name, []).extend(zip(true_boxes, found, strict=True))
    figures = {name: region_scores(each) for name, each in pairs.items()}
    table(["tracker", *figures["paper"]], ([name, *row.values()] for name, row in figures.items()))


STUDIES = {study.__name__: study for study in (bowling, laboratory, extension, baselines)}


def main(names=STUDIES) -> None:
    for name in names:
        if name in ("bowling", "laboratory") and not truth.DATA.is_dir():
            print(f"{name}: the real clips are not in ../shared/data.")
        else:
            STUDIES[name]()


if __name__ == "__main__":
    main(sys.argv[1:] or STUDIES)
