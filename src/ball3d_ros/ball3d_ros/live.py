"""The reconstruction of a stream: it calibrates itself from the first rallies, then keeps up."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ball3d_ros.calibration import Calibration
from ball3d_ros.candidates import Candidates, view_of
from ball3d_ros.landmarks import Landmarks
from ball3d_ros.pipeline import between, find_calibration, follow
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.shots import LONGEST_PAUSE_S, Play, Shot
from ball3d_ros.track import Track
from ball3d_ros.tracklets import Tracklets
from ball3d_ros.views import View
from sport_core.camera import Camera
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError
from sport_core.footage import CLOCK_JUMP_NS

MEMORY_NS, FIRST_PLAY_S, RETURN_S = to_ns(90), 5.0, 0.3
TRY_EVERY_S, RENEW_EVERY_S, FOLLOW_EVERY_S, WINDOW_S = 3.0, 45.0, 0.5, 4.0
RETRY_SHARE = 0.2  # of the time remembered, with which a try's cost grows; failing tries must not pile up


class Update(NamedTuple):
    track: Track
    """The last few seconds."""
    shots: list[Shot]
    """Each comes once, when its flight is over."""


@dataclass
class _Feed:
    name: str
    camera: Camera | None
    answers: deque[Candidates]


class LiveReconstructor:
    """Time is the cameras' stamps alone."""

    def __init__(
        self,
        names: list[str],
        settings: ReconstructionSettings,
        landmarks: Landmarks,
        saved: Calibration | None,
    ) -> None:
        self._feeds = [_Feed(name, None, deque()) for name in names]
        self._settings, self._landmarks, self._saved = settings, landmarks, saved
        self._forget()

    def _forget(self) -> None:
        self.calibration: Calibration | None = None
        self.obstacle = ""
        """Why the last try at calibrating failed."""
        self._calibrate_s = self._follow_s = self._from_s = self._told_s = -math.inf

    def set_camera(self, number: int, camera: Camera) -> None:
        self._feeds[number].camera = camera

    def update(self, number: int, answer: Candidates) -> Update | None:
        answers = self._feeds[number].answers
        if answers and answer.stamp_ns <= answers[-1].stamp_ns:
            if answers[-1].stamp_ns - answer.stamp_ns <= CLOCK_JUMP_NS:
                return None
            answers.clear()
            self._forget()
        answers.append(answer)
        while answers[0].stamp_ns < answer.stamp_ns - MEMORY_NS:
            answers.popleft()
        if number == 0 and to_s(answer.stamp_ns) >= self._calibrate_s:
            renewed = self._calibrate(FIRST_PLAY_S)
            retry_s = max(TRY_EVERY_S, RETRY_SHARE * to_s(answer.stamp_ns - answers[0].stamp_ns))
            self._calibrate_s = to_s(answer.stamp_ns) + (RENEW_EVERY_S if renewed else retry_s)
        if self.calibration is None or (now_s := self._now_s(self.calibration)) < self._follow_s:
            return None
        self._follow_s = now_s + FOLLOW_EVERY_S
        return self._follow(self.calibration, now_s)

    def finish(self) -> Update | None:
        """When no more will come."""
        if self.calibration is None:
            self._calibrate(0.0)
        calibration = self.calibration
        return self._follow(calibration, self._now_s(calibration), last=True) if calibration else None

    def _views(self) -> list[View]:
        return [view_of(feed.name, feed.camera, feed.answers) for feed in self._feeds if feed.camera]

    def _calibrate(self, least_play_s: float) -> bool:
        """At first everything. Later only the clocks, which drift, unless a camera has moved."""
        tracklets = [Tracklets(view) for view in self._views()]
        play_s = [each.steps_s[each.lengths[each.labels[each.tails]] > 6].sum() for each in tracklets]
        if len(tracklets) < len(self._feeds) or min(play_s) <= least_play_s / (3 if self._saved else 1):
            return False
        earlier = self.calibration or self._saved
        for basis in [earlier, None] if earlier else [None]:
            try:
                self.calibration = find_calibration(tracklets, self._settings, self._landmarks, basis)
            except InputError as error:
                self.obstacle = str(error)
            else:
                self.obstacle = ""
                return True
        return False

    def _now_s(self, calibration: Calibration) -> float:
        """How far the cameras have all come, leaving out any that has fallen silent."""
        pairs = zip(self._feeds, calibration.rig, strict=True)
        latest_s = [float(s.clock.common_s(np.array(to_s(feed.answers[-1].stamp_ns)))) for feed, s in pairs]
        return min(each for each in latest_s if each >= sorted(latest_s)[-2] - 1.0)

    def _follow(self, calibration: Calibration, now_s: float, last: bool = False) -> Update | None:
        from_s, self._from_s = max(self._from_s, now_s - to_s(MEMORY_NS)), now_s - WINDOW_S
        now_s += 2 * LONGEST_PAUSE_S * last
        track = follow(between(self._views(), calibration.rig, from_s, now_s), calibration, self._settings)
        if track is None:
            return None
        shots = Play(track).shots() if calibration.at_table else []
        # The impact that ends a shot is sure only some frames into the return.
        sure_s = [shot.time_s + RETURN_S for shot in shots[1:]] + [
            shot.end_s + LONGEST_PAUSE_S for shot in shots[-1:]
        ]
        over = [shot for shot, since_s in zip(shots, sure_s, strict=True) if since_s < now_s]
        new = [shot for shot in over if shot.time_s + shot.duration_s / 2 > self._told_s]
        self._told_s = new[-1].end_s if new else self._told_s
        return Update(track, new)
