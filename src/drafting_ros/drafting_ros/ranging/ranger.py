"""The distance stage."""

import math
from typing import NamedTuple

from drafting_ros.axes import road_axes
from drafting_ros.observations import Gap, Gaps, Heading, Track, Tracks
from drafting_ros.ranging import paper
from drafting_ros.ranging.fused import WHEEL_DIAMETER_M, FusedEstimator
from drafting_ros.ranging.line import station_at
from drafting_ros.ranging.sight import sight_of
from drafting_ros.settings import Mount, RangingSettings
from sport_core.camera import Camera, Floats
from sport_core.clock import to_s

BODY_BEHIND_TYRE_M = 0.36
FOCAL_SIGMA = {True: 0.01, False: 0.04}  # calibrated, or from a field of view
LENS_DRIFT = 0.005  # focus and warmth move a lens from its calibration
LATERAL_SIGMA_M, EDGE_SIGMA_M = 0.08, 0.03
FORGET_S = 10.0
FARTHEST_M = 100.0
LEVEL = road_axes(0, 0, 0)


def edge_before_tyre_m(camera_height_m: float, tyre_m: float) -> float:
    """The sight line that grazes a wheel meets the road a little before its contact."""
    return WHEEL_DIAMETER_M / 2 * (1 - math.tan(math.atan2(camera_height_m, tyre_m) / 2))


def focal_sigma(camera: Camera) -> float:
    stated = camera.focal_sigma
    return FOCAL_SIGMA[camera.calibrated] if stated is None else math.hypot(stated, LENS_DRIFT)


class Place(NamedTuple):
    range_m: float
    lateral_m: float
    lateral_sigma_m: float
    shared_sigma_m: float
    own_sigma_m: float


class Ranger:
    def __init__(self, camera: Camera, mount: Mount, settings: RangingSettings) -> None:
        self._camera, self._mount, self._settings = camera, mount, settings
        self._as_mounted = Heading(mount.tilt_deg, 0.0, mount.sigma("tilt_deg"))
        self._errors = mount.errors(settings.method)
        self._riders: dict[int, tuple[int, FusedEstimator]] = {}

    def update(self, tracks: Tracks) -> Gaps:
        now_ns, fused = tracks.stamp_ns, self._settings.method == "fused"
        self._riders = {name: r for name, r in self._riders.items() if to_s(now_ns - r[0]) < FORGET_S}
        heading = tracks.heading if fused and tracks.heading else self._as_mounted
        axes = road_axes(heading.tilt_deg, heading.yaw_deg, heading.roll_deg)
        gaps = []
        for track in tracks.tracks:
            place = self._fused(now_ns, track, heading, axes) if fused else self._as_the_paper(track, axes)
            place = place._replace(
                range_m=place.range_m * self._errors.scale,
                shared_sigma_m=place.shared_sigma_m * self._errors.shared_factor,
                own_sigma_m=place.own_sigma_m * self._errors.own_factor,
            )
            if 0 < place.range_m < FARTHEST_M and math.isfinite(sum(place)):
                shared_m = math.hypot(place.shared_sigma_m, self._mount.sigma("offset_m"), EDGE_SIGMA_M)
                distance_m, sigma_m = (
                    place.range_m + self._mount.offset_m,
                    math.hypot(shared_m, place.own_sigma_m),
                )
                errors_m = sigma_m, place.lateral_sigma_m, shared_m
                gaps.append(Gap(track.rider, track.kind, track.box, *place[:2], distance_m, *errors_m))
        return Gaps(now_ns, tracks.frame, tracks.fault, tuple(gaps), tracks.leader)

    def _fused(self, stamp_ns: int, track: Track, heading: Heading, axes: Floats) -> Place:
        sight = sight_of(track, self._camera, axes)
        road = heading, self._mount.camera_height_m, heading is not self._as_mounted
        if track.rider in self._riders:
            last_ns, estimator = self._riders[track.rider]
            elapsed_s = max(to_s(stamp_ns - last_ns), 1e-3)
            estimator.predict(elapsed_s)
        else:
            elapsed_s, estimator = 1.0, FusedEstimator(self._mount, self._settings, sight)
            for _ in range(2 * track.cut):  # the size of a part is a poor first guess
                estimator.correct(elapsed_s, track, sight, station_at(estimator.tyre_m, *road), heading)
                estimator.begin_at(estimator.tyre_m)
        self._riders[track.rider] = stamp_ns, estimator
        estimator.correct(elapsed_s, track, sight, station_at(estimator.tyre_m, *road), heading)

        tyre_m = estimator.tyre_m
        line = station_at(tyre_m, *road)
        beside_m = sight.right * (tyre_m + BODY_BEHIND_TYRE_M * (track.tyre_x_px is None)) - line.right_m
        edge_m = edge_before_tyre_m(self._mount.camera_height_m * (sight.ground is not None), tyre_m)
        range_m = max(line.along_m + beside_m * math.sin(line.bearing_rad) - edge_m, 0.1)
        shared, own = estimator.sigmas()
        shared, reach_m = math.hypot(shared, focal_sigma(self._camera)), max(tyre_m, 0.5)
        lateral_sigma_m = math.hypot(beside_m * shared, line.right_sigma_m, LATERAL_SIGMA_M)
        return Place(
            range_m, beside_m * math.cos(line.bearing_rad), lateral_sigma_m, shared * reach_m, own * reach_m
        )

    def _as_the_paper(self, track: Track, axes: Floats) -> Place:
        """The paper takes all of the error to be each sample's own."""
        range_m, sigma_m = self._by_the_paper(track)
        if self._camera.focal_sigma is not None:  # in so far as it is worse than the paper's
            excess = max(focal_sigma(self._camera) ** 2 - paper.FOCAL_SIGMA**2, 0)
            sigma_m = math.hypot(sigma_m, range_m * math.sqrt(excess))
        right = sight_of(track, self._camera, axes).right
        line = station_at(range_m, self._as_mounted, self._mount.camera_height_m, yaw_known=False)
        lateral_sigma_m = math.hypot(right * sigma_m, line.right_sigma_m, LATERAL_SIGMA_M)
        return Place(range_m, right * range_m, lateral_sigma_m, 0.0, sigma_m)

    def _by_the_paper(self, track: Track) -> tuple[float, float]:
        """Frame by frame, from the bicycle's box. Infinite where the method's edges are unseen."""
        mount, method = self._mount, self._settings.method
        seen = sight_of(track, self._camera, LEVEL)
        focal_px, camera_m, tilt_rad = self._camera.fy_px, mount.camera_height_m, math.radians(mount.tilt_deg)
        tilt_sigma_rad = paper.IGNORED_TILT_SIGMA_RAD if "tilt_deg" in mount.assumed else paper.TILT_SIGMA_RAD
        camera_sigma_m = mount.sigma("camera_height_m") * (
            "camera_height_m" in mount.assumed or bool(mount.mount)
        )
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
