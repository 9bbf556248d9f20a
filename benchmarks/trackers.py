"""The correlation tracker beside OpenCV's CSRT, KCF and MOSSE, as the paper's success plot.

Each starts from the true box and is never corrected. OpenCV 5 has dropped these three, so they run
in a process that finds an OpenCV 4 first. Everybody has one thread.
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from drafting_ros.evaluation.scoring import LEAST_VISIBLE
from drafting_ros.evaluation.trials import TRIALS
from drafting_ros.motion import Spot
from drafting_ros.simulation.film import cached
from drafting_ros.tracking.dsst import Dsst
from sport_core.boxes import Box
from sport_core.models.store import cache_folder
from sport_core.video import VideoFile

PEER = "opencv-contrib-python-headless==4.12.0.88"
RIDES = {"drafter": 8201, "passer": 8211, "winding": 8271}  # the accuracy benchmark's first
THRESHOLDS = np.linspace(0, 1, 101)
PLOT = Path(__file__).parents[1] / "docs/trackers.png"


class Ours:
    def __init__(self, frame, box):
        self._aspect, self._spot = box.width_px / box.height_px, Spot(box.x_px, box.y_px, box.height_px)
        self._filter = Dsst(frame.picture.gray, self._spot, self._aspect, frame.stamp_ns)

    def update(self, frame):
        gray = frame.picture.gray
        x_px, y_px, size_px = self._spot = self._filter.settle(
            gray, self._filter.locate(gray, self._spot)[0], frame.stamp_ns
        )
        return Box.around(x_px, y_px, self._aspect * size_px, size_px)


def opencv(create, pixels):
    class Peer:
        def __init__(self, frame, box):
            left, top, right, bottom = box.rounded()
            self._tracker, self._box = create(), box
            self._tracker.init(getattr(frame.picture, pixels), (left, top, right - left, bottom - top))

        def update(self, frame):
            found, (left, top, width, height) = self._tracker.update(getattr(frame.picture, pixels))
            self._box = Box(left, top, left + width, top + height) if found else self._box
            return self._box

    return Peer


def contest(kinds):
    """For each tracker, its success at each threshold and its updates a second."""
    cv2.setNumThreads(1)
    overlaps, spent_s = defaultdict(list), defaultdict(float)
    for trial, seed in RIDES.items():
        film, trackers = cached(TRIALS[trial](seed)), {}
        for frame, truths in zip(VideoFile(film.video), film.truth(), strict=True):
            frame.picture.bgr  # noqa: B018  converted before anybody is timed
            for truth in (truth for truth in truths if truth.distance_m >= 3):
                for name, kind in kinds.items():
                    if tracker := trackers.get((name, truth.actor)):
                        begun = time.perf_counter()
                        box = tracker.update(frame)
                        if truth.visible >= LEAST_VISIBLE:
                            spent_s[name] += time.perf_counter() - begun
                            overlaps[name].append(box.iou(truth.box))
                    elif truth.visible > 0.9:
                        trackers[name, truth.actor] = kind(frame, truth.box)
    return {
        name: ((np.array(values)[:, None] > THRESHOLDS).mean(axis=0).tolist(), len(values) / spent_s[name])
        for name, values in overlaps.items()
    }


def main():
    folder = cache_folder() / "peers" / PEER.replace("==", "-")
    if not folder.exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, PEER], check=True
        )
    results = contest({"sportsense": Ours})
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])
    }
    results |= json.loads(subprocess.check_output([sys.executable, "-m", __name__], env=environment))

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axis = figure.subplots()
    print("| tracker | area under the curve | updates a second |\n|---|---|---|")
    for name, (success, rate_hz) in results.items():
        axis.plot(THRESHOLDS, success, label=name)
        print(f"| {name} | {np.mean(success):.2f} | {rate_hz:.0f} |")
    axis.set(
        xlabel="overlap with the true box", ylabel="share of frames above it", xlim=(0, 1), ylim=(0, 1.02)
    )
    axis.legend(frameon=False)
    figure.savefig(PLOT, dpi=110)


if __name__ == "__main__":
    peers = {
        "CSRT": opencv(cv2.TrackerCSRT_create, "bgr"),
        "KCF": opencv(cv2.TrackerKCF_create, "bgr"),
        "MOSSE": opencv(cv2.legacy.TrackerMOSSE_create, "gray"),
    }
    print(json.dumps(contest(peers)))
