"""Boxes of bicycles, from the road to the handlebars: read in YOLO's format, or made by a larger model."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drafting_ros.anatomy import BARS, HEAD, LEVELS
from drafting_ros.observations import CYCLIST, Track
from drafting_ros.pipeline import Pipeline
from sport_core.boxes import Box
from sport_core.clock import to_ns
from sport_core.errors import InputError
from sport_core.footage import Footage, images_in
from sport_core.footage_settings import FootageSettings
from sport_core.notation import number_or_nan
from sport_core.pictures import Frame
from sport_core.results import progress
from sport_core.sheet import Sheet

FIRST_SEARCH_NS = to_ns(1.0)  # until then, riders may be in view and not yet found
STILLS_FPS = 0.01  # so far apart that nothing is tracked from one to the next
MOST_BYTES, MOST_BOXES = 1_000_000, 1000
ROUNDING = 0.01  # by which labelling tools overstep the picture

Labels = Mapping[int, list[Box]]
"""By the frame's number. A frame with an empty list is known to show no bicycle."""


@dataclass(frozen=True)
class Recording:
    path: Path
    settings: FootageSettings
    labels: Labels
    others: Labels | None = None
    """Where the model that labelled it saw runners and motorcyclists, who are worth learning from."""

    @property
    def model_labelled(self) -> bool:
        return self.others is not None

    @property
    def continuous(self) -> bool:
        return self.settings.fps != STILLS_FPS

    def footage(self) -> Footage:
        return Footage(self.path, self.settings)

    def labelled_frames(self) -> Iterator[tuple[int, Frame]]:
        return ((number, frame) for number, frame in enumerate(self.footage()) if number in self.labels)


def bicycle_box(track: Track) -> Box:
    """As wide as the rider."""
    box = track.box
    usual_px = box.top_px + float(LEVELS[BARS] - LEVELS[HEAD]) * box.height_px
    return Box(box.left_px, track.bars_px or usual_px, box.right_px, track.ground_px or box.bottom_px)


def labelled_by_model(footage: Footage, teacher: Pipeline, period_s: float) -> tuple[Labels, Labels]:
    """The cyclists, and the other people. A whole track decides which somebody is."""
    chosen: dict[int, tuple[Track, ...]] = {}
    kinds: dict[int, str] = {}
    due_ns = None
    with closing(teacher.run(footage)) as judged:
        for frame, verdicts in progress(judged, footage.frame_count, f"labelling {footage.path.name}"):
            kinds |= {track.rider: track.kind for track in teacher.tracks.tracks}
            due_ns = frame.stamp_ns + FIRST_SEARCH_NS if due_ns is None else due_ns
            if frame.stamp_ns >= due_ns and not (verdicts.fault or verdicts.missing):
                chosen[verdicts.frame], due_ns = (
                    teacher.tracks.tracks,
                    frame.stamp_ns + to_ns(0.99 * period_s),
                )
    cyclists, others = (
        {
            number: [bicycle_box(track) for track in tracks if (kinds[track.rider] == CYCLIST) == wanted]
            for number, tracks in chosen.items()
        }
        for wanted in (True, False)
    )
    return cyclists, others


def labelled_in_files(path: Path, settings: FootageSettings) -> Recording | None:
    """A folder with images/ and labels/, or with each .txt beside its image. None if it is neither."""
    apart = (path / "images").is_dir() and (path / "labels").is_dir()
    pictures, texts = (path / "images", path / "labels") if apart else (path, path)
    files = {file.stem: file for file in texts.glob("*.[tT][xX][tT]")} if path.is_dir() else {}
    stems = [image.stem for image in images_in(pictures)] if files else []
    if not files.keys() & set(stems):
        if apart:
            raise InputError(path, "no file in labels is named as a picture in images")
        return None
    settings = settings.model_copy(update={"fps": settings.fps or STILLS_FPS})
    size = Footage(pictures, settings).size
    labels = {number: read_boxes(files[stem], size) for number, stem in enumerate(stems) if stem in files}
    return Recording(pictures, settings, labels)


def read_boxes(path: Path, size: tuple[int, int]) -> list[Box]:
    """A line holds a class and a box, or a class and the corners of an outline."""
    sheet, boxes = Sheet(path, MOST_BYTES), list[Box]()
    for line, words in sheet.words():
        label, *shares = map(number_or_nan, words)
        inside = all(-ROUNDING <= share <= 1 + ROUNDING for share in shares)
        if not (inside and label >= 0 and len(shares) >= 4 and len(shares) % 2 == 0):
            raise sheet.error(line, "expected a class, then x, y, width and height from 0 to 1")
        if label:
            raise sheet.error(line, f"class {label:g}; label the bicycles alone, as class 0")
        if len(boxes) == MOST_BOXES:
            raise sheet.error(line, f"more than {MOST_BOXES:,} boxes in one picture")
        pairs_px = np.reshape(shares, (-1, 2)) * size
        corners_px = np.concatenate([pairs_px.min(axis=0), pairs_px.max(axis=0)])
        box = Box.around(*pairs_px.ravel().tolist()) if len(shares) == 4 else Box(*corners_px.tolist())
        if min(box.width_px, box.height_px) <= 0:
            raise sheet.error(line, "the box has no width or no height")
        boxes.append(box)
    return boxes


def write_example(folder: Path, name: str, jpeg: bytes, boxes: list[Box], size: tuple[int, int]) -> None:
    """One picture and its boxes, under images/ and labels/."""
    shares = (np.divide((b.x_px, b.y_px, b.width_px, b.height_px), size * 2) for b in boxes)
    text = "".join("0 {:.5f} {:.5f} {:.5f} {:.5f}\n".format(*each) for each in shares)
    for part, suffix, data in (("images", "jpg", jpeg), ("labels", "txt", text.encode())):
        (folder / part).mkdir(parents=True, exist_ok=True)
        (folder / part / f"{name}.{suffix}").write_bytes(data)
