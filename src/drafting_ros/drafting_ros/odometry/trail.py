"""The line that the leader's tyres rode, kept in the camera's present axes.

A follower stands on that line or beside it, so it gives their horizon over a crest and the zone
round a bend, however the mount is turned or has slipped.
"""

import numpy as np

from drafting_ros.observations import Waypoint
from sport_core.camera import Floats

LONGEST_M = 32.0
MOST_POINTS = 150
WAYPOINTS_AT_M = np.arange(0, LONGEST_M, 3.0)


class Trail:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._points_m, self._along_m, self._variances = np.empty((0, 3)), np.empty(0), np.empty((0, 2))

    def extend(self, turn: Floats, step_m: Floats, tyre_m: Floats, step_deg: float, turn_deg: float) -> None:
        """The camera has turned by a matrix and left its place `step_m` behind; each with its error."""
        if not len(self._points_m):
            self._points_m, self._along_m, self._variances = tyre_m[None], np.zeros(1), np.zeros((1, 2))
        length_m = float(np.linalg.norm(step_m))
        along_m = self._along_m + length_m
        # A step's error moves every older point; a turn's error swings them about the camera.
        variances = self._variances + np.column_stack(
            [np.full(len(along_m), (step_deg * length_m) ** 2), (turn_deg * self._along_m) ** 2]
        )
        kept = min(int(np.searchsorted(along_m, LONGEST_M)) + 1, MOST_POINTS)
        self._points_m = np.vstack([tyre_m, (self._points_m @ turn.T + step_m)[:kept]])
        self._along_m = np.append(0, along_m[:kept])
        self._variances = np.vstack([(0, 0), variances[:kept]])

    def waypoints(self, axes: Floats) -> tuple[Waypoint, ...]:
        if not len(self._along_m):
            return ()
        at_m = np.append(WAYPOINTS_AT_M[self._along_m[-1] - 1 > WAYPOINTS_AT_M], self._along_m[-1])
        columns = [*(axes @ self._points_m.T), np.sqrt(self._variances.sum(axis=1))]
        back_m, right_m, up_m, spread = (np.interp(at_m, self._along_m, column) for column in columns)
        rows = np.column_stack([back_m, right_m, up_m, spread / np.maximum(at_m, 1)])
        onward = np.append(True, np.minimum.accumulate(np.diff(back_m) / np.diff(at_m)) > 0.4)
        return tuple(Waypoint(*row) for row in rows[onward].tolist()) if onward.sum() > 1 else ()
