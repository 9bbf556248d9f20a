"""Fits a lens to views of a board, and says how well those views fix it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from drafting_ros.calibration.boards import View
from sport_core.camera import Camera, Floats

FEWEST_VIEWS = 4
STRAY_RATIO, STRAY_PX = 3.0, 1.0
FISHEYE_GAIN = 0.9  # the rarer model must earn its place
NARROW_RAD = 0.9  # from the axis to a corner
JACKKNIFE_GROUPS = 10
THIRDS = [f"{row} {column}" for row in ("top", "middle", "bottom") for column in ("left", "centre", "right")]
LEAST_COVERED, LEAST_SLANT_DEG, ENOUGH_VIEWS = 0.3, 20.0, 10


class Fit(NamedTuple):
    camera: Camera
    views: Sequence[View]
    errors_px: list[Floats]
    slants_deg: Floats

    @property
    def view_errors_px(self) -> Floats:
        return np.array([_rms(each) for each in self.errors_px])

    @property
    def reprojection_px(self) -> float:
        return _rms(np.concatenate(self.errors_px))


def _rms(errors_px: Floats) -> float:
    return math.sqrt(np.square(errors_px).sum(axis=1).mean())


def _fit(views: Sequence[View], size: tuple[int, int], model: str) -> Fit:
    """Raises `cv2.error` where the views do not fix a lens."""
    boards: Any = [np.pad(view.board, ((0, 0), (0, 1))).astype(np.float32)[None] for view in views]
    pixels: Any = [view.pixels.astype(np.float32)[None] for view in views]
    nothing: Any = None
    if model == "equidistant":
        names = cv2.fisheye if hasattr(cv2.fisheye, "CALIB_FIX_SKEW") else cv2  # by OpenCV's version
        flags = sum(getattr(names, f"CALIB_{name}") for name in ("FIX_SKEW", "RECOMPUTE_EXTRINSIC"))
        found = cv2.fisheye.calibrate(boards, pixels, size, nothing, nothing, flags=flags)
    else:
        flags = cv2.CALIB_USE_LU | cv2.CALIB_RATIONAL_MODEL * (model == "rational_polynomial")
        found = cv2.calibrateCamera(boards, pixels, size, nothing, nothing, flags=flags)
    _, matrix, distortion, turns, places = found
    lens = matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()
    if not (np.isfinite(lens).all() and min(lens[:2]) > 0):
        raise cv2.error("no lens fits")
    camera = Camera(*size, *lens, model=model, distortion=tuple(distortion.ravel()[:8].tolist()))  # type: ignore[misc]
    rotations, errors_px = Rotation.from_rotvec(np.reshape(turns, (-1, 3))).as_matrix(), []
    for view, rotation, place in zip(views, rotations, places, strict=True):
        optical = view.board @ rotation[:, :2].T + place.ravel()
        errors_px.append(camera.pixels(optical[:, :2] / optical[:, 2:]) - view.pixels)
    return Fit(camera, views, errors_px, np.degrees(np.arccos(np.abs(rotations[:, 2, 2]).clip(max=1))))


def fit_lens(views: Sequence[View], size: tuple[int, int], model: str = "auto") -> Fit | None:
    """Views that the others contradict are left out. None where no lens fits."""
    fit = _best_fit(views, size, ["plumb_bob" if model == "auto" else model])
    if model == "auto" and not (fit and _narrow(fit)):
        fit = _best_fit(views, size, ["plumb_bob", "equidistant"])
    return fit and fit._replace(camera=replace(fit.camera, focal_sigma=round(_scale_sigma(fit), 5)))


def _narrow(fit: Fit) -> bool:
    """Such a lens is no fisheye, and fitting it as one takes fifty times as long."""
    corner_rad = math.hypot(*fit.camera.size) / 2 / fit.camera.fx_px
    return corner_rad < NARROW_RAD and float(np.median(fit.view_errors_px)) < STRAY_PX


def _best_fit(views: Sequence[View], size: tuple[int, int], models: list[str]) -> Fit | None:
    fits = []
    for name in models:
        with suppress(cv2.error):
            fits.append(_fit(views, size, name))
    fits = [fit for fit in fits if math.isfinite(fit.reprojection_px)]
    if not fits:
        return None
    fit = min(
        fits, key=lambda f: f.reprojection_px / (FISHEYE_GAIN if f.camera.model == "equidistant" else 1)
    )
    errors_px = fit.view_errors_px
    if len(views) > FEWEST_VIEWS and errors_px.max() > max(STRAY_RATIO * np.median(errors_px), STRAY_PX):
        return _best_fit([view for view in views if view is not views[int(errors_px.argmax())]], size, models)
    return fit


def _scale_sigma(fit: Fit) -> float:
    """Of the angle that a rider's height subtends, across the picture's middle, by a jackknife.

    A fit's own covariance takes corners as independent, which a bent board or a blurred view is not.
    """
    width, height = fit.camera.size
    ends = [(x * width, y * height) for x in (0.25, 0.5, 0.75) for y in (0.35, 0.65)]
    groups = np.array_split(np.arange(len(fit.views)), min(JACKKNIFE_GROUPS, len(fit.views)))
    spans = []
    for group in groups:
        try:
            camera = _fit(
                [v for i, v in enumerate(fit.views) if i not in group], fit.camera.size, fit.camera.model
            ).camera
        except cv2.error:
            return 1.0
        spans.append(np.log(np.abs(np.diff(camera.rays(ends)[:, 1])[::2])))
    return float(np.fmin(math.sqrt((len(groups) - 1) * np.var(spans, axis=0).mean()), 1.0))


def warnings(fit: Fit) -> list[str]:
    seen = np.zeros((90, 90), np.uint8)
    for view in fit.views:
        cv2.fillConvexPoly(seen, cv2.convexHull((view.pixels * 90 / fit.camera.size).astype(np.int32)), (1,))
    shares = seen.reshape(3, 30, 3, 30).mean(axis=(1, 3)).ravel()
    bare = [name for name, share in zip(THIRDS, shares, strict=True) if share < LEAST_COVERED]
    faults = {
        f"Poor coverage: the board hardly reaches the {', '.join(bare)} of the picture.": bool(bare),
        f"Poor coverage: slant the board by more than {LEAST_SLANT_DEG:.0f}° in some views.": (
            np.count_nonzero(fit.slants_deg > LEAST_SLANT_DEG) < 2
        ),
        f"Poor coverage: {len(fit.views)} views; take {ENOUGH_VIEWS} or more.": len(fit.views) < ENOUGH_VIEWS,
    }
    return [text for text, applies in faults.items() if applies]
