"""One clip, saved in the many ways that cameras, phones and editors save theirs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fractions import Fraction
from io import BytesIO
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.stream import Disposition
from PIL import Image

from sport_core.footage_settings import FootageSettings

TICK = Fraction(1, 90_000)
QUALITY = {
    "libx264": {"crf": "12", "preset": "veryfast"},
    "libx265": {"crf": "10", "preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx-vp9": {"crf": "10", "b": "0", "deadline": "realtime", "cpu-used": "8"},
    "libsvtav1": {"crf": "10", "preset": "12"},
}
ANY_OTHER = {"b": "40M", "qmin": "1", "qmax": "2"}
BT709 = "scale=out_color_matrix=bt709:out_range=limited"
FULL_RANGE = "scale=out_color_matrix=bt709:out_range=full"


@dataclass(frozen=True)
class Clip:
    pictures: list
    rate_hz: int


@dataclass(frozen=True)
class Saved:
    path: Path
    kept: list
    """The numbers of the clip's frames that it shows."""
    size: tuple
    """Of the part of the clip that it shows, from the top left."""
    settings: FootageSettings = field(default_factory=FootageSettings)
    grey: bool = False
    torn: bool = False
    """Its last frames are missing."""
    refusal: str = ""
    """What the message must say, where the file cannot be read."""


def hdr(transfer):
    """FFmpeg's own conversion, which puts white at 203 cd/m² as ITU-R BT.2408 does."""
    return (
        "setparams=color_trc=bt709:color_primaries=bt709",
        "format=gbrp16le",
        f"scale=out_transfer={transfer}:out_primaries=bt2020",
        "format=gbrp16le",
        "scale=out_color_matrix=bt2020nc:out_range=limited",
    )


@dataclass(frozen=True)
class Video:
    name: str = "clip.mp4"
    codec: str = "libx264"
    pix_fmt: str = "yuv420p"
    filters: tuple = ()
    encoder: dict = field(default_factory=dict)
    muxer: dict = field(default_factory=dict)
    container: str | None = None
    tags: dict = field(default_factory=dict)
    turn_deg: int = 0
    """A player turns it this far anticlockwise, and then mirrors it if it is `mirrored`."""
    mirrored: bool = False
    pixel_aspect: Fraction = Fraction(1)
    first_field: int | None = None
    """The other field's rows are of the next picture."""
    odd: bool = False
    irregular: bool = False
    slowed: int = 1
    start_frames: int = 0
    """Frames before zero are those that an edit list hides."""
    sound_s: float | None = None
    """By how much the sound outlasts the picture."""
    cover: bool = False
    altered: Callable[[bytes], bytes] | None = None
    torn: bool = False
    told_rate: bool = False
    refusal: str = ""

    def save(self, clip, folder):
        height, width = (side - self.odd for side in clip.pictures[0].shape[:2])
        numbers = [n for n in range(len(clip.pictures)) if not (self.irregular and n % 7 in (2, 3))]
        path = folder / self.name
        path.parent.mkdir(exist_ok=True)
        with av.open(str(path.absolute()), "w", self.container, self.muxer) as container:
            container.metadata.update(self.tags)
            # Under root, SVT-AV1 gives its caller real-time priority for good, and all that it starts later.
            with ThreadPoolExecutor(1) as aside:
                aside.submit(
                    self._write, container, clip, self._frames(clip, numbers, (width, height))
                ).result()
        if self.altered:
            path.write_bytes(self.altered(path.read_bytes()))
        settings = FootageSettings(capture_fps=clip.rate_hz if self.told_rate else None)
        kept = [n for n in numbers if n + self.start_frames >= 0]
        return Saved(path, kept, (width, height), settings, "gray" in self.pix_fmt, self.torn, self.refusal)

    def _frames(self, clip, numbers, size):
        graph = None
        for number in numbers:
            bgr = clip.pictures[number][: size[1], : size[0]].copy()
            if self.first_field is not None:
                later = np.s_[1 - self.first_field : size[1] : 2, : size[0]]
                bgr[later] = clip.pictures[min(number + 1, numbers[-1])][later]
            bgr = np.ascontiguousarray(np.rot90(bgr[:, ::-1] if self.mirrored else bgr, -self.turn_deg // 90))
            bgr = cv2.resize(
                bgr, (round(bgr.shape[1] / self.pixel_aspect), len(bgr)), None, 0, 0, cv2.INTER_AREA
            )
            frame = av.VideoFrame.from_ndarray(bgr, format="bgr24")
            frame.time_base = TICK
            frame.pts = round(Fraction((number + self.start_frames) * self.slowed, clip.rate_hz) / TICK)
            graph = graph or self._graph(frame)
            graph.push(frame)
            yield graph.pull()

    def _graph(self, frame):
        fields = (
            [] if self.first_field is None else [f"setfield={'tb'[self.first_field]}ff", "scale=interl=1"]
        )
        graph = av.filter.Graph()
        graph.link_nodes(
            graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=TICK),
            *(graph.add(*step.split("=", 1)) for step in (*fields, *self.filters, f"format={self.pix_fmt}")),
            graph.add("buffersink"),
        ).configure()
        return graph

    def _write(self, container, clip, frames):
        first, rate_hz = next(frames), Fraction(clip.rate_hz, self.slowed)
        cover = _cover(container, first) if self.cover else None
        sound = None if self.sound_s is None else container.add_stream("aac", 8000, layout="mono")
        fields = {} if self.first_field is None else {"flags": "+ildct+ilme"}
        stream = container.add_stream(
            self.codec, rate_hz, QUALITY.get(self.codec, ANY_OTHER) | fields | self.encoder
        )
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt, codec.thread_count = (
            first.width,
            first.height,
            self.pix_fmt,
            1,
        )
        codec.sample_aspect_ratio = self.pixel_aspect
        for name in ("colorspace", "color_range", "color_trc", "color_primaries"):
            setattr(codec, name, getattr(first, name))
        if self.turn_deg or self.mirrored:
            stream.set_display_rotation(self.turn_deg, hflip=self.mirrored)
        container.mux(cover or [])
        for frame in chain([first], frames, [None]):
            container.mux(stream.encode(frame))
        if sound:
            samples = np.zeros((1, round(8000 * (len(clip.pictures) / rate_hz + self.sound_s))), np.float32)
            silence = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, round(8000 * max(self.start_frames, 0) / rate_hz)
            container.mux(sound.encode(silence) + sound.encode())


def _cover(container, like):
    stream = container.add_stream("mjpeg")
    codec = stream.codec_context
    codec.width, codec.height, codec.pix_fmt = 2 * like.width, 2 * like.height, "yuvj420p"
    stream.disposition = Disposition.attached_pic | Disposition.default
    black = np.zeros((codec.height, codec.width, 3), np.uint8)
    return stream.encode(av.VideoFrame.from_ndarray(black, format="bgr24")) + stream.encode()


@dataclass(frozen=True)
class Photos:
    suffix: str = ".jpg"
    orientation: int = 1
    """EXIF's."""
    mode: str = "RGB"
    with_preview: bool = False

    def save(self, clip, folder):
        (folder := folder / "photos 100%").mkdir()
        for number, bgr in enumerate(clip.pictures):
            (folder / f"{'Img' if number % 2 else 'img'} {number + 7}{self.suffix}").write_bytes(
                self._file(bgr)
            )
        for name in (f"._img 7{self.suffix}", ".DS_Store", "Thumbs.db"):
            (folder / name).write_bytes(b"litter")
        size, settings = clip.pictures[0].shape[1::-1], FootageSettings(fps=clip.rate_hz)
        return Saved(folder, list(range(len(clip.pictures))), size, settings, self.mode == "L")

    def _file(self, bgr):
        if self.mode == "16-bit":
            return cv2.imencode(self.suffix, bgr.astype(np.uint16) * 257)[1].tobytes()
        turn = Image.Transpose
        undo = {2: turn.FLIP_LEFT_RIGHT, 3: turn.ROTATE_180, 4: turn.FLIP_TOP_BOTTOM, 5: turn.TRANSPOSE}
        undo |= {6: turn.ROTATE_90, 7: turn.TRANSVERSE, 8: turn.ROTATE_270}
        image, file, exif = Image.fromarray(bgr[..., ::-1]).convert(self.mode), BytesIO(), Image.Exif()
        image = image.transpose(undo[self.orientation]) if self.orientation > 1 else image
        exif[0x0112] = self.orientation
        kind = "MPO" if self.with_preview else Image.registered_extensions()[self.suffix.lower()]
        options = {"save_all": True, "append_images": [image.reduce(2)]} if self.with_preview else {}
        image.save(file, kind, exif=exif, **options, **({} if kind == "TIFF" else {"quality": 95}))
        return file.getvalue()


def cut(data):
    return data[: len(data) * 3 // 5]


def latin_1(data):
    return data.replace(b"velo", "vélo".encode("latin-1"))


def without_rate(data):
    """As a Raspberry Pi's encoder writes H.264: its parameter sets end before the optional timing."""
    start = data.index(b"\0\0\1\x67") + 4
    end = data.index(b"\0\0\0\1", start)
    bits = "".join(f"{byte:08b}" for byte in data[start:end])
    at = 24
    for field_bits in (None, None, None, None, 1, None, None, 3):  # up to the flag for the timing
        at += field_bits or 2 * (bits.index("1", at) - at) + 1
    assert bits[at - 1] == "0", "the picture's sides must be multiples of 16"
    bits = bits[:at] + "01" + "0" * (-(at + 2) % 8)
    return data.replace(data[start:end], int(bits, 2).to_bytes(len(bits) // 8, "big"))


HEVC_10 = {"codec": "libx265", "pix_fmt": "yuv420p10le"}
KEEP_TAGS = {"movflags": "use_metadata_tags"}
BARE = {"name": "clip.h264", "encoder": {"profile": "baseline"}, "altered": without_rate}
CUT_COPY = {"altered": cut, "refusal": "cut short"}
CUT_RECORDING = {"altered": cut, "torn": True, "encoder": {"g": "4"}}
VARIATIONS = {
    "turned and mirrored": {
        f"{turn_deg}°{', mirrored' * mirrored}": Video(turn_deg=turn_deg, mirrored=mirrored)
        for mirrored in (False, True)
        for turn_deg in (0, 90, 180, 270)
    },
    "clocks": {
        "variable rate in MP4": Video(irregular=True),
        "variable rate in MKV": Video("clip.mkv", irregular=True),
        "dropped frames in AVI": Video("clip.avi", "mjpeg", "yuvj420p", irregular=True),
        "a late start in MP4": Video(start_frames=500),
        "a late start in MKV": Video("clip.mkv", start_frames=500),
        "a late start in MTS": Video("00001.MTS", start_frames=500),
        "trimmed by an edit list": Video("clip.mov", start_frames=-3),
        "B-frames in MP4": Video(encoder={"bf": "3", "b_strategy": "0"}),
        "B-frames in AVI": Video("clip.avi", "mpeg4", encoder={"bf": "2"}),
        "H.264 in AVI": Video("clip.avi", encoder={"bf": "3", "b_strategy": "0"}),
        "slow motion": Video(slowed=4, told_rate=True),
        "an unreadable capture rate": Video(muxer=KEEP_TAGS, tags={"com.android.capture.fps": "n/a"}),
        "bare H.264": Video("clip.h264"),
        "bare H.264 that states no rate": Video(**BARE, refusal="frame rate"),
        "the same, told its rate": Video(**BARE, told_rate=True),
        "bare MJPEG": Video("clip.mjpeg", "mjpeg", "yuvj420p", refusal="frame rate"),
    },
    "codecs and containers": {
        "HEVC in MOV": Video("IMG_0001.MOV", "libx265"),
        "VP9 in WebM": Video("clip.webm", "libvpx-vp9"),
        "AV1": Video(codec="libsvtav1"),
        "MJPEG in AVI": Video("clip.AVI", "mjpeg", "yuvj422p"),
        "ProRes": Video("clip.mov", "prores_ks", "yuv422p10le"),
        "MPEG-2": Video("clip.mpg", "mpeg2video"),
        "WMV": Video("clip.wmv", "wmv2"),
        "FLV": Video("clip.flv"),
        "fragmented MP4": Video(muxer={"movflags": "frag_keyframe+empty_moov"}, encoder={"g": "4"}),
        "MKV named as MP4": Video(container="matroska"),
    },
    "colours": {
        "BT.709": Video(filters=(BT709,)),
        "full range": Video(filters=(FULL_RANGE,)),
        "10-bit": Video(**HEVC_10, filters=(BT709,)),
        "10-bit in full range": Video(**HEVC_10, filters=(FULL_RANGE,)),
        "HLG": Video(**HEVC_10, filters=hdr("arib-std-b67")),
        "PQ": Video(**HEVC_10, filters=hdr("smpte2084")),
        "4:2:2": Video(pix_fmt="yuv422p", filters=(BT709,)),
        "4:4:4": Video("clip.ts", pix_fmt="yuv444p"),
        "grey": Video("clip.mkv", "ffv1", "gray"),
        "grey HEVC": Video(codec="libx265", pix_fmt="gray"),
        "16-bit grey": Video("clip.mkv", "ffv1", "gray16le"),
        "RGB": Video("clip.mkv", "ffv1", "bgr0"),
        "RGB with alpha": Video("clip.mov", "png", "rgba"),
        "uncompressed AVI": Video("clip.avi", "rawvideo", "yuyv422"),
    },
    "shapes": {
        "interlaced, top first": Video("00001.MTS", first_field=0),
        "interlaced, bottom first": Video("clip.mpg", "mpeg2video", first_field=1),
        "wide pixels": Video(pixel_aspect=Fraction(4, 3)),
        "narrow pixels": Video("clip.mkv", pixel_aspect=Fraction(8, 9)),
        "wide pixels, turned": Video(pixel_aspect=Fraction(4, 3), turn_deg=90),
        "odd sides": Video("clip.webm", "libvpx-vp9", odd=True),
        "odd sides, turned": Video(pix_fmt="yuv444p", odd=True, turn_deg=270),
        "odd sides in RGB": Video("clip.mkv", "ffv1", "bgr0", odd=True),
    },
    "other tracks and tags": {
        "sound first": Video(sound_s=0),
        "longer sound in MP4": Video(sound_s=2),
        "longer sound in MKV": Video("clip.mkv", sound_s=2),
        "longer sound in MTS": Video("clip.m2ts", sound_s=2),
        "a timecode track": Video("clip.mov", tags={"timecode": "01:00:00:00"}),
        "a larger cover first in MP4": Video(cover=True),
        "a larger cover first in MKV": Video("clip.mkv", cover=True),
        "a title in Latin-1": Video("clip.avi", "mjpeg", "yuvj420p", tags={"title": "velo"}, altered=latin_1),
    },
    "cut off": {
        "a copy of MP4": Video(**CUT_COPY),
        "a copy of MP4 with its index first": Video(muxer={"movflags": "faststart"}, **CUT_COPY),
        "a copy of MKV": Video("clip.mkv", **CUT_COPY),
        "a copy of MKV with sound": Video("clip.mkv", sound_s=0, **CUT_COPY),
        "a copy of AVI": Video("clip.avi", "mjpeg", "yuvj420p", **CUT_COPY),
        "a copy of H.264 in AVI": Video("clip.avi", **CUT_COPY),
        "while recording MTS": Video("clip.mts", **CUT_RECORDING),
        "while recording HEVC in MTS": Video("clip.mts", "libx265", **CUT_RECORDING),
        "while recording MKV": Video("clip.mkv", muxer={"live": "1"}, **CUT_RECORDING),
        "while recording fragmented MP4": Video(
            muxer={"movflags": "frag_keyframe+empty_moov"}, **CUT_RECORDING
        ),
    },
    "paths": {
        name: Video(name)
        for name in ("vélo 自転車/Ride 1.MP4", "12:30/http:a.mp4", "100%/%03d.mp4", "#1?/-a.mp4")
    },
    "folders of images": {
        **{f"JPEG, orientation {number}": Photos(".JPG", number) for number in range(1, 9)},
        "JPEG with a preview, turned": Photos(orientation=6, with_preview=True),
        "grey JPEG": Photos(mode="L"),
        "CMYK JPEG": Photos(mode="CMYK"),
        **{f"{kind}, turned": Photos(f".{kind.lower()}", 8) for kind in ("PNG", "TIFF", "WebP")},
        "PNG with alpha": Photos(".png", mode="RGBA"),
        "16-bit PNG": Photos(".png", mode="16-bit"),
        "16-bit TIFF": Photos(".tif", mode="16-bit"),
        "BMP": Photos(".bmp"),
    },
}
