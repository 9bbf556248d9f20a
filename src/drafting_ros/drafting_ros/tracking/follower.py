"""One rider's track: where they are, what they look like, and what they have proved to be."""

import math
from collections.abc import Sequence

import numpy as np

from drafting_ros.anatomy import BARS, EDGE_PX, FEET, GROUND, HEAD, row_inside, touches_side, whole_spot
from drafting_ros.motion import LONG_STEP_S, Motion, Spot
from drafting_ros.observations import CYCLIST, PERSON, UNCONFIRMED, Detection, Track
from drafting_ros.tracking.dsst import Dsst
from drafting_ros.tracking.landmarks import NEAR_THE_EDGE, Landmarks
from drafting_ros.tracking.tyre import tyre_contact, wheel_diameter_px
from sport_core.boxes import Box
from sport_core.camera import Camera, Floats
from sport_core.clock import to_ns, to_s
from sport_core.pictures import Frame, Picture

LEAST_MATCH = 0.22
LEAST_MATCH_AFTER_LOSS = 0.33
LEAST_MATCH_IF_HIDDEN = 0.55
HIDDEN_SHARE = 0.7
CROWDED_SHARE = 0.12
REFINE_INTERVAL_NS, WHEEL_INTERVAL_NS = to_ns(0.125), to_ns(0.49)
WHEEL_SHARE, SMALLEST_WHEEL_PX = 0.42, 50
OBLIQUE_ASPECT, SIDE_ON_ASPECT = 0.36, 0.85
TRUSTED_WITHOUT_DETECTION_S = 4.0
TRUSTED_AT_THE_EDGE_S = 1.0
SAME_COLOUR = 0.3
BLURRED_TO_CLEAR_PX = (55, 105)
RUNNING_M_S = 6.5
LOOKS_ON_ONE_SIGHTING = 5  # a runner may pass before a parked bicycle once


def jersey_colour(picture: Picture, box: Box) -> Floats | None:
    """The torso's colour in logarithms, with brightness, which the light changes, weighed down."""
    torso = Box.around(
        box.x_px, box.top_px + 0.27 * box.height_px, 0.14 * box.height_px, 0.16 * box.height_px
    )
    torso = Box(*(torso & picture.box).rounded())
    if min(torso.width_px, torso.height_px) < 2:
        return None
    colour = np.log(np.median(picture.crop(torso, (6, 6)).reshape(-1, 3), axis=0) + 20.0)
    return np.asarray(colour - 0.7 * colour.mean())


class Follower:
    def __init__(self, rider: int, camera: Camera, frame: Frame, detection: Detection) -> None:
        self.rider, self._camera = rider, camera
        self.spot = whole_spot(detection)
        self.seen_ns = self.detected_ns = self._stamp_ns = frame.stamp_ns
        self._motion = Motion(camera, frame.stamp_ns, self.spot)
        self._landmarks = Landmarks(self.spot, detection)
        self._colour: Floats | None = None
        self._bicycle = self._motorbike = self._looks = 0.0
        self._cyclist = self._too_fast_on_foot = False
        self.covered = 0.0
        self.misses = 0
        self._was_seen = True
        self._step_s = 0.0
        self._refined_ns = self._wheel_ns = frame.stamp_ns - WHEEL_INTERVAL_NS
        self._wheel_px: float | None = None
        self._restart_filter(frame)
        self.correct(frame, detection)

    @property
    def box(self) -> Box:
        return self._landmarks.box(self.spot)

    @property
    def seen(self) -> bool:
        return self.seen_ns == self._stamp_ns

    def predict(self, stamp_ns: int, leader_m_s: float | None) -> None:
        pace_m_s = (leader_m_s or 0) - self._motion.receding_m_s
        self._too_fast_on_foot = (
            leader_m_s is not None and self._motion.watched_s > 1 and pace_m_s > RUNNING_M_S
        )
        before = self.spot
        self._was_seen = self.seen
        self.spot = self._motion.predict(stamp_ns)
        self._step_s, self._wheel_px = to_s(stamp_ns - self._stamp_ns), None
        self._landmarks.drift(self._step_s, math.log(self.spot.size_px / before.size_px))
        self._stamp_ns = stamp_ns

    def follow(self, frame: Frame) -> None:
        """Find the rider near the prediction by correlation, unless they are hidden."""
        stamp_ns, gray = frame.stamp_ns, frame.picture.gray
        if not self._trusted(frame):
            return
        spot, match = self._filter.locate(gray, self.spot)
        unbroken = self._was_seen and self._step_s < LONG_STEP_S
        # A box is mostly air: a rider may show plainly inside a nearer one's.
        least = LEAST_MATCH if unbroken else LEAST_MATCH_AFTER_LOSS
        if match < (LEAST_MATCH_IF_HIDDEN if self.covered > HIDDEN_SHARE else least):
            return
        clear = self.covered < CROWDED_SHARE
        # Beside another rider, after a loss or between sparse frames, a peak may belong to somebody else.
        doubtful = not (clear and unbroken)
        if doubtful and self.colour_change(frame.picture, self._landmarks.box(spot)) > SAME_COLOUR:
            return
        spot = self._filter.settle(gray, spot, stamp_ns, rescale=self.covered < 0.35, learn=clear)
        self._motion.observe(stamp_ns, spot, smoothing_s=0.35 if clear else 1.5)
        self.spot, self.seen_ns = spot, stamp_ns

    def refine(self, frame: Frame, in_front: Sequence[Box], horizon_px: float) -> None:
        """Look for the tyre's contact, and now and then for the wheel, unless somebody hides them."""
        stamp_ns, picture, landmarks = frame.stamp_ns, frame.picture, self._landmarks
        if stamp_ns - self._refined_ns < REFINE_INTERVAL_NS or not self._bicycle:
            return
        self._refined_ns, whole = stamp_ns, landmarks.whole(self.spot)
        ground = whole._replace(y_px=landmarks.row_px(self.spot, GROUND))
        around = Box.around(ground.x_px, ground.y_px, 0.3 * ground.size_px, 0.25 * ground.size_px)
        contact_px = None
        unhidden = around.share_inside(picture.box) > 0.99 and not any(
            (around & box).area for box in in_front
        )
        if unhidden and landmarks.aspect < SIDE_ON_ASPECT and not touches_side(self.box, picture.box):
            contact_px = tyre_contact(picture.gray, ground, landmarks.aspect)
        landmarks.touch_ground(self.spot, contact_px)
        wheel_px = WHEEL_SHARE * whole.size_px
        due = stamp_ns - self._wheel_ns >= WHEEL_INTERVAL_NS
        if contact_px and due and wheel_px > SMALLEST_WHEEL_PX and landmarks.aspect > OBLIQUE_ASPECT:
            slant = (contact_px[1] - wheel_px / 2 - horizon_px) / self._camera.fy_px
            self._wheel_px = wheel_diameter_px(picture.gray, Spot(*contact_px, wheel_px), slant)
            self._wheel_ns = stamp_ns

    def _trusted(self, frame: Frame) -> bool:
        """A correlation filter will happily follow the scenery that a rider has left."""
        leaving = touches_side(self.box, frame.picture.box)
        patience_s = TRUSTED_AT_THE_EDGE_S if leaving else TRUSTED_WITHOUT_DETECTION_S
        return to_s(frame.stamp_ns - self.detected_ns) <= patience_s and self.misses < (1 if leaving else 3)

    def colour_change(self, picture: Picture, box: Box) -> float:
        colour = jersey_colour(picture, box)
        return 0.0 if colour is None or self._colour is None else float(np.linalg.norm(colour - self._colour))

    def mismatch(self, frame: Frame, detection: Detection) -> float:
        """Below 1 where the detection may be this rider."""
        spot, mine = whole_spot(detection), self._landmarks.whole(self.spot)
        apart, resized = spot.separation(mine)
        lost_s = to_s(frame.stamp_ns - self.seen_ns)
        wandering = 0.5 if self._motion.watched_s > LONG_STEP_S else 2.0  # sizes a second
        cut = touches_side(detection.box, frame.picture.box) or not row_inside(
            detection.box.bottom_px, frame.picture.box
        )
        size_slack = (
            0.25 + 3 * detection.sigma_px / spot.size_px + 0.15 * (detection.vehicle is None) + 0.4 * cut
        )
        place = math.hypot(
            apart / min(0.33 + wandering * lost_s, 1.0), resized / (size_slack + 0.1 * min(lost_s, 2))
        )
        if place >= 1:
            return place
        colour = self.colour_change(frame.picture, self._outline(detection)) / SAME_COLOUR
        certain = self.seen and self.covered < CROWDED_SHARE
        return (
            math.hypot(place, min(colour, 2) / 4) if certain else max(math.hypot(place, colour) / 1.3, colour)
        )

    def correct(self, frame: Frame, detection: Detection) -> None:
        lost = not self.seen
        self.misses = 0
        if detection.coarse:
            self.detected_ns = self.detected_ns if lost else frame.stamp_ns
            if self._too_fast_on_foot and not lost:
                self._weigh_evidence(detection)
            elif not lost:
                self._motorbike += detection.motorbike_score
            return
        if lost:
            found, expected = whole_spot(detection), self._landmarks.whole(self.spot)
            x_px, y_px = (self.spot[axis] + found[axis] - expected[axis] for axis in (0, 1))
            self.spot = Spot(x_px, y_px, self.spot.size_px)
            self._landmarks.drift(to_s(frame.stamp_ns - self.seen_ns), growth=3.0)
        self._landmarks.correct(self.spot, detection, frame.picture.box, doubt=0.2 * self.covered)
        whole = self._landmarks.whole(self.spot)
        if lost or (sum(whole.separation(self.spot)) > 0.15 and self.covered < CROWDED_SHARE):
            self._landmarks.rebase(self.spot, whole)
            self.spot = whole
            if lost:
                self._motion.observe(frame.stamp_ns, whole, smoothing_s=0.7)
            self._motion.move_to(frame.stamp_ns, whole)
            self._restart_filter(frame)
        self.seen_ns = self.detected_ns = frame.stamp_ns
        if self.covered < CROWDED_SHARE and (colour := jersey_colour(frame.picture, self.box)) is not None:
            self._colour = colour if self._colour is None else self._colour + 0.4 * (colour - self._colour)
        self._weigh_evidence(detection)

    def _outline(self, detection: Detection) -> Box:
        spot = whole_spot(detection)
        box = detection.box
        return Box(box.left_px, box.top_px, box.right_px, spot.y_px + spot.size_px / 2)

    def _restart_filter(self, frame: Frame) -> None:
        self._filter = Dsst(frame.picture.gray, self.spot, self._landmarks.aspect, frame.stamp_ns)

    def _weigh_evidence(self, detection: Detection) -> None:
        """A bicycle seen head-on shows only now and then, so the whole track decides."""
        # Detectors also draw thin bicycles on the legs of small, blurred pedestrians.
        clarity = float(np.interp(self.spot.size_px, BLURRED_TO_CLEAR_PX, (0, 1)))
        wide = detection.vehicle and (
            not detection.person or detection.vehicle.width_px > 0.5 * self.spot.size_px
        )
        if wide or self._too_fast_on_foot:
            clarity = 1.0
        self._bicycle += (0.3 + 0.7 * clarity) * detection.bicycle_score ** (6 - 5 * clarity)
        self._motorbike += detection.motorbike_score
        self._looks += 0.5 + 0.5 * clarity
        # Gaining the status takes more than keeping it.
        # Detectors often take a motorbike for a bicycle, and hardly ever the reverse.
        share, lead = (0.05, 6.0) if self._cyclist else (0.12, 8.0)
        enough = 0.6 if self._looks <= LOOKS_ON_ONE_SIGHTING else 1.1  # more than any one score
        self._cyclist = self._bicycle >= max(enough, share * self._looks, lead * self._motorbike)

    def report(self, picture: Box, knows_bicycles: bool) -> Track:
        def row_px(landmark: int, *witnesses: int) -> float | None:
            row = self._landmarks.row_px(self.spot, landmark)
            known = self._landmarks.seen & {landmark, *witnesses}
            margin_px = EDGE_PX + NEAR_THE_EDGE[landmark] * self.spot.size_px
            return row if known and row_inside(row, picture, margin_px) else None

        box = self.box
        cut = touches_side(box, picture) or not (
            row_inside(box.top_px, picture) and row_inside(box.bottom_px, picture)
        )
        kind = CYCLIST if self._cyclist else UNCONFIRMED if knows_bicycles else PERSON
        rows = row_px(HEAD), row_px(BARS), row_px(GROUND, FEET)
        landmarks, spot = self._landmarks, self.spot
        sigmas_px = (
            landmarks.sigma_px(spot, BARS if rows[0] is None else HEAD),
            landmarks.sigma_px(spot, GROUND),
        )
        tyre_x_px = None if landmarks.tyre_aside is None else spot.x_px + landmarks.tyre_aside * spot.size_px
        return Track(
            self.rider, kind, box & picture, box.x_px, *rows, *sigmas_px, cut, tyre_x_px, self._wheel_px
        )
