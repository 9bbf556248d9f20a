"""From traces to a row for each stroke and seat: the stages in order."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rowing_ros.features.boat import BOAT_FEATURES, BoatStrokes
from rowing_ros.features.definition import measure
from rowing_ros.features.oar import OAR_FEATURES, OarStrokes
from rowing_ros.mounting import boat_signals
from rowing_ros.phases import TURN_DEG, course_turns, phases
from rowing_ros.progress import GROUND, WATER, Progress, progress_of
from rowing_ros.recording import BOTH, NO_SEAT, PORT, STARBOARD, Floats, Ints, Oar, Recording, Rig
from rowing_ros.settings import RigSettings
from rowing_ros.signals import STEP_S, BoatSignals, Grid, OarSignals, samples
from rowing_ros.strokes import LONGEST_CYCLE_S, boat_drives, crew_drives, oar_drives
from rowing_ros.windows import at

OAR_MEANS = [feature.name for feature in OAR_FEATURES if not feature.summed]
OAR_SUMS = [feature.name for feature in OAR_FEATURES if feature.summed]
TIMES = ["time_s", "entry_s", "exit_s"]
CURVE_POINTS = 101


def rig_of(recording: Recording, settings: RigSettings) -> Rig:
    """The settings win over the file, and the file over what is usual."""
    sculling = len({oar.seat for oar in recording.oars}) < len(recording.oars)
    rig = recording.rig or Rig.usual(sculling)
    if settings.rigging != "auto" and rig.sculling != (settings.rigging == "scull"):
        rig = Rig.usual(not rig.sculling)
    return Rig(
        rig.sculling,
        settings.oar_length_m or rig.length_m,
        settings.inboard_m or rig.inboard_m,
        settings.catch_force_n or rig.catch_force_n,
        settings.finish_force_n or rig.finish_force_n,
    )


def oar_signals(oar: Oar, grid: Grid) -> OarSignals:
    force_n = grid.take(oar.time_s, oar.force_n)
    if not np.nan_to_num(force_n).any():  # a dead cell writes zeros
        force_n = grid.unknown()
    return OarSignals(oar.seat, oar.side, grid.take(oar.time_s, oar.angle_deg), force_n)


@dataclass(frozen=True)
class Measured:
    by_seat: pd.DataFrame
    by_oar: pd.DataFrame


class Traces:
    def __init__(self, recording: Recording, rig: Rig, from_boat: bool = False) -> None:
        clocks = [oar.time_s for oar in recording.oars]
        if recording.motion and (from_boat or not clocks):
            clocks = [recording.motion.time_s]
        self._recording, self.rig, self.grid = recording, rig, Grid.over(*clocks)
        # A gate that is not fitted writes nothing, or always the same.
        fitted = [oar for oar in recording.oars if (np.diff(oar.angle_deg) > 0).any()]
        self.oars = [] if from_boat else [oar_signals(oar, self.grid) for oar in fitted]
        self._all_have_force = all(np.isfinite(oar.force_n).any() for oar in self.oars)
        self.oar_drives = [oar_drives(oar) for oar in self.oars]
        self.drives, self._numbers = (
            crew_drives(self.oar_drives) if self.oars else (boat_drives(self.boat.surge_m_s2), [])
        )

    @cached_property
    def boat(self) -> BoatSignals:
        return boat_signals(
            self._recording.motion, self.grid, self.drives.catch.tolist() if self.oars else ()
        )

    @cached_property
    def progress(self) -> Progress:
        return progress_of(self._recording.tracks, self.boat.surge_m_s2, self.grid)

    def time_s(self, places: Floats | Ints) -> Floats:
        return self.grid.start_s + places * STEP_S

    def measure(self) -> Measured:
        boat = self._boat_rows()
        if not self.oars:
            return Measured(
                boat.assign(seat=NO_SEAT, time_s=self.time_s(self.drives.catch)),
                pd.DataFrame(columns=["stroke", "seat", "side"]),
            )
        by_oar = pd.concat(map(self._oar_rows, range(len(self.oars)))).sort_values(
            ["stroke", "seat"], kind="stable"
        )
        return Measured(self._seat_rows(by_oar).merge(boat, on="stroke"), by_oar)

    def _oar_rows(self, index: int) -> pd.DataFrame:
        oar, drives = self.oars[index], self.oar_drives[index]
        sat_out = np.diff(self._numbers[index], prepend=-1) > 1
        drives = replace(drives, unbroken=drives.unbroken & ~sat_out)
        place = {"stroke": self._numbers[index] + 1, "seat": oar.seat, "side": oar.side}
        strokes = OarStrokes(oar, drives, self.rig, self.boat.surge_m_s2)
        # The gate wobbles where the handle turns, so the blade's entry and exit time a crew better.
        events = (strokes.entry, strokes.exit) if self._all_have_force else (drives.catch, drives.finish)
        times = dict(zip(TIMES, map(self.time_s, (drives.catch, *events)), strict=True))
        return pd.DataFrame(place | times | measure(OAR_FEATURES, strokes))

    def _seat_rows(self, by_oar: pd.DataFrame) -> pd.DataFrame:
        seats = by_oar
        if self.rig.sculling:
            groups = by_oar.groupby(["stroke", "seat"])
            # An oar that is not measured is taken to pull as its fellow does.
            fitted = by_oar["seat"].map(pd.Series([oar.seat for oar in self.oars]).value_counts())
            sums = by_oar[OAR_SUMS].mul(2 / fitted, axis=0).groupby([by_oar["stroke"], by_oar["seat"]])
            totals = sums.sum().where(sums.count().eq(groups.size(), axis=0))
            seats = groups[[*TIMES, *OAR_MEANS]].mean().join(totals).reset_index().assign(side=BOTH)
        stroke_seat = seats[seats["seat"] == max(oar.seat for oar in self.oars)].set_index("stroke")
        return seats.assign(
            catch_lag_s=seats["entry_s"] - seats["stroke"].map(stroke_seat["entry_s"]),
            finish_lag_s=seats["exit_s"] - seats["stroke"].map(stroke_seat["exit_s"]),
            slip_rule=self.rig.slip_rule,
        ).drop(columns=TIMES[1:])

    def _boat_rows(self) -> pd.DataFrame:
        drives, progress = self.drives, self.progress
        features = measure(BOAT_FEATURES, BoatStrokes(self.boat, progress, drives))
        turning = (np.abs(features["veer_deg"]) > TURN_DEG) | course_turns(progress.place_m[drives.catch])
        began_at_rest = bool(len(drives)) and (
            drives.catch[0] > samples(LONGEST_CYCLE_S) or progress.speed_m_s[drives.catch[0]] < 0.5
        )
        source = np.where(progress.through_water[drives.catch], WATER, GROUND)
        return pd.DataFrame(
            {
                "stroke": np.arange(1, len(drives) + 1),
                "distance_m": progress.distance_m[drives.catch],
                "speed_source": np.where(np.isfinite(features["speed_m_s"]), source, ""),
            }
            | phases(drives.after_rest, turning | self._one_sided(), began_at_rest)
            | features
        )

    def _one_sided(self) -> np.ndarray:
        """Strokes that only one side rowed, although both are measured."""
        rowed = {side: np.zeros(len(self.drives), bool) for side in (PORT, STARBOARD, "")}
        held = {side: flags.copy() for side, flags in rowed.items()}
        edges = self.drives.catch - samples(0.3), self.drives.finish + samples(0.3)
        for oar, numbers in zip(self.oars, self._numbers, strict=True):
            rowed[oar.side][numbers] = True
            held[oar.side] |= np.isfinite(at(oar.angle_deg, edges[0]) + at(oar.angle_deg, edges[1]))
        return np.asarray((rowed[PORT] != rowed[STARBOARD]) & held[PORT] & held[STARBOARD])

    def mean_curves(self, strokes: np.ndarray) -> dict[str, Floats]:
        """Over the chosen strokes: from a quarter of a cycle before the crew's catch, for one cycle."""
        chosen = strokes[np.isfinite(self.drives.cycle_s[strokes])]
        if not len(chosen):
            return {}
        shares = np.linspace(-0.25, 0.75, CURVE_POINTS)
        places = self.drives.catch[chosen, None] + shares * self.drives.cycle_s[chosen, None] / STEP_S
        series = {"surge_m_s2": self.boat.surge_m_s2}
        for oar in self.oars:
            series |= {
                f"angle_deg {oar.seat} {oar.side}": oar.angle_deg,
                f"force_n {oar.seat} {oar.side}": oar.force_n,
            }
        means = {name: pd.DataFrame(at(values, places)).mean().to_numpy() for name, values in series.items()}
        return {"share": shares} | {name: mean for name, mean in means.items() if np.isfinite(mean).any()}
