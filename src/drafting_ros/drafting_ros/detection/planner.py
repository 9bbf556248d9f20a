"""Decides where the network looks next, from calibration, stamps and its own past finds.

Sweeps find newcomers: one crop for each band of range, scaled so that the band's farthest rider
is just large enough. Close-ups measure the riders already found. The most overdue look goes
first, within a budget that grows with stamp time and never with load, so replays agree.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drafting_ros.anatomy import touches_side, whole_spot
from drafting_ros.motion import LONG_STEP_S, NOMINAL_HEIGHT_M, Motion
from drafting_ros.observations import Detection
from drafting_ros.settings import Mount
from sport_core.boxes import Box
from sport_core.camera import Camera
from sport_core.clock import to_s

# A rider nearer than the first band overflows its crop, and is found all the same.
BANDS = ((2.8, 10.0, 1.2), (10.0, 25.0, 2.0))  # nearest_m, farthest_m, interval_s
SWEEP_HALF_WIDTH_M = 5.0
CORRIDOR_HALF_WIDTH_M = 3.0
FARTHEST_FOLLOWED_M = 32.0
TALLEST_M = 1.95
FIRST_INTERVAL_S = 0.3
CLOSE_UP_INTERVAL_S = 1.4
AT_THE_EDGE_INTERVAL_S = 0.5
BYSTANDER_INTERVAL_S = 2.5
FORGET_S = 3.5
SAVED_BUDGET_S = 0.2
OPENING_BUDGET_S = 1.6  # the first frame, or one after a gap, is searched in full
MOST_TARGETS = 40


@dataclass(frozen=True)
class Appetite:
    """What a family of networks needs and costs, in the network's own pixels."""

    sweep_rider_px: float
    measurable_rider_px: float
    close_up_rider_px: float
    overhead_px: float
    budget_px_per_s: float
    least_score: float


@dataclass(frozen=True)
class Look:
    region: Box
    scale: float
    target: "Target | None" = None

    @property
    def area_px(self) -> float:
        return self.region.area * self.scale**2


@dataclass
class Sweep:
    look: Look
    interval_s: float
    looked_ns: int | None = None


@dataclass(eq=False)
class Target:
    motion: Motion
    aspect: float = 0.4
    has_bicycle: bool = False
    vague: bool = True
    looked_ns: int | None = None
    measured_ns: int | None = None
    looks: int = 0
    misses: int = 0

    def box(self, stamp_ns: int) -> Box:
        x_px, y_px, size_px = self.motion.predict(stamp_ns)
        return Box.around(x_px, y_px, size_px * (self.aspect + 0.1), size_px * 1.1)

    def revise(self, stamp_ns: int, detection: Detection, vague: bool, aimed_at: bool) -> None:
        spot = whole_spot(detection)
        self.has_bicycle |= detection.bicycle_score > max(detection.motorbike_score, 0.5)
        if vague and not (aimed_at or self.misses):
            return
        if not vague and self.measured_ns is not None and not self.vague:
            self.motion.observe(stamp_ns, spot, smoothing_s=1.0)
        self.motion.move_to(stamp_ns, spot)
        self.aspect = detection.box.width_px / spot.size_px
        self.measured_ns = self.measured_ns if vague else stamp_ns
        self.vague, self.misses = vague, 0


def band_look(camera: Camera, mount: Mount, nearest_m: float, farthest_m: float, rider_px: float) -> Look:
    """The crop that holds every rider of a band, however the mount may have turned."""
    slack_deg = 1.8 * mount.sigma("tilt_deg")
    height_m = mount.camera_height_m
    lowest = min(math.atan2(-height_m, nearest_m), math.atan2(-height_m, farthest_m))
    highest = max(math.atan2(TALLEST_M - height_m, reach_m) for reach_m in (nearest_m, farthest_m))
    below_axis = -np.radians([mount.tilt_deg + slack_deg, mount.tilt_deg - slack_deg]) - (highest, lowest)
    rows = np.tan(np.clip(below_axis, -1.4, 1.4))
    columns = np.linspace(-1, 1, 5) * SWEEP_HALF_WIDTH_M / nearest_m
    corners = camera.pixels([(column, row) for column in columns for row in (*rows, rows.mean())])
    region = Box(*corners.min(axis=0), *corners.max(axis=0)) & Box(0, 0, *camera.size)
    return Look(Box(*region.rounded()), rider_px * farthest_m / (camera.fy_px * NOMINAL_HEIGHT_M))


class Planner:
    def __init__(
        self, camera: Camera, mount: Mount, appetite: Appetite, effort: float, knows_bicycles: bool
    ) -> None:
        self._camera, self._appetite, self._effort = camera, appetite, effort
        self._picture = Box(0, 0, *camera.size)
        self._knows_bicycles = knows_bicycles
        looks = [(band_look(camera, mount, near, far, appetite.sweep_rider_px), s) for near, far, s in BANDS]
        self._sweeps = [Sweep(look, interval_s) for look, interval_s in looks if look.region.area > 256]
        self._targets: list[Target] = []
        self._last: tuple[int, int] | None = None
        self._credit_s = 0.0

    def begin(self, stamp_ns: int, index: int) -> None:
        """A dropped frame takes its share of the budget with it, or overload would feed on itself."""
        earned_s = OPENING_BUDGET_S
        if self._last is not None:
            earned_s = to_s(stamp_ns - self._last[0]) / max(index - self._last[1], 1)
        if earned_s > LONG_STEP_S:  # no tracker bridges such a step, and a near rider may be anywhere
            earned_s = OPENING_BUDGET_S
            due: list[Sweep | Target] = [*self._sweeps[:1], *(t for t in self._targets if t.has_bicycle)]
            for choice in due:
                choice.looked_ns = None
        self._credit_s = min(self._credit_s + earned_s, SAVED_BUDGET_S + earned_s, OPENING_BUDGET_S)
        self._last = stamp_ns, index
        self._targets = [
            t for t in self._targets if to_s(stamp_ns - t.motion.stamp_ns) < FORGET_S and t.misses < 4
        ]

    def next_look(self, stamp_ns: int) -> Look | None:
        while self._credit_s > 0:
            choices: list[Sweep | Target] = [*self._sweeps, *self._targets]
            urgencies = [self._urgency(choice, stamp_ns) for choice in choices]
            if max(urgencies, default=0) < 1:
                break
            choice = choices[urgencies.index(max(urgencies))]
            choice.looked_ns = stamp_ns
            look = choice.look if isinstance(choice, Sweep) else self._close_up(choice, stamp_ns)
            if look is not None:
                cost_px = look.area_px + self._appetite.overhead_px
                self._credit_s -= cost_px / (self._appetite.budget_px_per_s * self._effort)
                return look
        return None

    def learn(
        self, stamp_ns: int, look: Look, whole: Sequence[Detection], partial: Sequence[Detection]
    ) -> None:
        """Take in what a look found. A coarse or cut rider is only a reason to look again."""
        found = [*whole, *partial]
        spots = [whole_spot(detection) for detection in found]
        pairs = sorted(
            (mismatch + (d >= len(whole)), d, t)
            for d, spot in enumerate(spots)
            for t, target in enumerate(self._targets)
            if (mismatch := math.hypot(*spot.separation(target.motion.predict(stamp_ns))))
            < (1.0 if target is look.target and target.vague else 0.6)
        )
        owners: dict[int, Target] = {}
        for _, d, t in pairs:
            if d not in owners and self._targets[t] not in owners.values():
                owners[d] = self._targets[t]
        if (target := look.target) is not None:
            target.looks += 1
            if target not in owners.values():
                target.misses += 1
                if target.measured_ns is None and target.misses > target.has_bicycle:  # a sweep's phantom
                    self._targets.remove(target)
        for d, (detection, spot) in enumerate(zip(found, spots, strict=True)):
            vague = detection.coarse or d >= len(whole)
            if target := owners.get(d):
                target.revise(stamp_ns, detection, vague, aimed_at=target is look.target)
            elif len(self._targets) < MOST_TARGETS and not (
                vague and self._explained(stamp_ns, detection.box)
            ):
                motion = Motion(self._camera, stamp_ns, spot)
                if motion.place_m(spot)[2] <= FARTHEST_FOLLOWED_M:
                    self._targets.append(Target(motion))
                    self._targets[-1].revise(stamp_ns, detection, vague, aimed_at=True)

    def _explained(self, stamp_ns: int, box: Box) -> bool:
        """Whether a vague box is most likely a part of somebody already known."""
        return any(box.share_inside(target.box(stamp_ns)) > 0.6 for target in self._targets)

    def _urgency(self, choice: Sweep | Target, stamp_ns: int) -> float:
        """Time since the last look, over the time that there should be between looks."""
        if isinstance(choice, Sweep):
            waited_s = math.inf if choice.looked_ns is None else to_s(stamp_ns - choice.looked_ns)
            return waited_s * self._effort / choice.interval_s
        spot = choice.motion.predict(stamp_ns)
        aside = abs(float(choice.motion.place_m(spot)[0])) / CORRIDOR_HALF_WIDTH_M
        if choice.looked_ns is None:
            return 1 + (1 + 2 * choice.has_bicycle) / (0.5 + aside)
        waited_s = to_s(stamp_ns - choice.looked_ns)
        riding = choice.has_bicycle or not self._knows_bicycles
        if not riding and (aside > 1 or choice.looks >= 4):
            return waited_s * self._effort / (BYSTANDER_INTERVAL_S * max(aside, 1))
        unsettled = choice.looks < 2 or choice.misses == 1 or choice.vague
        interval_s = (
            FIRST_INTERVAL_S
            if unsettled
            else min(FIRST_INTERVAL_S + 0.12 * choice.looks, CLOSE_UP_INTERVAL_S)
        )
        if touches_side(choice.box(stamp_ns), self._picture):
            interval_s = min(interval_s, AT_THE_EDGE_INTERVAL_S)
        moved = sum(spot.separation(choice.motion.predict(choice.looked_ns)))
        return max(waited_s * self._effort / interval_s, moved / 0.45)

    def _close_up(self, target: Target, stamp_ns: int) -> Look | None:
        spot = target.motion.predict(stamp_ns)
        moved, grown = spot.separation(target.motion.predict(target.motion.stamp_ns))
        size_px = spot.size_px * (1 + 0.3 * target.vague + 0.3 * min(target.misses, 2) + min(grown, 0.5) / 2)
        width_px = size_px * (min(target.aspect, 1.2) + 0.45 + min(moved, 1.0) / 2)
        region = Box.around(spot.x_px, spot.y_px, width_px, 1.45 * size_px) & self._picture
        if min(region.width_px, region.height_px) < max(0.25 * size_px, 8):
            self._targets.remove(target)  # it has left the picture
            return None
        return Look(Box(*region.rounded()), self._appetite.close_up_rider_px / size_px, target)
