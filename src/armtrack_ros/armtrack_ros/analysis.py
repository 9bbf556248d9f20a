"""``analyze``: one clip in, its tables and report out."""

from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np

from armtrack_ros import drawing, plots
from armtrack_ros.crops import cut
from armtrack_ros.pipeline import Clip, Method, track
from armtrack_ros.poses import ArmPose
from armtrack_ros.summary import ACTION_COLUMNS, FRAME_COLUMNS, frame_rows, summarise
from sport_core.boxes import Box
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import BgrPicture, Frame, Picture, Pixels
from sport_core.report import embedded_jpeg, write_report
from sport_core.results import Summary, progress, result_folder, write_summary
from sport_core.tables import write_table
from sport_core.video import VideoWriter

TEMPLATES = Path(__file__).with_name("templates")
MOST_PICTURED = 8
TILE_PX, TILE_STATURES = 300, 1.15
OVERLAY = "overlay.mp4"


def track_file(path: Path, reading: FootageSettings, method: Method, height_m: float | None = None) -> Clip:
    footage = Footage(path, reading)
    return track(progress(footage, footage.frame_count, path.name), method, height_m)


def _tile(picture: Picture, pose: ArmPose, title: str) -> Pixels:
    tile, side_px = np.zeros((TILE_PX, TILE_PX, 3), np.uint8), TILE_STATURES * pose.stature_px
    x_px, y_px = pose.arm(pose.swinging).points_px[0] - (0, 0.2 * side_px)
    if np.isfinite(x_px) and (
        piece := cut(picture, Box.around(x_px, y_px, side_px, side_px), TILE_PX / side_px)
    ):
        region, bgr = piece
        drawn = drawing.draw_pose(bgr.copy(), pose, TILE_PX / side_px, (region.left_px, region.top_px))
        tile[: len(bgr), : bgr.shape[1]] = drawn[:TILE_PX, :TILE_PX]
    return drawing.caption(tile, title)


def _strips(clip: Clip, frames: Iterable[Frame]) -> list[list[str]]:
    """For each of the first actions, four pictures from the upper arm's horizontal to the release."""
    chosen = []
    for action in clip.actions[:MOST_PICTURED]:
        release = clip.frame_of(action)
        first = int(
            abs(clip.times_s - clip.times_s[release] + np.nan_to_num(action.lead_s, nan=0.13)).argmin()
        )
        chosen.append(np.linspace(first, release, 4).round().astype(int).tolist())
    wanted = {index for row in chosen for index in row}
    tiles = {
        index: _tile(frame.picture, clip.poses[index], f"frame {index}, {clip.times_s[index]:.3f} s")
        for index, frame in enumerate(islice(frames, max(wanted, default=-1) + 1))
        if index in wanted
    }
    return [[embedded_jpeg(BgrPicture(tiles[index]).compressed()[1]) for index in row] for row in chosen]


def _write_overlay(path: Path, clip: Clip, frames: Iterable[Frame], rate_hz: float) -> None:
    with closing(VideoWriter(path, rate_hz)) as writer:
        for frame, pose in zip(frames, clip.poses, strict=True):
            bgr = frame.picture.shrunk(drawing.WIDEST_PX)
            writer.write(frame.stamp_ns, drawing.draw_pose(bgr, pose, bgr.shape[1] / frame.picture.size[0]))


def write_analysis(folder: Path, clip: Clip, summary: Summary, frames: Iterable[Frame]) -> None:
    write_table(folder / "joints.csv", FRAME_COLUMNS, frame_rows(clip))
    write_table(folder / "actions.csv", ACTION_COLUMNS, summary["actions"])
    write_summary(folder, summary)
    figures = {}
    if pictured := clip.actions[:MOST_PICTURED]:
        traces = plots.traces(clip, pictured, [f"action {n + 1}" for n in range(len(pictured))])
        figures = {"extension": plots.extension_plot(clip.actions), "curves": plots.curves_plot(traces)}
    page = TEMPLATES / "analysis.html"
    write_report(page, folder / "report.html", summary=summary, plots=figures, strips=_strips(clip, frames))


def analyze(
    path: Path,
    out: Path,
    method: Method,
    reading: FootageSettings | None = None,
    height_m: float | None = None,
    overlay: bool = False,
) -> Summary:
    reading = reading or FootageSettings()
    with result_folder(out, [path], lambda old: [old / OVERLAY] * (old / "actions.csv").exists()) as work:
        clip = track_file(path, reading, method, height_m)
        summary = summarise(clip, path.name, method)
        write_analysis(work, clip, summary, Footage(path, reading))
        if overlay:
            _write_overlay(work / OVERLAY, clip, Footage(path, reading), summary["rate_hz"] or 30)
    return summary
