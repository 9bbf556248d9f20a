"""From a method's errors against a LiDAR to the scale and the sigmas that its verdicts should use.

Most of one rider's error is that rider's own size. So few riders move the scale only a little, and
may widen the shared sigma but not narrow it.
"""

import math

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.stats import chi2

from drafting_ros.settings import ErrorModel

PAIR = np.dtype(
    [("rider", int), *((n, float) for n in ("lidar_m", "time_s", "distance_m", "sigma_m", "shared_sigma_m"))]
)
RIG_SIGMA, RIDER_SIGMA = 0.03, 0.05  # relative errors of range: common to all riders, and each one's own
PASSING_SAMPLES = 20  # two seconds of scans; a slower error is shared
FEWEST_SAMPLES, CONFIDENCE = 30, 0.9


def fit_errors(pairs: np.ndarray, offset_m: float) -> ErrorModel:
    riders = [
        rows for rider in set(pairs["rider"]) if len(rows := pairs[pairs["rider"] == rider]) >= FEWEST_SAMPLES
    ]
    riders = riders or [pairs]
    ranges_m = [
        np.maximum([rows["lidar_m"], rows["distance_m"]], offset_m + 0.5) - offset_m for rows in riders
    ]
    typical = float(np.mean([np.median(np.log(true_m / seen_m)) for true_m, seen_m in ranges_m]))
    scale = float(
        np.clip(math.exp(typical * RIG_SIGMA**2 / (RIG_SIGMA**2 + RIDER_SIGMA**2 / len(riders))), 0.5, 2)
    )

    shared, own = [], []
    for rows, (true_m, seen_m) in zip(riders, ranges_m, strict=True):
        errors_m, shared_m = scale * seen_m - true_m, rows["shared_sigma_m"]
        lasting_m = uniform_filter1d(errors_m, PASSING_SAMPLES, mode="nearest")
        own_m = np.sqrt(np.maximum(rows["sigma_m"] ** 2 - shared_m**2, 1e-4))
        if np.median(own_m / shared_m) > 3:  # the paper's methods take all error to be each sample's own
            own.append(np.mean((errors_m / own_m) ** 2))
            shared.append(0.0)
        else:
            own.append(np.mean(((errors_m - lasting_m) / own_m) ** 2))
            shared.append(np.mean((lasting_m / shared_m) ** 2))

    def factor(squares: list[float]) -> float:
        """As measured where that is wider; narrower only as far as this many riders prove."""
        at_most = math.sqrt(sum(squares) / chi2.ppf(1 - CONFIDENCE, len(squares)))
        proven = max(at_most, 1 / math.sqrt(len(squares)), 0.5)
        return round(min(max(math.sqrt(np.mean(squares)), min(proven, 1.0)), 100), 3)

    return ErrorModel(
        scale=round(scale, 4), shared_factor=factor(shared) if any(shared) else 1, own_factor=factor(own)
    )
