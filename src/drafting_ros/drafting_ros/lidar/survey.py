"""A LiDAR's recording as a table of gaps."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drafting_ros.lidar.rig import Rig
from drafting_ros.lidar.scans import Scan, read_scans
from drafting_ros.observations import Gaps
from drafting_ros.report import TEMPLATES
from drafting_ros.settings import LidarSettings
from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.footage import increasing
from sport_core.plots import SERIES, Axis, Figure, Plot
from sport_core.report import write_report
from sport_core.results import Summary, progress, result_folder, versioned, write_summary
from sport_core.tables import write_table

MEASURES = ("distance_m", "sigma_m", "shared_sigma_m", "lateral_m", "lateral_sigma_m")
SAMPLE = np.dtype([("time_s", float), ("rider", int), *((name, float) for name in MEASURES)])


class Series(NamedTuple):
    """One sensor's gaps, timed from its first stamp."""

    zero_ns: int
    frames: int
    duration_s: float
    samples: np.ndarray

    @classmethod
    def of(cls, frames: Iterable[Gaps]) -> "Series":
        zero_ns, count, time_s, rows = None, 0, 0.0, []
        for gaps in frames:
            zero_ns = gaps.stamp_ns if zero_ns is None else zero_ns
            count, time_s = count + 1, to_s(gaps.stamp_ns - zero_ns)
            rows += [
                (time_s, g.rider, *(getattr(g, name) for name in MEASURES))
                for g in gaps.gaps
                if not gaps.fault
            ]
        return cls(zero_ns or 0, count, time_s, np.array(rows, SAMPLE))


def measure(path: Path, settings: LidarSettings) -> Series:
    scans: Iterable[Scan] = increasing(read_scans(path, settings.lidar_topic), path)
    series = Series.of(Rig(settings).run(progress(scans, None, path.name, "scans")))
    if not series.frames:
        raise InputError(path, "holds no scans")
    return series


def survey(path: Path, out: Path, settings: LidarSettings | None = None) -> Summary:
    """distances.csv is in the form that ``judge`` reads."""
    series = measure(path, settings := settings or LidarSettings())
    samples = series.samples
    summary = versioned(
        1,
        input=path.absolute().name,
        scans=series.frames,
        duration_s=round(series.duration_s, 3),
        riders=len(set(samples["rider"])),
        samples=len(samples),
        settings=settings.model_dump(),
        notes=[]
        if len(samples)
        else ["No follower was seen behind a leader; check the LiDAR's place and yaw."],
    )
    plot = Plot(Axis("time", scale="clock"), Axis("distance (m)", 0))
    for place, colour in enumerate(SERIES):
        own = samples[samples["rider"] % len(SERIES) == place]
        plot.dots(own["time_s"], own["distance_m"], colour, width_px=3)
    figure = Figure("Distance over time", plot)
    with result_folder(out, [path]) as folder:
        names = ["time_s", "rider", *MEASURES]
        rows = (dict(zip(names, (round(value, 4) for value in row), strict=True)) for row in samples.tolist())
        write_table(folder / "distances.csv", names, rows)
        write_summary(folder, summary)
        write_report(TEMPLATES / "lidar.html", folder / "report.html", summary=summary, plot=figure)
    return summary
