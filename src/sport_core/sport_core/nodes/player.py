"""Plays a bag. Its camera appears on image_raw, camera_info, imu and fix, whatever the recorded names."""

import time

from sport_core import messages
from sport_core.bags import Bag, Record
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.h264 import Decoder
from sport_core.node_settings import PaceSettings, PlayerSettings, listed
from sport_core.ros.images import TOPICS, FrameOutlet
from sport_core.ros.node import SportNode, run
from sport_core.ros.pacing import Pacer
from sport_core.ros.topics import message_class

CLOCK = "rosgraph_msgs/msg/Clock"
RESULT_PACKAGES = ("sport_msgs/", "diagnostic_msgs/")
NEVER_PLAYED = ("/clock", "/rosout", "/parameter_events")


class PlayerNode(SportNode):
    NAME = "player"

    def configure(self) -> None:
        settings, reading = self.settings(PlayerSettings), self.settings(FootageSettings)
        pace = self.settings(PaceSettings)
        self._bag = bag = Bag(settings.bag)
        self._images = bag.image_topic(reading.topic)
        inputs = {
            topic: name
            for name in listed(settings.also_play)
            for topic in bag.types
            if topic.endswith(f"/{name}")
        }
        self._paced = self._images or next(iter([*inputs, *bag.topics_of(messages.IMU)]), None)
        if pace.lockstep and not self._paced:
            raise InputError(
                settings.bag, "the bag holds no Image, CompressedImage or other input to be answered"
            )
        self._pacer = Pacer(self, pace)
        skipped = set(NEVER_PLAYED)
        if self._images:
            self._open_pictures(self._images, reading)
            skipped |= set(bag.topics_of(messages.IMAGE, messages.COMPRESSED_IMAGE, messages.CAMERA_INFO))
            skipped |= {topic for topic in bag.types if topic.endswith(messages.FOCAL_SIGMA)}
        renamed = {topic: name for name, topic in bag.sensor_topics().items() if self._images} | inputs
        self._others = {
            topic: self.publisher(renamed.get(topic, topic), type_name, depth=1000)
            for topic, type_name in bag.types.items()
            if topic not in skipped
            and (settings.play_results or topic in inputs or not type_name.startswith(RESULT_PACKAGES))
            and self._installed(type_name)
        }
        self._played = [renamed.get(topic, topic) for topic in self._others]
        self._clock_outlet = (
            self.publisher("/clock", CLOCK, 1, False) if self.get_parameter("use_sim_time").value else None
        )
        self.work(self._play)

    def _open_pictures(self, topic: str, reading: FootageSettings) -> None:
        bag = self._bag
        self._camera, self._decoder = Footage(bag.path, reading).camera, Decoder(bag.types[topic], bag.path)
        self._is_video = self._decoder.is_video(next(bag.records([topic])).data)
        type_name = messages.IMAGE if self._is_video else bag.types[topic]
        self._outlet = FrameOutlet(self, [type_name], self._pacer.lockstep, self._camera)

    def _installed(self, type_name: str) -> bool:
        try:
            message_class(type_name)
        except (ImportError, AttributeError):
            self.get_logger().warning(f"skipping {type_name}: its package is not installed")
            return False
        return True

    def _play(self) -> None:
        self._pacer.wait_for_graph(TOPICS.values() if self._images else self._played)
        for record in self._bag.records({*self._others, *filter(None, [self._images])}):
            if not self._pacer.wait_until(record.received_ns):
                return
            self._publish(record)
        self._pacer.drain()
        self.finish()

    def _publish(self, record: Record) -> None:
        begun = time.monotonic()
        if self._clock_outlet:
            now = messages.make(CLOCK, clock=messages.header(record.received_ns).stamp)
            self._clock_outlet.publish(messages.serialised(now))
        if record.topic == self._images:
            self._publish_pictures(record)
        else:
            if record.topic == self._paced:
                self._pacer.admit(messages.stamp_of(record.data))
            self._others[record.topic].publish(record.data)
        if record.topic == self._images or not self._images:
            self.health.done(begun)

    def _publish_pictures(self, record: Record) -> None:
        for frame in self._decoder.decode(record.data):
            if frame.picture.size != self._camera.size:
                raise InputError(self._bag.path, "the picture changes size")
            self._pacer.admit(frame.stamp_ns)
            self._outlet.publish(frame, self._camera, None if self._is_video else record.data)


def main() -> None:
    run(PlayerNode)
