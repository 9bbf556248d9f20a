"""Tells the pedal's markers from all other spots: they keep their distance and go round together."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np

from pedal_ros.ellipse import Ellipse
from pedal_ros.tracks import NOWHERE, TURN, Mask, Points
from pedal_ros.vision.spots import Spots, find_spots
from sport_core.camera import Floats, Indices
from sport_core.clock import to_ns
from sport_core.pictures import Frame

LOOK_EVERY_NS = to_ns(0.06)
FEWEST_LOOKS, MOST_LOOKS, DECIDE_EVERY = 16, 40, 4
MOVERS, SEEDS = 10, 5
STILL_WITHIN_PX, STILL_SHARE = 4, 0.7
SMALLEST_RADIUS_PX = 10
WORST_MISS, ON_PATH_SHARE = 0.06, 0.6
MARKER_LEVEL = 120
_YUV_NOISE = np.array([[1, 1.77, 0], [1, -0.34, -0.71], [1, 0, 1.4]]) * (3, 10, 10)
COLOUR_NOISE = _YUV_NOISE @ _YUV_NOISE.T
"""In BGR. Video keeps colour at half the resolution of brightness, and far more coarsely."""
BACKGROUND_WEIGHT = 20.0  # noise averages out over a ride; what the background does to a centre does not
MOST_FRAME_MARKERS = 4


@dataclass(frozen=True)
class Target:
    """What to look for, and where, in the picture's pixels."""

    orbit: Ellipse
    pair: complex
    """From the first marker to the second, usually."""
    length_px: float
    weights: tuple[Floats, ...]
    """Take (B, G, R, 1) to `MARKER_LEVEL` on a marker and 0 on its background; one for each colour."""
    frame_markers: tuple[complex, ...]


class Search:
    def __init__(self) -> None:
        self._looks: deque[Spots] = deque(maxlen=MOST_LOOKS)
        self._count, self._due_ns = 0, 0

    def add(self, frame: Frame) -> Target | None:
        if self._count and frame.stamp_ns < self._due_ns:
            return None
        self._count, self._due_ns = self._count + 1, frame.stamp_ns + LOOK_EVERY_NS
        self._looks.append(find_spots(frame.picture))
        if self._count < FEWEST_LOOKS or self._count % DECIDE_EVERY:
            return None
        return _target(list(self._looks), frame.picture.size[0] / self._looks[0].small.shape[1])


def _target(looks: list[Spots], scale: float) -> Target | None:
    still = _still(looks)
    places = np.full((len(looks), MOVERS), NOWHERE)
    traits = np.zeros((len(looks), MOVERS, 5))  # B, G, R, contrast, length
    for row, (look, stays) in enumerate(zip(looks, still, strict=True)):
        movers = np.flatnonzero(~stays)[:MOVERS]
        places[row, : len(movers)] = look.places[movers]
        traits[row, : len(movers)] = np.column_stack([look.colours, look.contrasts, look.lengths_px])[movers]
    rows, best = np.arange(len(looks))[:, None], None
    for seed_row in (-1, -6):
        for seed in combinations(np.flatnonzero(np.isfinite(places[seed_row, :SEEDS])).tolist(), 2):
            chosen = _most_alike(places, traits[..., :3], seed_row, list(seed))
            pairs, theirs = places[rows, chosen], traits[rows, chosen]
            if found := _orbit(pairs):
                usual = np.median(theirs[found[1]], axis=0)
                merit = found[1].mean() * usual[:, 3].min() * (2 if _alike(*usual[:, :3]) else 1)
                if best is None or merit > best[0]:
                    best = merit, found[0], found[1], pairs, usual
    if best is None:
        return None
    _, orbit, on_path, pairs, usual = best
    length_px, across = float(usual[:, 4].max()), pairs[on_path, 1] - pairs[on_path, 0]
    backgrounds = [_around(looks[row], pairs[row], length_px) for row in np.flatnonzero(on_path)]
    colours = [usual[:, :3].mean(axis=0)] if _alike(*usual[:, :3]) else list(usual[:, :3])
    weights = tuple(_telling_weights(colour, np.vstack(backgrounds)) for colour in colours)
    direction = across.mean() if len(colours) > 1 else np.sqrt((across**2).mean())
    last, near = looks[-1], np.abs(looks[-1].places - orbit.centre) < 5 * orbit.radius
    kin = [
        still[-1][n] and near[n] and any(_alike(c, own) for c in colours)
        for n, own in enumerate(last.colours)
    ]

    def enlarged(place: complex) -> complex:
        return complex((place + 0.5 + 0.5j) * scale - 0.5 - 0.5j)

    return Target(
        replace(orbit, centre=enlarged(orbit.centre), radius=orbit.radius * scale),
        complex(direction / abs(direction) * np.median(np.abs(across)) * scale),
        length_px * scale,
        weights,
        tuple(enlarged(place) for place in last.places[np.array(kin, bool)][:MOST_FRAME_MARKERS]),
    )


def _still(looks: list[Spots]) -> list[Mask]:
    """For each look, which of its spots are in the same place in most of the others."""
    cells = [(look.places.imag.astype(int), look.places.real.astype(int)) for look in looks]
    counts = np.zeros(looks[0].small.shape[:2], np.float32)
    for cell in cells:
        counts[cell] += 1
    nearby = cv2.boxFilter(counts, -1, (2 * STILL_WITHIN_PX + 1,) * 2, normalize=False)
    return [nearby[cell] >= STILL_SHARE * len(looks) for cell in cells]


def _most_alike(places: Points, colours: Floats, row: int, seed: list[int]) -> Indices:
    """In each look, the two spots that most resemble the seed in colour and in distance apart."""
    first, second = (np.linalg.norm(colours - colours[row, n], axis=-1) / 255 for n in seed)
    apart = np.abs(places[:, :, None] - places[:, None]) / abs(np.diff(places[row, seed])[0])
    costs = np.nan_to_num(first[:, :, None] + second[:, None] + 2 * np.abs(apart - 1), nan=np.inf)
    return np.column_stack(np.divmod(costs.reshape(len(places), -1).argmin(axis=1), MOVERS))


def _orbit(pairs: Points) -> tuple[Ellipse, Mask] | None:
    """The ellipse of the pairs' midpoints and who is on it, if they go all round it in one direction."""
    middle, apart = pairs.mean(axis=1), np.abs(pairs[:, 1] - pairs[:, 0])
    with np.errstate(invalid="ignore"):
        rigid = np.abs(apart / np.nanmedian(apart) - 1) < 0.2 if np.nanmedian(apart) > 0 else apart < 0
    orbit = Ellipse.through_most(middle[rigid])
    if not orbit or orbit.radius < SMALLEST_RADIUS_PX or abs(orbit.stretch) > 0.35:
        return None
    on_path = rigid & (np.abs(orbit.misses(np.nan_to_num(middle))) < WORST_MISS)
    if on_path.mean() < ON_PATH_SHARE or np.median(apart[on_path]) > 1.5 * orbit.radius:
        return None
    steps_rad = np.diff(np.unwrap(np.angle(orbit.to_circle(middle[on_path]))))
    goes_round = abs(steps_rad.sum()) > max(TURN, 0.6 * np.abs(steps_rad).sum())
    return (orbit, on_path) if goes_round else None


def _alike(first: Floats, second: Floats) -> bool:
    return bool(first @ second > 0.95 * np.linalg.norm(first) * np.linalg.norm(second))


def _around(look: Spots, pair: Points, length_px: float) -> Floats:
    """The colours near the markers, but not on them."""
    reach_px = int(abs(pair[1] - pair[0]) / 2 + length_px + 4)
    x, y = int(pair.mean().real), int(pair.mean().imag)
    rows, columns = np.mgrid[max(y - reach_px, 0) : y + reach_px : 2, max(x - reach_px, 0) : x + reach_px : 2]
    clear = np.abs((columns + 1j * rows)[..., None] - pair).min(axis=-1) > length_px / 2 + 2
    clear &= (rows < look.small.shape[0]) & (columns < look.small.shape[1])
    return np.asarray(look.small[rows[clear], columns[clear]], np.float64)


def _telling_weights(colour: Floats, background: Floats) -> Floats:
    """Fisher's discriminant: blind to the ways in which the background varies, so that it pulls no centre."""
    lead = colour - background.mean(axis=0)
    weights = np.linalg.solve(BACKGROUND_WEIGHT * np.cov(background.T) + COLOUR_NOISE, lead)
    weights *= MARKER_LEVEL / max(float(weights @ lead), 1e-9)
    return np.append(weights, -weights @ background.mean(axis=0))[None]
