"""Simulated rides for the pedal suite's tests, and their files."""

from functools import cache

import numpy as np

from pedal_ros.messages import MARKERS
from pedal_ros.pipeline import Setup, measure
from pedal_ros.reference import snr_db
from pedal_ros.results import write_columns
from pedal_ros.revolutions import features
from pedal_ros.simulation.rider import PAPERS_BIKE, Rider, Truth
from pedal_ros.simulation.sensors import Rig, Scene
from pedal_ros.tracks import Markers
from sport_core import messages
from sport_core.bags import BagWriter, Record
from sport_core.clock import to_ns
from sport_core.ergometers.messages import ERGOMETER
from sport_core.ergometers.reading import ErgometerReading
from sport_core.sensors import ImuSample

BRAKE_NM = Rider().brake_torque_nm
STIFF = Setup(PAPERS_BIKE.model_copy(update={"crank_flex_mm_kn": 0}))
BIKE_FLAGS = [
    "--flywheel-inertia",
    "0.6576",
    "--crank-inertia",
    "0.02",
    "--gear",
    "50/13",
    "--crank-length",
    "0.176",
]
EPOCH_NS = to_ns(1_800_000_000)


@cache
def truth_of(**rider):
    return Truth(Rider(**{"duration_s": 30} | rider))


def scene_of(rig=None, **rider):
    return Scene(truth_of(**rider), rig or Rig())


def ridden(scene, setup=STIFF, track=None):
    return measure(track or scene.markers(), BRAKE_NM, setup)


def score_db(scene, time_s, torque_nm):
    return snr_db(scene.truth(time_s).torque_nm, torque_nm)


def asymmetry_of(ride):
    return features(ride.mean_curve()[0][None], ride.side)["asymmetry_percent"][0]


def write_markers(path, track):
    names = [f"{axis}{n}_px" for n in range(1, 9) for axis in "xy"]
    values = np.hstack([track.pedal, track.frame]).view(float).T
    write_columns(path, {"time_s": track.time_s, **dict(zip(names, values, strict=False))})
    return path


def marker_samples(scene):
    track = scene.markers()
    return [
        Markers(EPOCH_NS + to_ns(t), *row)
        for t, row in zip(track.time_s, track.pedal.copy().view(float), strict=True)
    ]


def imu_samples(scene):
    track = scene.gyro(rate_hz=50)
    rows = zip(track.time_s, track.turn_rad_s, track.force_m_s2, strict=True)
    return [ImuSample(EPOCH_NS + to_ns(t), tuple(turn), tuple(force)) for t, turn, force in rows]


def cyclus2_readings(scene):
    time_s = scene.times_s(2)
    state = scene.truth(time_s)
    return [
        ErgometerReading(
            EPOCH_NS + to_ns(t),
            "cyclus2",
            pedal_force_n=brake_nm / 0.176,
            cadence_rpm=rate_rad_s * 30 / np.pi,
            development_m=8.13,
        )
        for t, brake_nm, rate_rad_s in zip(time_s, state.brake_nm, state.rate_rad_s, strict=True)
    ]


def write_bag(path, samples):
    writer = BagWriter(path)
    for sample in sorted(samples, key=lambda sample: sample.stamp_ns):
        if isinstance(sample, ImuSample):
            topic, (type_name, data) = "imu", messages.encode_reading(sample)
        else:
            codec = MARKERS if isinstance(sample, Markers) else ERGOMETER
            topic, type_name, data = codec.topic, codec.type_name, codec.encode(sample)
        writer.write(Record(f"/{topic}", sample.stamp_ns, data), type_name)
    writer.close()
    return path
