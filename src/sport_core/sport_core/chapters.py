"""An action camera splits a long ride into files. Together they are one recording."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.pictures import Frame
from sport_core.sensors import Reading
from sport_core.video import VideoFile

# GH010042 goes on in GH020042, a looped GHAA0042 in GHAA0043, and up to the HERO5 GOPR0042 in GP010042.
_NAMES = [
    re.compile(r"(?P<camera>g[hx])(?P<chapter>\d\d)(?P<ride>\d{4})\.mp4"),
    re.compile(r"(?P<camera>g[hx])(?P<ride>[a-z]{2})(?P<chapter>\d{4})\.mp4"),
    re.compile(r"(?P<camera>g)(opr|p(?P<chapter>\d\d))(?P<ride>\d{4})\.mp4"),
]


def chapter_of(path: Path) -> tuple[str, int] | None:
    """The ride that a file's name belongs to, and its number in that."""
    match = next(filter(None, (name.fullmatch(path.name.lower()) for name in _NAMES)), None)
    return (match["camera"] + match["ride"], int(match["chapter"] or 0)) if match else None


def recording_files(path: Path) -> list[Path]:
    """Every chapter, in order, of the ride that `path` is part of or alone holds; else `path` itself."""
    if path.is_dir():
        rides = {place[0]: file for file in path.iterdir() if (place := chapter_of(file))}
        if len(rides) > 1:
            raise InputError(path, f"holds {len(rides)} recordings; name a file of one")
        return recording_files(*rides.values()) if rides else [path]
    if not ((own := chapter_of(path)) and path.exists()):
        return [path]
    files = {place[1]: f for f in path.parent.iterdir() if (place := chapter_of(f)) and place[0] == own[0]}
    if missing := sorted(set(range(min(files), max(files))) - files.keys()):
        raise InputError(path, f"chapter {missing[0]} of this recording is missing")
    return [files[number] for number in sorted(files)]


class Chapters:
    """The frames and sensor readings of one or more videos, stamped from the first frame of the first."""

    def __init__(self, files: list[Path], capture_fps: float | None = None) -> None:
        self.videos = [VideoFile(file, capture_fps) for file in files]
        counts = [video.frame_count for video in self.videos]
        self.frame_count = sum(filter(None, counts)) if all(counts) else None

    def _started(self) -> Iterator[tuple[int, VideoFile]]:
        start_ns = 0
        for video in self.videos:
            yield start_ns, video
            start_ns += video.duration_ns

    def __iter__(self) -> Iterator[Frame]:
        for start_ns, video in self._started():
            yield from (replace(frame, stamp_ns=frame.stamp_ns + start_ns) for frame in video)

    def readings(self) -> Iterator[Reading]:
        for start_ns, video in self._started():
            yield from (each._replace(stamp_ns=each.stamp_ns + start_ns) for each in video.readings())

    def gps_start(self) -> datetime | None:
        """Of the first frame, however late the receiver found its satellites."""
        for start_ns, video in self._started():
            if start := video.gps_start():
                return start - timedelta(seconds=to_s(start_ns))
        return None
