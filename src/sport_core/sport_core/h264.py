"""Frames as a stream of H.264 messages, one for each, which takes a tenth of the room of JPEG."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import av

from sport_core import messages
from sport_core.clock import to_ns
from sport_core.containers import DECODER_LIMITS
from sport_core.errors import InputError
from sport_core.pictures import BgrPicture, Frame, check_size
from sport_core.video import TIME_BASE, EncoderFeed

FORMAT = "h264"
KEYFRAME_EVERY_NS = to_ns(1.0)
"""No frame further than this from the start of a file, or after a lost message, is lost with it."""


class Encoder:
    """For frames of one size, with increasing stamps."""

    def __init__(self, size: tuple[int, int], bits_per_s: int, preset: str) -> None:
        codec: Any = av.CodecContext.create("libx264", "w")
        codec.width, codec.height = (side // 2 * 2 for side in size)
        codec.pix_fmt, codec.time_base, codec.framerate = "yuv420p", TIME_BASE, Fraction(30)
        # Frames leave in order, and the ceiling follows the stamps, whatever the frame rate.
        prompt = "bframes=0:rc-lookahead=0:sync-lookahead=0:sliced-threads=1:keyint=infinite:scenecut=0"
        ceiling = {"maxrate": str(bits_per_s), "bufsize": str(bits_per_s)}
        codec.options = {"preset": preset, "crf": "21", "forced-idr": "1", "x264-params": prompt, **ceiling}
        self._codec = codec
        self._stamps_ns: dict[int, int] = {}
        self._feed = EncoderFeed()
        self._key_ns: int | None = None

    def encode(self, frame: Frame) -> Iterator[bytes]:
        """CompressedImage messages. The encoder holds one frame back, to learn how long that lasts."""
        picture = self._feed.frame(frame.stamp_ns, frame.picture.bgr)
        self._stamps_ns[picture.pts or 0] = frame.stamp_ns
        if self._key_ns is None or frame.stamp_ns >= self._key_ns:
            picture.pict_type, self._key_ns = av.video.frame.PictureType.I, frame.stamp_ns + KEYFRAME_EVERY_NS
        for packet in self._codec.encode(picture):
            yield messages.encode_compressed(self._stamps_ns.pop(packet.pts), FORMAT, bytes(packet))


class Decoder:
    """The frames of any image topic. A video gives none until its first keyframe."""

    def __init__(self, type_name: str, source: object) -> None:
        self._type_name, self._source = type_name, source
        self._codec: Any = None

    def is_video(self, data: bytes) -> bool:
        return self._type_name == messages.COMPRESSED_IMAGE and self._image(data).format.lower() == FORMAT

    def _image(self, data: bytes) -> Any:
        return messages.deserialised(data, self._type_name, self._source)

    def decode(self, data: bytes) -> Iterator[Frame]:
        if not self.is_video(data):
            yield messages.decode_frame(data, self._type_name, self._source)
            return
        if self._codec is None:
            self._codec = av.CodecContext.create(FORMAT, "r")
            self._codec.options = dict(DECODER_LIMITS)
        packet = av.Packet(self._image(data).data.tobytes())
        packet.pts = messages.stamp_of(data)
        if not packet.size:  # it would end the stream
            return
        with suppress(av.FFmpegError):
            for picture in self._codec.decode(packet):
                check_size((picture.width, picture.height), self._source)
                if picture.pts is None:
                    raise InputError(self._source, "its video does not have one frame in each message")
                # As BGR, which is what replay can put on a topic: both then judge the same pixels.
                yield Frame(picture.pts, BgrPicture(picture.to_ndarray(format="bgr24")))
