"""Pictures that stay in the form they arrived in.

Turning a 1080p frame into BGR costs about as much as decoding it, and most frames need only
their luma and a few small crops.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sport_core.boxes import Box
from sport_core.errors import InputError
from sport_core.sensors import Reading, SensorLog

Pixels = NDArray[np.uint8]

MAX_SIDE_PX = 8192
JPEG_QUALITY = 90


def check_size(size: tuple[int, int], source: object) -> None:
    if not 16 <= min(size) <= max(size) <= MAX_SIDE_PX:
        limits = f"each side must be from 16 to {MAX_SIDE_PX} px"
        raise InputError(source, f"the picture is {size[0]}x{size[1]}; {limits}")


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


class EncodedPicture(Picture):
    """A JPEG, PNG or other still, decoded when it is first looked at."""

    def __init__(self, data: bytes, source: object) -> None:
        self._data, self._source = data, source
        try:
            with Image.open(BytesIO(data)) as image:
                self._format = str(image.format).lower()
                turned = self._format == "jpeg" and image.getexif().get(0x0112, 1) > 4
                self.size = image.size[::-1] if turned else image.size
        except (OSError, Image.DecompressionBombError):
            raise InputError(source, "not a readable image") from None
        check_size(self.size, source)

    def _decoded(self, flags: int) -> Pixels:
        pixels = cv2.imdecode(np.frombuffer(self._data, np.uint8), flags)
        if pixels is None or pixels.shape[1::-1] != self.size:
            raise InputError(self._source, "the image is damaged or cut short")
        return np.asarray(pixels)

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
