"""Video files through PyAV: true timestamps, rotation tags, and no needless conversion."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from threading import get_ident
from typing import Any

import av
import cv2
import numpy as np
from av.stream import Discard
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from sport_core import gpmf
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError
from sport_core.pictures import Frame, Picture, Pixels, YuvPicture, check_size
from sport_core.sensors import Reading

# Kr and Kb by FFmpeg's colour-space code; untagged video is read as BT.601, as FFmpeg does.
_LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
_FULL_RANGE = 2
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_TEXT_CODECS = ("ansi", "bintext")  # FFmpeg gladly plays a text file as terminal art
_MISSING_END_S = 0.5
TIME_BASE = Fraction(1, 90_000)


@cache
def _yuv_to_bgr(colorspace: int, full_range: bool) -> NDArray[np.float64]:
    red, blue = _LUMA_WEIGHTS.get(colorspace, (0.299, 0.114))
    green = 1 - red - blue
    matrix = np.array(
        [
            [1, 2 * (1 - blue), 0],
            [1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green],
            [1, 0, 2 * (1 - red)],
        ]
    )
    if not full_range:
        matrix *= 255 / np.array([219, 224, 224])
    return np.column_stack([matrix, -matrix @ (0 if full_range else 16, 128, 128)])


@lru_cache(maxsize=16)
def _converter(_thread: int) -> VideoReformatter:
    """Setting one up costs more than a conversion, and threads cannot share one."""
    return VideoReformatter()


def picture_of(frame: av.VideoFrame) -> Picture:
    """The frame the right way up, sharing the decoder's memory where it can."""
    turn = _TURNS.get(round(frame.rotation) % 360)
    if frame.format.is_rgb or frame.format.has_palette:
        frame = frame.reformat(format="yuv420p", dst_colorspace="ITU601", dst_color_range="JPEG")
        to_bgr = _yuv_to_bgr(5, True)
    else:
        full_range = frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")
        to_bgr = _yuv_to_bgr(frame.colorspace, full_range)
        if frame.format.name not in ("yuv420p", "yuvj420p"):
            levels = "JPEG" if full_range else "MPEG"
            frame = frame.reformat(format="yuv420p", src_color_range=levels, dst_color_range=levels)
    planes: list[Pixels] = [
        np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]
        for plane in frame.planes
    ]

    def upright(pixels: Any) -> Pixels:
        return np.asarray(pixels if turn is None else cv2.rotate(pixels, turn))

    return YuvPicture(
        list(map(upright, planes)),
        to_bgr,
        lambda: upright(_converter(get_ident()).reformat(frame, format="bgr24").to_ndarray()),
    )


def _started(tags: Mapping[str, str], duration_s: float) -> datetime | None:
    try:
        stamp = datetime.strptime(tags.get("creation_time", "")[:19], "%Y-%m-%dT%H:%M:%S")
    except ValueError:
        return None
    if "firmware" in tags:  # a GoPro writes its local time, and calls it UTC
        return stamp
    # Android stamps a file when it closes it.
    return stamp.replace(tzinfo=timezone.utc) - timedelta(
        seconds=duration_s * ("com.android.version" in tags)
    )


class VideoFile:
    """The frames of a video, stamped from zero at its first frame."""

    def __init__(self, path: Path, capture_fps: float | None = None) -> None:
        self.path = path
        with self._open() as container:
            stream = self._stream(container)
            self.frame_count: int | None = stream.frames or None
            self._period_s = 1 / (stream.average_rate or stream.guessed_rate or Fraction(30))
            self._stretch = Fraction(1)
            stored_fps = float(1 / self._period_s)
            tagged_fps = float(container.metadata.get("com.android.capture.fps", 0))
            # Phones tag ordinary clips too, and those have true stamps already.
            if capture_fps or (tagged_fps and not 2 / 3 < tagged_fps / stored_fps < 3 / 2):
                self._stretch = Fraction(stored_fps / (capture_fps or tagged_fps))
            self.duration_ns = to_ns((stream.duration or 0) * stream.time_base * self._stretch)
            self.created = _started(container.metadata, to_s(self.duration_ns))
            """By the camera's own clock, which may never have been set."""

    def readings(self) -> Iterator[Reading]:
        """Of a GoPro's IMU and GPS. Its metadata track has no true clock in a sped-up or slowed video."""
        return gpmf.readings(self.payloads() if self._stretch == 1 else ())

    def gps_start(self) -> datetime | None:
        return gpmf.start_time(self.payloads())

    def payloads(self) -> Iterator[gpmf.Payload]:
        with self._open() as container, suppress(av.FFmpegError):  # the frames' reader names any damage
            tracks = [s for s in container.streams.data if "GoPro MET" in s.metadata.get("handler_name", "")]
            for stream in container.streams:
                if stream not in tracks:
                    stream.discard = Discard.all
            for packet in container.demux(tracks[0]) if tracks else ():
                if packet.size and packet.pts is not None:
                    start_s, duration_s = (
                        float(n * packet.time_base) for n in (packet.pts, packet.duration or 0)
                    )
                    yield gpmf.Payload.parse(start_s, duration_s, bytes(packet))

    def _open(self) -> "av.container.InputContainer":
        try:
            # A playlist in disguise must not reach the network.
            options = {"protocol_whitelist": "file"}
            return av.open(str(self.path.absolute()), options=options)
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(self.path, error) from None
        except av.FFmpegError:
            raise InputError(self.path, "not a video, or cut short before its index") from None

    def _stream(self, container: "av.container.InputContainer") -> Any:
        stream: Any = container.streams.best("video")
        if stream is None or stream.codec_context is None or stream.name in _TEXT_CODECS:
            raise InputError(self.path, "not a video: it has no picture stream")
        check_size((stream.codec_context.width, stream.codec_context.height), self.path)
        stream.codec_context.thread_type = "AUTO"
        return stream

    def __iter__(self) -> Iterator[Frame]:
        with self._open() as container:
            stream = self._stream(container)
            period_s = self._period_s
            first_s, time_s, last_s = None, -period_s, period_s
            try:
                for frame in container.decode(stream):
                    # AVI stores only the order of decoding; a bare stream has a rate and no stamps.
                    ticks = frame.dts if container.format.name == "avi" else frame.pts
                    if ticks is None:
                        time_s += period_s
                    else:
                        first_s = ticks * stream.time_base if first_s is None else first_s
                        time_s = ticks * stream.time_base - first_s
                    last_s = max(period_s, (frame.duration or 0) * stream.time_base)
                    yield Frame(to_ns(time_s * self._stretch), picture_of(frame))
            except av.FFmpegError:
                cause = f"the video is damaged or cut short after {max(float(time_s), 0):.1f} s"
                raise InputError(self.path, cause) from None
            self._check_complete(container, stream, float(time_s + last_s))

    def _check_complete(self, container: Any, stream: Any, read_s: float) -> None:
        """Decoders end a truncated file as quietly as a whole one."""
        if container.format.name == "avi":  # FFmpeg shortens its duration to fit the file
            promised_s = float(stream.frames * stream.time_base)
        elif stream.duration:
            promised_s = float(stream.duration * stream.time_base)
        elif len(container.streams) == 1 and container.duration:
            promised_s = (container.duration - (container.start_time or 0)) / av.time_base
        else:
            return
        if promised_s - read_s > _MISSING_END_S:
            raise InputError(self.path, f"cut short: it ends at {read_s:.1f} s of {promised_s:.1f} s")


def video_frame(bgr: Pixels, time_ns: int) -> av.VideoFrame:
    """For an encoder. An odd side loses a pixel, since 4:2:0 needs even ones."""
    height, width = (side // 2 * 2 for side in bgr.shape[:2])
    planes: Any = cv2.cvtColor(bgr[:height, :width], cv2.COLOR_BGR2YUV_I420)
    frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
    frame.time_base, frame.pts = TIME_BASE, round(time_ns / to_ns(1) / TIME_BASE)
    return frame


class VideoWriter:
    """H.264 that keeps each frame's own time."""

    def __init__(
        self, path: Path, rate_hz: float = 30, bits_per_s: int | None = None, threads: int = 0
    ) -> None:
        """The bytes depend on the number of `threads`; 0 goes by the machine's cores."""
        self._container = av.open(str(path), "w", options={"movflags": "+faststart"})
        quality = {"crf": "22", "preset": "superfast"} if bits_per_s is None else {"b": str(bits_per_s)}
        self._stream: Any = self._container.add_stream(
            "libx264", Fraction(rate_hz).limit_denominator(1001), {"preset": "veryfast", **quality}
        )
        self._stream.codec_context.time_base = TIME_BASE
        self._stream.codec_context.thread_type = "AUTO"
        self._stream.codec_context.thread_count = threads
        self._first_ns: int | None = None

    def write(self, stamp_ns: int, bgr: Pixels) -> None:
        frame = video_frame(bgr, 0 if self._first_ns is None else stamp_ns - self._first_ns)
        if self._first_ns is None:
            self._first_ns = stamp_ns
            self._stream.codec_context.width, self._stream.codec_context.height = frame.width, frame.height
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._first_ns is not None:
            self._container.mux(self._stream.encode())
        self._container.close()
