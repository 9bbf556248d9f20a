"""report.html: the flight in 3D, where the shots landed, and what each camera contributed."""

from pathlib import Path

import numpy as np

from ball3d_ros.arrays import evenly
from ball3d_ros.overlay import draw_track, unbroken
from ball3d_ros.pipeline import Reconstruction
from ball3d_ros.shots import Shot
from ball3d_ros.table import CORNERS_M, LENGTH_M, NET_HEIGHT_M, NET_WIDTH_M, WIDTH_M
from ball3d_ros.views import View
from sport_core.pictures import BgrPicture, resized
from sport_core.plots import INK, TEXT, UNKNOWN, Axis, Figure, Plot, colours
from sport_core.report import embedded_jpeg, write_report
from sport_core.results import Summary

TEMPLATE = Path(__file__).with_name("templates") / "report.html"
MOST_POINTS, MOST_SHOTS_LISTED, STILL_WIDTH_PX = 60_000, 300, 960
COLOURS = colours("AB")


def write_ball_report(
    target: Path, summary: Summary, views: list[View], found: Reconstruction, videos: dict[int, str]
) -> None:
    shots = [shot for rally in found.rallies for shot in rally]
    listed = [(number, shot) for number, rally in enumerate(found.rallies, 1) for shot in rally]
    write_report(
        TEMPLATE,
        target,
        summary=summary,
        scene=_scene(found),
        placement=_placement(shots) if shots else None,
        fastest_m_s=max((shot.speed_m_s for shot in shots), default=None),
        players={name: _habits([shot for shot in shots if shot.hitter == name]) for name in COLOURS},
        shots=listed[:MOST_SHOTS_LISTED],
        stills={n: _still(view, found, n) for n, view in enumerate(views) if view.still is not None},
        videos=videos,
    )


def _scene(found: Reconstruction) -> dict[str, object]:
    times_s, points_m, calibration = found.times_s, found.points_m, found.calibration
    start_s, stride = times_s[0], len(times_s) // MOST_POINTS + 1
    upright = calibration.scale_from != "none"
    # Without a frame of its own, the world is the first camera's, whose y points down.
    axes = np.eye(3) if upright else np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    runs = unbroken(times_s, np.column_stack([points_m @ axes, times_s - start_s]))
    net_m = [
        (side * NET_WIDTH_M / 2, 0, z_m)
        for side, z_m in ((-1, 0), (1, 0), (1, NET_HEIGHT_M), (-1, NET_HEIGHT_M))
    ]
    return {
        "runs": [run[evenly(len(run), len(run) // stride + 2)].round(3).tolist() for run in runs],
        "cameras": [(station.position_m @ axes).round(3).tolist() for station in calibration.rig],
        "faces": [CORNERS_M.tolist(), net_m] if calibration.at_table else [],
        "bounces": [[round(v, 3) for v in (b.x_m, b.y_m, b.z_m, b.time_s - start_s)] for b in found.bounces],
        "rallies": [[r[0].time_s - start_s, r[-1].end_s - start_s, len(r)] for r in found.rallies],
    }


def _habits(shots: list[Shot]) -> dict[str, float | None]:
    def median(name: str) -> float | None:
        known = [value for shot in shots if not shot.serve and (value := getattr(shot, name)) is not None]
        return float(np.median(known)) if known else None

    medians = {name: median(name) for name in ("speed_m_s", "net_clearance_m", "topspin_rev_s")}
    return {"shots": len(shots), "serves": sum(shot.serve for shot in shots), **medians}


def _placement(shots: list[Shot]) -> Figure:
    along, across = Axis("along, y (m)", -1.6, 1.6), Axis("across, x (m)", -1, 1, flipped=True)
    plot = Plot(along, across, height_rem=26, to_scale=True)
    plot.boxes((-LENGTH_M / 2, LENGTH_M / 2), (-WIDTH_M / 2, WIDTH_M / 2), INK, opacity=0.12)
    plot.line((-LENGTH_M / 2, LENGTH_M / 2), 0, UNKNOWN, width_px=1)
    plot.line(0, (-NET_WIDTH_M / 2, NET_WIDTH_M / 2), TEXT, width_px=2.5)
    size_px = 11 if len(shots) < 200 else 6
    for name, colour in COLOURS.items():
        for serve in (False, True):
            own = [s for s in shots if s.hitter == name and s.serve == serve and s.bounce_after_s is not None]
            along_m, across_m = (np.array([getattr(s, f"bounce_{a}_m") for s in own], float) for a in "yx")
            label = f"{name}'s {'serves' if serve else 'shots'}"
            plot.dots(along_m, across_m, colour, label, width_px=size_px, opacity=0.4 if serve else 0.9)
    return Figure("Where each player's shots landed", plot)


def _still(view: View, found: Reconstruction, number: int) -> str:
    """With the longest rally, or else the first ten seconds."""
    assert view.still is not None
    times_s, rally = found.times_s, max(found.rallies, key=len, default=None)
    shown = slice(
        *np.searchsorted(times_s, (rally[0].time_s, rally[-1].end_s) if rally else times_s[0] + [0, 10])
    )
    picture, calibration = np.dstack([view.still] * 3), found.calibration
    draw_track(
        picture,
        calibration.rig[number],
        times_s[shown],
        found.points_m[shown],
        calibration.scale_from == "table",
    )
    size = STILL_WIDTH_PX, round(STILL_WIDTH_PX * picture.shape[0] / picture.shape[1])
    return embedded_jpeg(BgrPicture(resized(picture, size)).compressed()[1])
