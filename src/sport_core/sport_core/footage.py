"""A video, a folder of images or a bag, as frames and their calibration."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Protocol, TypeVar

from sport_core.camera import Camera, load_camera
from sport_core.chapters import Chapters, recording_files
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import EncodedPicture, Frame, with_readings
from sport_core.sensors import Reading

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm", ".mts", ".m2ts", ".ts", ".mpg"}
BAG_SUFFIXES = {".mcap", ".db3"}
MOST_FRAMES, MOST_IMAGES, LONGEST_H, FASTEST_HZ = 10_000_000, 1_000_000, 48, 20_000
MOST_WITH_ONE_STAMP = 30
CLOCK_JUMP_NS = to_ns(1.0)
"""A stamp this far behind the last is a new clock; one less far is a stray frame."""


class Stamped(Protocol):
    @property
    def stamp_ns(self) -> int: ...


T = TypeVar("T", bound=Stamped)


def camera_for(
    size: tuple[int, int], settings: FootageSettings, source: object, own: Camera | None = None
) -> Camera:
    if settings.camera and settings.hfov_deg:
        raise InputError(settings.camera, "give a calibration or a field of view, not both")
    if settings.camera:
        return load_camera(settings.camera).fitted_to(size, settings.camera, settings.rescale_camera)
    if settings.hfov_deg:
        return Camera.from_hfov(*size, settings.hfov_deg)
    if own is None:
        raise InputError(source, "no calibration; give camera (a camera_info file) or hfov (in degrees)")
    return own.fitted_to(size, source, settings.rescale_camera)


class Footage:
    """Read it once. Frames have one size and increasing stamps, and carry the sensors' readings."""

    def __init__(self, path: Path, settings: FootageSettings) -> None:
        self.path, self._settings = path, settings
        self.frame_count: int | None
        self._own_camera = None
        self.readings: Callable[[], Iterator[Reading]] = lambda: iter(())
        """All of the IMU's and the GPS's, without the pictures."""
        frames: Iterable[Frame]
        if not path.exists():
            raise InputError(path, "No such file or directory")
        if is_bag(path):
            from sport_core.bags import Bag  # slow to import

            bag = Bag(path)
            topic = bag.image_topic(settings.topic)
            if topic is None:
                raise InputError(path, "the bag holds no Image or CompressedImage topic")
            self._own_camera = None if settings.camera or settings.hfov_deg else bag.camera(topic)
            frames, self.frame_count, self.readings = (
                bag.frames(topic),
                bag.counts[topic],
                bag.sensor_readings,
            )
        elif is_photo_folder(path) or path.suffix.lower() in IMAGE_SUFFIXES:
            files = images_in(path) if path.is_dir() else [path]
            if settings.fps is None and len(files) > 1:
                raise InputError(path, "a folder of images has no clock; give its frame rate with fps")
            frames, self.frame_count = _stills(files, settings.fps or 1), len(files)
        else:
            frames = video = Chapters(recording_files(path), settings.capture_fps)
            self.frame_count, self.readings = video.frame_count, video.readings
            _check_length(path, 0, sum(each.duration_ns for each in video.videos))
        _check_length(path, self.frame_count or 0, 0)
        rest = with_readings(frames, self.readings())
        first = next(rest, None)
        if first is None:
            raise InputError(path, "holds no frames")
        self._frames, self._first_ns, self.size = chain([first], rest), first.stamp_ns, first.picture.size

    @cached_property
    def camera(self) -> Camera:
        """Footage without a calibration can be read, but is refused here."""
        return camera_for(self.size, self._settings, self.path, self._own_camera)

    def __iter__(self) -> Iterator[Frame]:
        for index, frame in enumerate(increasing(self._frames, self.path)):
            if frame.picture.size != self.size:
                sizes = "{}x{} to {}x{}".format(*self.size, *frame.picture.size)
                raise InputError(self.path, f"the picture changes from {sizes} at frame {index}")
            _check_length(self.path, index + 1, span_ns := frame.stamp_ns - self._first_ns)
            if index > 100 + FASTEST_HZ * to_s(span_ns):
                raise InputError(self.path, f"by its stamps it has more than {FASTEST_HZ:,} frames a second")
            yield frame


def _check_length(path: Path, frames: int, span_ns: int) -> None:
    if frames > MOST_FRAMES:
        raise InputError(path, f"has more than {MOST_FRAMES:,} frames, the limit for one recording")
    if to_s(span_ns) > LONGEST_H * 3600:
        raise InputError(path, f"spans more than {LONGEST_H} hours, the limit for one recording")


def increasing(items: Iterable[T], source: Path) -> Iterator[T]:
    """Without strays whose stamps are late. A new clock is refused, and so is one that has stopped."""
    last_ns, alike = None, 0
    for index, item in enumerate(items):
        if last_ns is None or item.stamp_ns > last_ns:
            last_ns, alike = item.stamp_ns, 1
            yield item
        elif (alike := alike + (item.stamp_ns == last_ns)) > MOST_WITH_ONE_STAMP:
            raise InputError(source, f"its stamps stand still at frame {index}")
        elif last_ns - item.stamp_ns > CLOCK_JUMP_NS:
            raise InputError(
                source, f"time jumps back {to_s(last_ns - item.stamp_ns):.1f} s at frame {index}"
            )


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or any(
            file.suffix.lower() in BAG_SUFFIXES for file in path.iterdir()
        )
    return path.suffix.lower() in BAG_SUFFIXES


def is_photo_folder(path: Path) -> bool:
    return path.is_dir() and not is_bag(path) and recording_files(path) == [path]


def images_in(folder: Path) -> list[Path]:
    shown = list(islice((f for f in folder.iterdir() if not f.name.startswith(".")), MOST_IMAGES + 1))
    if len(shown) > MOST_IMAGES:
        raise InputError(folder, f"holds more than {MOST_IMAGES:,} files")
    files = [file for file in shown if file.suffix.lower() in IMAGE_SUFFIXES]
    if not files:
        phones = any(file.suffix.lower() in (".heic", ".heif") for file in shown)
        raise InputError(
            folder, "holds HEIC photos; export them as JPEG" if phones else "holds neither images nor a bag"
        )
    return in_counting_order(files)


def in_counting_order(files: Iterable[Path]) -> list[Path]:
    """As a person would count them: frame2 before frame10."""
    return sorted(
        files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(24), str(file).lower())
    )


def _stills(files: list[Path], fps: float) -> Iterator[Frame]:
    for index, file in enumerate(files):
        yield Frame(to_ns(index / fps), EncodedPicture.read(file))
