"""Faults put to each suite's running graph. ``python -m benchmarks.faults pedal`` takes one suite."""

import math
import resource
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from armtrack_ros.messages import POSES
from ball3d_ros.candidates import Candidate, Candidates
from ball3d_ros.messages import CANDIDATES, SHOTS
from ball3d_ros.simulation.phones import set_up, sighted
from ball3d_ros.simulation.play import play
from benchmarks.fault_bench import Bench, Fault, Input, Suite
from benchmarks.weights import yolo_weights
from drafting_ros.messages import VERDICTS
from drafting_ros.observations import CYCLIST
from drafting_ros.simulation.film import cached
from drafting_ros.simulation.scenario import Scenario
from pedal_ros.messages import MARKERS, REVOLUTIONS
from pedal_ros.tracks import Markers
from rowing_ros.messages import encode_oars
from rowing_ros.stroke_messages import STROKES, table_of
from sport_core import messages
from sport_core.bags import Bag
from sport_core.clock import NS_PER_S, to_ns
from sport_core.messages import IMAGE
from sport_core.pictures import BgrPicture, Frame, resized
from sport_core.ros.launching import launched
from sport_core.ros.listening import observer
from sport_core.ros.topics import message_class
from sport_core.sensors import ImuSample
from sport_core.video import VideoFile
from tournament_ros.messages import ODDS, RESULTS

BAGS = Path(__file__).parents[1] / "bags"
LEGAL_M = 12.0  # where the one rider sits, so that any call is wrong
MATCH_S = 200
DIED, UNRECORDED = "has died", {"recorder": "nothing is recorded"}


def instead(spoilt_topic, make, sent_topic=None):
    """`make` takes the stamp."""
    return lambda topic, data, stamp_ns: (
        {sent_topic or topic: make(stamp_ns)} if topic == spoilt_topic else {topic: data}
    )


def image(stamp_ns, bgr):
    return messages.encode_frame(Frame(stamp_ns, BgrPicture(bgr)), IMAGE)


def stall(node, *topics):
    return Fault(
        f"{' and '.join(topics)} stall{'s' * (len(topics) == 1)}",
        node,
        "waiting for",
        lambda topic, data, _: {} if topic in topics else {topic: data},
    )


def clock_faults(node):
    def set_by(seconds):
        return lambda bench: setattr(bench, "clock_ns", bench.clock_ns + seconds * NS_PER_S)

    return [
        Fault("stamps jump back an hour", node, "stamps jumped back", start=set_by(-3600)),
        Fault("stamps jump ahead a year", node, "stamps jumped ahead", start=set_by(365 * 86400)),
    ]


def picture_faults(node, replaced, topic):
    """The size changes twice a second, as the node may have had no picture before."""

    def grey(stamp_ns):
        return image(stamp_ns, np.full((240, 320 + 32 * (2 * stamp_ns // NS_PER_S % 2), 3), 128, np.uint8))

    return [
        Fault("empty images", node, "0x0", instead(replaced, lambda _: message_class(IMAGE)(), topic)),
        Fault("another resolution", node, "size changed", instead(replaced, grey, topic)),
    ]


def played(bag, *topics):
    """Each topic begins at once, and keeps its own clock."""
    bag, inputs, firsts_ns = Bag(BAGS / bag), [], {}
    for name, _, data in bag.records([f"/{topic}" for topic in topics]):
        stamp_ns = None if name == "/rig" else messages.stamp_of(data)
        due_ns = 0 if stamp_ns is None else stamp_ns - firsts_ns.setdefault(name, stamp_ns)
        inputs.append(Input(due_ns, name[1:], data, stamp_ns))
    first_ns = firsts_ns[f"/{topics[0]}"]
    inputs = [
        each._replace(stamp_ns=each.stamp_ns - first_ns) if each.topic != "rig" else each for each in inputs
    ]
    return {topic: bag.types[f"/{topic}"] for topic in topics}, sorted(inputs, key=lambda each: each.due_ns)


def drafting(scratch):
    actors = [{"path": [(0, LEGAL_M, 0.3)]}]
    film = cached(
        Scenario(seed=600, duration_s=4, rate_hz=5, speed_m_s=0, width_px=960, height_px=540, actors=actors)
    )
    camera, frames, nan = film.scenario.camera(), list(VideoFile(film.video)), (math.nan,) * 3
    inputs = [
        Input(frame.stamp_ns, topic, data, frame.stamp_ns)
        for frame in frames
        for topic, data in (
            ("camera_info", messages.encode_camera(camera, 0)),
            ("image_raw", image(0, frame.picture.bgr)),
        )
    ]
    (rule := scratch / "rule.yaml").write_text("zone_length_m: 10\nallowed_s: 3\nminimum_speed_m_s: 0\n")
    narrow, uncalibrated = resized(frames[0].picture.bgr, (640, 480)), replace(camera, fy_px=math.nan)

    def with_nan_imu(topic, data, stamp_ns):
        return {topic: data, "imu": messages.encode_reading(ImuSample(stamp_ns, nan, nan))[1]}

    def refuse_writes(bench):
        resource.prlimit(bench.processes()["recorder"].pid, resource.RLIMIT_FSIZE, (100_000,) * 2)

    return Suite(
        "bike.launch.xml",
        {"driver": False, "model": "detr", "rule": rule, "camera_height_m": 0.9, "tilt_deg": 3},
        dict.fromkeys(("detector", "tracker", "distance", "probability"), "nobody is judged")
        | {"witness": "no evidence", "viewer": DIED, "encoder": "no pictures", **UNRECORDED},
        {"image_raw": IMAGE, "camera_info": messages.CAMERA_INFO, "imu": messages.IMU},
        inputs,
        4,
        VERDICTS,
        lambda out: any(v.gap.kind == CYCLIST and abs(v.gap.distance_m - LEGAL_M) < 2 for v in out.verdicts),
        [
            stall("detector", "image_raw"),
            picture_faults("detector", "image_raw", "image_raw")[0],
            Fault(
                "another resolution",
                "detector",
                "640x480",
                instead("image_raw", lambda ns: image(ns, narrow)),
            ),
            Fault(
                "NaN in the calibration",
                "detector",
                "camera_info: ",
                instead("camera_info", lambda ns: messages.encode_camera(uncalibrated, ns)),
            ),
            Fault("NaN from the IMU", "tracker", "NaN", with_nan_imu),
            *clock_faults("detector"),
            Fault("the disk refuses writes", "recorder", "File too large", start=refuse_writes, lasting=True),
        ],
        held_s=4,
        is_accusation=lambda out: bool(out.calls),
    )


def rowing(_):
    def no_angles(stamp_ns):
        return encode_oars(stamp_ns, ["seat1_port"], np.full(1, np.nan), np.full(1, np.nan))

    return Suite(
        "rowing.launch.xml",
        {},
        {"strokes": DIED, **UNRECORDED},
        *played("rowing", "oars", "imu", "rig"),
        14.4,
        STROKES,
        lambda out: -75 < table_of([out]).get("catch_deg", [0])[0] < -50,
        [
            stall("strokes", "oars", "imu"),
            Fault("NaN from the oars", "strokes", "NaN", instead("oars", no_angles)),
            *clock_faults("strokes"),
        ],
        speed=3,
    )


def pedal(_):
    recorded = [REVOLUTIONS.decode(each.data) for each in Bag(BAGS / "pedal").records(["/revolutions"])]
    power_w = np.median([each.power_w for each in recorded if each.power_w])
    types, inputs = played("pedal", "markers", "ergometer")
    return Suite(
        "pedal.launch.xml",
        {"driver": False, "flywheel_inertia_kg_m2": 0.6576, "gear": "50/13", "crank_length_m": 0.176},
        {"markers": DIED, "torque": DIED, **UNRECORDED},
        types | {"image_raw": IMAGE},
        inputs,
        20,
        REVOLUTIONS,
        lambda out: abs((out.power_w or 0) / power_w - 1) < 0.1,
        [
            stall("torque", "markers", "ergometer"),
            Fault("NaN markers", "torque", "NaN", instead("markers", lambda ns: MARKERS.encode(Markers(ns)))),
            *picture_faults("markers", "markers", "image_raw"),
            *clock_faults("torque"),
        ],
        unfed={"markers"},
    )


def ball3d(_):
    def nowhere(stamp_ns):
        return CANDIDATES.encode(Candidates(stamp_ns, (Candidate(math.nan, math.nan),)))

    # Rallies that repeated would fit at more than one offset.
    rallies, types, inputs = play(6500, MATCH_S), {}, []
    for number, phone in enumerate(set_up(6500, lead_s=0.5), 1):
        view, found = sighted(rallies, phone, number), defaultdict(list)
        for time_s, pixel in zip(view.times_s, view.pixels.tolist(), strict=True):
            found[time_s].append(Candidate(*pixel))
        info, topic = f"cam{number}/camera_info", f"cam{number}/candidates"
        types |= {info: messages.CAMERA_INFO, topic: CANDIDATES.type_name}
        inputs.append(Input(0, info, messages.encode_camera(view.camera, 0, "camera"), 0))
        for time_s in phone.frames_s(MATCH_S - 1):
            answer = Candidates(to_ns(time_s), tuple(found[time_s]))
            inputs.append(Input(answer.stamp_ns, topic, CANDIDATES.encode(answer), answer.stamp_ns))
    return Suite(
        "ball3d.launch.xml",
        {"driver": False},
        {"cam1/detector": DIED, "reconstructor": DIED, **UNRECORDED},
        types | {"cam1/image_raw": IMAGE},
        sorted(inputs, key=lambda each: each.due_ns),
        MATCH_S,
        SHOTS,
        lambda out: 2 < out.speed_m_s < 20,
        [
            stall("reconstructor", "cam2/candidates"),
            Fault("NaN candidates", "reconstructor", "NaN", instead("cam1/candidates", nowhere)),
            *picture_faults("cam1/detector", "cam1/candidates", "cam1/image_raw"),
            *clock_faults("reconstructor"),
        ],
        unfed={"cam1/detector"},
    )


def armtrack(_):
    frames = list(Bag(BAGS / "armtrack").frames("/image_raw/h264"))[::2]
    stamps_ns = [frame.stamp_ns - frames[0].stamp_ns for frame in frames]
    return Suite(
        "armtrack.launch.xml",
        {"driver": False, "model": yolo_weights(), "pictures_topic": "image_raw"},
        {"pose": DIED, "actions": DIED, "viewer": DIED, **UNRECORDED},
        {"image_raw": IMAGE},
        [
            Input(ns, "image_raw", image(0, f.picture.bgr), ns)
            for ns, f in zip(stamps_ns, frames, strict=True)
        ],
        len(frames) / 30,
        POSES,
        lambda out: np.isfinite(out.right.points_px).all(),
        [
            stall("pose", "image_raw"),
            *picture_faults("pose", "image_raw", "image_raw"),
            *clock_faults("pose"),
        ],
    )


def tournament(_):
    types, inputs = played("tournament", "results")
    games = [each._replace(due_ns=0) for each in inputs[:6]]
    stranger = RESULTS.encode(replace(RESULTS.decode(games[0].data), winner="Nobody", number=0))
    return Suite(
        "tournament.launch.xml",
        {"format": "mde2"},
        {"odds": DIED, **UNRECORDED},
        types,
        games,
        None,
        ODDS,
        lambda out: out.games_played == len(games),
        [
            Fault(
                "an unknown team", "odds", "Nobody", start=lambda b: b.publishers["results"].publish(stranger)
            )
        ],
        unfed={"odds", "recorder"},
    )


SUITES = {make.__name__: make for make in (drafting, rowing, pedal, ball3d, armtrack, tournament)}


def _rows(name):
    with tempfile.TemporaryDirectory() as scratch, observer() as (node, executor):
        suite = SUITES[name](Path(scratch))
        arguments = suite.arguments | {"respawn": True, "record": True}
        with launched(suite.launch_file, arguments, Path(scratch, "logs")) as graph:
            bench = Bench(suite, node, executor, graph)
            if bench.begin() is None:
                yield "none", "", None, ["never well"]
                return
            for fault in bench.faults():
                words, recovered_s, wrongs = bench.suffer(fault)
                words = words.rpartition(": ")[2] if scratch in words or "ride-" in words else words
                yield fault.name, f"{fault.node}: {words}" * bool(words), recovered_s, wrongs


def main(names=SUITES):
    print("| graph | fault | `/diagnostics` | well again after (s) | went wrong |\n|---|---|---|---|---|")
    failed = 0
    for name in names:
        for fault, said, recovered_s, wrongs in _rows(name):
            seconds = "" if recovered_s is None else f"{recovered_s:.0f}"
            print(f"| {name} | {fault} | {said} | {seconds} | {', '.join(wrongs) or 'nothing'} |", flush=True)
            failed += bool(wrongs)
    if failed:
        sys.exit(f"{failed} faults went wrong")


if __name__ == "__main__":
    main(sys.argv[1:] or SUITES)
