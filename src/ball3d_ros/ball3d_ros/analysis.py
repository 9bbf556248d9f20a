"""From files to a result folder."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from pathlib import Path

import numpy as np

from ball3d_ros.calibration_file import load_calibration, save_calibration
from ball3d_ros.inputs import open_sources, read_landmarks
from ball3d_ros.overlay import write_overlay
from ball3d_ros.pipeline import Reconstruction, reconstruct
from ball3d_ros.report import write_ball_report
from ball3d_ros.settings import FrameSettings, ReconstructionSettings, ViewSettings
from ball3d_ros.shots import Bounce, Shot
from ball3d_ros.views import View
from sport_core.results import Summary, result_folder, versioned, write_summary
from sport_core.tables import write_table

FORMAT_VERSION = 1
SCALE_NOTES = {
    "gravity": "The scale comes from gravity and the table's place from the bounces, so both are rough. "
    "Mark the table's corners to do better.",
    "none": "Nothing gives a scale: the unit of length is about the distance between two cameras. "
    "Give positions, or marks with a length.",
}


def analyze(
    views: Sequence[Sequence[str | Path]],
    out: Path,
    settings: ReconstructionSettings | None = None,
    frame: FrameSettings | None = None,
    reading: ViewSettings | None = None,
    video: bool = False,
) -> Summary:
    """Each view is a recording, and its camera's file or "auto"."""
    settings, frame = settings or ReconstructionSettings(), frame or FrameSettings()
    sources = open_sources(views, reading or ViewSettings())
    landmarks = read_landmarks(frame, len(sources))
    earlier = load_calibration(frame.calibration, len(sources)) if frame.calibration else None
    inputs = [
        frame.marks,
        frame.positions,
        frame.calibration,
        *(p for s in sources for p in (s.path, s.camera_file)),
    ]
    with result_folder(out, list(filter(None, inputs)), lambda old: old.glob("track_view*.mp4")) as folder:
        seen = [source.read() for source in sources]
        found = reconstruct(seen, settings, landmarks, earlier)
        summary = summarise(seen, found, settings)
        _write_tables(folder, found)
        save_calibration(found.calibration, folder / "calibration.json")
        videos = {
            n: f"track_view{n + 1}.mp4" for n, source in enumerate(sources) if video and source.has_pictures
        }
        for number, name in videos.items():
            write_overlay(sources[number].footage(), found, number, folder / name)
        write_summary(folder, summary)
        write_ball_report(folder / "report.html", summary, seen, found, videos)
    return summary


def summarise(views: list[View], found: Reconstruction, settings: ReconstructionSettings) -> Summary:
    calibration = found.calibration
    cameras = [
        {
            "input": view.name,
            "offset_s": station.clock.offset_at_zero_s,
            "clock_rate": 1 + station.clock.drift,
            "offset_sigma_s": calibration.offset_sigmas_s[n] if n and calibration.offset_sigmas_s else None,
            "worst_slip_s": station.clock.worst_slip_s,
            "readout_s": station.readout_s or None,
            "focal_px": station.camera.fx_px,
            "position_m": station.position_m.tolist(),
            "candidates": len(view.times_s),
            "sightings": len(found.errors_px(n)),
            "reprojection_px": float(found.errors_px(n).mean()) if len(found.errors_px(n)) else None,
        }
        for n, (view, station) in enumerate(zip(views, calibration.rig, strict=True))
    ]
    notes = [SCALE_NOTES[calibration.scale_from]] if calibration.scale_from in SCALE_NOTES else []
    notes += [
        f"The clock of {view.name} strays up to {1e3 * slip_s:.0f} ms from its "
        "offset and rate; the trajectory allows for that."
        for view, station in zip(views, calibration.rig, strict=True)
        if (slip_s := station.clock.worst_slip_s)
    ]
    return versioned(
        FORMAT_VERSION,
        method=settings.method,
        motion=settings.motion,
        scale_from=calibration.scale_from,
        reprojection_px=float(found.errors_px().mean()),
        tracked_s=sum(float(np.sum(t.path.arcs.ends_s - t.path.arcs.starts_s)) for t in found.tracks),
        cameras=cameras,
        rallies=len(found.rallies) if calibration.at_table else None,
        shots=sum(map(len, found.rallies)) if calibration.at_table else None,
        bounces=len(found.bounces) if calibration.at_table else None,
        notes=notes,
    )


def _write_tables(folder: Path, found: Reconstruction) -> None:
    def write(name: str, columns: list[str], rows: Iterable[Iterable[object]]) -> None:
        write_table(
            folder / name, columns, (dict(zip(columns, map(_cell, row), strict=True)) for row in rows)
        )

    samples = (
        row
        for track in found.tracks
        for row in np.column_stack(
            [track.times_s, track.points_m, track.path.at(track.times_s, 1), track.sigmas_m]
        ).tolist()
    )
    write("trajectory.csv", ["time_s", "x_m", "y_m", "z_m", "vx_m_s", "vy_m_s", "vz_m_s", "sigma_m"], samples)
    write("bounces.csv", [f.name for f in fields(Bounce)], map(astuple, found.bounces))
    shots = (
        [r, s, shot.time_s, *astuple(shot)[1:]]
        for r, rally in enumerate(found.rallies, 1)
        for s, shot in enumerate(rally, 1)
    )
    write("shots.csv", ["rally", "shot", "time_s", *(f.name for f in fields(Shot)[1:])], shots)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 6) if math.isfinite(value) else None
    return int(value) if isinstance(value, bool) else value
