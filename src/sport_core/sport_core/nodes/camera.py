"""Publishes a live camera, a video or a folder of images, with its CameraInfo and a GoPro's sensors."""

import time
from pathlib import Path

from sport_core import messages
from sport_core.camera import Camera, load_camera
from sport_core.footage import Footage, camera_for
from sport_core.footage_settings import FootageSettings
from sport_core.live import CameraLostError, LiveCamera, is_live
from sport_core.node_settings import CameraSettings, PaceSettings
from sport_core.pictures import Frame
from sport_core.ros.images import TOPICS, FrameOutlet
from sport_core.ros.node import SportNode, run
from sport_core.ros.pacing import Pacer
from sport_core.ros.topics import every
from sport_core.threads import ahead

REOPEN_AFTER_S = 0.5
STALLED_AFTER_S = 3.0
SLOWEST_START_S = 15.0


class CameraNode(SportNode):
    NAME = "camera"

    def configure(self) -> None:
        settings, pace = self.settings(CameraSettings), self.settings(PaceSettings)
        self._source = self.health.waiting_for = settings.source
        self._reading = reading = self.settings(FootageSettings)
        if is_live(settings.source):
            # Also refuses a missing calibration now, not when the camera first answers.
            size = load_camera(reading.camera).size if reading.camera else None
            camera = camera_for(size or (1280, 720), reading, settings.source)
            self._outlet = FrameOutlet(self, list(TOPICS), False, camera, settings.frame_id)
            self._live = LiveCamera(settings.source, size, reading.fps)
            self._deadline = float("inf")
            every(self, 0.5, self._watch)
            self.work(self._stream)
        else:
            self._footage, self._pacer = Footage(Path(settings.source), reading), Pacer(self, pace)
            self._outlet = FrameOutlet(
                self, list(TOPICS), pace.lockstep, self._footage.camera, settings.frame_id
            )
            sensors = messages.SENSOR_TYPES if next(self._footage.readings(), None) else {}
            self._sensors = {kind: self.publisher(topic, kind, depth=1000) for topic, kind in sensors.items()}
            self.work(self._play)

    def _publish(self, frame: Frame, camera: Camera) -> None:
        begun = time.monotonic()
        self._outlet.publish(frame, camera)
        self.health.done(begun)

    def _play(self) -> None:
        self._pacer.wait_for_graph()
        start_ns = time.time_ns()
        first_ns = None
        for frame in ahead(self._footage, depth=4):
            first_ns = frame.stamp_ns if first_ns is None else first_ns
            stamp_ns = start_ns + frame.stamp_ns - first_ns
            self._pacer.admit(stamp_ns)
            if not self._pacer.wait_until(stamp_ns):
                return
            for reading in frame.readings:
                kind, data = messages.encode_reading(
                    reading._replace(stamp_ns=start_ns + reading.stamp_ns - first_ns)
                )
                self._sensors[kind].publish(data)
            self._publish(Frame(stamp_ns, frame.picture), self._footage.camera)
        self._pacer.drain()
        self.finish()

    def _stream(self) -> None:
        camera = None
        while not self.life.stopping.is_set():
            self._deadline = time.monotonic() + SLOWEST_START_S
            try:
                for frame in self._live.frames():
                    if self.life.stopping.is_set():
                        return
                    self._deadline = time.monotonic() + STALLED_AFTER_S
                    if camera is None or camera.size != frame.picture.size:
                        camera = camera_for(frame.picture.size, self._reading, self._source)
                    self._publish(frame, camera)
            except CameraLostError as error:
                self.health.problem(f"{self._source}: {error}; reopening")
                self.life.stopping.wait(REOPEN_AFTER_S)

    def _watch(self) -> None:
        if time.monotonic() > self._deadline:
            self._live.interrupt()

    def close(self) -> None:
        if hasattr(self, "_live"):
            self._live.interrupt()


def main() -> None:
    run(CameraNode)
