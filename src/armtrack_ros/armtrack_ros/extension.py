"""How far an elbow straightens, with all that one camera cannot know about it."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from armtrack_ros import body
from armtrack_ros.skeleton import smoothed
from sport_core.camera import Floats

LIMIT_DEG = 15
BELOW, ABOVE, UNDECIDED = "below limit", "above limit", "cannot tell"
MEMORY_S = 0.012
OUTLINED_SIGMA_DEG, GUESSED_SIGMA_DEG, AT_STATURE_PX = 1.5, 9.0, 200
COVERAGE_SIGMAS = 1.7
ELBOW_ACCELERATION_DEG_S2 = 30_000
"""Bounds what an elbow can do unseen between two pictures."""
ROLL_DEG = 30
"""How far the plane of the bend may be turned about the upper arm, away from the camera."""
NARROWING_DOUBT, NARROWEST = 0.08, 0.5


@dataclass(frozen=True)
class Extension:
    horizontal_flexion_deg: float
    release_flexion_deg: float
    extension_deg: float
    extension_low_deg: float
    extension_high_deg: float
    screening: str
    off_side_deg: float
    elbow_speed_deg_s: float


def _narrowing(arms: Floats, weights: Floats) -> float:
    """The cosine of the view's angle off side-on: by it, a level arm looks shorter than an upright one."""
    bones = np.diff(arms, axis=1)
    candidates = np.linspace(NARROWEST, 1, 26)
    lengths = np.log(np.hypot(bones[..., 0] / candidates[:, None, None], bones[..., 1]).sum(axis=-1) + 1e-9)
    spread = (lengths - np.average(lengths, axis=1, weights=weights)[:, None]) ** 2 @ weights
    return float(candidates[spread.argmin()])


def _unrolled_deg(flexion_deg: float, roll_deg: float) -> float:
    seen, roll = math.radians(flexion_deg), math.radians(roll_deg)
    return math.degrees(math.atan2(math.sin(seen), math.cos(seen) * math.cos(roll)))


def measure_extension(
    times_s: Floats, arms: Floats, outlined: Floats, start_s: float, release_s: float, stature_px: float
) -> Extension:
    """The most that the elbow straightens from `start_s`, which is NaN if it was not seen, to the release."""
    sigmas_deg = np.where(outlined, OUTLINED_SIGMA_DEG, GUESSED_SIGMA_DEG) * max(
        AT_STATURE_PX / stature_px, 1
    )
    weights, step_s = (OUTLINED_SIGMA_DEG / sigmas_deg) ** 2, float(np.diff(times_s).max())
    weights /= weights.max()
    grid_s = np.linspace(min(np.fmax(start_s, times_s[0]), release_s - 1e-3), release_s, 50)
    narrowing = _narrowing(arms, weights)

    def bend_and_curve(cosine: float) -> tuple[Floats, Floats]:
        bend_deg = body.bend_deg(arms / (cosine, 1))
        return bend_deg, smoothed(times_s, bend_deg[:, None], weights, MEMORY_S)[:, 0]

    bend_deg, curve_deg = bend_and_curve(narrowing)
    flexion_deg = abs(np.interp(grid_s, times_s, curve_deg))
    last = int((np.maximum.accumulate(flexion_deg) - flexion_deg).argmax())
    first = int(flexion_deg[: last + 1].argmax())
    ends_s = grid_s[[first, last if last > first else -1]]

    views = []
    for cosine in np.clip(narrowing + np.array([-1, 0, 1]) * NARROWING_DOUBT, NARROWEST, 1):
        before_deg, after_deg = abs(np.interp(ends_s, times_s, bend_and_curve(cosine)[1]))
        rolls = product((0, ROLL_DEG), repeat=2)
        views += [_unrolled_deg(before_deg, one) - _unrolled_deg(after_deg, other) for one, other in rolls]
    scatter_deg = math.sqrt(np.average((bend_deg - curve_deg) ** 2, weights=weights))
    # A clear picture close by steadies a doubtful one.
    apart = abs(times_s - ends_s[:, None]) / MEMORY_S
    event_sigmas_deg = np.hypot(np.hypot(sigmas_deg, apart).min(axis=1), scatter_deg)
    speeds_deg_s = np.gradient(flexion_deg, grid_s)
    timing_deg = abs(float(speeds_deg_s[-1])) * step_s / 2 + ELBOW_ACCELERATION_DEG_S2 * step_s**2 / 4
    noise_deg = COVERAGE_SIGMAS * float(np.linalg.norm(event_sigmas_deg))
    extension_deg = float(flexion_deg[first] - flexion_deg[last])
    seen_deg = views[len(views) // 3]  # the likeliest view, without roll
    under_deg, over_deg = (math.hypot(noise_deg, end(views) - seen_deg) + timing_deg for end in (min, max))
    low_deg = max(extension_deg - under_deg, 0)
    high_deg = math.nan if math.isnan(start_s) else extension_deg + over_deg
    return Extension(
        horizontal_flexion_deg=math.nan if math.isnan(start_s) else float(flexion_deg[0]),
        release_flexion_deg=float(flexion_deg[-1]),
        extension_deg=extension_deg,
        extension_low_deg=low_deg,
        extension_high_deg=high_deg,
        screening=ABOVE if low_deg > LIMIT_DEG else BELOW if high_deg < LIMIT_DEG else UNDECIDED,
        off_side_deg=math.degrees(math.acos(narrowing)),
        elbow_speed_deg_s=max(float(-speeds_deg_s.min()), 0),
    )
