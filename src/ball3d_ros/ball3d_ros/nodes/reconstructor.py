"""Each camera's candidates and camera_info in; path, shots, markers and the cameras' frames out."""

import math
import time
from collections import deque
from functools import partial
from queue import Empty, Full, Queue

from ball3d_ros import display, messages
from ball3d_ros.calibration import Calibration
from ball3d_ros.calibration_file import load_calibration, save_calibration
from ball3d_ros.candidates import Candidates
from ball3d_ros.inputs import MOST_VIEWS, read_landmarks
from ball3d_ros.live import LiveReconstructor, Update
from ball3d_ros.settings import FrameSettings, ReconstructionSettings, ReconstructorSettings
from ball3d_ros.shots import Shot
from sport_core.errors import InputError
from sport_core.markers import MARKERS, encode_markers
from sport_core.messages import CAMERA_INFO, decode_camera
from sport_core.node_settings import listed
from sport_core.ros.display import Display, static_transforms
from sport_core.ros.health import STALE_AFTER_S
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import Stamps
from sport_core.ros.topics import Inlet

BACKLOG = 50_000
"""Messages. Calibrating takes seconds, and nothing is to be lost meanwhile."""
QUIET_S, BOUNCES_SHOWN = 1.5, 40


class ReconstructorNode(SportNode):
    NAME = "reconstructor"

    def configure(self) -> None:
        self._own, frame = self.settings(ReconstructorSettings), self.settings(FrameSettings)
        self._names = names = listed(self._own.cameras)
        if not 2 <= len(set(names)) == len(names) <= MOST_VIEWS:
            raise InputError("cameras", f"give from 2 to {MOST_VIEWS} different namespaces")
        if self._own.save_calibration and self._own.save_calibration.exists():
            raise InputError(
                self._own.save_calibration, "exists already, and a calibration is never overwritten"
            )
        saved = load_calibration(frame.calibration, len(names)) if frame.calibration else None
        self._live = LiveReconstructor(
            names, self.settings(ReconstructionSettings), read_landmarks(frame, len(names)), saved
        )
        self._shown: Calibration | None = None
        self._shots: deque[Shot] = deque(maxlen=BOUNCES_SHOWN)
        self._arrivals: Queue[tuple[float, int, Candidates]] = Queue(BACKLOG)
        self._publish_shot = self.outlet(messages.SHOTS)
        self._path = self.publisher("path", display.PATH, depth=1)
        self._markers, self._publish_frames = Display(self, "markers", MARKERS), static_transforms(self)
        self._topics = [f"{name}/{messages.CANDIDATES.topic}" for name in names]
        for number, name in enumerate(names):
            Inlet(
                self,
                [self._topics[number]],
                partial(self._queue, number),
                [messages.CANDIDATES.type_name],
                1000,
            )
            Inlet(self, [f"{name}/camera_info"], partial(self._take_camera, number), [CAMERA_INFO], 1)
        self._uncalibrated = {f"{name}/camera_info" for name in names}
        self._heard_at = dict.fromkeys(self._topics, -math.inf)
        self._stamps = [Stamps(self, topic) for topic in self._topics]
        self.health.waiting_for = ", ".join(self._topics)
        self.work(self._loop)

    def _queue(self, number: int, data: bytes, _: str) -> None:
        topic, answer = self._topics[number], messages.CANDIDATES.decode(data)
        self._heard_at[topic] = now = time.monotonic()
        silent = [name for name, at in self._heard_at.items() if now - at > STALE_AFTER_S]
        lacking = ", ".join(silent + sorted(self._uncalibrated))
        self.health.problem(f"waiting for {lacking}" if lacking else self._live.obstacle)
        if not all(math.isfinite(each.x_px + each.y_px) for each in answer.candidates):
            raise InputError(topic, "a candidate is NaN")
        self._stamps[number].jumped(answer.stamp_ns)
        try:
            self._arrivals.put_nowait((time.monotonic(), number, answer))
        except Full:
            self.health.drop()

    def _take_camera(self, number: int, data: bytes, _: str) -> None:
        topic = f"{self._names[number]}/camera_info"
        self._live.set_camera(number, decode_camera(data, topic))
        self._uncalibrated.discard(topic)

    def _loop(self) -> None:
        pending = False
        while not self.life.stopping.is_set():
            try:
                arrived_at, number, answer = self._arrivals.get(timeout=0.1)
                self._show(self._live.update(number, answer))
                self.health.done(arrived_at)
                pending = True
            except Empty:
                if pending and self.health.silent_s() > QUIET_S:
                    self._show(self._live.finish())
                    pending = False

    def _show(self, update: Update | None) -> None:
        calibration = self._live.calibration
        if calibration and calibration is not self._shown:
            self._shown = calibration
            self._publish_frames(display.camera_frames(self._names, calibration))
            self.get_logger().info(f"calibrated; scale from: {calibration.scale_from}")
            if self._own.save_calibration:
                save_calibration(calibration, self._own.save_calibration)
        if calibration and update:
            points_m = update.track.points_m
            self._path.publish(display.encode_path(update.track.times_s, points_m))
            self._shots.extend(update.shots)
            for shot in update.shots:
                self._publish_shot(shot)
            shapes = display.scene(calibration, list(self._shots), points_m[-1])
            self._markers.show(lambda: encode_markers(shapes, display.WORLD_FRAME, lifetime_s=0))


def main() -> None:
    run(ReconstructorNode)
