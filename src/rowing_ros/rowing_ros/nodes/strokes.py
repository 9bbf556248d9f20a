"""The sensors' topics in, strokes out. Any one of oars, imu and ergometer will do."""

import queue
import time
from functools import partial

import numpy as np
import pandas as pd

from rowing_ros import messages
from rowing_ros.live import LiveErgometer, LiveStrokes
from rowing_ros.settings import RigSettings
from rowing_ros.stroke_messages import STROKES, strokes_of
from sport_core.clock import to_ns, to_s
from sport_core.ergometers.messages import ERGOMETER
from sport_core.errors import InputError
from sport_core.messages import deserialised, header, serialised, stamp_of
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import LONGEST_PAUSE_NS, jump_in_words
from sport_core.ros.topics import Inlet

DEPTH = 2000
LEADING = ("oars", "imu")
LOOK_EVERY_NS = to_ns(0.2)
SILENT_S, ENDED_S = 1.0, 2.0
REWOUND_NS = to_ns(2.0)


class StrokesNode(SportNode):
    NAME = "strokes"

    def configure(self) -> None:
        self._rigging = self.settings(RigSettings)
        self._boat, self._ergometer = LiveStrokes(self._rigging), LiveErgometer()
        self._publish = self.outlet(STROKES, DEPTH)
        self._announce = self.outlet(messages.RIG)
        self._answers = self.publisher(messages.ANSWERS, messages.HEADER, latched=False)
        self._inbox: queue.Queue[tuple[str, bytes, float]] = queue.Queue(20 * DEPTH)
        self._newest: dict[str, tuple[int, float]] = {}
        self._looked_ns = 0
        types = messages.SENSOR_TYPES | {codec.topic: codec.type_name for codec in (messages.RIG, ERGOMETER)}
        for topic, type_name in types.items():
            Inlet(self, [topic], partial(self._received, topic), [type_name], DEPTH)
        self.health.waiting_for = "oars, imu or ergometer"
        self.work(self._serve)

    def _received(self, topic: str, data: bytes, _: str) -> None:
        try:
            self._inbox.put_nowait((topic, data, time.monotonic()))
        except queue.Full:
            self.health.drop()

    def _serve(self) -> None:
        while not self.life.stopping.is_set():
            try:
                topic, data, arrived_at = self._inbox.get(timeout=ENDED_S)
                self._take(topic, data, arrived_at)
                self.health.done(arrived_at)
            except queue.Empty:
                self._tell(self._ergometer.flush())
                if self._newest:
                    self._tell(self._boat.update(to_s(max(self._newest.values())[0]), ended=True))
                    self._newest.clear()
            except InputError as error:
                self.health.drop(error)

    def _take(self, topic: str, data: bytes, arrived_at: float) -> None:
        if topic == ERGOMETER.topic:
            self._tell(self._ergometer.update(ERGOMETER.decode(data)))
        elif topic == messages.RIG.topic:
            self._boat.collector.rig = messages.RIG.decode(data)
        elif topic in LEADING:
            self._lead(topic, data, arrived_at)
        elif self._newest:
            self._boat.collector.add(topic, data)

    def _lead(self, topic: str, data: bytes, arrived_at: float) -> None:
        stamp_ns = stamp_of(data)
        before_ns = self._newest.get(topic, (self._looked_ns * (not self._newest),))[0]
        if before_ns and not -REWOUND_NS <= stamp_ns - before_ns < LONGEST_PAUSE_NS:
            self.health.problem(jump_in_words(topic, stamp_ns - before_ns))
            rig, self._boat = self._boat.collector.rig, LiveStrokes(self._rigging)
            self._boat.collector.rig, self._looked_ns = rig, 0
            self._newest.clear()
        self._boat.collector.add(topic, data)
        self._newest[topic] = stamp_ns, arrived_at
        # A sensor that has fallen silent is not waited for.
        now_ns = min(newest_ns for newest_ns, at in self._newest.values() if arrived_at - at < SILENT_S)
        if now_ns - self._looked_ns >= LOOK_EVERY_NS:
            self._looked_ns = now_ns
            self._tell(self._boat.update(to_s(now_ns)))
        if stamp_ns // messages.ANSWER_EVERY_NS != before_ns // messages.ANSWER_EVERY_NS:
            self._answers.publish(serialised(header(stamp_ns, topic)))
            self._check(topic, data)

    def _check(self, topic: str, data: bytes) -> None:
        message = deserialised(data, messages.SENSOR_TYPES[topic], topic)
        if topic == "oars" and not np.isfinite(message.position).any():
            self.health.problem("oars: every angle is NaN")
        elif topic == "imu" and not np.isfinite(message.linear_acceleration.x):
            self.health.problem("imu: the acceleration is NaN")

    def _tell(self, rows: pd.DataFrame | None) -> None:
        for stroke in () if rows is None else strokes_of(rows):
            self._publish(stroke)
        if self._boat.rig and self._boat.rig != self._boat.collector.rig:  # so that a bag holds it
            self._boat.collector.rig = self._boat.rig
            self._announce(self._boat.rig)


def main() -> None:
    run(StrokesNode)
