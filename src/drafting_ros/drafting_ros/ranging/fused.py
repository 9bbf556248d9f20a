"""The default estimator: a rider's apparent height, with their true height learnt on the way.

Three cues say how tall this rider is: riders in general, the bicycle under them, and the tyre's
place below the horizon. The last is sharp up close and vague far off; what it showed is kept.
"""

import math

from drafting_ros.observations import Heading, Track
from drafting_ros.ranging.sight import Sight
from drafting_ros.settings import Mount, RangingSettings

TYRE_BEHIND_EDGE_M = 0.34  # the radius of a 700c wheel
HEAD_BEHIND_TYRE_M = 0.25
RIDER_HEIGHT_SIGMA = 0.07
BICYCLE_HEIGHT_SIGMA = 0.06
BARS_EDGE_SIGMA = 0.09  # a detector's bicycle box ends at the bars, the hands or the saddle
ROAD_SIGMA_RAD = math.radians(0.15)  # crests, dips and camber
TYRE_EDGE_SIGMA = 0.015
WHEEL_MEMORY_S = 8.0
CUT_SIGMA = 0.15
OUTLIER_SIGMAS = 2.5


class FusedEstimator:
    """One rider's range. Relative errors are standard deviations of a logarithm."""

    def __init__(self, mount: Mount, settings: RangingSettings) -> None:
        self._mount, self._settings = mount, settings
        self._wheel_weight = self._wheel_log_height = self._wheel_sigma = 0.0

    def update(self, elapsed_s: float, track: Track, sight: Sight, heading: Heading) -> tuple[float, float]:
        """Range to the front edge, and its relative error."""
        whole = sight.head is not None
        top = sight.head if whole else sight.bars
        tilt_sigma_rad = math.hypot(math.radians(heading.sigma_deg), ROAD_SIGMA_RAD)
        if top is None or sight.ground is None or top <= sight.ground or (track.cut and not whole):
            tyre_m, sigma = self._from_a_part(sight, tilt_sigma_rad)
        else:
            if not track.cut:
                self._learn_from_wheel(
                    elapsed_s, top, sight.ground, tilt_sigma_rad, track.height_sigma, whole
                )
            height_m, sigma = self._height_m(sight, whole)
            tyre_m = height_m / (top - sight.ground)
            tyre_m -= whole * top * HEAD_BEHIND_TYRE_M / (top - sight.ground)
            sigma = math.hypot(sigma, track.height_sigma, CUT_SIGMA * track.cut)
        range_m = max(tyre_m - TYRE_BEHIND_EDGE_M, 0.1)
        return range_m, sigma * max(tyre_m, 0.5) / range_m

    def _learn_from_wheel(
        self,
        elapsed_s: float,
        top: float,
        ground: float,
        tilt_sigma_rad: float,
        height_sigma: float,
        whole: bool,
    ) -> None:
        # The expected dip, not the seen one: weights must not favour errors of one sign.
        camera_m = self._mount.camera_height_m
        typical_m = self._settings.rider_height_m if whole else self._settings.handlebar_height_m
        dip = (top - ground) * camera_m / typical_m
        if -ground < 0.3 * dip:
            return
        height_m = camera_m + top * (camera_m / -ground + whole * HEAD_BEHIND_TYRE_M)
        sigma = math.hypot(tilt_sigma_rad / dip, TYRE_EDGE_SIGMA, 0.7 * height_sigma)
        weight = min(elapsed_s, 0.2) / sigma**4
        self._wheel_weight = self._wheel_weight * math.exp(-elapsed_s / WHEEL_MEMORY_S) + weight
        # Successive errors are much the same error, so averaging does not shrink sigma.
        gain = weight / self._wheel_weight
        self._wheel_log_height += gain * (math.log(max(height_m, 0.1)) - self._wheel_log_height)
        self._wheel_sigma += gain * (sigma - self._wheel_sigma)

    def _height_m(self, sight: Sight, whole: bool) -> tuple[float, float]:
        """The height of the helmet, or of the bars where the model boxes bicycles alone."""
        settings = self._settings
        mean, sigma = math.log(settings.handlebar_height_m), BICYCLE_HEIGHT_SIGMA
        cues = []
        if whole:
            mean, sigma = math.log(settings.rider_height_m), RIDER_HEIGHT_SIGMA
        if sight.head is not None and sight.bars is not None and sight.ground is not None:
            ratio = (sight.head - sight.ground) / max(sight.bars - sight.ground, 1e-6)
            if ratio > 1:
                cues.append(
                    (
                        math.log(settings.handlebar_height_m * ratio),
                        math.hypot(BICYCLE_HEIGHT_SIGMA, BARS_EDGE_SIGMA),
                    )
                )
        if self._wheel_weight:
            mount_sigma = self._mount.sigma("camera_height_m") / self._mount.camera_height_m
            cues.append((self._wheel_log_height, math.hypot(self._wheel_sigma, mount_sigma)))
        for value, cue_sigma in cues:
            variance = sigma**2 + cue_sigma**2
            # A cue that is far off is more likely broken than the rider is a giant.
            variance *= max(1.0, (value - mean) ** 2 / variance / OUTLIER_SIGMAS**2)
            gain = sigma**2 / variance
            mean, sigma = mean + gain * (value - mean), sigma * math.sqrt(1 - gain)
        return math.exp(mean), sigma

    def _from_a_part(self, sight: Sight, tilt_sigma_rad: float) -> tuple[float, float]:
        """For a box cut by the picture's edge. What shows of it sets the farthest it can be."""
        camera_m, rider_m = self._mount.camera_height_m, self._settings.rider_height_m
        farthest_m = rider_m / max(sight.top - sight.bottom, 1e-3)
        if sight.bottom < 0:  # the tyre is at least as low as the box reaches
            farthest_m = min(farthest_m, camera_m / -sight.bottom)
        if sight.ground is not None and sight.ground < 0:
            return farthest_m, math.hypot(tilt_sigma_rad / -sight.ground, CUT_SIGMA / 2)
        if sight.head is not None and sight.head * (rider_m - camera_m) > 0:
            tyre_m = (rider_m - camera_m) / sight.head - HEAD_BEHIND_TYRE_M
            sigma = math.hypot(
                RIDER_HEIGHT_SIGMA * rider_m / (rider_m - camera_m), tilt_sigma_rad / sight.head
            )
            if sigma < 0.4:
                return min(tyre_m, farthest_m), sigma
        return 0.75 * farthest_m, 0.4
