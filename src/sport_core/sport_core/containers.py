"""Opening a video file safely, finding its pictures, and telling whether it is whole."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import av
from av.stream import Disposition

from sport_core.errors import InputError
from sport_core.pictures import MAX_SIDE_PX, check_size

BARE_STREAMS = ("h264", "hevc", "obu", "m4v", "mpegvideo", "mjpeg", "jpeg_pipe")
CONTAINERS = ("mov", "matroska", "avi", "mpegts", "mpeg", "flv", "asf", "mxf", "dv")
RARE_CONTAINERS = ("ogg", "nut", "ivf", "yuv4mpegpipe", "gif", "cine", "dhav")
DECODER_LIMITS = {"max_pixels": str((MAX_SIDE_PX + 64) ** 2)}  # decoders pad their rows
# Formats that hold their own pictures. A playlist would make FFmpeg open whatever it names.
_FORMATS = ",".join(CONTAINERS + RARE_CONTAINERS + BARE_STREAMS)
_ONLY_THIS_FILE = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if hasattr(av.container.Container, "metadata_errors") else {}
)
"""The PyAV of Python 3.10 otherwise fails on a title that is not in UTF-8."""
_PHOTO_BRANDS = ("heic", "heix", "mif1", "avif")
_MISSING_END_S = 0.5
_TRANSPORT_PACKET_BYTES = 188, 192, 204


def open_container(path: Path) -> Any:
    try:
        return av.open(str(path.absolute()), "r", options=_ONLY_THIS_FILE | DECODER_LIMITS, **_ANY_TAGS)
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(path, error) from None
    except av.FFmpegError:
        raise InputError(path, "not a video, or cut short before its index") from None


def picture_stream(container: Any, path: Path) -> Any:
    if container.metadata.get("major_brand") in _PHOTO_BRANDS:  # FFmpeg would give one of its tiles
        raise InputError(path, "a HEIC or AVIF photo; export it as JPEG")
    films = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not films:
        raise InputError(path, "not a video: it has no picture stream")
    best = container.streams.best("video")
    # Some editors store a cover as a track of its own, and mark that as the default.
    stream = max(films, key=lambda s: (s.frames != 1, _is_film_codec(s), s is best))
    if (codec := stream.codec_context) is None:
        raise InputError(path, "its codec is unknown; export it as H.264")
    if codec.width:  # else the first frame will tell
        check_size((codec.width, codec.height), path)
    if _is(container, "mov") and stream.frames and len(index := stream.index_entries):
        last = index[len(index) - 1]
        if (missing := last.pos + last.size - container.size) > 0:
            raise InputError(path, f"cut short: its last {missing:,} bytes are missing")
    # These can end inside a frame, and with several frames under way the decoder may fail to mark it corrupt.
    codec.thread_type = "SLICE" if _is(container, "mpegts", "mpeg", *BARE_STREAMS) else "AUTO"
    codec.options = dict(DECODER_LIMITS)
    return stream


def _is_film_codec(stream: Any) -> bool:
    return stream.codec_context is not None and stream.codec_context.name not in ("mjpeg", "png")


def _is(container: Any, *formats: str) -> bool:
    return container.format.name.partition(",")[0] in formats


def stated_rate_hz(container: Any, stream: Any) -> Fraction | None:
    """Where a bare stream states none, FFmpeg would make up 25."""
    if _is(container, *BARE_STREAMS):
        rate = stream.codec_context.framerate
    else:
        rate = stream.average_rate or stream.guessed_rate or Fraction(30)
    return Fraction(rate.numerator, rate.denominator) if rate else None


def stamp_field(container: Any) -> str | None:
    """Which of a frame's stamps to believe. AVI stores only the order of decoding."""
    return None if _is(container, *BARE_STREAMS) else "dts" if _is(container, "avi") else "pts"


def whole_packets(container: Any, stream: Any) -> Iterator[Any]:
    """Without the one that a cut transport stream ends in, since HEVC's decoder would make up the rest."""
    packets: Iterator[Any] = container.demux(stream)
    if _is(container, "mpegts") and all(container.size % size for size in _TRANSPORT_PACKET_BYTES):
        # An empty packet comes last, to flush the decoder.
        return (each for each, after in pairwise(chain(packets, [None])) if after is None or after.size)
    return packets


def check_complete(container: Any, stream: Any, read_s: float, path: Path) -> None:
    """Decoders end a truncated file as quietly as a whole one. One never finished promises no length."""
    if _is(container, "avi"):  # FFmpeg shortens its duration to fit the file
        promised_s = float(stream.frames * stream.time_base)
    elif _is(container, "mov", "mxf") and (stream.frames or _is(container, "mxf")):
        promised_s = float((stream.duration or 0) * stream.time_base)
    elif _is(container, "matroska", "flv", "asf") and container.duration:
        promised_s = (container.duration - max(container.start_time or 0, 0)) / av.time_base
        if promised_s - read_s > _MISSING_END_S and len(container.streams) > 1:  # that of its longest track
            read_s = max(read_s, _other_tracks_s(path, stream.index))
    else:
        return
    if promised_s - read_s > _MISSING_END_S:
        raise InputError(path, f"cut short or damaged: it ends at {read_s:.1f} s of {promised_s:.1f} s")


def _other_tracks_s(path: Path, picture_index: int) -> float:
    end_s = 0.0
    with open_container(path) as container, suppress(av.FFmpegError):
        start_s = (container.start_time or 0) / av.time_base
        for packet in container.demux([s for s in container.streams if s.index != picture_index]):
            if packet.pts is not None:
                end_s = max(end_s, float((packet.pts + (packet.duration or 0)) * packet.time_base) - start_s)
    return end_s
