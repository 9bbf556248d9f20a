"""The paper's dynamic test: each of the camera's methods against a LiDAR."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from drafting_ros import provenance
from drafting_ros.error_plot import NAMES, by_metre, error_plot
from drafting_ros.lidar import clocks
from drafting_ros.lidar.error_model import PAIR, fit_errors
from drafting_ros.lidar.survey import Series, measure
from drafting_ros.observations import UNCONFIRMED, Gaps
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.ranging.ranger import Ranger
from drafting_ros.report import TEMPLATES
from drafting_ros.settings import METHODS, LidarSettings, Method, save_mount
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.report import write_report
from sport_core.results import Summary, progress, result_folder, versioned, write_summary
from sport_core.tables import write_table

SAME_RIDER_SHARE, SAME_RIDER_M = 0.3, 1.2  # of the distance, and across
FEWEST_PAIRS = 30


def validate(
    recording: Path,
    scans: Path,
    out: Path,
    footage_settings: FootageSettings,
    setup: Setup | None = None,
    lidar_settings: LidarSettings | None = None,
    clock_offset_s: float | None = None,
) -> Summary:
    """mount.yaml is the given mount with the fitted error models, in place of any that it had."""
    setup, footage = setup or Setup(), Footage(recording, footage_settings)
    setup, camera = replace(setup, mount=setup.mount.without_errors()), footage.camera
    lidar = measure(scans, lidar_settings or LidarSettings())
    if len(lidar.samples) < FEWEST_PAIRS:
        raise InputError(scans, "no follower is seen behind a leader; check the LiDAR's place and yaw")
    pipeline = Pipeline(camera, setup)
    seen = _by_each_method(footage, pipeline, setup)
    if clock_offset_s is None and (clock_offset_s := clocks.clock_offset_s(seen["fused"], lidar)) is None:
        cause = "no one clock offset fits the camera; surge and drop back unevenly, or give the offset"
        raise InputError(scans, cause)
    matches = list(_matches(seen["fused"], lidar, clock_offset_s))
    pairs = {method: _pairs(series, lidar, matches, clock_offset_s) for method, series in seen.items()}
    pairs = {method: each for method, each in pairs.items() if len(each) >= FEWEST_PAIRS}
    if "fused" not in pairs:
        raise InputError(
            recording, f"shows no rider whom the LiDAR also saw, at a clock offset of {clock_offset_s:.2f} s"
        )

    models = {method: fit_errors(each, setup.mount.offset_m) for method, each in pairs.items()}
    used = provenance.of_detection(pipeline.network, setup.detector)
    used |= provenance.of_ranging(camera, setup.mount, setup.ranging)
    summary = versioned(
        1,
        input=recording.absolute().name,
        lidar=scans.absolute().name,
        clock_offset_s=round(clock_offset_s, 3),
        riders=len(set(pairs["fused"]["rider"])),
        methods={method: _scores(each) | models[method].model_dump() for method, each in pairs.items()},
        **provenance.settings_of(used),
        notes=provenance.assumption_notes(used),
    )
    inputs = [recording, scans, *filter(None, [footage_settings.camera, setup.mount.mount])]
    with result_folder(out, inputs) as folder:
        save_mount(setup.mount.known.model_copy(update={"errors": models}), folder / "mount.yaml")
        _publish(folder, summary, pairs)
    return summary


def _by_each_method(footage: Footage, pipeline: Pipeline, setup: Setup) -> dict[Method, Series]:
    rangers = {
        m: Ranger(footage.camera, setup.mount, setup.ranging.model_copy(update={"method": m}))
        for m in METHODS
    }
    frames: dict[Method, list[Gaps]] = {method: [] for method in METHODS}
    with closing(pipeline.run(footage)) as judged:
        for _ in progress(judged, footage.frame_count, footage.path.name):
            for method, ranger in rangers.items():
                gaps = ranger.update(pipeline.tracks)
                frames[method].append(
                    replace(gaps, gaps=tuple(g for g in gaps.gaps if g.kind != UNCONFIRMED))
                )
    return {method: Series.of(each) for method, each in frames.items()}


def _riders(series: Series) -> dict[int, np.ndarray]:
    samples = series.samples[np.argsort(series.samples["rider"], kind="stable")]
    names, firsts = np.unique(samples["rider"], return_index=True)
    return {
        name: rows
        for name, rows in zip(names.tolist(), np.split(samples, firsts[1:]), strict=False)
        if len(rows) > 1
    }


def _matches(camera: Series, lidar: Series, offset_s: float) -> Iterator[tuple[int, int]]:
    """Whole tracks are paired, so that a large error in one frame is counted and not discarded."""
    curves = {rider: clocks.curve_of(rows) for rider, rows in _riders(camera).items()}
    for true_rider, rows in _riders(lidar).items():
        taken, candidates = np.zeros(len(rows), bool), []
        for rider, curve in curves.items():
            distance_m, lateral_m = curve.at(rows["time_s"] + offset_s)
            if (both := np.isfinite(distance_m)).any():
                apart = (
                    (distance_m / rows["distance_m"] - 1) / SAME_RIDER_SHARE,
                    (lateral_m - rows["lateral_m"]) / SAME_RIDER_M,
                )
                candidates.append((float(np.median(np.hypot(*apart)[both])), rider, both))
        for mismatch, rider, both in sorted(candidates, key=lambda each: each[:2]):
            if mismatch < 1 and not (taken & both).any():
                taken |= both
                yield rider, true_rider


def _pairs(camera: Series, lidar: Series, matches: list[tuple[int, int]], offset_s: float) -> np.ndarray:
    """The camera's frame nearest to each scan, and the LiDAR's distance at that frame's time."""
    seen, true, rows = _riders(camera), _riders(lidar), []
    for rider, true_rider in matches:
        if (samples := seen.get(rider)) is not None:
            nearest = np.searchsorted(samples["time_s"], true[true_rider]["time_s"] + offset_s)
            samples = samples[np.unique(nearest.clip(max=len(samples) - 1))]
            true_m = clocks.curve_of(true[true_rider]).at(samples["time_s"] - offset_s)[0]
            columns = samples[["time_s", "distance_m", "sigma_m", "shared_sigma_m"]].tolist()
            rows += [
                (true_rider, each_m, *row) for each_m, row in zip(true_m, columns, strict=True) if each_m > 0
            ]
    return np.array(rows, PAIR)


def _scores(pairs: np.ndarray) -> dict[str, float]:
    errors_m = pairs["distance_m"] - pairs["lidar_m"]
    return {
        "samples": len(pairs),
        "bias_m": round(float(errors_m.mean()), 3),
        "mae_m": round(float(np.abs(errors_m).mean()), 3),
        "within_2_sigma": round(float((np.abs(errors_m) <= 2 * pairs["sigma_m"]).mean()), 4),
    }


def _publish(folder: Path, summary: Summary, pairs: Mapping[Method, np.ndarray]) -> None:
    errors_m = {
        str(m): np.column_stack([p["lidar_m"], p["distance_m"] - p["lidar_m"]]) for m, p in pairs.items()
    }
    tables: dict[str, tuple[list[str], Mapping[Any, Any]]] = {
        "pairs": (list(PAIR.names or ()), {method: each.tolist() for method, each in pairs.items()}),
        "errors": (
            ["lidar_m", "bias_m", "mae_m", "samples"],
            {m: by_metre(e).tolist() for m, e in errors_m.items()},
        ),
    }
    for name, (columns, parts) in tables.items():
        cells = (
            [method, *(round(value, 3) for value in row)] for method, rows in parts.items() for row in rows
        )
        write_table(
            folder / f"{name}.csv",
            ["method", *columns],
            (dict(zip(["method", *columns], row, strict=True)) for row in cells),
        )
    write_summary(folder, summary)
    page = {
        "summary": summary,
        "names": NAMES,
        "plot": error_plot(errors_m, "LiDAR's distance (m)"),
    }
    write_report(TEMPLATES / "validation.html", folder / "report.html", **page)
