"""Pictures that stay in the form they arrived in.

Turning a 1080p frame into BGR costs about as much as decoding it, and most frames need only
their luma and a few small crops.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from sport_core.boxes import Box
from sport_core.errors import InputError
from sport_core.sensors import Reading, SensorLog

Pixels = NDArray[np.uint8]

MAX_SIDE_PX = 8192
MOST_IMAGE_BYTES = 300_000_000
JPEG_QUALITY = 90
STILL_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
_SIDES = f"each side must be from 16 to {MAX_SIDE_PX} px"
_UPRIGHTINGS: dict[int, Callable[[Pixels], object]] = {  # by EXIF's number for an orientation
    2: lambda pixels: cv2.flip(pixels, 1),
    3: lambda pixels: cv2.rotate(pixels, cv2.ROTATE_180),
    4: lambda pixels: cv2.flip(pixels, 0),
    5: lambda pixels: cv2.transpose(pixels),
    6: lambda pixels: cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE),
    7: lambda pixels: cv2.flip(cv2.transpose(pixels), -1),
    8: lambda pixels: cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE),
}

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # our own limit is lower
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # of broken EXIF tags
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_FATAL)  # we name a damaged image ourselves


def check_size(size: tuple[int, int], source: object) -> None:
    if not 16 <= min(size) <= max(size) <= MAX_SIDE_PX:
        raise InputError(source, f"the picture is {size[0]}x{size[1]}; {_SIDES}")


def upright(pixels: Pixels, orientation: int) -> Pixels:
    return np.asarray(_UPRIGHTINGS[orientation](pixels)) if orientation in _UPRIGHTINGS else pixels


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Resize without aliasing. Halving first is several times faster than one area resize."""
    while pixels.shape[1] > 2 * size[0] and pixels.shape[0] > 2 * size[1]:
        between = pixels.shape[1] // 2, pixels.shape[0] // 2
        pixels = np.asarray(cv2.resize(pixels, between, interpolation=cv2.INTER_LINEAR))
    method = cv2.INTER_CUBIC if size[0] > pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method))


class Picture(ABC):
    size: tuple[int, int]

    @property
    @abstractmethod
    def bgr(self) -> Pixels: ...

    @cached_property
    def gray(self) -> Pixels:
        return np.asarray(cv2.cvtColor(self.bgr, cv2.COLOR_BGR2GRAY))

    @property
    def box(self) -> Box:
        return Box(0, 0, *self.size)

    def crop(self, box: Box, size: tuple[int, int]) -> Pixels:
        """BGR pixels of a box that lies inside the picture, resized."""
        left, top, right, bottom = box.rounded()
        return resized(self.bgr[top:bottom, left:right], size)

    def shrunk(self, longest_px: int) -> Pixels:
        """A copy to draw on, with no side longer than this."""
        if (scale := longest_px / max(self.size)) >= 1:
            return self.bgr.copy()
        return self.crop(self.box, (round(self.size[0] * scale), round(self.size[1] * scale)))

    def compressed(self) -> tuple[str, bytes]:
        jpeg = cv2.imencode(".jpg", self.bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
        return "jpeg", jpeg.tobytes()


class BgrPicture(Picture):
    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels
        self.size = pixels.shape[1], pixels.shape[0]

    @property
    def bgr(self) -> Pixels:
        return self._pixels


def _orientation(exif: bytes | None) -> int:
    tags = Image.Exif()
    with suppress(Exception):  # editors leave tags broken in every way, and the picture is none the worse
        tags.load(exif or b"")
        if (orientation := tags.get(ExifTags.Base.Orientation)) in _UPRIGHTINGS:
            return int(orientation)
    return 1


class EncodedPicture(Picture):
    """A JPEG, PNG or other still, decoded when it is first looked at."""

    def __init__(self, data: bytes, source: object) -> None:
        self._data, self._source = data, source
        try:
            with Image.open(BytesIO(data), formats=STILL_FORMATS) as image:
                # A JPEG with a preview inside is an MPO to Pillow. Both libraries turn a TIFF unasked.
                self._format = str(image.format).lower().replace("mpo", "jpeg")
                self._orientation = _orientation(image.info.get("exif"))
                self.size = image.size[::-1] if self._orientation > 4 else image.size
        except Image.DecompressionBombError:
            raise InputError(source, f"the picture is too large; {_SIDES}") from None
        except (OSError, ValueError, ImportError):  # ultralytics makes Pillow look for a HEIF plugin
            raise InputError(source, "not a readable image") from None
        check_size(self.size, source)

    @classmethod
    def read(cls, path: Path) -> "EncodedPicture":
        if path.stat().st_size > MOST_IMAGE_BYTES:
            raise InputError(path, f"larger than {MOST_IMAGE_BYTES // 10**6} MB, the limit for an image")
        return cls(path.read_bytes(), path)

    def _decoded(self, flags: int) -> Pixels:
        with suppress(cv2.error, OSError, SyntaxError):
            if self._format == "png":  # libpng would print its own complaint
                Image.open(BytesIO(self._data)).verify()
            stored: Any = cv2.imdecode(
                np.frombuffer(self._data, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION
            )
            if (
                stored is not None
                and (pixels := upright(stored, self._orientation)).shape[1::-1] == self.size
            ):
                return pixels
        raise InputError(self._source, "the image is damaged or cut short")

    @cached_property
    def bgr(self) -> Pixels:
        return self._decoded(cv2.IMREAD_COLOR)

    @cached_property
    def gray(self) -> Pixels:
        return self._decoded(cv2.IMREAD_GRAYSCALE) if self._format == "jpeg" else super().gray

    def compressed(self) -> tuple[str, bytes]:
        return (self._format, self._data) if self._format in ("jpeg", "png") else super().compressed()


class YuvPicture(Picture):
    """A decoder's 4:2:0 planes, with the 3x4 matrix that takes (Y, U, V, 1) to BGR.

    `whole` converts the entire picture, which the decoder's library does faster.
    """

    def __init__(
        self, planes: list[Pixels], to_bgr: NDArray[np.float64], whole: Callable[[], Pixels]
    ) -> None:
        self.planes, self._to_bgr, self._whole = planes, to_bgr, whole
        self.size = planes[0].shape[1], planes[0].shape[0]

    @cached_property
    def gray(self) -> Pixels:
        return self.planes[0]

    @cached_property
    def bgr(self) -> Pixels:
        return self._whole()

    def crop(self, box: Box, size: tuple[int, int]) -> Pixels:
        left, top, right, bottom = box.rounded()
        luma, *chroma = self.planes
        halved = np.s_[top // 2 : (bottom + 1) // 2, left // 2 : (right + 1) // 2]
        parts = [resized(luma[top:bottom, left:right], size)]
        parts += [np.asarray(cv2.resize(plane[halved], size)) for plane in chroma]
        return np.asarray(cv2.transform(cv2.merge(parts), self._to_bgr))


@dataclass(frozen=True)
class Frame:
    stamp_ns: int
    picture: Picture
    readings: tuple[Reading, ...] = ()
    """Of the sensors beside the camera, since the frame before."""


def with_readings(frames: Iterable[Frame], readings: Iterator[Reading]) -> Iterator[Frame]:
    """Both are in the order of time."""
    log, coming = SensorLog(), next(readings, None)
    for frame in frames:
        while coming and coming.stamp_ns <= frame.stamp_ns:
            log.add(coming)
            coming = next(readings, None)
        yield replace(frame, readings=log.take(frame.stamp_ns))
