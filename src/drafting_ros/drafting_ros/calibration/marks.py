"""The paper's static test, turned round: the mount and the picture's scale from a rider at known ranges."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from drafting_ros.axes import road_axes
from drafting_ros.calibration.stands import find_stands
from drafting_ros.error_plot import error_plot
from drafting_ros.observations import Track, Tracks
from drafting_ros.pipeline import Setup
from drafting_ros.ranging.fused import BARS_EDGE_SIGMA, HEAD_BEHIND_TYRE_M
from drafting_ros.ranging.ranger import Ranger, edge_before_tyre_m, focal_sigma
from drafting_ros.ranging.sight import sight_of
from drafting_ros.report import TEMPLATES
from drafting_ros.settings import METHODS, Mount, MountFile, RangingSettings, save_mount
from sport_core.camera import Camera, save_camera
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.report import write_report
from sport_core.results import Summary, result_folder, versioned, write_summary
from sport_core.tables import write_table

FEWEST_MARKS, NEAREST_M, FARTHEST_M = 3, 1.0, 30.0
GUESSED_FOCAL_SIGMA = 0.15
ROAD_SIGMA_M, EDGE_SIGMA_PX = 0.008, 0.7
HEAD_SIGMA = 0.015  # nobody sits the same way twice
HEIGHT_SIGMA = {True: 0.015, False: 0.075}  # of a rider who was measured, or is taken as typical
WORST_MISFIT = 4.0  # in sigmas
UNMEASURED = "The rider's height was not given, so the marks say little of the scale: add --rider-height."


class MountFit(NamedTuple):
    camera_height_m: float
    tilt_deg: float
    scale: float
    """The true focal length over the given one."""
    sigmas: list[float]
    misfit: float


def scaled(camera: Camera, scale: float) -> Camera:
    return replace(camera, fx_px=camera.fx_px * scale, fy_px=camera.fy_px * scale)


def fit_mount(
    camera: Camera, tracks: Sequence[Track], ranges_m: Sequence[float], mount: Mount, ranging: RangingSettings
) -> MountFit:
    """The tyre's row gives the tilt, and focal length times height. The rider's size splits that product."""
    by_head = all(track.head_px is not None for track in tracks)
    name = "rider_height_m" if by_head else "handlebar_height_m"
    top_m, top_sigma = getattr(ranging, name), HEIGHT_SIGMA[name in ranging.model_fields_set]
    top_sigma = top_sigma if by_head else math.hypot(top_sigma, BARS_EDGE_SIGMA / 2)
    lens_sigma = focal_sigma(camera) if camera.calibrated else GUESSED_FOCAL_SIGMA

    def misfits(guess: Sequence[float]) -> list[float]:
        height_m, tilt_deg, scale, size = guess
        lens, axes = scaled(camera, scale), road_axes(tilt_deg, 0, 0)
        values = [math.log(scale) / lens_sigma, math.log(size) / top_sigma]
        if "camera_height_m" not in mount.assumed:
            values.append((height_m - mount.camera_height_m) / mount.sigma("camera_height_m"))
        for track, range_m in zip(tracks, ranges_m, strict=True):
            sight, tyre_m = sight_of(track, lens, axes), range_m + edge_before_tyre_m(height_m, range_m)
            ground, top = sight.ground or 0, (sight.head if by_head else sight.bars) or 0
            edge, top_at_m = EDGE_SIGMA_PX / camera.fy_px, tyre_m + HEAD_BEHIND_TYRE_M * by_head
            values.append((ground + height_m / tyre_m) / math.hypot(edge, ROAD_SIGMA_M / tyre_m))
            values.append(
                (top - (size * top_m - height_m) / top_at_m)
                / math.hypot(2 * edge, HEAD_SIGMA * top_m / tyre_m)
            )
        return values

    result = least_squares(
        misfits, [0.9, 0, 1, 1], bounds=([0.2, -45, 0.3, 0.5], [3, 45, 3, 2]), x_scale="jac"
    )
    misfit = math.sqrt(2 * result.cost / (len(result.fun) - len(result.x)))
    sigmas = np.sqrt(np.diag(np.linalg.pinv(result.jac.T @ result.jac))) * max(misfit, 1)
    return MountFit(*result.x[:3].tolist(), sigmas[:3].tolist(), misfit)  # type: ignore[call-arg]


def calibrate_mount(
    source: Path,
    out: Path,
    marks_m: Sequence[float],
    footage_settings: FootageSettings,
    setup: Setup | None = None,
) -> Summary:
    """A mark is the range from the camera to the front edge of the rider's wheel."""
    setup, marks_m = setup or Setup(), sorted(set(marks_m))
    if len(marks_m) < FEWEST_MARKS or not NEAREST_M <= marks_m[0] <= marks_m[-1] / 1.5 <= FARTHEST_M / 1.5:
        wanted = f"give {FEWEST_MARKS} or more, from {NEAREST_M:g} to {FARTHEST_M:g} m and well apart"
        raise InputError("marks", wanted)
    camera, stands = find_stands(source, footage_settings, setup)
    if len(stands) < len(marks_m):
        raise InputError(source, f"a whole rider stands still at {len(stands)} ranges, not {len(marks_m)}")
    tracks = sorted((stand.track for stand in stands[: len(marks_m)]), key=lambda track: -track.box.height_px)
    fit = fit_mount(camera, tracks, marks_m, setup.mount, setup.ranging)
    if fit.misfit > WORST_MISFIT:
        raise InputError(
            source, "the rider's sizes do not fit these marks; measure each from the lens to the wheel"
        )

    camera = replace(scaled(camera, fit.scale), focal_sigma=round(fit.sigmas[2] / fit.scale, 5))
    measured = MountFile(
        camera_height_m=round(fit.camera_height_m, 4),
        camera_height_sigma_m=round(fit.sigmas[0], 4),
        tilt_deg=round(fit.tilt_deg, 2),
        tilt_sigma_deg=round(fit.sigmas[1], 2),
        offset_m=None if "offset_m" in setup.mount.assumed else setup.mount.offset_m,
    )
    mount = Mount(camera_height_m=fit.camera_height_m, tilt_deg=fit.tilt_deg)
    rows: list[dict[str, float | None]] = [{"range_m": mark_m} for mark_m in marks_m]
    for method in METHODS:
        for row, track in zip(rows, tracks, strict=True):
            ranger = Ranger(camera, mount, setup.ranging.model_copy(update={"method": method}))
            gaps = ranger.update(Tracks(0, 0, "", None, (track,))).gaps
            row[f"{method}_m"] = round(gaps[0].range_m, 3) if gaps else None
    told = {"rider_height_m", "handlebar_height_m"} & setup.ranging.model_fields_set
    summary = versioned(
        1,
        input=source.absolute().name,
        **measured.model_dump(exclude={"format_version", "errors"}),
        scale=round(fit.scale, 4),
        focal_sigma=camera.focal_sigma,
        marks=rows,
        notes=[]
        if told or camera.calibrated or "camera_height_m" not in setup.mount.assumed
        else [UNMEASURED],
    )
    errors_m = {
        str(method): np.array([(row["range_m"], row[f"{method}_m"]) for row in rows], float)
        @ [[1, -1], [0, 1]]
        for method in METHODS
    }
    with result_folder(out, [source, *filter(None, [footage_settings.camera, setup.mount.mount])]) as folder:
        save_camera(camera, folder / "camera.yaml")
        save_mount(measured, folder / "mount.yaml")
        write_table(folder / "marks.csv", list(rows[0]), rows)
        write_summary(folder, summary)
        plot = error_plot(errors_m, "range (m)")
        write_report(TEMPLATES / "marks.html", folder / "report.html", summary=summary, plot=plot)
    return summary
