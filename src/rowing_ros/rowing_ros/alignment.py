"""The offset and drift between a boat sensor's clock and the oarlocks'.

No two strokes last quite as long, so the run of their lengths says which stroke is which. Within the
stroke, the boat's surge is then fitted to what the oars and the sliding crew must have made it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rowing_ros.recording import Floats, Ints
from rowing_ros.signals import STEP_S, Grid, OarSignals, per_second, samples, smoothed
from rowing_ros.strokes import Drives, boat_drives, crew_drives, oar_drives
from rowing_ros.windows import at

PROBES, PROBE_STROKES, FEWEST_STROKES = 12, 24, 16
FINEST_S, WORST_MISFIT_S = 0.0003, 0.06
SAME_STROKE_S = 0.35
MOST_DRIFT = 0.005
SURE_SIGMA = 2.5
BLOCK_STROKES, MOST_BLOCKS = 12, 60
SMOOTHING_S = 0.05


class AlignmentError(Exception):
    """The strokes do not settle which is which."""


@dataclass(frozen=True)
class Alignment:
    """The oars' time = `clock_rate` * the boat sensor's + `offset_s`."""

    offset_s: float
    clock_rate: float
    strokes: int
    contrast_sigma: float
    """By how many standard errors this pairing of strokes beats its neighbours."""

    def oar_time_s(self, boat_time_s: Floats) -> Floats:
        return self.clock_rate * boat_time_s + self.offset_s


def align(oars: Sequence[OarSignals], oar_grid: Grid, surge_m_s2: Floats, boat_grid: Grid) -> Alignment:
    crew, boat = crew_drives([oar_drives(oar) for oar in oars])[0], boat_drives(surge_m_s2)
    if min(len(crew), len(boat)) < FEWEST_STROKES:
        raise AlignmentError(f"they need {FEWEST_STROKES} strokes in common")
    in_crew, in_boat, contrast = _pair_strokes(crew.beat * STEP_S, boat.beat * STEP_S)
    rate, shift = _fit_surge(oars, crew[in_crew], surge_m_s2, boat[in_boat])
    offset_s = oar_grid.start_s + shift * STEP_S - rate * boat_grid.start_s
    return Alignment(offset_s, rate, len(in_crew), contrast)


def _pair_strokes(oar_s: Floats, boat_s: Floats) -> tuple[Ints, Ints, float]:
    oar_cycles_s, boat_cycles_s = np.diff(oar_s), np.diff(boat_s)
    size = min(PROBE_STROKES, 2 * min(len(oar_cycles_s), len(boat_cycles_s)) // 3)
    pairings: list[tuple[float, Ints, Ints]] = []
    for probe in np.unique(np.linspace(0, len(oar_cycles_s) - size, PROBES).astype(int)):
        misfits_s = _misfit_s(sliding_window_view(boat_cycles_s, size) - oar_cycles_s[probe : probe + size])
        for place in np.argsort(misfits_s)[:3]:
            anchor = probe + size // 2, place + size // 2
            if not any(((mine == anchor[0]) & (theirs == anchor[1])).any() for _, mine, theirs in pairings):
                mine, theirs = _grow(oar_s, boat_s, *anchor)
                pairings.append((_contrast(oar_s, boat_s, mine, theirs), mine, theirs))
    best, mine, theirs = max(pairings, key=lambda pairing: pairing[0])
    pairs = set(zip(mine, theirs, strict=True))
    rivals = [score for score, *other in pairings if pairs.isdisjoint(zip(*other, strict=True))]
    if best < SURE_SIGMA or best < max(rivals, default=0) + 1:
        raise AlignmentError("no pairing of their strokes stands out from the others")
    return mine, theirs, best


def _misfit_s(errors_s: Floats) -> Floats:
    squares = np.minimum(np.abs(errors_s), WORST_MISFIT_S) ** 2
    return np.asarray(np.sqrt(squares.mean(axis=-1)) + FINEST_S)


def _contrast(oar_s: Floats, boat_s: Floats, mine: Ints, theirs: Ints) -> float:
    """In standard errors, how much steadier the clocks' difference is than one or two strokes off."""
    from scipy.signal import lfilter  # half a second to import, and few outings need it

    inside = (theirs >= 2) & (theirs < len(boat_s) - 2)
    if inside.sum() < FEWEST_STROKES - 4 or inside.sum() < 0.6 * min(np.ptp(mine), np.ptp(theirs)):
        return -np.inf
    if abs(np.polyfit(oar_s[mine], oar_s[mine] - boat_s[theirs], 1)[0]) > MOST_DRIFT:
        return -np.inf

    def unsteadiness_s(shift: int) -> float:
        apart_s = oar_s[mine[inside]] - boat_s[theirs[inside] + shift]
        steps_s = np.diff(apart_s).clip(-2 * WORST_MISFIT_S, 2 * WORST_MISFIT_S)
        # What a running mean fails to foresee, at the memory that suits this pairing best.
        surprises_s = (lfilter([1], [1, -memory], steps_s - steps_s.mean()) for memory in (0, 0.4, 0.7))
        return float(min(map(_misfit_s, surprises_s)))

    return float(np.log(min(map(unsteadiness_s, (-2, -1, 1, 2))) / unsteadiness_s(0)) * np.sqrt(inside.sum()))


def _grow(oar_s: Floats, boat_s: Floats, mine: int, theirs: int) -> tuple[Ints, Ints]:
    """From one pair outwards, so that the drift is known before it amounts to a stroke."""
    since_s, offset_s, drift, reach_s = oar_s - oar_s[mine], boat_s[theirs], 0.0, 30.0
    while True:
        expected_s = offset_s + (1 + drift) * since_s
        nearest = np.searchsorted((boat_s[1:] + boat_s[:-1]) / 2, expected_s)
        paired = np.flatnonzero(
            (np.abs(boat_s[nearest] - expected_s) < SAME_STROKE_S) & (abs(since_s) < reach_s)
        )
        if len(paired) < 3 or reach_s > 2 * np.abs(since_s).max():
            return paired, nearest[paired]
        drift, offset_s = np.polyfit(since_s[paired], boat_s[nearest[paired]] - since_s[paired], 1)
        drift, reach_s = np.clip(drift, -MOST_DRIFT, MOST_DRIFT), 2 * reach_s


def _causes_of_surge(oars: Sequence[OarSignals], span: slice) -> Floats:
    """By Newton: the blades' push, less the acceleration of the crew, whose place is a cubic of the angle."""
    angles = [np.radians(oar.angle_deg[span]) for oar in oars]
    rowing = [index for index, angle in enumerate(angles) if np.ptp(angle) > 0.35]
    if not rowing:
        return np.zeros((0, 0))
    angle = smoothed(np.mean([angles[index] for index in rowing], axis=0), SMOOTHING_S)
    force = smoothed(np.nansum([oar.force_n[span] for oar in oars], axis=0), SMOOTHING_S)
    way = (angle - angle.min()) / np.ptp(angle)
    return np.column_stack([force, *(per_second(per_second(way**n)) for n in (1, 2, 3)), np.ones_like(way)])


def _fit_surge(
    oars: Sequence[OarSignals], crew: Drives, surge_m_s2: Floats, boat: Drives
) -> tuple[float, float]:
    """The rate and the shift that turn the boat's indices into the oars'."""
    from scipy.stats import theilslopes

    surge_m_s2, lags = smoothed(surge_m_s2, SMOOTHING_S), np.arange(-samples(0.2), samples(0.2), 0.1)
    rough_rate = 1 + np.polyfit(crew.catch, boat.catch - crew.catch, 1)[0]
    pieces = np.split(np.arange(len(crew)), np.flatnonzero(~crew.follows)[1:])
    blocks = [b for piece in pieces for b in np.array_split(piece, max(len(piece) // BLOCK_STROKES, 1))]
    points = []
    for block in blocks[:: -(-len(blocks) // MOST_BLOCKS)]:
        places = np.arange(crew.finish[block[0]], crew.finish[block[-1]])
        if len(block) < 4 or not len(causes := _causes_of_surge(oars, slice(places[0], places[-1] + 1))):
            continue
        roughly = rough_rate * places + np.median(boat.catch[block] - rough_rate * crew.catch[block])
        shifted = at(surge_m_s2, roughly + lags[:, None])
        if (known := np.isfinite(shifted).all(axis=0)).sum() < samples(4):
            continue
        shifted = shifted[:, known] - shifted[:, known].mean(axis=1, keepdims=True)
        explained = ((shifted @ np.linalg.qr(causes[known])[0]) ** 2).sum(axis=1) / (shifted**2).sum(axis=1)
        points.append((roughly.mean() + lags[explained.argmax()], places.mean()))
    if not points:
        raise AlignmentError("they share no unbroken run of strokes")
    in_boat, in_oars = np.transpose(points)
    # Over a few blocks, the strokes' beats show the drift better than the blocks' own scatter allows.
    across = (in_boat, in_oars) if len(points) > 5 else (boat.beat, crew.beat)
    rate = theilslopes(across[1], across[0])[0]
    return float(rate), float(np.median(in_oars - rate * in_boat))
