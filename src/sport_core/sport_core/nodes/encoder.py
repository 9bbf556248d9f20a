"""image_raw in; image_raw/h264 out, for the recorder."""

from sport_core import messages
from sport_core.h264 import Encoder
from sport_core.node_settings import EncoderSettings, InletSettings
from sport_core.pictures import Frame
from sport_core.ros.images import VIDEO_TOPIC, listen_to_frames
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import CurrentForFrames, serve


class EncoderNode(SportNode):
    NAME, LOSS = "encoder", "no pictures are recorded"

    def configure(self) -> None:
        settings, inlet = self.settings(EncoderSettings), self.settings(InletSettings)
        bits_per_s = round(settings.video_mbit_per_s * 1e6)
        self._current = CurrentForFrames(self, lambda size: Encoder(size, bits_per_s, settings.video_preset))
        self._publisher = self.publisher(VIDEO_TOPIC, messages.COMPRESSED_IMAGE)
        listen_to_frames(self, inlet.image_transport, serve(self, inlet.max_latency_s, self._encode))
        self.health.waiting_for = self.resolve_topic_name("image_raw")

    def _encode(self, frame: Frame) -> None:
        if self._publisher.get_subscription_count():
            for data in self._current.at(frame).encode(frame):
                self._publisher.publish(data)


def main() -> None:
    run(EncoderNode)
