"""The real recordings of ../shared/data/ball3d as views, and their truth."""

import json
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import yaml

from ball3d_ros.arrays import interpolated, norm
from ball3d_ros.rig import Similarity
from ball3d_ros.simulation.play import Rally
from ball3d_ros.views import View, phone_camera
from sport_core.camera import Camera

DATA = Path(__file__).parents[2] / "shared/data/ball3d"
RTK_HZ = 5


def _lenses(flight):
    folder = DATA / flight
    for line in (folder / "cameras.txt").read_text().strip().splitlines():
        yield json.loads(min((folder / "calibration").glob(line.split()[-1] + "*.json")).read_text())


def drone(flight, until_s=np.inf):
    """Each clock is zero at frame 0. `until_s`, on the first camera's, needs drone3's table of offsets."""
    views, starts_s = [], _true_offsets_s() if np.isfinite(until_s) else np.zeros(9)
    for number, lens in enumerate(_lenses(flight)):
        rows = pd.read_csv(
            DATA / flight / f"detections/cam{number}.txt", sep=r"\s+", header=None, skiprows=1
        ).values
        rows = rows[rows[:, 1:].any(axis=1) & (rows[:, 0] < (until_s - starts_s[number]) * lens["fps"])]
        matrix = np.ravel(lens["K-matrix"])
        camera = Camera.from_ros(tuple(lens["resolution"]), matrix, "plumb_bob", lens["distCoeff"], flight)
        views.append(View(f"cam{number}", camera, rows[:, 0] / lens["fps"], rows[:, 1:]))
    return views


def _true_offsets_s():
    return (
        pd.read_csv(DATA / "drone3/sync_truth.csv").query("cam == 0").beta.values
        / next(_lenses("drone3"))["fps"]
    )


def drone3_offset_errors_frames(rig, own_s):
    """Of each camera's offset and rate against the owners' table, at a time on its clock, in its frames."""
    table = pd.read_csv(DATA / "drone3/sync_truth.csv").query("cam == 0")
    rates_hz = np.array([lens["fps"] for lens in _lenses("drone3")])
    true_s = (table.alpha.values * own_s * rates_hz + table.beta.values) / rates_hz[0]
    return ([(1 + s.clock.drift) * own_s + s.clock.offset_at_zero_s for s in rig] - true_s) * rates_hz


def rtk_errors_m(flight, times_s, points):
    """After the best shift and rate of the receiver's unstamped clock, and a similarity."""
    from scipy.optimize import minimize

    rtk_m = np.loadtxt(DATA / flight / "trajectory/rtk.txt")
    rtk_s = np.arange(len(rtk_m)) / RTK_HZ

    def errors_m(clock, every):
        at_s = times_s[::every] + clock[0] + 1e-3 * clock[1] * (times_s[::every] - times_s.mean())
        inside = (at_s >= 0) & (at_s <= rtk_s[-1])
        if inside.mean() < 0.7:
            return np.array([1e3])
        truth_m, found = interpolated(at_s[inside], rtk_s, rtk_m), points[::every][inside]
        return norm(Similarity.between(found, truth_m)(found) - truth_m) / (
            np.ptp(truth_m) if every > 50 else 1
        )

    shift_s = min(np.arange(-100, 600, 1.0), key=lambda shift_s: errors_m((shift_s, 0), 60).mean())
    simplex = {"initial_simplex": [(shift_s, 0), (shift_s + 0.3, 0), (shift_s, 0.3)]}
    return errors_m(
        minimize(lambda c: errors_m(c, 10).mean(), (shift_s, 0), method="Nelder-Mead", options=simplex).x, 1
    )


def three_cameras(name, shifts_s):
    """Raw detections and lenses. The true offset of each view is minus its shift."""
    rows = pd.read_csv(DATA / f"tt_three_cameras/raw/{name}.csv")
    rows["time_s"] = rows.sec - rows.sec.min() + rows.nsec * 1e-9
    views = []
    for number, shift_s in enumerate(shifts_s, 1):
        lens = yaml.safe_load((DATA / f"tt_three_cameras/calibration/camera_{number}.yaml").read_text())
        matrix, distortion = lens["camera_matrix"]["data"], lens["distortion_coefficients"]["data"]
        still = cv2.imread(
            str(DATA / f"tt_three_cameras/background/camera_{number}.jpg"), cv2.IMREAD_GRAYSCALE
        )
        own = rows[rows.camera == number].sort_values("time_s")
        camera = Camera.from_ros((1280, 1024), matrix, "plumb_bob", distortion, name)
        views.append(
            View(f"camera {number}", camera, own.time_s.values + shift_s, own[["u", "v"]].values, still)
        )
    return views


def two_phones():
    """The views, and the table's corners in each."""
    views, corners = [], {}
    for number in (0, 1):
        path = np.load(DATA / f"tt_two_phones/ballpath{number + 1}.npy")
        frames = np.flatnonzero(path[:, 0] > 0)
        views.append(
            View(f"phone {number + 1}", phone_camera((1280, 720)), frames / 30, _y_down(path[frames]))
        )
        corners[number] = _y_down(np.load(DATA / f"tt_two_phones/c{number + 1}.npy")[:4])
    return views, corners


def _y_down(points):
    return points[:, :2] * (1.0, -1.0) + (0, 719)


def measured_flights(numbers=range(1, 140), pause_s=0.8):
    """TT3D's flights one after another, their measurement noise and all."""
    rallies, start_s = [], 0.3
    for number in numbers:
        rows = np.loadtxt(DATA / f"tt3d_trajectories/3D_gt/{number:03}.csv", delimiter=",", skiprows=1)
        rallies.append(Rally(rows[:, 0] - rows[0, 0] + start_s, rows[:, 1:]))
        start_s = rallies[-1].times_s[-1] + pause_s
    return rallies
