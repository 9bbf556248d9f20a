"""The default estimator: one Kalman filter for a rider's range and for all that falsifies it.

Its cues are the heights of rider, bicycle and wheel, and the tyre's place below the horizon.
Every error that outlasts a frame is a state of unit variance that fades at its own pace. So a
cue counts for no more than its lasting error allows, what one cue shows of the rider's size is
kept for the others, and the covariance tells which part of the range's error the samples share.
"""

import math
from collections.abc import Mapping

import numpy as np

from drafting_ros.observations import Heading, Track
from drafting_ros.ranging.line import Station
from drafting_ros.ranging.sight import Sight
from drafting_ros.settings import Mount, RangingSettings

WHEEL_DIAMETER_M = 0.675  # 700c, with a road tyre
HEAD_BEHIND_TYRE_M = 0.25

# The first two states are the logarithm of the range to the tyre, and its rate.
LOG_RANGE, RATE, SIZE, POSTURE, BICYCLE, BARS_EDGE, WHEEL, MOUNT = range(8)
HORIZON, LINE, ROAD, CAMBER, TYRE_EDGE, TOP_EDGE, CUT = range(8, 15)
MEMORY_S = {POSTURE: 120, BARS_EDGE: 10, HORIZON: 60, LINE: 30, ROAD: 1.5, CAMBER: 5}
MEMORY_S |= {TYRE_EDGE: 3, TOP_EDGE: 2, CUT: 100}
FADING_PER_S = np.array([1 / MEMORY_S.get(state, math.inf) for state in range(CUT + 1)])
LASTING = slice(SIZE, ROAD)
PASSING = [ROAD, CAMBER, TYRE_EDGE, TOP_EDGE]
SHARED = [LOG_RANGE, *(state for state in range(SIZE, CUT + 1) if MEMORY_S.get(state, math.inf) > 2)]

# Relative errors.
SIZE_SIGMA, POSTURE_SIGMA = 0.05, 0.055
BICYCLE_SIGMA = 0.04
BARS_EDGE_SIGMA = 0.09  # a detector's bicycle box ends at the bars, the hands or the saddle
WHEEL_SIGMA, WHEEL_JITTER = 0.025, 0.07  # one fit may have settled on the rim
CUT_SIGMA = 0.25
JITTER = 0.008
TYRE_BIAS = 0.004  # of the rider's height

ROUGHNESS_M = 0.008
CAMBER_RAD = math.radians(0.6)
ACCELERATION_M2_S3 = 1.0
FIRST_SPEED_SIGMA_M_S = 4.0
NOISE_MEMORY_S = 0.1  # frames closer together than this repeat each other's error
OUTLIER_SIGMAS = 2.5
MOST_STRAIN, POSTURE_CHANGE_PER_S = 0.4, 2.0


class FusedEstimator:
    def __init__(self, mount: Mount, settings: RangingSettings, sight: Sight) -> None:
        self._settings, self._camera_m = settings, mount.camera_height_m
        self._mount_sigma = mount.sigma("camera_height_m") / mount.camera_height_m
        if sight.head is None and sight.bars is not None and sight.ground is not None:
            first_m = settings.handlebar_height_m / max(sight.bars - sight.ground, 1e-3)
        else:
            first_m = self._farthest_m(sight)
        self.begin_at(first_m)

    def begin_at(self, first_m: float) -> None:
        """Forget all. The range is only where the cues are first made linear."""
        self._state, self._covariance = np.zeros(CUT + 1), np.eye(CUT + 1)
        self._state[LOG_RANGE] = math.log(first_m)
        self._covariance[RATE, RATE] = (FIRST_SPEED_SIGMA_M_S / max(first_m, 3)) ** 2
        self._horizon = self._cut = False

    @property
    def tyre_m(self) -> float:
        return math.exp(self._state[LOG_RANGE])

    def sigmas(self) -> tuple[float, float]:
        """The range's relative error: the part that successive samples share, and the rest."""
        own = 1 / np.linalg.inv(self._covariance[np.ix_(SHARED, SHARED)])[0, 0]
        return math.sqrt(max(self._covariance[LOG_RANGE, LOG_RANGE] - own, 0)), math.sqrt(own)

    def predict(self, elapsed_s: float) -> None:
        state, t = self._state, elapsed_s
        kept = np.exp(-t * FADING_PER_S)
        if not self._horizon:  # nothing could tell a change of posture from a change of speed
            kept[POSTURE] = 1
        growth = max(1 + state[RATE] * t, 0.5)  # at a steady speed in metres
        change = np.diag(kept)
        change[LOG_RANGE, RATE] = t
        noise = np.diag(1 - kept**2)
        noise[:2, :2] = (
            ACCELERATION_M2_S3 / max(self.tyre_m, 1) ** 2 * np.array([[t**3 / 3, t**2 / 2], [t**2 / 2, t]])
        )
        # Where height and horizon are at odds beyond their passing errors, the rider has sat up or tucked.
        strain = float(state[PASSING] @ state[PASSING])
        if self._horizon and self._covariance[POSTURE, POSTURE] < 1:
            noise[POSTURE, POSTURE] += POSTURE_CHANGE_PER_S * max(strain - MOST_STRAIN, 0) * min(t, 0.2)
        state *= kept
        state[LOG_RANGE] += math.log(growth)
        state[RATE] /= growth
        self._covariance = change @ self._covariance @ change.T + noise

    def correct(self, elapsed_s: float, track: Track, sight: Sight, line: Station, heading: Heading) -> None:
        repeats = max(1.0, NOISE_MEMORY_S / elapsed_s)
        # Roads slope, so without the line that was ridden the horizon misleads more than it tells.
        self._horizon = bool(heading.path)
        if self._cut and not track.cut:  # the step that follows is no change of size
            self._covariance[LOG_RANGE, LOG_RANGE] += 1
        elif track.cut and not self._cut:  # and each cut has an error of its own
            self._state[CUT] = self._covariance[CUT] = self._covariance[:, CUT] = 0
            self._covariance[CUT, CUT] = 1
        self._cut = track.cut
        top = sight.bars if sight.head is None else sight.head
        if top is None or sight.ground is None or top <= sight.ground or (track.cut and sight.head is None):
            self._correct_by_a_part(track, sight, line, heading, repeats)
            return
        ground_sigma = math.hypot(track.ground_sigma_px * sight.per_px, TYRE_BIAS * (top - sight.ground))

        def height(slope: float, height_m: float, errors: dict[int, float], noise: float) -> None:
            assert sight.ground is not None
            if (span := slope - sight.ground) > 0:
                errors |= {LOG_RANGE: -1, TYRE_EDGE: -ground_sigma / span, CUT: CUT_SIGMA * track.cut}
                self._observe(math.log(span / height_m), errors, noise)

        top_sigma = {TOP_EDGE: track.head_sigma_px * sight.per_px / (top - sight.ground)}
        bicycle = {SIZE: SIZE_SIGMA, BICYCLE: BICYCLE_SIGMA}
        bars_m, rider_m = self._settings.handlebar_height_m, self._settings.rider_height_m
        if sight.head is None:
            height(top, bars_m, bicycle | top_sigma, JITTER**2 * repeats)
        else:
            above_tyre = sight.head * (1 + HEAD_BEHIND_TYRE_M / self.tyre_m)
            height(
                above_tyre,
                rider_m,
                {SIZE: SIZE_SIGMA, POSTURE: POSTURE_SIGMA} | top_sigma,
                JITTER**2 * repeats,
            )
            if sight.bars is not None:
                height(
                    sight.bars, bars_m, bicycle | {BARS_EDGE: BARS_EDGE_SIGMA}, (4 * JITTER) ** 2 * repeats
                )
        if sight.wheel_top is not None:
            height(sight.wheel_top, WHEEL_DIAMETER_M, {WHEEL: WHEEL_SIGMA}, WHEEL_JITTER**2)
        if self._horizon:
            errors = {TYRE_EDGE: ground_sigma, CUT: CUT_SIGMA * track.cut * sight.ground}
            self._observe_elevation(sight.ground, 0.0, errors, sight, line, heading, repeats)

    def _observe_elevation(
        self,
        slope: float,
        height_m: float,
        errors: Mapping[int, float],
        sight: Sight,
        line: Station,
        heading: Heading,
        repeats: float,
    ) -> None:
        """Of a point `height_m` above the road."""
        back_m = self.tyre_m + (HEAD_BEHIND_TYRE_M if height_m else 0)
        expected, aside = (line.up_m + height_m) / back_m, sight.right - line.right_m / back_m
        by_range = -(height_m - self._camera_m) / back_m
        slopes = {
            LOG_RANGE: by_range,
            MOUNT: -self._mount_sigma * self._camera_m / back_m,
            LINE if heading.path else HORIZON: line.lasting_sigma_rad,
            ROAD: math.hypot(line.passing_sigma_rad, ROUGHNESS_M / back_m),
            CAMBER: aside * math.hypot(CAMBER_RAD, math.radians(heading.roll_sigma_deg)),
            **errors,
        }
        noise = (0.3 * sight.per_px) ** 2 + math.radians(heading.shake_deg) ** 2 * repeats
        self._observe(slope - expected + by_range * self._state[LOG_RANGE], slopes, noise)

    def _observe(self, value: float, slopes: Mapping[int, float], noise: float) -> None:
        """Take in `value` = the sum of slopes times states."""
        row = np.zeros(CUT + 1)
        row[list(slopes)] = list(slopes.values())
        shared = self._covariance @ row
        variance, surprise = float(row @ shared) + noise, value - float(row @ self._state)
        # A cue that is far off is more likely broken than right.
        variance *= max(1.0, abs(surprise) / math.sqrt(variance) / OUTLIER_SIGMAS)
        gain = shared / variance
        if self._cut:  # a part of a rider teaches nothing that should outlast it
            gain[LASTING] = 0
        self._state += gain * surprise
        change = gain[:, None] * (shared - variance / 2 * gain)
        self._covariance -= change + change.T

    def _farthest_m(self, sight: Sight) -> float:
        """What shows of a box sets the farthest that it can be."""
        return self._settings.rider_height_m / max(sight.top - sight.bottom, 1e-3)

    def _correct_by_a_part(
        self, track: Track, sight: Sight, line: Station, heading: Heading, repeats: float
    ) -> None:
        """For a box cut by the picture's edge."""
        rider_m, farthest_m = self._settings.rider_height_m, self._farthest_m(sight)
        if sight.bottom < 0:  # the tyre is at least as low as the box reaches
            farthest_m = min(farthest_m, self._camera_m / -sight.bottom)
        if sight.ground is not None:
            errors = {TYRE_EDGE: track.ground_sigma_px * sight.per_px, CUT: CUT_SIGMA / 2 * sight.ground}
            self._observe_elevation(sight.ground, 0.0, errors, sight, line, heading, repeats)
        elif sight.head is not None:
            reach = rider_m / (self.tyre_m + HEAD_BEHIND_TYRE_M)
            errors = {SIZE: SIZE_SIGMA * reach, POSTURE: POSTURE_SIGMA * reach}
            errors[TOP_EDGE] = track.head_sigma_px * sight.per_px
            self._observe_elevation(sight.head, rider_m, errors, sight, line, heading, repeats)
        if sight.ground is None or self.tyre_m > farthest_m:
            sigma = CUT_SIGMA if sight.head is not None else 2 * CUT_SIGMA
            shown = math.log(farthest_m) - 0.6 * sigma
            self._observe(shown, {LOG_RANGE: 1, CUT: sigma}, (sigma / 2) ** 2 * repeats)
