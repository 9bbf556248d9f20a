"""Each revolution as soon as it is over, by running the pipeline on the last half minute."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from pedal_ros.brake import BrakeLog
from pedal_ros.faults import Fault
from pedal_ros.pipeline import Gear, Setup, measure
from pedal_ros.revolutions import Revolution
from pedal_ros.ride import Ride
from pedal_ros.tracks import TURN, GyroTrack, Markers, MarkerTrack, NoCrankError
from sport_core.camera import Camera
from sport_core.clock import to_ns
from sport_core.ergometers.reading import ErgometerReading
from sport_core.sensors import ImuSample

WINDOW_NS = to_ns(30.0)
RETRY_NS = to_ns(0.5)
LAG_TURNS = 0.5
"""A revolution's end is estimated from both sides, and a gear shift there must have had time to show."""
SETTLED_TURNS = 3.0
MOST_READINGS = 1000


class LiveTorque:
    def __init__(self, brake_torque_nm: float | None, setup: Setup) -> None:
        """Without a `brake_torque_nm`, the ergometer's readings give it."""
        self.camera: Camera | None = None
        self.problem = ""
        self._brake_torque_nm, self._setup, self._gear = brake_torque_nm, setup, Gear()
        self._samples: deque[Any] = deque()
        self._readings: deque[ErgometerReading] = deque(maxlen=MOST_READINGS)
        self._due_ns = self._told_ns = self._count = 0

    def hear(self, reading: ErgometerReading) -> None:
        self._readings.append(reading)
        if reading.development_m and not self._gear.development_m:
            self._gear = replace(self._gear, development_m=reading.development_m)

    def update(self, sample: Markers | ImuSample) -> list[Revolution]:
        """Stamps increase, and all samples are of one kind."""
        if not self._samples:
            self._due_ns, self._told_ns = sample.stamp_ns + RETRY_NS, sample.stamp_ns
        self._samples.append(sample)
        while self._samples[0].stamp_ns < sample.stamp_ns - WINDOW_NS:
            self._samples.popleft()
        if sample.stamp_ns < self._due_ns:
            return []
        self._due_ns, origin_ns = sample.stamp_ns + RETRY_NS, self._samples[0].stamp_ns
        samples = list(self._samples)
        filmed = isinstance(sample, Markers)
        track = (
            MarkerTrack.of(samples, origin_ns, self.camera) if filmed else GyroTrack.of(samples, origin_ns)
        )
        brake = self._brake_torque_nm or BrakeLog.of(list(self._readings), origin_ns)
        try:
            ride, self.problem = measure(track, brake, self._setup, self._gear), ""
        except NoCrankError as error:
            self.problem = error.cause
            return []
        return self._news(ride, origin_ns)

    def _news(self, ride: Ride, origin_ns: int) -> list[Revolution]:
        now_s, news = float(ride.time_s[-1]), []
        turn_s = float(np.diff(ride.tops_s)[-3:].min(initial=2.0))
        for revolution in ride.revolutions(origin_ns):
            is_new = revolution.stamp_ns - to_ns(revolution.duration_s / 2) > self._told_ns
            if is_new and revolution.stamp_ns <= origin_ns + to_ns(now_s - 0.8 * LAG_TURNS * turn_s):
                self._told_ns, self._count = revolution.stamp_ns, self._count + 1
                news.append(replace(revolution, revolution=self._count))
        if ride.faults[-1] == Fault.NONE:  # then the next end can be foreseen
            turns_left = (LAG_TURNS - ride.angle_rad[-1] / TURN) % 1
            turns_left += bool(news) and turns_left < 0.5
            self._due_ns = origin_ns + to_ns(now_s + turns_left * turn_s)
        if (ride.faults[ride.time_s < now_s - SETTLED_TURNS * turn_s] == Fault.GEAR_SHIFT).any():
            self._gear = replace(self._gear, shifted=True)
        return news
