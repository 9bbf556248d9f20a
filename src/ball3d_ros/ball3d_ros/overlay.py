"""The track drawn over a view."""

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from ball3d_ros.arrays import SUBPIXEL_BITS, fixed_point
from ball3d_ros.pipeline import Reconstruction
from ball3d_ros.rig import Station
from ball3d_ros.table import CORNERS_M
from sport_core.camera import Floats
from sport_core.clock import to_s
from sport_core.footage import Footage
from sport_core.pictures import Pixels
from sport_core.results import progress
from sport_core.video import VideoWriter

TRAIL_S = 0.5
TRACK_BGR, TABLE_BGR = (30, 170, 255), (120, 230, 120)


def unbroken(times_s: Floats, values: Floats) -> list[Floats]:
    """The values in runs, so that no line crosses a gap."""
    steps_s = np.diff(times_s)
    return np.split(values, np.flatnonzero(steps_s > 2.5 * np.median(steps_s)) + 1 if len(steps_s) else [])


def draw_track(picture: Pixels, station: Station, times_s: Floats, points_m: Floats, table: bool) -> None:
    def draw(lines: list[Floats], closed: bool, colour: tuple[int, int, int]) -> None:
        fixed = [fixed_point(line) for line in lines if len(line) and line.min() > -1e4]
        cv2.polylines(
            picture, fixed, closed, colour, max(round(picture.shape[1] / 800), 1), cv2.LINE_AA, SUBPIXEL_BITS
        )

    if table:
        draw([station.project(CORNERS_M)], True, TABLE_BGR)
    draw(unbroken(times_s, station.project(points_m)), False, TRACK_BGR)


def write_overlay(footage: Footage, found: Reconstruction, view: int, target: Path) -> None:
    station, times_s, points_m = found.calibration.rig[view], found.times_s, found.points_m
    with closing(VideoWriter(target, 1 / found.tracks[0].sightings[view].period_s)) as writer:
        for frame in progress(footage, footage.frame_count, target.name):
            now_s = float(station.clock.common_s(np.array(to_s(frame.stamp_ns))))
            trail = slice(*np.searchsorted(times_s, [now_s - TRAIL_S, now_s + 1e-4]))
            picture = frame.picture.bgr.copy()
            draw_track(
                picture, station, times_s[trail], points_m[trail], found.calibration.scale_from == "table"
            )
            writer.write(frame.stamp_ns, picture)
