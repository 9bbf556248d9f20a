"""Plays any file, folder or bag that ``analyze`` reads, as the topics of live sensors."""

import time

from rowing_ros import messages
from rowing_ros.gathering import one_outing
from rowing_ros.playback import Playback
from rowing_ros.settings import FileSettings, PlaySettings, RigSettings
from rowing_ros.stroke_messages import STROKES
from rowing_ros.traces import rig_of
from sport_core.node_settings import PaceSettings
from sport_core.ros.node import SportNode, run
from sport_core.ros.pacing import Pacer

DEPTH = 2000
LAST_STROKE_S = 2.5  # the strokes node takes silence for the end


class FilePlayerNode(SportNode):
    NAME = "file_player"

    def configure(self) -> None:
        recording = one_outing([self.settings(PlaySettings).file], self.settings(FileSettings))
        self._playback = Playback(recording, rig_of(recording, self.settings(RigSettings)))
        topics = self._playback.topics
        self._outlets = {
            topic: self.publisher(topic, type_name, DEPTH) for topic, type_name in topics.items()
        }
        self._leading = next((topic for topic in ("oars", "imu") if topic in topics), None)
        pace = self.settings(PaceSettings)
        changes: dict[str, object] = {"answer_topic": messages.ANSWERS}
        if not self._leading:  # the strokes node has no part in a device's own rows
            changes |= {"lockstep": False, "wait_for": pace.wait_for.replace("strokes", "")}
        self._pacer = Pacer(self, pace.model_copy(update=changes))
        self.work(self._play)

    def _play(self) -> None:
        self._pacer.wait_for_graph([self._leading or STROKES.topic])
        admitted = None
        for record in self._playback.records():
            if not self._pacer.wait_until(record.received_ns):
                return
            begun = time.monotonic()
            if record.topic == self._leading and admitted != record.received_ns // messages.ANSWER_EVERY_NS:
                if admitted is not None:
                    self._pacer.admit(record.received_ns)
                admitted = record.received_ns // messages.ANSWER_EVERY_NS
            self._outlets[record.topic].publish(record.data)
            self.health.done(begun)
        self._pacer.drain()
        self.life.stopping.wait(LAST_STROKE_S)
        self.finish()


def main() -> None:
    run(FilePlayerNode)
