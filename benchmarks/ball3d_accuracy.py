"""Ball flight against real recordings' truth, and on simulated and rendered rallies. About six minutes."""

import tempfile
from pathlib import Path

import numpy as np

from ball3d_ros.demo import record
from ball3d_ros.inputs import open_sources
from ball3d_ros.landmarks import Landmarks
from ball3d_ros.pipeline import reconstruct
from ball3d_ros.settings import ReconstructionSettings, ViewSettings
from ball3d_ros.simulation.phones import set_up, sighted
from ball3d_ros.simulation.play import play
from ball3d_ros.simulation.scoring import score
from ball3d_ros.table import BALL_RADIUS_M, LENGTH_M, WIDTH_M
from benchmarks import ball3d_recordings as recordings
from benchmarks.ball3d import lengths

FIRST_SEED = 1000


def drones():
    for flight in ("drone3", "drone1"):
        found = reconstruct(recordings.drone(flight), ReconstructionSettings(motion="free"))
        rig, errors_m = found.calibration.rig, recordings.rtk_errors_m(flight, found.times_s, found.points_m)
        print(f"{flight}: mean {errors_m.mean():.3f} m, median {np.median(errors_m):.3f} m")
        print("  pixels by view:", np.round([found.errors_px(n).mean() for n in range(len(rig))], 2))
        for own_s in (0, 250, 550) if flight == "drone3" else ():
            errors = recordings.drone3_offset_errors_frames(rig, own_s)
            print(f"  clocks against the table at {own_s} s, in frames: {errors.round(2)}")


def three_cameras():
    print("\n| tt_three_cameras | worst offset (ms) | reprojection (px) | detections used | scale from |")
    print("|---|---|---|---|---|")
    random = np.random.default_rng(FIRST_SEED)
    for file in sorted((recordings.DATA / "tt_three_cameras/raw").iterdir()):
        shifts_s = np.append(0, random.uniform(-20, 20, 2))
        views = recordings.three_cameras(file.stem, shifts_s)
        found = reconstruct(views)
        offsets_s = [station.clock.offset_at_zero_s for station in found.calibration.rig]
        used = len(found.errors_px()) / sum(len(view.times_s) for view in views)
        print(
            f"| {file.stem} | {1e3 * np.abs(offsets_s + shifts_s).max():.2f} | "
            f"{found.errors_px().mean():.2f} | {used:.0%} | {found.calibration.scale_from} |"
        )


def two_phones():
    views, corners = recordings.two_phones()
    found = reconstruct(views, landmarks=Landmarks(corners))
    places_m = np.abs([(bounce.x_m, bounce.y_m, bounce.z_m - BALL_RADIUS_M) for bounce in found.bounces])
    inside = (places_m[:, :2] < (WIDTH_M / 2, LENGTH_M / 2)).all(axis=1).sum()
    print(
        f"\ntt_two_phones: {inside} of {len(places_m)} bounces within the table, a median "
        f"{1e3 * np.median(places_m[:, 2]):.0f} mm and at most {1e3 * places_m[:, 2].max():.0f} mm off it; "
        f"{sum(map(len, found.rallies))} shots, {found.errors_px().mean():.2f} px, "
        f"gravity {np.linalg.norm(found.calibration.motion.gravity_m_s2):.2f} m/s²"
    )


def detected(rallies, seed):
    phones = set_up(seed)
    return rallies, phones, [sighted(rallies, phone, 2 * seed + n) for n, phone in enumerate(phones)]


def filmed(seed):
    rallies, phones = play(seed, 12, pause_s=1.2), set_up(seed, 2, (1280, 720), lead_s=2)
    with tempfile.TemporaryDirectory() as folder:
        files = record(Path(folder), rallies, phones, play(seed + 100, 12))
        return rallies, phones, [source.read() for source in open_sources(files, ViewSettings())]


def trial(name, cases, method="default"):
    rows = []
    for rallies, phones, views in cases:
        found = reconstruct(views, ReconstructionSettings(method=method))
        rig = found.calibration.rig
        baselines_m = [
            np.linalg.norm(a.position_m - b.position_m) for a, b in (rig, [p.station for p in phones])
        ]
        offset_s = abs(rig[1].clock.offset_at_zero_s - phones[1].station.clock.offset_s)
        error_m, coverage, false_share = score(found.times_s, found.points_m, rallies, 60)
        rows.append(
            (
                1e3 * offset_s,
                1e3 * error_m,
                100 * coverage,
                100 * false_share,
                100 * abs(baselines_m[0] / baselines_m[1] - 1),
            )
        )
    worst = np.where([0, 0, 1, 0, 0], np.min(rows, axis=0), np.max(rows, axis=0))
    cells = (
        f"{usual:.{d}f} ({bad:.{d}f})"
        for usual, bad, d in zip(np.median(rows, axis=0), worst, (3, 2, 1, 1, 1), strict=True)
    )
    print(f"| {name}, {len(rows)} runs |", " | ".join(cells), "|", flush=True)


def main():
    real = recordings.DATA.is_dir()
    if real:
        drones()
        three_cameras()
        two_phones()
    print("\n| median (worst) | offset (ms) | median error (mm) | coverage (%) | false (%) | scale (%) |")
    print("|---|---|---|---|---|---|")
    rallies = [detected(play(seed, 60), seed) for seed in range(FIRST_SEED, FIRST_SEED + 10)]
    trial("simulated minute", rallies)
    trial("the paper's method", rallies[:4], "paper")
    if real:
        trial(
            "TT3D's flights, projected",
            [detected(recordings.measured_flights(), FIRST_SEED + n) for n in range(3)],
        )
    trial("rendered 720p video", map(filmed, range(FIRST_SEED, FIRST_SEED + 4)))
    lengths((15, 60))
