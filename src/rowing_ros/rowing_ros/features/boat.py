"""The 37 features of the boat."""

import numpy as np

from rowing_ros.features.definition import Feature
from rowing_ros.features.oar import surge_onset
from rowing_ros.progress import Progress
from rowing_ros.recording import Floats, Ints
from rowing_ros.signals import RATE_HZ, STEP_S, BoatSignals, per_second, smoothed
from rowing_ros.strokes import Drives
from rowing_ros.windows import Windows, at


class BoatStrokes:
    """What the formulas share."""

    def __init__(self, boat: BoatSignals, progress: Progress, drives: Drives) -> None:
        self.boat, self.drives, self.cycle_s = boat, drives, drives.cycle_s
        # One cycle exactly, since finishes are less sharp than beats. Of a lone stroke, the drive.
        self._begin = drives.finish - np.fmax(self.cycle_s * RATE_HZ, drives.finish - drives.catch)
        self.surge_m_s2 = smoothed(boat.surge_m_s2, 0.03)  # the hull rings at each release
        self.surge = self.stroke(self.surge_m_s2)
        self.speed_m_s = np.where(progress.within_stroke, progress.speed_m_s, np.nan)
        self.speed = self.stroke(self.speed_m_s)
        self.distance_m = self.change(progress.distance_m)

    def stroke(self, series: Floats) -> Windows:
        return Windows(series, self._begin.round().astype(int) + 1, self.drives.finish)

    def drive(self, series: Floats) -> Windows:
        return Windows(series, self.drives.catch, self.drives.finish)

    def recovery(self, series: Floats) -> Windows:
        return Windows(series, self.drives.recovery_start, self.drives.catch)

    def change(self, series: Floats) -> Floats:
        change = at(series, self.drives.finish) - at(series, self._begin)
        return np.where(self.stroke(series).whole, change, np.nan)

    def since_catch_s(self, places: Floats | Ints) -> Floats:
        return np.where(self.surge.whole, (places - self.drives.catch) * STEP_S, np.nan)


def _steadiness(axis: str, paper: str = "") -> tuple[Feature[BoatStrokes], ...]:
    def angle_deg(strokes: BoatStrokes) -> Floats:
        return np.asarray(getattr(strokes.boat, f"{axis}_deg"))

    return (
        Feature(
            f"{axis}_drive_deg", f"the range of {axis} in the drive", lambda s: s.drive(angle_deg(s)).range()
        ),
        Feature(
            f"{axis}_recovery_deg",
            "its range in the recovery",
            lambda s: s.recovery(angle_deg(s)).range(),
            paper,
        ),
        Feature(
            f"{axis}_rate_deg_s",
            "the deviation of its rate",
            lambda s: s.stroke(per_second(angle_deg(s))).deviation(),
        ),
    )


BOAT_FEATURES: tuple[Feature[BoatStrokes], ...] = (
    Feature("rate_spm", "strokes a minute, from this stroke's time", lambda s: 60 / s.cycle_s),
    Feature("speed_m_s", "the mean speed", lambda s: s.distance_m / s.cycle_s, "boat speed", from_speed=True),
    Feature(
        "stroke_distance_m",
        "the way made in the stroke",
        lambda s: s.distance_m,
        "distance per stroke",
        from_speed=True,
    ),
    Feature("speed_least_m_s", "the lowest speed", lambda s: s.speed.min(), from_speed=True),
    Feature("speed_peak_m_s", "the highest speed", lambda s: s.speed.max(), from_speed=True),
    Feature("speed_range_m_s", "the highest less the lowest", lambda s: s.speed.range(), from_speed=True),
    Feature(
        "speed_catch_m_s",
        "the speed at the catch",
        lambda s: at(s.speed_m_s, s.drives.catch),
        from_speed=True,
    ),
    Feature(
        "speed_finish_m_s",
        "the speed at the finish",
        lambda s: at(s.speed_m_s, s.drives.finish),
        from_speed=True,
    ),
    Feature(
        "speed_swing_share",
        "the speed's deviation over its mean",
        lambda s: s.speed.deviation() / s.speed.mean(),
        from_speed=True,
    ),
    Feature(
        "check_m_s2", "the lowest surge, which is the acceleration towards the bow", lambda s: s.surge.min()
    ),
    Feature("check_s", "its time after the catch", lambda s: s.since_catch_s(s.surge.lowest_at())),
    Feature(
        "surge_onset_s",
        "from the catch until the surge turns positive",
        lambda s: s.since_catch_s(surge_onset(s.boat.surge_m_s2, s.drives)),
    ),
    Feature("surge_peak_m_s2", "the highest surge in the drive", lambda s: s.drive(s.surge_m_s2).max()),
    Feature(
        "surge_peak_s",
        "its time after the catch",
        lambda s: s.since_catch_s(s.drive(s.surge_m_s2).highest_at()),
    ),
    Feature("surge_drive_m_s2", "the mean surge in the drive", lambda s: s.drive(s.surge_m_s2).mean()),
    Feature(
        "surge_recovery_m_s2", "the mean surge in the recovery", lambda s: s.recovery(s.surge_m_s2).mean()
    ),
    Feature("surge_swing_m_s2", "the surge's deviation", lambda s: s.surge.deviation()),
    Feature(
        "gaining_share",
        "the part of the stroke's time with positive surge",
        lambda s: s.stroke(np.heaviside(s.surge_m_s2, 0)).mean(),
    ),
    Feature(
        "jerk_peak_m_s3",
        "the steepest rise of the surge in the drive",
        lambda s: s.drive(per_second(s.surge_m_s2)).max(),
    ),
    Feature(
        "sway_drive_m_s2",
        "the deviation of the sideways acceleration in the drive",
        lambda s: s.drive(s.boat.sway_m_s2).deviation(),
    ),
    Feature(
        "sway_recovery_m_s2",
        "its deviation in the recovery",
        lambda s: s.recovery(s.boat.sway_m_s2).deviation(),
        "transverse acceleration, recovery",
    ),
    Feature(
        "heave_drive_m_s2",
        "the deviation of the upward acceleration in the drive",
        lambda s: s.drive(s.boat.heave_m_s2).deviation(),
    ),
    Feature(
        "heave_recovery_m_s2",
        "its deviation in the recovery",
        lambda s: s.recovery(s.boat.heave_m_s2).deviation(),
    ),
    *_steadiness("roll"),
    Feature("roll_catch_deg", "the roll at the catch", lambda s: at(s.boat.roll_deg, s.drives.catch)),
    Feature("roll_finish_deg", "the roll at the finish", lambda s: at(s.boat.roll_deg, s.drives.finish)),
    Feature("list_deg", "the mean roll", lambda s: s.stroke(s.boat.roll_deg).mean()),
    *_steadiness("pitch"),
    Feature(
        "pitch_range_deg",
        "the range of pitch in the whole stroke",
        lambda s: s.stroke(s.boat.pitch_deg).range(),
    ),
    *_steadiness("yaw", "Yaw Recov Range"),
    Feature("veer_deg", "the change of yaw over the stroke", lambda s: s.change(s.boat.yaw_deg)),
)
