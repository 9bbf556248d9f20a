"""Any recording as the messages that live sensors would have sent."""

import heapq
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from rowing_ros import messages
from rowing_ros.outing import in_columns
from rowing_ros.recording import Floats, Motion, Oar, Recording, Rig, Track
from rowing_ros.stroke_messages import STROKES, strokes_of
from sport_core.bags import BagWriter, Record
from sport_core.clock import to_ns

TYPES = messages.SENSOR_TYPES | {codec.topic: codec.type_name for codec in (messages.RIG, STROKES)}


class Playback:
    """Traces go out on the sensors' topics. A device's own rows go out as `strokes`."""

    def __init__(self, recording: Recording, rig: Rig) -> None:
        self._streams: dict[str, list[tuple[Floats, Callable[[int, int], bytes]]]] = {}
        if recording.log is not None:
            strokes = strokes_of(in_columns(recording.log))
            times_s = np.maximum.accumulate([stroke.stamp_ns / 1e9 for stroke in strokes])
            self._add("strokes", times_s, lambda n, _: STROKES.encode(strokes[n]))
        if recording.oars:
            self._add(
                "rig", np.array([min(t[0] for t in recording.clocks_s)]), lambda *_: messages.RIG.encode(rig)
            )
        waiting = list(recording.oars)
        while waiting:  # oars that share their instants share a message
            together = [np.array_equal(oar.time_s, waiting[0].time_s) for oar in waiting]
            self._add_oars([oar for oar, same in zip(waiting, together, strict=True) if same])
            waiting = [oar for oar, same in zip(waiting, together, strict=True) if not same]
        if recording.motion:
            self._add_motion(recording.motion)
        for track in recording.tracks:
            self._add_track(track)
        self.topics = {topic: TYPES[topic] for topic in self._streams}

    def _add(self, topic: str, time_s: Floats, encode: Callable[[int, int], bytes]) -> None:
        """`encode` takes a sample's index and its stamp."""
        self._streams.setdefault(topic, []).append((time_s, encode))

    def _add_oars(self, oars: list[Oar]) -> None:
        names = [messages.joint_name(oar.seat, oar.side) for oar in oars]
        angles, forces = np.transpose([o.angle_deg for o in oars]), np.transpose([o.force_n for o in oars])
        self._add(
            "oars", oars[0].time_s, lambda n, stamp: messages.encode_oars(stamp, names, angles[n], forces[n])
        )

    def _add_motion(self, motion: Motion) -> None:
        frame = messages.BOAT_FRAME if motion.in_boat_axes else messages.SENSOR_FRAME

        def encode(n: int, stamp_ns: int) -> bytes:
            turn, attitude = (
                None if rows is None else rows[n] for rows in (motion.turn_rad_s, motion.attitude_deg)
            )
            return messages.encode_imu(stamp_ns, motion.accel_m_s2[n], turn, attitude, frame)

        self._add("imu", motion.time_s, encode)

    def _add_track(self, track: Track) -> None:
        speed_m_s = track.speed_m_s
        if speed_m_s is None and track.distance_m is not None and len(track.time_s) > 1:
            with np.errstate(divide="ignore", invalid="ignore"):
                speed_m_s = np.gradient(track.distance_m, track.time_s)
        if (speeds := speed_m_s) is not None:
            topic = "water_speed" if track.through_water else "vel"
            self._add(topic, track.time_s, lambda n, stamp: messages.encode_speed(stamp, speeds[n]))
        if track.place_deg is not None:
            known = np.isfinite(track.place_deg).all(axis=1)
            places = track.place_deg[known]
            self._add("fix", track.time_s[known], lambda n, stamp: messages.encode_fix(stamp, *places[n]))

    def records(self) -> Iterator[Record]:
        """In order of time. A clock that reads below zero is moved up, as no stamp can."""
        streams = [(topic, *stream) for topic, each in self._streams.items() for stream in each]
        shift_s = max(-min((time_s.min(initial=0) for _, time_s, _ in streams), default=0), 0)

        def stream(topic: str, time_s: Floats, encode: Callable[[int, int], bytes]) -> Iterator[Record]:
            for index, stamp_ns in enumerate(map(to_ns, time_s + shift_s)):
                yield Record(topic, stamp_ns, encode(index, stamp_ns))

        return iter(heapq.merge(*(stream(*each) for each in streams), key=lambda record: record.received_ns))

    def write(self, bag: Path) -> None:
        writer = BagWriter(bag)
        try:
            for record in self.records():
                writer.write(record._replace(topic=f"/{record.topic}"), self.topics[record.topic])
        finally:
            writer.close()
