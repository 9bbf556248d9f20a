"""The 28 features of an oar."""

import numpy as np

from rowing_ros.features.definition import Feature
from rowing_ros.recording import Floats, Ints, Rig
from rowing_ros.signals import STEP_S, OarSignals, per_second, samples, smoothed
from rowing_ros.strokes import Drives
from rowing_ros.windows import Windows, at

LOADED = 0.7


class OarStrokes:
    """What the formulas share. `surge_m_s2` is the boat's."""

    def __init__(self, oar: OarSignals, drives: Drives, rig: Rig, surge_m_s2: Floats) -> None:
        self.rig, self.drives, self._angle_deg = rig, drives, oar.angle_deg
        catch, finish = drives.catch, drives.finish
        self.catch_deg, self.finish_deg = oar.angle_deg[catch], oar.angle_deg[finish]
        self.arc_deg = self.finish_deg - self.catch_deg
        self.drive_s, self.cycle_s = (finish - catch) * STEP_S, drives.cycle_s
        self.recovery_s = np.where(drives.follows, (catch - drives.recovery_start) * STEP_S, np.nan)

        handle_m_s = np.radians(per_second(oar.angle_deg)) * rig.inboard_m
        self.handle_n = oar.force_n * np.cos(np.radians(oar.angle_deg)) * rig.handle_share
        self.pull, self.gate = self.drive(self.handle_n), self.drive(oar.force_n)
        self.draw = self.drive(smoothed(handle_m_s, 0.02))
        self.slide = Windows(-smoothed(handle_m_s, 0.04), drives.recovery_start, catch)
        self.power_w = np.maximum(self.handle_n, 0) * handle_m_s
        self.drive_work_j = self.drive(self.power_w).integral()
        braking_j = Windows(self.power_w, drives.recovery_start + 1, catch - 1).integral()
        self.work_j = self.drive_work_j + np.nan_to_num(braking_j)
        self.peak = np.where(self.gate.whole, self.gate.highest_at(), np.nan)

        # The load can come on before the handle turns, and stay until after.
        around = Windows(oar.force_n, catch - samples(0.1), finish + samples(0.1))
        self.entry = around.rises_through(rig.catch_force_n, self.gate.highest_at())
        self.exit = around.falls_through(rig.finish_force_n, self.gate.highest_at())
        self.loaded = self.gate.rises_through(LOADED * self.gate.max(), self.gate.highest_at())
        self.unloaded = self.gate.falls_through(LOADED * self.gate.max(), self.gate.highest_at())
        self.surge_onset = surge_onset(surge_m_s2, drives)

    def drive(self, series: Floats) -> Windows:
        return Windows(series, self.drives.catch, self.drives.finish)

    def angle_at(self, places: Floats | Ints) -> Floats:
        return at(self._angle_deg, places)

    def since_catch_s(self, places: Floats) -> Floats:
        return (places - self.drives.catch) * STEP_S

    def early_work_j(self) -> Floats:
        """Up to the middle of the arc."""
        beat = self.drives.beat
        before = Windows(self.power_w, self.drives.catch, (beat - 0.5).astype(int)).integral()
        return before + (beat - 0.5) % 1 * STEP_S * at(self.power_w, beat)


def surge_onset(surge_m_s2: Floats, drives: Drives) -> Floats:
    """Where the boat first gains speed after the catch, as a fractional index."""
    check = Windows(-smoothed(surge_m_s2, 0.02), drives.catch - samples(0.1), drives.finish)
    return check.falls_through(0.0, check.first)


OAR_FEATURES: tuple[Feature[OarStrokes], ...] = (
    Feature(
        "catch_deg",
        "the smallest angle; 0 is square to the boat",
        lambda s: s.catch_deg,
        "Ang Catch",
        style=True,
    ),
    Feature("finish_deg", "the largest angle", lambda s: s.finish_deg, style=True),
    Feature("arc_deg", "from catch to finish", lambda s: s.arc_deg),
    Feature(
        "catch_slip_deg",
        "from the catch until the gate force rises through its threshold",
        lambda s: s.angle_at(s.entry) - s.catch_deg,
        thresholded=True,
        style=True,
    ),
    Feature(
        "finish_slip_deg",
        "from where the gate force falls through its threshold to the finish",
        lambda s: s.finish_deg - s.angle_at(s.exit),
        "Ang Finish Slip",
        thresholded=True,
        style=True,
    ),
    Feature(
        "effective_arc_deg",
        "the arc less both slips",
        lambda s: s.angle_at(s.exit) - s.angle_at(s.entry),
        thresholded=True,
    ),
    Feature(
        "peak_force_deg", "the angle at the largest gate force", lambda s: s.angle_at(s.peak), style=True
    ),
    Feature(
        "accel_point_deg",
        "the angle at which the boat begins to gain speed",
        lambda s: s.angle_at(s.surge_onset),
        "Ang Drive Accel Point",
    ),
    Feature(
        "loading_deg",
        "from the catch until the gate force reaches 70% of its peak",
        lambda s: s.angle_at(s.loaded) - s.catch_deg,
        style=True,
    ),
    Feature(
        "unloading_deg",
        "from where it falls below 70% to the finish",
        lambda s: s.finish_deg - s.angle_at(s.unloaded),
        style=True,
    ),
    Feature(
        "handle_distance_m",
        "the path of the handle's end in the drive",
        lambda s: np.radians(s.arc_deg) * s.rig.inboard_m,
        "Handle Dist",
    ),
    Feature(
        "handle_drive_peak_m_s",
        "the handle's top speed in the drive",
        lambda s: s.draw.max(),
        "Handle Vel Drive Max",
    ),
    Feature(
        "handle_drive_m_s",
        "its mean speed in the drive",
        lambda s: s.draw.mean(),
        "mean handle velocity, drive",
    ),
    Feature("handle_recovery_peak_m_s", "its top speed in the recovery", lambda s: s.slide.max()),
    Feature(
        "handle_recovery_m_s",
        "its mean speed in the recovery",
        lambda s: s.slide.mean(),
        "mean handle velocity, recovery",
    ),
    Feature("drive_s", "from catch to finish", lambda s: s.drive_s, "t Drive"),
    Feature("recovery_s", "from the finish before to the catch", lambda s: s.recovery_s),
    Feature("drive_share", "the drive's part of the stroke's time", lambda s: s.drive_s / s.cycle_s),
    Feature(
        "catch_slip_s",
        "the time that the catch slip takes",
        lambda s: s.since_catch_s(s.entry),
        thresholded=True,
    ),
    Feature(
        "peak_force_s",
        "from the catch to the largest gate force",
        lambda s: s.since_catch_s(s.peak),
        "t Max Force",
    ),
    Feature(
        "peak_force_share",
        "the part of the arc that lies before that peak",
        lambda s: (s.angle_at(s.peak) - s.catch_deg) / s.arc_deg,
    ),
    Feature("peak_force_n", "the largest handle force", lambda s: s.pull.max(), summed=True),
    Feature(
        "mean_force_n", "the mean handle force over the drive's time", lambda s: s.pull.mean(), summed=True
    ),
    Feature(
        "fullness_share", "mean force over peak force", lambda s: s.pull.mean() / s.pull.max(), style=True
    ),
    Feature(
        "force_rise_n_s",
        "the steepest rise of the handle force",
        lambda s: s.drive(per_second(smoothed(s.handle_n, 0.02))).max(),
        "RFD Peak",
        summed=True,
    ),
    Feature(
        "work_j",
        "handle force, where positive, times handle travel, over the stroke",
        lambda s: s.work_j,
        summed=True,
    ),
    Feature(
        "early_work_share",
        "the part of the drive's work done in the first half of the arc",
        lambda s: s.early_work_j() / s.drive_work_j,
        style=True,
    ),
    Feature(
        "power_w", "work over the stroke's time", lambda s: s.work_j / s.cycle_s, "handle power", summed=True
    ),
)
