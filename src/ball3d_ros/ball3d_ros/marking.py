"""A page on which to click the table's corners. It is a plain file: no server runs."""

from collections import deque
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from ball3d_ros.inputs import open_sources
from ball3d_ros.settings import ViewSettings
from sport_core.clock import to_ns
from sport_core.errors import InputError
from sport_core.pictures import BgrPicture
from sport_core.report import embedded_jpeg, write_report
from sport_core.results import result_folder


def write_marking_page(recordings: Sequence[Path], out: Path, at_s: float, reading: ViewSettings) -> Path:
    """With each recording's picture `at_s` after its start, by when the phone has been let go."""
    views = []
    for source in open_sources([(path, "auto") for path in recordings], reading):
        if not source.has_pictures:
            raise InputError(source.name, "has no pictures to click on")
        frames = iter(source.footage())
        first = next(frames)
        until_ns = first.stamp_ns + to_ns(at_s)
        last = deque(takewhile(lambda frame: frame.stamp_ns <= until_ns, frames), 1) or [first]  # noqa: B023
        picture = BgrPicture(last[0].picture.bgr)
        width, height = picture.size
        views.append(
            {
                "name": source.name,
                "width": width,
                "height": height,
                "picture": embedded_jpeg(picture.compressed()[1]),
            }
        )
    with result_folder(out, recordings) as folder:
        write_report(Path(__file__).with_name("templates") / "marks.html", folder / "marks.html", views=views)
    return out / "marks.html"
