"""A video, a folder of images or a bag, as frames and their calibration."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from sport_core.camera import Camera, load_camera
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import EncodedPicture, Frame
from sport_core.video import VideoFile

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
BAG_SUFFIXES = {".mcap", ".db3"}
CLOCK_JUMP_NS = to_ns(1.0)
"""A stamp this far behind the last is a new clock; one less far is a stray frame."""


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
    """Read it once. Frames have one size and increasing stamps."""

    def __init__(self, path: Path, settings: FootageSettings) -> None:
        self.path = path
        self.frame_count: int | None
        own_camera = None
        frames: Iterable[Frame]
        if not path.exists():
            raise InputError(path, "No such file or directory")
        if _is_bag(path):
            from sport_core.bags import Bag  # slow to import

            bag = Bag(path)
            topic = bag.image_topic(settings.topic)
            if topic is None:
                raise InputError(path, "the bag holds no Image or CompressedImage topic")
            own_camera = None if settings.camera or settings.hfov_deg else bag.camera(topic)
            frames, self.frame_count = bag.frames(topic), bag.counts[topic]
        elif path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES:
            files = _images_in(path) if path.is_dir() else [path]
            if settings.fps is None and len(files) > 1:
                raise InputError(path, "a folder of images has no clock; give its frame rate with fps")
            frames, self.frame_count = _stills(files, settings.fps or 1), len(files)
        else:
            frames = video = VideoFile(path, settings.capture_fps)
            self.frame_count = video.frame_count
        rest = iter(frames)
        first = next(rest, None)
        if first is None:
            raise InputError(path, "holds no frames")
        self._frames = chain([first], rest)
        self.camera = camera_for(first.picture.size, settings, path, own_camera)

    def __iter__(self) -> Iterator[Frame]:
        last_ns = None
        for index, frame in enumerate(self._frames):
            if frame.picture.size != self.camera.size:
                sizes = "{}x{} to {}x{}".format(*self.camera.size, *frame.picture.size)
                raise InputError(self.path, f"the picture changes from {sizes} at frame {index}")
            if last_ns is None or frame.stamp_ns > last_ns:
                last_ns = frame.stamp_ns
                yield frame
            elif last_ns - frame.stamp_ns > CLOCK_JUMP_NS:
                raise InputError(
                    self.path, f"time jumps back {to_s(last_ns - frame.stamp_ns):.1f} s at frame {index}"
                )


def _is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or any(
            file.suffix in BAG_SUFFIXES for file in path.iterdir()
        )
    return path.suffix in BAG_SUFFIXES


def _images_in(folder: Path) -> list[Path]:
    """In the order a person would count them: frame2 before frame10."""
    files = [f for f in folder.iterdir() if f.suffix.lower() in IMAGE_SUFFIXES and not f.name.startswith(".")]
    if not files:
        raise InputError(folder, "holds neither images nor a bag")
    return sorted(
        files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(24), file.name.lower())
    )


def _stills(files: list[Path], fps: float) -> Iterator[Frame]:
    for index, file in enumerate(files):
        yield Frame(to_ns(index / fps), EncodedPicture(file.read_bytes(), file))
