"""Frames on the graph. Inside one process they pass by reference."""

import threading
from collections.abc import Callable
from dataclasses import replace

from sport_core import messages
from sport_core.camera import Camera
from sport_core.errors import InputError
from sport_core.pictures import Frame
from sport_core.ros.inbox import LOCKSTEP_FRAMES, MOST_FRAMES
from sport_core.ros.node import SportNode
from sport_core.ros.topics import Inlet, always, listen_locally, offer_locally

TOPICS = {messages.IMAGE: "image_raw", messages.COMPRESSED_IMAGE: "image_raw/compressed"}
VIDEO_TOPIC = "image_raw/h264"
INFO_TOPIC = "camera_info"
TRANSPORTS = {"auto": list(TOPICS), "raw": [messages.IMAGE], "compressed": [messages.COMPRESSED_IMAGE]}


class FrameOutlet:
    """Publishes only the forms that somebody listens to."""

    def __init__(
        self,
        node: SportNode,
        types: list[str],
        latched: bool,
        camera: Camera,
        frame_id: str = messages.OPTICAL_FRAME,
    ) -> None:
        self._frame_id = frame_id
        self._publishers = {
            name: node.publisher(TOPICS[name], name, LOCKSTEP_FRAMES, latched) for name in types
        }
        self._info = node.publisher(INFO_TOPIC, messages.CAMERA_INFO)
        if camera.focal_sigma is not None:
            sigma = messages.make(messages.NUMBER, data=camera.focal_sigma)
            node.publisher(INFO_TOPIC + messages.FOCAL_SIGMA, messages.NUMBER).publish(
                messages.serialised(sigma)
            )
        self._hand_over_camera = offer_locally(node, INFO_TOPIC)
        self._hand_over_frame = offer_locally(node, TOPICS[messages.IMAGE])

    def publish(self, frame: Frame, camera: Camera, data: bytes | None = None) -> None:
        """`data` is the frame's message, where it exists already in the one type that is offered."""
        self._info.publish(messages.encode_camera(camera, frame.stamp_ns, self._frame_id))
        self._hand_over_camera(camera)
        self._hand_over_frame(frame)
        for type_name, publisher in self._publishers.items():
            if publisher.get_subscription_count():
                publisher.publish(data or messages.encode_frame(frame, type_name, self._frame_id))


def listen_to_frames(
    node: SportNode, transport: str, callback: Callable[[Frame], None], wanted: Callable[[], bool] = always
) -> None:
    def received(data: bytes, type_name: str) -> None:
        try:
            callback(messages.decode_frame(data, type_name, TOPICS[type_name]))
        except InputError as error:
            node.health.drop(error)

    if not listen_locally(node, TOPICS[messages.IMAGE], callback, wanted):
        types = TRANSPORTS[transport]
        Inlet(node, [TOPICS[name] for name in types], received, list(TOPICS), 4 * LOCKSTEP_FRAMES, wanted)


class Shelf:
    """Frames that wait for an earlier stage's answer to them."""

    def __init__(
        self, node: SportNode, transport: str, patience_s: float, wanted: Callable[[], bool] = always
    ) -> None:
        self._frames: dict[int, Frame] = {}
        self._arrived, self._patience_s = threading.Condition(), patience_s
        listen_to_frames(node, transport, self._keep, wanted)

    def _keep(self, frame: Frame) -> None:
        with self._arrived:
            self._frames.setdefault(frame.stamp_ns, frame)
            if len(self._frames) > MOST_FRAMES:
                del self._frames[next(iter(self._frames))]
            self._arrived.notify()

    def take(self, stamp_ns: int) -> Frame | None:
        """The frame of this stamp. Those that came before it will not be asked for any more."""
        with self._arrived:
            self._arrived.wait_for(
                lambda: stamp_ns in self._frames or next(reversed(self._frames), stamp_ns) > stamp_ns,
                self._patience_s,
            )
            while stamp_ns in self._frames:
                frame = self._frames.pop(next(iter(self._frames)))
                if frame.stamp_ns == stamp_ns:
                    return frame
        return None


class Calibration:
    """The latest usable CameraInfo."""

    def __init__(self, node: SportNode) -> None:
        self._node = node
        self.camera: Camera | None = None
        self._focal_sigma: float | None = None
        self._fields = b""
        self._topic = node.resolve_topic_name(INFO_TOPIC)
        if not listen_locally(node, INFO_TOPIC, self._take):
            Inlet(node, [INFO_TOPIC], self._received, [messages.CAMERA_INFO])
            Inlet(node, [INFO_TOPIC + messages.FOCAL_SIGMA], self._take_sigma, [messages.NUMBER])

    def _take_sigma(self, data: bytes, type_name: str) -> None:
        self._focal_sigma, self._fields = messages.deserialised(data, type_name, self._topic).data, b""

    def _take(self, camera: Camera) -> None:
        self.camera = camera

    def _received(self, data: bytes, _: str) -> None:
        if data[12:] != self._fields:  # most differ from the last in nothing but the stamp
            try:
                camera = messages.decode_camera(data, self._topic)
                self.camera, self._fields = replace(camera, focal_sigma=self._focal_sigma), data[12:]
            except InputError as error:
                self.camera, self._fields = None, b""
                self._node.health.problem(error)

    def wait(self) -> Camera | None:
        """Blocks a worker until there is a calibration; None if the process stops first."""
        health = self._node.health
        awaited = health.waiting_for
        while (camera := self.camera) is None:
            health.waiting_for = self._topic
            if self._node.life.stopping.wait(0.02):
                break
        health.waiting_for = awaited
        return camera
