"""Riders who start at the limit, settle at a distance, and are measured with the errors of Table 2."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import ndtr, ndtri

from drafting_ros.ranging import paper as geometry
from drafting_ros.rules import Rule
from drafting_ros.verdict import paper
from drafting_ros.verdict.margins import BIN_S, Series, least_sigmas, range_margin_m, window_bins
from sport_core.camera import Floats, Indices

FOCAL_PX, HEIGHT_M, OFFSET_M = 1000.0, 0.9, 1.4
BOX_SIGMA_PX = math.sqrt(2) * geometry.EDGE_SIGMA_OF_FOCAL * FOCAL_PX
SETTLING_S = 10.0
BLOCK_SAMPLES = 1_500_000


def rows_px(*truth: Any) -> tuple[Any, Any]:
    """Of the handlebars and the tyre, up from the principal point."""
    camera_m, bicycle_m, focal_px, tilt_rad, range_m = truth
    top, bottom = (np.tan(np.arctan((z_m - camera_m) / range_m) + tilt_rad) for z_m in (bicycle_m, 0))
    return focal_px * top, focal_px * bottom


class Field:
    """Camera, bicycle and tilt are drawn once for each rider, and the box's height for each sample."""

    def __init__(self, count: int, start_m: float, distance_m: float, seed: int) -> None:
        self._random = np.random.default_rng([seed, round(100 * distance_m)])
        self.count, self._path_m = count, (start_m, distance_m)
        self._errors = self._random.normal(
            (HEIGHT_M, HEIGHT_M, FOCAL_PX, 0),
            (
                geometry.CAMERA_HEIGHT_SIGMA_M,
                geometry.HANDLEBAR_SIGMA_M,
                geometry.FOCAL_SIGMA * FOCAL_PX,
                geometry.IGNORED_TILT_SIGMA_RAD,
            ),
            (count, 4),
        )

    def ranges_m(self, riders: Indices, times_s: Floats) -> Floats:
        """As the handlebar-height method reads them; a row for each rider."""
        settled = times_s[0] >= SETTLING_S
        true_m = np.interp(times_s[:1] if settled else times_s, (0, SETTLING_S), self._path_m) - OFFSET_M
        top_px, bottom_px = rows_px(*self._errors[riders].T[..., None], true_m)
        height_px: Any = self._random.standard_normal((len(riders), len(times_s)), np.float32)
        height_px *= BOX_SIGMA_PX
        height_px += (top_px - bottom_px).astype(np.float32)
        return np.asarray(geometry.handlebar_height_m(FOCAL_PX, HEIGHT_M, height_px))


@cache
def _sigma_table() -> tuple[Floats, Floats]:
    ranges_m = np.linspace(2, 30, 113)
    heights_px = FOCAL_PX * HEIGHT_M / ranges_m
    return ranges_m, np.array(
        [geometry.handlebar_sigma_m(FOCAL_PX, HEIGHT_M, HEIGHT_M, 0, h) for h in heights_px]
    )


def _blocks(total: int, called_s: Floats, per_step: int, first: int) -> Iterator[Indices]:
    """Runs of steps, until there are no more or every rider is called."""
    start = 0
    while start < total and (left := int(np.isnan(called_s).sum())):
        length = max(BLOCK_SAMPLES // (left * per_step), first) if start else first
        yield np.arange(start, min(start + length, total))
        start += length


def called_by_the_paper_s(field: Field, rule: Rule, period_s: float, duration_s: float) -> Floats:
    """When each rider is called; NaN for never."""
    called_s, everybody = np.full(field.count, np.nan), np.arange(field.count)
    run = paper.SuccessRun(paper.run_length(rule.allowed_s, period_s))
    for steps in _blocks(int(duration_s / period_s) + 1, called_s, 10, math.ceil(SETTLING_S / period_s)):
        ranges_m = field.ranges_m(everybody, steps * np.float64(period_s)).T
        inside = ndtr((rule.zone_length_m - OFFSET_M - ranges_m) / np.interp(ranges_m, *_sigma_table()))
        over = np.array([run.add(chances) for chances in inside]) > paper.THRESHOLD
        fresh = over[-1] & np.isnan(called_s)
        called_s[fresh] = steps[over.argmax(axis=0)[fresh]] * period_s
    return called_s


def called_by_default_s(
    field: Field, rule: Rule, rate_hz: float, scale_sigma: float, duration_s: float
) -> Floats:
    called_s, window = np.full(field.count, np.nan), window_bins(rule.allowed_s)
    per_bin, kept = rate_hz * BIN_S, np.empty((len(Series._fields), field.count, 0))
    for bins in _blocks(int(duration_s / BIN_S), called_s, math.ceil(per_bin), 2 * window):
        riders = np.flatnonzero(np.isnan(called_s))
        edges = np.ceil(np.append(bins, bins[-1] + 1) * per_bin).astype(int)
        ranges_m = field.ranges_m(riders, np.arange(edges[0] - 1, edges[-1]) / rate_hz)
        jumps_m, ranges_m = np.abs(np.diff(ranges_m)), ranges_m[:, 1:]
        own_m2 = np.square(np.square(ranges_m) * np.float32(BOX_SIGMA_PX / (FOCAL_PX * HEIGHT_M)))
        range_m, own_m2, jump_m = (
            np.add.reduceat(each, edges[:-1] - edges[0], axis=1) / np.diff(edges)
            for each in (ranges_m, own_m2, jumps_m)
        )
        margin_m = range_margin_m(range_m + OFFSET_M, range_m, rule.zone_length_m - rule.distance_margin_m)
        fresh = [margin_m, scale_sigma * range_m, own_m2, jump_m, np.full_like(range_m, 1 / rate_hz)]
        kept = np.concatenate([kept, fresh], axis=2)
        # No window is surer than its mean, and that is cheap to rule out.
        hopeful = uniform_filter1d(kept[0], window)[:, window // 2 : 1 - window // 2].max(axis=1) > 0
        over = np.zeros((len(riders), kept.shape[2] - window + 1), bool)
        over[hopeful] = least_sigmas(Series(*kept[:, hopeful]), window) > ndtri(rule.threshold)
        ends_s, called = (bins[-over.shape[1] :] + 1) * BIN_S, over.any(axis=1)
        called_s[riders[called]] = ends_s[over.argmax(axis=1)[called]]
        kept = kept[:, ~called, 1 - window :]
    return called_s
