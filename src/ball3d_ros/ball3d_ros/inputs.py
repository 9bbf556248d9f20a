"""Files to views and landmarks."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from ball3d_ros.candidates import view_of, watch
from ball3d_ros.landmarks import Landmarks
from ball3d_ros.settings import FrameSettings, ViewSettings
from ball3d_ros.views import View, phone_camera
from sport_core.camera import Floats, load_camera
from sport_core.errors import InputError
from sport_core.footage import Footage, is_bag
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import check_size
from sport_core.results import progress
from sport_core.tables import Table
from sport_core.threads import ahead

MOST_VIEWS, LONGEST_S, MOST_A_FRAME = 12, 6 * 3600, 50
TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}
USUAL_SIZES = (640, 480), (1280, 720), (1920, 1080), (2560, 1440), (3840, 2160), (7680, 4320)
_AUTO = re.compile(r"auto(?::(\d+)x(\d+))?", re.IGNORECASE)


class Source:
    """One view's recording and camera. Opening it is quick, and finds most faults; `read` does the work."""

    def __init__(self, path: Path, camera: str, settings: ViewSettings, turn: int = 0) -> None:
        """A bag with several cameras gives the one whose `turn` it is."""
        self.path, self.name, self._settings = path, str(path), settings
        auto = _AUTO.fullmatch(camera)
        self.camera_file = None if auto else Path(camera)
        self._camera = load_camera(self.camera_file) if self.camera_file else None
        if auto and auto[1]:
            check_size(size := (int(auto[1]), int(auto[2])), camera)
            self._camera = phone_camera(size)
        self._topic: str | None = None
        self.has_pictures = path.suffix.lower() not in TABLE_SUFFIXES
        if path.exists() and is_bag(path):
            self._choose_topic(turn)
        if self.has_pictures:
            size = self.footage().size
            camera_now = self._camera or phone_camera(size)
            self._camera = camera_now.fitted_to(size, self.camera_file or path, settings.rescale_camera)

    def _choose_topic(self, turn: int) -> None:
        from ball3d_ros.messages import CANDIDATES  # slow to import
        from sport_core import messages
        from sport_core.bags import Bag

        bag = Bag(self.path)
        found, pictures = (
            bag.topics_of(CANDIDATES.type_name),
            bag.topics_of(messages.IMAGE, messages.COMPRESSED_IMAGE),
        )
        topics = found or [t for t in pictures if t.rpartition("/")[0] not in pictures]
        if turn >= len(topics):
            raise InputError(self.path, f"is named for {turn + 1} views, but holds {len(topics)} cameras")
        self._topic, self.has_pictures = topics[turn], not found
        self.name = f"{self.path} {self._topic}"
        self._camera = self._camera or bag.camera(self._topic)

    def footage(self) -> Footage:
        reading = FootageSettings(
            fps=self._settings.fps, capture_fps=self._settings.capture_fps, topic=self._topic
        )
        return Footage(self.path, reading)

    def read(self) -> View:
        if self.has_pictures:
            assert self._camera
            footage = self.footage()
            view = watch(
                self.name, self._camera, progress(ahead(footage, 4), footage.frame_count, self.path.name)
            )
        else:
            times_s, pixels = self._recorded() if self._topic else _detections(self.path)
            order = np.argsort(times_s, kind="stable")
            view = View(
                self.name, self._camera or phone_camera(_likely_size(pixels)), times_s[order], pixels[order]
            )
        return _checked(view)

    def _recorded(self) -> tuple[Floats, Floats]:
        from ball3d_ros.messages import CANDIDATES
        from sport_core.bags import Bag

        records = Bag(self.path).records([str(self._topic)])
        view = view_of(
            self.name, phone_camera(USUAL_SIZES[0]), (CANDIDATES.decode(each.data) for each in records)
        )
        return view.times_s, view.pixels


def open_sources(pairs: Sequence[Sequence[str | Path]], settings: ViewSettings) -> list[Source]:
    if not 2 <= len(pairs) <= MOST_VIEWS:
        raise InputError("--view", f"give from 2 to {MOST_VIEWS} views, not {len(pairs)}")
    turns: Counter[Path] = Counter()
    sources = []
    for path, camera in pairs:
        sources.append(Source(Path(path), str(camera), settings, turns[Path(path).resolve()]))
        turns[Path(path).resolve()] += 1
    return sources


def _numbers(path: Path, columns: Sequence[str]) -> Floats:
    """The rows in which all of these are known."""
    rows = np.fromiter(chain.from_iterable(Table(path, columns).numbers()), float).reshape(-1, len(columns))
    return np.asarray(rows[np.isfinite(rows).all(axis=1)])


def _detections(path: Path) -> tuple[Floats, Floats]:
    rows = _numbers(path, ["time_s", "x_px", "y_px"])
    rows = np.unique(rows[rows[:, 1:].any(axis=1)], axis=0)  # many trackers write 0, 0 for "not seen"
    return rows[:, 0], rows[:, 1:]


def _likely_size(pixels: Floats) -> tuple[int, int]:
    """The smallest usual picture, on its side or upright, that holds them all."""
    sizes = [each for size in USUAL_SIZES for each in (size, size[::-1])]
    return next((size for size in sizes if (pixels <= size).all()), USUAL_SIZES[-1])


def _checked(view: View) -> View:
    if not len(view.times_s):
        raise InputError(view.name, "holds no sighting of anything like a ball")
    if np.ptp(view.times_s) > LONGEST_S or np.abs(view.times_s).max() > 1e11:
        raise InputError(view.name, f"spans more than {LONGEST_S // 3600} hours; are its times in seconds?")
    if view.period_s >= 0.5:
        raise InputError(view.name, f"its frames are {view.period_s:.3g} s apart; are its times in seconds?")
    if np.bincount(view.frames).max() > MOST_A_FRAME:
        raise InputError(view.name, f"has more than {MOST_A_FRAME} detections at one time")
    inside = (np.abs(view.pixels / view.camera.size - 0.5) < 0.55).all(axis=1)
    if inside.mean() < 0.9:
        cause = "{:.0%} of its detections lie outside the camera's {}x{} picture"
        raise InputError(view.name, cause.format(1 - inside.mean(), *view.camera.size))
    return view.only(np.asarray(inside))


def read_landmarks(settings: FrameSettings, view_count: int) -> Landmarks:
    if sum(path is not None for path in (settings.marks, settings.positions, settings.calibration)) > 1:
        raise InputError(
            settings.marks or settings.positions, "give only one of marks, positions and calibration"
        )
    if settings.length_m and not settings.marks:
        raise InputError("length", "needs marks: the two ends of that length in two views")
    if settings.positions:
        positions_m = _numbers(settings.positions, ["x_m", "y_m", "z_m"])
        if len(positions_m) != view_count or len(np.unique(positions_m, axis=0)) != view_count:
            raise InputError(
                settings.positions, f"needs a different place for each of the {view_count} views"
            )
        return Landmarks(positions_m=positions_m, source=str(settings.positions))
    if not settings.marks:
        return Landmarks()
    rows = _numbers(settings.marks, ["view", "x_px", "y_px"])
    if not np.isin(rows[:, 0], np.arange(view_count) + 1).all():
        raise InputError(settings.marks, f"views are numbered from 1 to {view_count}")
    marks = {int(view) - 1: rows[rows[:, 0] == view, 1:] for view in np.unique(rows[:, 0])}
    count, least_views = (2, 2) if settings.length_m else (4, 1)
    if len(marks) < least_views or any(
        len(np.unique(own, axis=0)) != count or len(own) != count for own in marks.values()
    ):
        raise InputError(
            settings.marks, "needs four corners in a view, or with a length its two ends in two views"
        )
    return Landmarks(marks, settings.length_m, source=str(settings.marks))
