"""What the arm tracker is measured against: CAMSHIFT, stock ultralytics and MediaPipe.

Run as a script, in MediaPipe's own environment, it prints the six arm joints of each frame of a video.
"""

import json
import subprocess
import sys
import venv
from pathlib import Path

import cv2
import numpy as np

MEDIAPIPE = "mediapipe==0.10.14"
SEEN = 0.3


def camshift(pictures, first_box, kalman):
    """Boxes as (left, top, right, bottom). As in the paper, it starts from the arm's true place."""
    left, top, right, bottom = first_box
    window, stop = (
        (left, top, right - left, bottom - top),
        (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 10, 1),
    )
    hsv = [cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV) for bgr in pictures]
    ranges = [0, 180, 0, 256]
    inside, whole = (
        cv2.calcHist([p], [0, 1], None, [30, 16], ranges) for p in (hsv[0][top:bottom, left:right], hsv[0])
    )
    likeness = cv2.normalize(
        inside / (whole + 20), None, 0, 255, cv2.NORM_MINMAX
    )  # else it follows the grass
    motion = cv2.KalmanFilter(8, 4)
    motion.transitionMatrix = np.eye(8, dtype=np.float32) + np.eye(8, k=4, dtype=np.float32)
    motion.measurementMatrix = np.eye(4, 8, dtype=np.float32)
    motion.measurementNoiseCov = 10 * np.eye(4, dtype=np.float32)
    motion.statePost = np.array([*window, 0, 0, 0, 0], np.float32)[:, None]
    for picture in hsv:
        if kalman:
            window = tuple(max(round(float(value)), 1) for value in motion.predict()[:4, 0])
        _, found = cv2.CamShift(cv2.calcBackProject([picture], [0, 1], likeness, ranges, 1), window, stop)
        window = found if min(found[2:]) > 0 else window
        x, y, width, height = (
            motion.correct(np.float32(window)[:, None])[:4, 0].tolist() if kalman else window
        )
        yield x, y, x + width, y + height


def largest_person(result):
    """The six arm joints in one of ultralytics' results."""
    if not len(result.boxes):
        return np.full((6, 2), np.nan)
    joints = result.keypoints.data[result.boxes.xywh[:, 2:].prod(1).argmax()].numpy()[[5, 7, 9, 6, 8, 10]]
    return np.where(joints[:, 2:] > SEEN, joints[:, :2], np.nan).astype(float)


def stock_model(weights):
    from sport_core.models.export import silence_libraries

    silence_libraries()
    from ultralytics import YOLO

    return YOLO(weights)


def mediapipe_joints(videos):
    from sport_core.models.store import cache_folder

    folder = cache_folder() / "peers" / MEDIAPIPE.replace("==", "-")
    python = folder / "bin/python"
    if not any(folder.glob("lib/*/site-packages/mediapipe")):
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", MEDIAPIPE], check=True)
    run = subprocess.run([python, "-I", __file__, *videos], check=True, capture_output=True)
    return np.array(json.loads(run.stdout))


def _in_mediapipe(video):
    from mediapipe.python.solutions.pose import Pose

    capture = cv2.VideoCapture(video)
    with Pose() as pose:
        while (bgr := capture.read()[1]) is not None:
            found, joints = pose.process(bgr[..., ::-1].copy()).pose_landmarks, np.full((6, 2), np.nan)
            for row, number in enumerate((11, 13, 15, 12, 14, 16) if found else ()):
                if (mark := found.landmark[number]).visibility > SEEN:
                    joints[row] = mark.x * bgr.shape[1], mark.y * bgr.shape[0]
            yield joints.tolist()


if __name__ == "__main__":
    print(json.dumps([list(_in_mediapipe(str(Path(video)))) for video in sys.argv[1:]]))
