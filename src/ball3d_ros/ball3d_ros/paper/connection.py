"""Points to a trajectory: cut at collisions, smoothed, then connected and merged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.signal import savgol_filter

from ball3d_ros.arrays import norm
from ball3d_ros.least_squares import spline_through
from ball3d_ros.paper.extraction import constant_acceleration
from ball3d_ros.paper.image_tracks import angles_rad
from ball3d_ros.spline import Spans, Spline
from sport_core.camera import Floats

COLLISION_RAD, MEETING_M, MERGING_RAD, LONGEST_INTERVAL_S = 0.209, 0.015, 0.785, 1.0
SMOOTHING_POINTS, FEWEST_POINTS, PIECES_AHEAD = 7, 4, 3


@dataclass(frozen=True)
class _Piece:
    times_s: Floats
    points_m: Floats

    @cached_property
    def curve(self) -> CubicSpline:
        even_s = np.linspace(self.times_s[0], self.times_s[-1], len(self.times_s))
        even_m = CubicSpline(self.times_s, self.points_m)(even_s)
        return CubicSpline(even_s, savgol_filter(even_m, min(SMOOTHING_POINTS, len(even_s)), 2, axis=0))


def connect(times_s: Floats, points_m: Floats, max_gap_s: float, step_s: float) -> Spline | None:
    pieces = _pieces(times_s, points_m, max_gap_s)
    if not pieces:
        return None
    meetings, eliminated = _longest_pairs(pieces)
    kept: list[_Piece] = []
    ends_s: list[float | None] = []
    merging = False
    for number, piece in enumerate(pieces):
        if number in eliminated:
            continue
        if merging:
            last, _ = kept.pop(), ends_s.pop()
            piece = _Piece(np.append(last.times_s, piece.times_s), np.vstack([last.points_m, piece.points_m]))
        meeting_s, merging = meetings.get(number, (None, False))
        kept.append(piece)
        ends_s.append(meeting_s)
    arcs = _spans(kept, ends_s, max_gap_s)

    def curve(at_s: Floats) -> Floats:
        parts = np.split(at_s, np.searchsorted(arcs.nearest(at_s), np.arange(1, len(kept))))
        return np.concatenate([piece.curve(part) for piece, part in zip(kept, parts, strict=True)])

    return spline_through(arcs, step_s, curve)


def _pieces(times_s: Floats, points_m: Floats, max_gap_s: float) -> list[_Piece]:
    if len(times_s) < FEWEST_POINTS:
        return []
    threes = np.arange(3)[:, None] + np.arange(len(times_s) - 2)
    velocities = constant_acceleration(times_s[threes], points_m[threes])[0]
    collided = angles_rad(velocities[:-1], velocities[1:]) > COLLISION_RAD
    collided |= (velocities[:-1, 2] < 0) & (velocities[1:, 2] > 0)
    # A velocity looks two points ahead, so the first that turns stands two before the last sound point.
    cuts = np.union1d(np.flatnonzero(collided) + 3, np.flatnonzero(np.diff(times_s) > max_gap_s) + 1)
    parts = np.split(np.arange(len(times_s)), cuts)
    return [_Piece(times_s[part], points_m[part]) for part in parts if len(part) >= FEWEST_POINTS]


def _longest_pairs(pieces: list[_Piece]) -> tuple[dict[int, tuple[float, bool]], set[int]]:
    """For a piece, when it meets the next that is left and whether they merge; and the pieces in the way."""
    pairs = []
    for number, former in enumerate(pieces):
        for later, latter in enumerate(pieces[number + 1 : number + 1 + PIECES_AHEAD], number + 1):
            if latter.times_s[0] - former.times_s[-1] <= LONGEST_INTERVAL_S:
                between_s = np.linspace(former.times_s[-2], latter.times_s[1], 400)
                apart_m = norm(former.curve(between_s) - latter.curve(between_s))
                if apart_m.min() <= MEETING_M:
                    meeting_s = float(between_s[apart_m.argmin()])
                    merges = bool(
                        angles_rad(former.curve(meeting_s, 1), latter.curve(meeting_s, 1)) <= MERGING_RAD
                    )
                    pairs.append(
                        (np.ptp(former.times_s) + np.ptp(latter.times_s), number, later, meeting_s, merges)
                    )
    meetings: dict[int, tuple[float, bool]] = {}
    spanned: set[int] = set()
    eliminated: set[int] = set()
    for _, number, later, meeting_s, merges in sorted(pairs, reverse=True):
        if spanned.isdisjoint(range(number, later)):
            meetings[number] = meeting_s, merges
            spanned.update(range(number, later))
            eliminated.update(range(number + 1, later))
    return meetings, eliminated


def _spans(pieces: list[_Piece], meetings_s: list[float | None], max_gap_s: float) -> Spans:
    """Pieces that do not meet share the gap between them, unless it is too long to be within a rally."""
    starts_s, ends_s = np.array([piece.times_s[[0, -1]] for piece in pieces]).T.copy()
    for number, meeting_s in enumerate(meetings_s[:-1]):
        if meeting_s is None and starts_s[number + 1] - ends_s[number] < max_gap_s:
            meeting_s = (ends_s[number] + starts_s[number + 1]) / 2
        if meeting_s is not None:
            ends_s[number] = starts_s[number + 1] = meeting_s
    return Spans(starts_s, ends_s, np.array([meeting_s is not None for meeting_s in meetings_s]))
