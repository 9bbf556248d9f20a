"""``compare``: several clips on one background and one clock, which starts at the release."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from armtrack_ros import drawing, plots
from armtrack_ros.analysis import TEMPLATES, track_file
from armtrack_ros.pipeline import Clip, Method
from armtrack_ros.registration import Registration, View, mapped, register
from armtrack_ros.summary import FORMAT_VERSION, action_row, plain, summarise
from sport_core.camera import Floats
from sport_core.clock import to_ns
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import BgrPicture, Pixels
from sport_core.plots import SERIES
from sport_core.report import embedded_jpeg, write_report
from sport_core.results import Summary, result_folder, versioned, write_summary
from sport_core.tables import write_table
from sport_core.video import VideoWriter

MOST_CLIPS = 10
GHOST_RATE_HZ, GHOST_SLOWED = 120, 8
GHOST_TIMES_S = (
    np.arange(-round(plots.BEFORE_S * GHOST_RATE_HZ), plots.AFTER_S * GHOST_RATE_HZ) / GHOST_RATE_HZ
)
PATH_COLUMNS = ["clip", "time_s", "wrist_x_px", "wrist_y_px", *plots.PANELS]


class Take:
    """A clip's first action, with the reduced pictures around its release."""

    def __init__(self, path: Path, reading: FootageSettings, clip: Clip, number: int) -> None:
        if not clip.actions:
            raise InputError(path, "no delivery or serve was found in it")
        self.clip, self.action = clip, clip.actions[0]
        self.release = clip.frame_of(self.action)
        self.trace = plots.traces(clip, [self.action], [f"{number + 1}: {path.name}"])[0]
        self.colour = tuple(bytes.fromhex(SERIES[number][1:])[::-1])
        wanted, footage = {self.nearest(time_s) for time_s in GHOST_TIMES_S}, Footage(path, reading)
        frames = enumerate(islice(footage, max(wanted) + 1))
        self.pictures = {
            index: frame.picture.shrunk(drawing.WIDEST_PX) for index, frame in frames if index in wanted
        }
        bgr, pose = self.pictures[self.release], clip.poses[self.release]
        self.scale, self.arms_px = bgr.shape[1] / footage.size[0], clip.arms_px(self.action.arm)
        shoulder_px = self.arms_px[self.release, 0] * self.scale
        self.view = View(bgr, shoulder_px, pose.stature_px * self.scale, self.action.forward)
        self.registration = Registration("reference", np.eye(3))

    def nearest(self, time_s: float) -> int:
        return int(abs(self.clip.times_s - self.clip.times_s[self.release] - time_s).argmin())

    def matrix(self, frame: int) -> Floats:
        """From a reduced picture to the reference's at its release; the camera may drift in between."""
        steady = np.eye(3)
        steady[:2, 2] = (
            self.clip.poses[self.release].drift_px - self.clip.poses[frame].drift_px
        ) * self.scale
        return self.registration.matrix @ steady

    def arm_px(self, frame: int) -> Floats:
        return mapped(self.matrix(frame), self.arms_px[frame] * self.scale)

    @property
    def path_px(self) -> Floats:
        return np.array(
            [self.arm_px(frame) for frame in range(self.trace.frames.start, self.trace.frames.stop)]
        )

    @property
    def own_path(self) -> Floats:
        """In body heights from the shoulder at release, thrown towards positive x."""
        drifts_px = np.array([pose.drift_px for pose in self.clip.poses])
        steady_px = self.arms_px - drifts_px[:, None]
        from_shoulder_px = steady_px[self.trace.frames] - steady_px[self.release, 0]
        return np.asarray(
            from_shoulder_px * (self.action.forward, 1) / self.clip.poses[self.release].stature_px
        )


def ghost(takes: Sequence[Take], time_s: float) -> Pixels:
    height, width = takes[0].view.bgr.shape[:2]
    light, cover = np.zeros((height, width, 3), np.float32), np.zeros((height, width, 1), np.float32)
    for take in takes:
        bgr, matrix = take.pictures[take.nearest(time_s)], take.matrix(take.nearest(time_s))
        light += cv2.warpPerspective(bgr, matrix, (width, height))
        cover[..., 0] += cv2.warpPerspective(np.ones(bgr.shape[:2], np.float32), matrix, (width, height))
    blend = (light / np.maximum(cover, 1)).clip(0, 255).astype(np.uint8)
    for take in takes:
        drawing.draw_line(blend, take.path_px[:, 2], take.colour, dots=False)
        drawing.draw_line(blend, take.arm_px(take.nearest(time_s)), take.colour)
    return drawing.caption(blend, f"{time_s:+.3f} s from release")


def _path_rows(takes: Sequence[Take]) -> Iterator[dict[str, Any]]:
    for number, take in enumerate(takes, 1):
        wrists_px = take.path_px[:, 2] / takes[0].scale
        for values in zip(take.trace.times_s, *wrists_px.T, *take.trace.values.values(), strict=True):
            yield plain(dict(zip(PATH_COLUMNS, (number, *values), strict=True)))


def compare(
    paths: Sequence[Path],
    out: Path,
    method: Method,
    reading: FootageSettings | None = None,
    height_m: float | None = None,
) -> Summary:
    """The first clip is the reference."""
    if not 2 <= len(paths) <= MOST_CLIPS:
        raise InputError("compare", f"takes from 2 to {MOST_CLIPS} clips")
    reading = reading or FootageSettings()
    with result_folder(out, paths) as work:
        takes = [Take(p, reading, track_file(p, reading, method, height_m), n) for n, p in enumerate(paths)]
        for take in takes[1:]:
            take.registration = register(take.view, takes[0].view)
        rows, notes = [], []
        for path, take in zip(paths, takes, strict=True):
            fit = take.registration
            placed = plain(
                {"registration": fit.kind, "matches": fit.matches or None, "turn_deg": fit.turn_deg}
            )
            rows.append({"input": path.name, **placed, **action_row(take.clip, take.action)})
            own = summarise(take.clip, path.name, method)["notes"]
            own += ["It shares no background with the first, so the shoulders are matched."] * (
                fit.kind == "none"
            )
            own += ["Only its first action is compared."] * (len(take.clip.actions) > 1)
            notes += [f"{path.name}: {note}" for note in own]
        summary = versioned(FORMAT_VERSION, method=method.name, clips=rows, notes=notes)
        write_summary(work, summary)
        write_table(work / "paths.csv", PATH_COLUMNS, _path_rows(takes))
        with closing(VideoWriter(work / "ghost.mp4", GHOST_RATE_HZ / GHOST_SLOWED)) as writer:
            for time_s in GHOST_TIMES_S.tolist():
                writer.write(to_ns(time_s * GHOST_SLOWED), ghost(takes, time_s))
        releases = [take.release - take.trace.frames.start for take in takes]
        figures = {
            "ghost": embedded_jpeg(BgrPicture(ghost(takes, 0)).compressed()[1]),
            "curves": plots.curves_plot([take.trace for take in takes]),
            "paths": plots.paths_plot([take.own_path for take in takes], releases),
            "extension": plots.extension_plot([take.action for take in takes]),
        }
        write_report(TEMPLATES / "comparison.html", work / "report.html", summary=summary, plots=figures)
    return summary
