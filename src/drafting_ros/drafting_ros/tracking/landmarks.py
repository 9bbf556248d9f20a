"""Where head, feet, handlebars and tyre lie relative to the correlation tracker's spot.

The tracker is precise from frame to frame and drifts; the detector is noisy and does not. A
Kalman filter on the offsets between the two keeps the best of each, and its correlations let a
landmark that is hidden follow those that are seen.
"""

import math
from collections import deque
from statistics import median

import numpy as np

from drafting_ros.anatomy import BARS, FEET, GROUND, HEAD, LEVELS, row_inside, rows_px, touches_side
from drafting_ros.motion import Spot
from drafting_ros.observations import Detection
from sport_core.boxes import Box

# All in heights of the rider.
SHIFT = np.ones((4, 4))
STRETCH = np.outer(LEVELS, LEVELS)
BUILD_SIGMA = np.array([0.0, 0.045, 0.06, 0.0])
DRIFT_PER_ROOT_S = 0.012**2 * SHIFT + 0.013**2 * STRETCH + np.diag([0.02, 0.008, 0.004, 0.004]) ** 2
DRIFT_PER_GROWTH = 0.05**2 * SHIFT + 0.07**2 * STRETCH
BOX_SIGMA = {HEAD: 0.005, FEET: 0.08, BARS: 0.04, GROUND: 0.012}  # beside the pixel error
NEAR_THE_EDGE = {HEAD: 0.01, FEET: 0.05, BARS: 0.0, GROUND: 0.06}  # cut boxes stop short of the edge
OUTLIER_SIGMAS = 2.0
CONTACT_SIGMA_PX, CONTACT_SIGMA = 0.3, 0.002
CONTACT_REPEATS = 3
FLOOR_SLACK = 0.03
HEAD_ON_ASPECT = 0.55
POSTURE_REACH = 0.3  # by which the head may move alone
MISSED_TYRE = 0.22  # the most by which a bicycle's box falls short


def _ends_at_the_feet(detection: Detection) -> bool:
    box, person = detection.box, detection.person
    return person is not None and box.bottom_px - person.bottom_px < 0.07 * box.height_px


def _tyre_in_box(detection: Detection, surprise: float, variance: float) -> float:
    """The chance that the bicycle's box reaches the road.

    Head-on, the tyre is a thin line, and a detector often ends the box at the feet instead.
    """
    prior = 0.3 if _ends_at_the_feet(detection) else 0.9
    if variance > MISSED_TYRE**2 / 4:
        return prior
    if surprise >= 0:
        return 1.0
    whole = prior * math.exp(-(surprise**2) / (2 * variance)) / math.sqrt(math.tau * variance)
    return whole / (whole + (1 - prior) / MISSED_TYRE)


class Landmarks:
    def __init__(self, spot: Spot, detection: Detection) -> None:
        self.levels = LEVELS.copy()
        self._covariance = 0.3**2 * (SHIFT + STRETCH) + np.diag(BUILD_SIGMA**2)
        self.seen: set[int] = set()
        self._middle = (detection.box.x_px - spot.x_px) / spot.size_px
        self.aspect = detection.box.width_px / spot.size_px
        self.tyre_aside: float | None = None
        self._floors: deque[float] = deque(maxlen=5)
        self._contacts: deque[float] = deque(maxlen=CONTACT_REPEATS)
        self._has_head = detection.person is not None

    def drift(self, elapsed_s: float, growth: float) -> None:
        self._covariance += DRIFT_PER_ROOT_S * elapsed_s + DRIFT_PER_GROWTH * abs(growth)

    def correct(self, spot: Spot, detection: Detection, picture: Box, doubt: float) -> None:
        """`doubt` is an extra error, for a rider who is partly hidden."""
        margin_px = 2 + detection.sigma_px
        # At a side, the lowest wheel or the head may be outside.
        side_doubt = 0.12 * touches_side(detection.box, picture, margin_px)
        pixel_sigma = detection.sigma_px / spot.size_px
        for landmark, row_px in rows_px(detection).items():
            surprise = (row_px - spot.y_px) / spot.size_px - self.levels[landmark]
            # A cut box can only fall short, so one that reaches farther than expected is believed.
            farther = (landmark == HEAD and surprise < 0) or (landmark == GROUND and surprise > 0)
            noise = pixel_sigma**2 + (BOX_SIGMA[landmark] + doubt + side_doubt * (not farther)) ** 2
            inside = row_inside(row_px, picture, margin_px + NEAR_THE_EDGE[landmark] * spot.size_px)
            if farther and (side_doubt or not inside):
                self._covariance[landmark, landmark] += surprise**2
                if not inside:
                    self._absorb(landmark, surprise, self._covariance[landmark, landmark] + noise)
            if not inside:
                continue
            if landmark == HEAD and not doubt + side_doubt and abs(surprise) < POSTURE_REACH:
                unforeseen = surprise**2 - OUTLIER_SIGMAS**2 * (self._covariance[HEAD, HEAD] + noise)
                self._covariance[HEAD, HEAD] += max(unforeseen, 0)
            variance = self._covariance[landmark, landmark] + noise
            belief = 1.0
            if landmark == GROUND:
                reach = (
                    MISSED_TYRE
                    if _ends_at_the_feet(detection)
                    else FLOOR_SLACK + doubt + side_doubt + pixel_sigma
                )
                self._floors.append(float(self.levels[GROUND]) + surprise + reach)
            if landmark == GROUND and detection.box.width_px < HEAD_ON_ASPECT * spot.size_px:
                belief = _tyre_in_box(detection, surprise, variance)
                if GROUND not in self.seen:  # nothing yet to tell a short box by
                    surprise += (1 - belief) * MISSED_TYRE / 2
                    variance, belief = variance + (1 - belief) * (MISSED_TYRE / 2) ** 2, 1.0
            self._absorb(landmark, surprise, variance, belief)
            self.seen.add(landmark)
        width_doubt = doubt + side_doubt * (detection.box.width_px < self.aspect * spot.size_px)
        trust = 1 / (1.3 + (math.hypot(pixel_sigma, width_doubt) / 0.04) ** 2)
        self._middle += trust * ((detection.box.x_px - spot.x_px) / spot.size_px - self._middle)
        self.aspect += trust * (detection.box.width_px / spot.size_px - self.aspect)

    def _absorb(self, landmark: int, surprise: float, variance: float, belief: float = 1.0) -> None:
        variance *= max(1.0, abs(surprise) / math.sqrt(variance) / OUTLIER_SIGMAS)
        gain = self._covariance[landmark] / variance
        self.levels += belief * gain * surprise
        self._covariance -= belief * np.outer(gain, gain) * variance

    def touch_ground(self, spot: Spot, contact_px: tuple[float, float] | None) -> None:
        """Take in a search for the tyre's contact. One far from the expected must be found repeatedly."""
        level = (contact_px[1] - spot.y_px) / spot.size_px if contact_px else math.inf
        # Below where the detector puts the road, a dark line is a shadow, and would read as too near.
        if contact_px is None or not self._floors or level > median(self._floors):
            self._contacts.clear()
            return
        self._contacts.append(level)
        surprise = level - float(self.levels[GROUND])
        noise = (CONTACT_SIGMA_PX / spot.size_px) ** 2 + CONTACT_SIGMA**2
        if surprise**2 > OUTLIER_SIGMAS**2 * (self._covariance[GROUND, GROUND] + noise):
            repeated = len(self._contacts) == CONTACT_REPEATS and np.ptp(self._contacts) < 0.03
            if not (repeated and -MISSED_TYRE / 3 < surprise < MISSED_TYRE):
                return
            self._covariance[GROUND, GROUND] += surprise**2
        self._absorb(GROUND, surprise, self._covariance[GROUND, GROUND] + noise)
        self.seen.add(GROUND)
        self.tyre_aside = (contact_px[0] - spot.x_px) / spot.size_px

    def whole(self, spot: Spot) -> Spot:
        """The middle and height of the whole cyclist."""
        head, ground = float(self.levels[HEAD]), float(self.levels[GROUND])
        return Spot(
            spot.x_px + self._middle * spot.size_px,
            spot.y_px + (head + ground) / 2 * spot.size_px,
            max(ground - head, 0.2) * spot.size_px,
        )

    def rebase(self, old: Spot, new: Spot) -> None:
        """Keep the landmarks where they are in the picture while the tracker's spot changes."""
        ratio, shift = old.size_px / new.size_px, (old.y_px - new.y_px) / new.size_px
        self.levels = self.levels * ratio + shift
        self._middle = self._middle * ratio + (old.x_px - new.x_px) / new.size_px
        self.aspect *= ratio
        self.tyre_aside = None
        self._contacts.clear()
        self._floors = deque((floor * ratio + shift for floor in self._floors), self._floors.maxlen)
        self._covariance *= ratio**2

    def row_px(self, spot: Spot, landmark: int) -> float:
        return spot.y_px + float(self.levels[landmark]) * spot.size_px

    def box(self, spot: Spot) -> Box:
        x_px, half_px = spot.x_px + self._middle * spot.size_px, self.aspect * spot.size_px / 2
        top_px = self.row_px(spot, HEAD if self._has_head else BARS)
        return Box(x_px - half_px, top_px, x_px + half_px, self.row_px(spot, GROUND))

    def sigma_px(self, spot: Spot, landmark: int) -> float:
        return math.sqrt(max(self._covariance[landmark, landmark], 0)) * spot.size_px
