"""Independent truth for the arm tracker: rendered joints, release labels and four calibrated views."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

DATA = Path(__file__).parents[2] / "shared/data/armtrack"
BOWLING, LABORATORY = DATA / "bowling_sideon", DATA / "pose2sim_four_cameras"
VIEWS = [LABORATORY / f"cam0{number}.mp4" for number in (1, 2, 3, 4)]


def release_frames() -> dict[str, int]:
    lines = Path(__file__).with_name("armtrack_releases.csv").read_text().splitlines()[1:]
    return {row["clip"]: int(row["release_frame"]) for row in csv.DictReader(lines)}


def _cameras():
    """Qualisys counts 64ths of a pixel, and its cameras look along their negative z with y up."""
    for camera in ElementTree.parse(LABORATORY / "Calib.qca.txt").iter("camera"):
        lens, pose = (
            {k: float(v) for k, v in camera.find(t).attrib.items()} for t in ("intrinsic", "transform")
        )
        matrix = np.eye(3)
        matrix[[0, 1, 0, 1], [0, 1, 2, 2]] = [
            lens[name + axis] / 64 for name in ("focalLength", "centerPoint") for axis in "UV"
        ]
        distortion = np.array(
            [lens[f"{kind}Distortion{n}"] for kind in ("radial", "tangental") for n in (1, 2)]
        )
        turn = np.diag([1, -1, -1]) @ [[pose[f"r{row}{column}"] for column in "123"] for row in "123"]
        place_m = np.array([pose[axis] for axis in "xyz"]) / 1000
        yield matrix, distortion, matrix @ np.column_stack([turn, -turn @ place_m])


def triangulated(joints_px: np.ndarray) -> dict:
    """`joints_px` is (camera, frame, six joints, x y), NaN where unseen. Every seen view counts."""
    matrices, distortions, projections = map(np.array, zip(*_cameras(), strict=True))
    points = np.array(
        [
            cv2.undistortPoints(view.reshape(-1, 1, 2), matrix, distortion, P=matrix)[:, 0]
            for view, matrix, distortion in zip(joints_px, matrices, distortions, strict=True)
        ]
    )
    seen = np.isfinite(joints_px).all(axis=-1).reshape(4, -1)
    points[~seen] = np.nan
    rows = np.nan_to_num(points[..., None] * projections[:, None, 2:] - projections[:, None, :2])
    world = np.linalg.svd(rows.transpose(1, 0, 2, 3).reshape(-1, 8, 4))[2][:, -1]
    world[seen.sum(axis=0) < 2] = np.nan
    back = np.einsum("cij,nj->cni", projections, world)
    errors_px = np.linalg.norm(back[..., :2] / back[..., 2:] - points, axis=-1)
    wrists_m = (world[:, :3] / world[:, 3:]).reshape(-1, 6, 3)[:, [2, 5]]
    extents_m = np.diff(np.nanpercentile(wrists_m, (2, 98), axis=0), axis=0)[0]
    return {
        "mean_px": np.nanmean(errors_px),
        "median_px": np.nanmedian(errors_px),
        "present": seen.mean(),
        "wrist_range_m": np.linalg.norm(extents_m, axis=1),
    }


def six_joints(poses) -> np.ndarray:
    return np.array([np.vstack([pose.left.points_px, pose.right.points_px]) for pose in poses])


def over_the_shoulder(film) -> dict[int, np.ndarray]:
    """The true arm in the frames that the paper scores: from the shoulder's level up to the release."""
    arms = {
        frame: film.arm_px(time_s)
        for frame, time_s in enumerate(film.times_s)
        if time_s <= film.action.release_s
    }
    return {frame: arm for frame, arm in arms.items() if arm[2, 1] < arm[0, 1]}
