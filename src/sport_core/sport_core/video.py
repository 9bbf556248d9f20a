"""Video files through PyAV: true timestamps, rotation tags, and no needless conversion."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain, groupby
from pathlib import Path
from threading import get_ident
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.filter import Graph
from av.stream import Discard
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from sport_core import containers, gpmf
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError
from sport_core.hdr import HLG, PQ, HdrPicture
from sport_core.pictures import MAX_SIDE_PX, Frame, Picture, Pixels, YuvPicture, check_size, upright
from sport_core.sensors import Reading

# Kr and Kb by FFmpeg's colour-space code; untagged video is read as BT.601, as FFmpeg does.
_LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
_FULL_RANGE = 2
# EXIF's orientations by the corner of a display matrix.
_ORIENTATIONS = {(-1, 0, 0, 1): 2, (-1, 0, 0, -1): 3, (1, 0, 0, -1): 4}
_ORIENTATIONS |= {(0, 1, 1, 0): 5, (0, 1, -1, 0): 6, (0, -1, -1, 0): 7, (0, -1, 1, 0): 8}
_NEARLY_SQUARE = 0.005  # resizing to even sides leaves such pixels
_MOST_TORN_PACKETS = 16
_UNDECODABLE = f"no frame can be decoded: it is damaged, or over {MAX_SIDE_PX} px a side"
_LONGEST_PAUSE_NS = to_ns(3600)  # MP4 cannot count much longer ones in our ticks
TIME_BASE = Fraction(1, 90_000)

Stamped = tuple[int, av.VideoFrame]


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


@lru_cache(maxsize=32)
def _converter(_thread: int, _target: str) -> VideoReformatter:
    """Setting one up costs more than a conversion, and threads cannot share one."""
    return VideoReformatter()


class Display(NamedTuple):
    """How a video's stored frames are to be shown."""

    orientation: int = 1
    pixel_aspect: float = 1.0

    @classmethod
    def of(cls, first: av.VideoFrame, stream: Any) -> "Display":
        orientation, aspect = 1, float(stream.sample_aspect_ratio or 1)
        if (matrix := first.side_data.get("DISPLAYMATRIX")) is not None:
            corner = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].astype(float).reshape(2, 2)
            signs = np.sign(corner) * (abs(corner) > abs(corner[:, ::-1]))
            orientation = _ORIENTATIONS.get(tuple(signs.astype(int).flat), 1)
        return cls(orientation, 1.0 if abs(aspect - 1) < _NEARLY_SQUARE else aspect)

    def width_px(self, frame: av.VideoFrame) -> int:
        return round(frame.width * self.pixel_aspect)


def picture_of(frame: av.VideoFrame, display: Display = Display()) -> Picture:  # noqa: B008
    """The frame as a player shows it, sharing the decoder's memory where it can."""
    transfer, width = frame.color_trc, display.width_px(frame)
    planar = {"width": width, "height": frame.height, "format": "yuv420p"}
    if frame.format.is_rgb or frame.format.has_palette:
        full_range, to_bgr = True, _yuv_to_bgr(5, True)
        frame = _reformatted(frame, **planar, dst_colorspace="ITU601", dst_color_range="JPEG")
    else:
        full_range = frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")
        to_bgr = _yuv_to_bgr(frame.colorspace, full_range)
        if frame.format.name not in ("yuv420p", "yuvj420p") or width != frame.width:
            levels = "JPEG" if full_range else "MPEG"
            frame = _reformatted(frame, **planar, src_color_range=levels, dst_color_range=levels)
    planes: list[Pixels] = [
        np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]
        for plane in frame.planes
    ]
    picture = YuvPicture(
        [upright(plane, display.orientation) for plane in planes],
        to_bgr,
        lambda: upright(_reformatted(frame, format="bgr24").to_ndarray(), display.orientation),
    )
    return HdrPicture(picture, transfer, full_range) if transfer in (PQ, HLG) else picture


def _reformatted(frame: av.VideoFrame, **target: Any) -> Any:
    return _converter(get_ident(), target["format"]).reformat(frame, **target)


def _progressive(frames: Iterable[Stamped]) -> Iterator[Stamped]:
    """Of an interlaced frame, the moment of its first field. The other would comb whatever moves."""

    def kind(stamped: Stamped) -> object:
        frame = stamped[1]
        return frame.interlaced_frame and (frame.width, frame.height, frame.format.name)

    for interlaced, run in groupby(frames, kind):
        yield from (_deinterlaced if interlaced else iter)(run)


def _deinterlaced(frames: Iterator[Stamped]) -> Iterator[Stamped]:
    first, graph, stamps_ns = next(frames), Graph(), deque[int]()
    shape: dict[str, Any] = {name: getattr(first[1], name) for name in ("width", "height", "format")}
    source = graph.add_buffer(**shape, time_base=TIME_BASE)
    graph.link_nodes(source, graph.add("bwdif", "send_frame"), graph.add("buffersink")).configure()
    for stamp_ns, frame in chain([first], frames, [(0, None)]):
        stamps_ns.append(stamp_ns)
        graph.vpush(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while frame := graph.vpull():
                yield stamps_ns.popleft(), frame


def _tagged_fps(tags: Mapping[str, str]) -> float | None:
    with suppress(ValueError):
        if 0.001 < (fps := float(tags.get("com.android.capture.fps", 0))) < math.inf:
            return fps
    return None


def _started(tags: Mapping[str, str], duration_s: float) -> datetime | None:
    try:
        stamp = datetime.strptime(tags.get("creation_time", "")[:19], "%Y-%m-%dT%H:%M:%S")
        if "firmware" in tags:  # a GoPro writes its local time, and calls it UTC
            return stamp
        # Android stamps a file when it closes it.
        earlier = timedelta(seconds=duration_s * ("com.android.version" in tags))
        return stamp.replace(tzinfo=timezone.utc) - earlier
    except (ValueError, OverflowError):
        return None


class VideoFile:
    """The frames of a video, stamped from zero at its first frame."""

    def __init__(self, path: Path, capture_fps: float | None = None) -> None:
        self.path = path
        with containers.open_container(path) as container:
            stream = containers.picture_stream(container, path)
            self.frame_count: int | None = stream.frames or None
            rate_hz = containers.stated_rate_hz(container, stream) or capture_fps
            if not rate_hz:
                raise InputError(path, "a bare stream that states no frame rate; give it with capture-fps")
            self._period_s, self._stretch = 1 / Fraction(rate_hz), Fraction(1)
            # Phones tag ordinary clips too, and those have true stamps already.
            if (tagged_fps := _tagged_fps(container.metadata)) and not 2 / 3 < tagged_fps / rate_hz < 3 / 2:
                capture_fps = capture_fps or tagged_fps
            if capture_fps:
                self._stretch = Fraction(float(rate_hz) / capture_fps)
            self.duration_ns = to_ns((stream.duration or 0) * stream.time_base * self._stretch)
            self.created = _started(container.metadata, to_s(self.duration_ns))
            """By the camera's own clock, which may never have been set."""

    def readings(self) -> Iterator[Reading]:
        """Of a GoPro's IMU and GPS. Its metadata track has no true clock in a sped-up or slowed video."""
        return gpmf.readings(self.payloads() if self._stretch == 1 else ())

    def gps_start(self) -> datetime | None:
        return gpmf.start_time(self.payloads())

    def payloads(self) -> Iterator[gpmf.Payload]:
        # The frames' reader names any damage.
        with containers.open_container(self.path) as container, suppress(av.FFmpegError):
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

    def __iter__(self) -> Iterator[Frame]:
        with containers.open_container(self.path) as container:
            stream, display = containers.picture_stream(container, self.path), None
            try:
                for stamp_ns, frame in _progressive(self._stamped(container, stream)):
                    display = display or Display.of(frame, stream)
                    check_size((display.width_px(frame), frame.height), self.path)
                    yield Frame(stamp_ns, picture_of(frame, display))
            except av.FFmpegError as error:
                cause = f"the video is damaged: {error.strerror}" if display else _UNDECODABLE
                raise InputError(self.path, cause) from None

    def _stamped(self, container: Any, stream: Any) -> Iterator[Stamped]:
        """A recording may begin between two keyframes, and end inside a frame. Between, it must be sound."""
        field, period_s = containers.stamp_field(container), self._period_s
        first_s, time_s, last_s, failed, begun = None, -period_s, period_s, 0, False
        for frame in _decoded(container, stream):
            failed += frame is None
            if begun and failed > (_MOST_TORN_PACKETS if frame is None else 0):
                raise InputError(self.path, f"the video is damaged after {float(time_s):.1f} s")
            if frame is None:
                continue
            failed, begun = 0, True
            if (ticks := field and getattr(frame, field)) is None:
                time_s += period_s
            else:
                first_s = ticks * stream.time_base if first_s is None else first_s
                time_s = ticks * stream.time_base - first_s
            last_s = max(period_s, (frame.duration or 0) * stream.time_base)
            if not frame.is_corrupt:  # the decoder has made up a part of it
                yield to_ns(time_s * self._stretch), frame
        if failed and not begun:
            raise InputError(self.path, _UNDECODABLE)
        containers.check_complete(container, stream, float(time_s + last_s), self.path)


def _decoded(container: Any, stream: Any) -> Iterator[av.VideoFrame | None]:
    """None for a packet that cannot be decoded."""
    for packet in containers.whole_packets(container, stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            yield None


def video_frame(bgr: Pixels, time_ns: int) -> av.VideoFrame:
    """For an encoder. An odd side loses a pixel, since 4:2:0 needs even ones."""
    height, width = (side // 2 * 2 for side in bgr.shape[:2])
    planes: Any = cv2.cvtColor(bgr[:height, :width], cv2.COLOR_BGR2YUV_I420)
    frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
    frame.time_base, frame.pts = TIME_BASE, round(time_ns / to_ns(1) / TIME_BASE)
    return frame


class EncoderFeed:
    """Frames timed from the first. An encoder fails on two within one tick, as a driver's burst can be."""

    def __init__(self) -> None:
        self._last_ns: int | None = None
        self._time_ns, self._ticks = 0, -1

    def frame(self, stamp_ns: int, bgr: Pixels) -> av.VideoFrame:
        if self._last_ns is not None:
            self._time_ns += min(stamp_ns - self._last_ns, _LONGEST_PAUSE_NS)
        frame, self._last_ns = video_frame(bgr, self._time_ns), stamp_ns
        frame.pts = self._ticks = max(frame.pts or 0, self._ticks + 1)
        return frame


class VideoWriter:
    """H.264 that keeps each frame's own time."""

    def __init__(
        self, path: Path, rate_hz: float = 30, bits_per_s: int | None = None, threads: int = 0
    ) -> None:
        """The bytes depend on the number of `threads`; 0 goes by the machine's cores."""
        self._container = av.open(str(path.absolute()), "w", options={"movflags": "+faststart"})
        quality = {"crf": "22", "preset": "superfast"} if bits_per_s is None else {"b": str(bits_per_s)}
        self._stream: Any = self._container.add_stream(
            "libx264", Fraction(rate_hz).limit_denominator(1001), {"preset": "veryfast", **quality}
        )
        self._stream.codec_context.time_base = TIME_BASE
        self._stream.codec_context.thread_type = "AUTO"
        self._stream.codec_context.thread_count = threads
        self._feed, self._begun = EncoderFeed(), False

    def write(self, stamp_ns: int, bgr: Pixels) -> None:
        frame = self._feed.frame(stamp_ns, bgr)
        if not self._begun:
            self._begun = True
            self._stream.codec_context.width, self._stream.codec_context.height = frame.width, frame.height
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._begun:
            self._container.mux(self._stream.encode())
        self._container.close()
