"""Faults put to the running drafting graph, one after another: what it says, and whether it comes back."""

import math
import resource
import tempfile
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import psutil
from diagnostic_msgs.msg import DiagnosticArray

from drafting_ros.messages import VERDICTS
from drafting_ros.observations import CYCLIST
from drafting_ros.simulation.film import cached
from drafting_ros.simulation.scenario import Scenario
from sport_core import messages
from sport_core.pictures import BgrPicture, Frame, resized
from sport_core.ros.launching import launched
from sport_core.ros.listening import observer
from sport_core.ros.topics import message_class, quality, subscribe
from sport_core.sensors import ImuSample
from sport_core.video import VideoFile

NODES = ("detector", "tracker", "distance", "probability", "witness", "viewer", "encoder", "recorder")
PERIOD_S, FAULT_S, GIVE_UP_S = 0.2, 5, 90
LEGAL_M = 12.0  # where the one rider sits, so that any call is wrong


class Bench:
    """Plays a camera driver, and listens."""

    def __init__(self, node, executor, graph):
        actors = [{"path": [(0, LEGAL_M, 0.3)]}]
        film = cached(
            Scenario(
                seed=600, duration_s=4, rate_hz=5, speed_m_s=0, width_px=960, height_px=540, actors=actors
            )
        )
        self._pictures = cycle([BgrPicture(frame.picture.bgr) for frame in VideoFile(film.video)])
        self._executor, self._graph, self.camera = executor, graph, film.scenario.camera()
        topics = {"image_raw": messages.IMAGE, "camera_info": messages.CAMERA_INFO, "imu": messages.IMU}
        self._publishers = {
            t: node.create_publisher(message_class(k), t, quality(8, False)) for t, k in topics.items()
        }
        self.fault, self.set_back_ns, self.verdicts, self.statuses = None, 0, [], []
        subscribe(node, VERDICTS, self.verdicts.append)
        node.create_subscription(
            DiagnosticArray, "/diagnostics", lambda m: self.statuses.extend(m.status), 100
        )
        node.create_timer(PERIOD_S, self._send)

    def _send(self):
        frame = Frame(time.time_ns() - self.set_back_ns, next(self._pictures))
        sent = {
            "camera_info": messages.encode_camera(self.camera, frame.stamp_ns),
            "image_raw": messages.encode_frame(frame, messages.IMAGE),
        }
        for topic, data in (sent | (self.fault(frame) if self.fault else {})).items():
            if data:
                self._publishers[topic].publish(data)

    def wait(self, condition=lambda: False, seconds=GIVE_UP_S):
        end = time.monotonic() + seconds
        while not condition() and time.monotonic() < end:
            self._executor.spin_once(timeout_sec=0.05)
        return condition()

    def process(self, name):
        children = psutil.Process(self._graph.pid).children(recursive=True)
        living = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
        return next(child for child in living if any(word.endswith(f"/{name}") for word in child.cmdline()))

    def recovered_s(self, without=()):
        """Until the rider is measured in a fresh frame, and every node says that it is well."""
        begun, since_ns, heard = time.monotonic(), time.time_ns() - self.set_back_ns, len(self.statuses)

        def well():
            last = self.verdicts[-1] if self.verdicts else None
            fresh = last and 0 < last.stamp_ns - since_ns < GIVE_UP_S * 1e9
            gaps = [v.gap for v in last.verdicts if v.gap.kind == CYCLIST] if fresh else []
            sound = {status.name[1:] for status in self.statuses[heard:] if status.level <= b"\x01"}
            return any(abs(gap.distance_m - LEGAL_M) < 2 for gap in gaps) and sound >= set(NODES) - set(
                without
            )

        return f"{time.monotonic() - begun:.0f} s" if self.wait(well) else "**never**"

    def row(self, name, start, without=()):
        self.statuses.clear()
        start()
        self.wait(seconds=FAULT_S)
        self.fault = None
        recovered = self.recovered_s(without)
        complaints = [s for s in self.statuses if s.level > b"\x01"]
        first = min(complaints, key=lambda s: (s.level, NODES.index(s.name[1:])), default=None)
        said = (
            f"{first.name[1:]}: {first.message.rpartition(': ')[2] if without else first.message}"
            if first
            else ""
        )
        calls = sum(len(verdicts.calls) for verdicts in self.verdicts)
        print(f"| {name} | {said} | {recovered} | {calls} |", flush=True)


def main():
    print("| fault | diagnostics | back after | wrong calls |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, observer() as (node, executor):
        (rule := Path(scratch, "rule.yaml")).write_text(
            "zone_length_m: 10\nallowed_s: 3\nminimum_speed_m_s: 0\n"
        )
        arguments = {"driver": False, "respawn": True, "record": True, "model": "detr", "rule": rule}
        with launched(
            "bike.launch.xml", arguments | {"camera_height_m": 0.9, "tilt_deg": 3}, Path(scratch, "logs")
        ) as graph:
            bench = Bench(node, executor, graph)
            bench.recovered_s()
            for name in NODES:
                bench.row(f"kill -9 {name}", lambda name=name: bench.process(name).kill())
            nan = (math.nan,) * 3
            faults = {
                "the camera stalls": lambda frame: {"image_raw": None},
                "empty images": lambda frame: {"image_raw": message_class(messages.IMAGE)()},
                "another resolution": lambda frame: {
                    "image_raw": messages.encode_frame(
                        replace(frame, picture=BgrPicture(resized(frame.picture.bgr, (640, 480)))),
                        messages.IMAGE,
                    )
                },
                "NaN in the calibration": lambda frame: {
                    "camera_info": messages.encode_camera(
                        replace(bench.camera, fy_px=math.nan), frame.stamp_ns
                    )
                },
                "NaN from the IMU": lambda f: {
                    "imu": messages.encode_reading(ImuSample(f.stamp_ns, nan, nan))[1]
                },
            }
            for name, fault in faults.items():
                bench.row(name, lambda fault=fault: setattr(bench, "fault", fault))
            bench.row("stamps jump back an hour", lambda: setattr(bench, "set_back_ns", 3600 * 10**9))
            no_room = bench.process("recorder").pid, resource.RLIMIT_FSIZE, (100_000,) * 2
            bench.row("the disk refuses writes", lambda: resource.prlimit(*no_room), without=["recorder"])
