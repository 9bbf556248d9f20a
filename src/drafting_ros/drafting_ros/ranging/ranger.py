"""The distance stage."""

import math
from dataclasses import dataclass

from drafting_ros.observations import Gap, Gaps, Heading, Track, Tracks
from drafting_ros.ranging import paper
from drafting_ros.ranging.fused import FusedEstimator
from drafting_ros.ranging.sight import Sight, sight_of
from drafting_ros.ranging.smoothing import Smoother
from drafting_ros.settings import Mount, RangingSettings
from sport_core.camera import Camera
from sport_core.clock import to_s

BODY_BEHIND_EDGE_M = 0.7
FOCAL_SIGMA = {True: 0.01, False: 0.04}  # calibrated, or from a field of view
UNKNOWN_YAW_SIGMA_DEG = 1.5
BOX_MIDDLE_SIGMA_M = 0.08
JITTER = 0.01
FORGET_S = 10.0
FARTHEST_M = 100.0


@dataclass
class _Rider:
    stamp_ns: int
    estimator: FusedEstimator
    filters: tuple[Smoother, Smoother] | None = None


class Ranger:
    def __init__(self, camera: Camera, mount: Mount, settings: RangingSettings) -> None:
        self._camera, self._mount, self._settings = camera, mount, settings
        self._as_mounted = Heading(mount.tilt_deg, 0.0, mount.sigma("tilt_deg"))
        self._riders: dict[int, _Rider] = {}

    def update(self, tracks: Tracks) -> Gaps:
        now_ns = tracks.stamp_ns
        self._riders = {name: r for name, r in self._riders.items() if to_s(now_ns - r.stamp_ns) < FORGET_S}
        measured = tracks.heading if self._settings.method == "fused" else None
        gaps = (self._measure(now_ns, track, measured) for track in tracks.tracks)
        return Gaps(now_ns, tracks.frame, tracks.fault, tuple(gap for gap in gaps if gap))

    def _measure(self, stamp_ns: int, track: Track, measured: Heading | None) -> Gap | None:
        heading = measured or self._as_mounted
        sight = sight_of(track, self._camera, heading)
        if self._settings.method == "fused":
            range_m, lateral_m, sigma_m = self._fused(stamp_ns, track, sight, heading)
        else:
            range_m, sigma_m = self._by_the_paper(track)
            lateral_m = sight.right * range_m
        if not 0 < range_m < FARTHEST_M:
            return None
        yaw_sigma_rad = math.radians(measured.sigma_deg if measured else UNKNOWN_YAW_SIGMA_DEG)
        lateral_sigma_m = math.hypot(sight.right * sigma_m, yaw_sigma_rad * range_m, BOX_MIDDLE_SIGMA_M)
        sigma_m = math.hypot(sigma_m, self._mount.sigma("offset_m"))
        distance_m = range_m + self._mount.offset_m
        return Gap(
            track.rider, track.kind, track.box, range_m, lateral_m, distance_m, sigma_m, lateral_sigma_m
        )

    def _fused(
        self, stamp_ns: int, track: Track, sight: Sight, heading: Heading
    ) -> tuple[float, float, float]:
        if track.rider not in self._riders:
            self._riders[track.rider] = _Rider(stamp_ns, FusedEstimator(self._mount, self._settings))
        rider = self._riders[track.rider]
        elapsed_s, rider.stamp_ns = max(to_s(stamp_ns - rider.stamp_ns), 1e-3), stamp_ns
        range_m, sigma = rider.estimator.update(elapsed_s, track, sight, heading)
        sigma_m = range_m * math.hypot(sigma, FOCAL_SIGMA[self._camera.calibrated])
        lateral_m, jitter_m = sight.right * (range_m + BODY_BEHIND_EDGE_M), JITTER * range_m
        if rider.filters is None:
            rider.filters = Smoother(range_m, jitter_m), Smoother(lateral_m, jitter_m)
        else:
            range_m = max(rider.filters[0].update(elapsed_s, range_m, jitter_m), 0.1)
            lateral_m = rider.filters[1].update(elapsed_s, lateral_m, jitter_m)
        return range_m, lateral_m, sigma_m

    def _by_the_paper(self, track: Track) -> tuple[float, float]:
        """Frame by frame, from the bicycle's box. Infinite where the method's edges are unseen."""
        mount, method = self._mount, self._settings.method
        seen = sight_of(track, self._camera, Heading(0.0, 0.0, 0.0))
        focal_px, camera_m, tilt_rad = self._camera.fy_px, mount.camera_height_m, math.radians(mount.tilt_deg)
        tilt_sigma_rad = paper.IGNORED_TILT_SIGMA_RAD if "tilt_deg" in mount.assumed else paper.TILT_SIGMA_RAD
        camera_sigma_m = mount.sigma("camera_height_m") * ("camera_height_m" in mount.assumed)
        if seen.ground is None:
            return math.inf, math.inf
        if method == "wheel":
            view = focal_px, camera_m, tilt_rad, focal_px * seen.ground
            camera_sigma_m = math.hypot(camera_sigma_m, paper.CAMERA_HEIGHT_SIGMA_M)
            return paper.wheel_position_m(*view), paper.wheel_position_sigma_m(
                *view, camera_sigma_m, tilt_sigma_rad
            )
        if seen.bars is None or seen.bars <= seen.ground:
            return math.inf, math.inf
        height_px = focal_px * (seen.bars - seen.ground)
        if method == "exact":
            bicycle = focal_px, camera_m, self._settings.handlebar_height_m, tilt_rad, height_px
            return paper.exact_m(*bicycle), paper.handlebar_sigma_m(*bicycle, tilt_sigma_rad=tilt_sigma_rad)
        bars_sigma_m = math.hypot(camera_sigma_m, paper.HANDLEBAR_SIGMA_M)
        sigma_m = paper.handlebar_sigma_m(focal_px, camera_m, camera_m, 0.0, height_px, bars_sigma_m)
        return paper.handlebar_height_m(focal_px, camera_m, height_px), sigma_m
