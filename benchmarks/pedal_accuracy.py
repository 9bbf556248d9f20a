"""The pedal suite against simulated truth. None of these seeds served in development."""

import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from pedal_ros.inputs.mocap_files import Capture
from pedal_ros.inputs.recordings import read_recording
from pedal_ros.mocap import in_the_plane
from pedal_ros.pipeline import Setup, measure
from pedal_ros.reference import snr_db, sweep
from pedal_ros.revolutions import features
from pedal_ros.settings import MocapSettings
from pedal_ros.simulation.film import LEDS, STICKERS, film
from pedal_ros.simulation.rider import PAPERS_BIKE, Rider, Truth
from pedal_ros.simulation.sensors import Rig, Scene

CADENCES_RPM = 60, 80, 100
SEEDS = count(1000)
STIFF = PAPERS_BIKE.model_copy(update={"crank_flex_mm_kn": 0})
HEAD = "| dB: mean, worst | constant | within two sigma | asymmetry's error: rms, worst | within 2 |"


def trial(rig, sense=Scene.markers, bike=STIFF, swept=False, **rider):
    """SNR, the constant's, the band's coverage, the asymmetry's error, and the paper's best SNR."""
    scene = Scene(Truth(Rider(seed=next(SEEDS), **rider)), rig)
    ride = measure(sense(scene), scene.truth.rider.brake_torque_nm, Setup(bike))
    true = scene.truth(ride.time_s)
    asymmetry = features(ride.mean_curve()[0][None], "right")["asymmetry_percent"][0]
    return (
        snr_db(true.torque_nm, ride.torque_nm),
        snr_db(true.torque_nm, true.brake_nm),
        np.mean(np.abs(true.torque_nm - ride.torque_nm) < 2 * ride.sigma_nm),
        asymmetry - scene.truth.rider.asymmetry_percent,
        max(each.snr_db for each in sweep(ride, bike, true.torque_nm)) if swept else np.nan,
    )


def row(name, trials):
    snr, constant, covered, error, paper = np.array(trials).T
    cells = [name, f"{snr.mean():.1f}, {snr.min():.1f}", f"{constant.mean():.1f}", f"{covered.mean():.0%}"]
    cells.append(f"{np.sqrt((error**2).mean()):.1f}, {np.abs(error).max():.1f}")
    cells.append(f"{(np.abs(error) <= 2).sum()} of {len(error)}")
    if np.isfinite(paper).any():
        cells.append(f"{np.nanmean(paper):.1f}; ours is at least {np.nanmin(snr - paper):.1f} above")
    print("|", " | ".join(cells), "|", flush=True)


def filmed(look):
    def sense(scene):
        with tempfile.TemporaryDirectory() as folder:
            film(scene, look, Path(folder, "ride.mp4"))
            return read_recording(Path(folder, "ride.mp4")).track

    return sense


def captured(scene):
    time_s, points_m = scene.mocap_m()
    return in_the_plane(Capture(time_s, list("abcde"), points_m, 2), MocapSettings(), None).track


def main():
    print(f"| markers, 8 rides of 60 s {HEAD} the paper's best of 360 (2 rides) |\n" + "|---" * 7 + "|")
    for rpm in CADENCES_RPM:
        row(f"{rpm} rpm", [trial(Rig(), swept=n < 2, cadence_rpm=rpm) for n in range(8)])

    def calibrated(scene):
        return replace(scene.markers(), camera=scene.rig.camera)

    flexing = PAPERS_BIKE.model_copy(update={"crank_flex_mm_kn": 2})
    cases = {
        "square on": {"rig": Rig(off_axis_deg=0)},
        "20° off axis": {"rig": Rig(off_axis_deg=20)},
        "40° off axis": {"rig": Rig(off_axis_deg=40)},
        "10% planted": {"rig": Rig(), "asymmetry_percent": 10},
        "10% planted, 180 s": {"rig": Rig(), "asymmetry_percent": 10, "duration_s": 180},
        "from 2.7 m": {"rig": Rig(distance_m=2.7)},
        "lens k1 = -0.1, unknown": {"rig": Rig(lens_k1=-0.1)},
        "the same, calibrated": {"rig": Rig(lens_k1=-0.1), "sense": calibrated},
        "rolling shutter, 20 µs a row": {"rig": Rig(row_time_s=2e-5)},
        "flex of 2 mm/kN, unknown": {"rig": Rig(flex_mm_kn=2), "bike": PAPERS_BIKE},
        "the same, given": {"rig": Rig(flex_mm_kn=2), "bike": flexing},
        "2 mm of sway": {"rig": Rig(sway_m=0.002)},
        "the same, three frame markers": {"rig": Rig(sway_m=0.002, frame_markers=3)},
        "motion capture, 0.3 mm, with sway": {"rig": Rig(sway_m=0.002, frame_markers=3), "sense": captured},
        "gyroscope": {"rig": Rig(), "sense": Scene.gyro},
    }
    print(f"\n| 3 rides at each cadence {HEAD}\n" + "|---" * 6 + "|")
    for name, case in cases.items():
        row(name, [trial(cadence_rpm=rpm, **case) for rpm in CADENCES_RPM for _ in range(3)])
    print(f"\n| 720p video, 30 s at each cadence {HEAD}\n" + "|---" * 6 + "|")
    for name, look in (("LED streaks", LEDS), ("stickers", STICKERS)):
        row(name, [trial(Rig(), filmed(look), cadence_rpm=rpm, duration_s=30) for rpm in CADENCES_RPM])
