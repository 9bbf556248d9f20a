"""A bag: its sensors' traces, or else its ergometer's packets, or else its strokes."""

from dataclasses import replace
from pathlib import Path

from rowing_ros import messages
from rowing_ros.collector import Collector
from rowing_ros.files.ergometer import from_readings
from rowing_ros.recording import Recording
from rowing_ros.stroke_messages import STROKES, table_of
from sport_core.bags import Bag
from sport_core.ergometers.messages import ERGOMETER
from sport_core.errors import InputError


def read_bag(path: Path) -> Recording:
    bag = Bag(path)

    def topic_for(name: str, type_name: str) -> str | None:
        """Under any namespace. Only the two speeds share a type, so only they need our names."""
        topics = bag.topics_of(type_name)
        named = [topic for topic in topics if topic.rpartition("/")[2] == name]
        if len(named) > 1:
            raise InputError(path, f"holds more than one boat: {', '.join(named)}")
        return min(named or (topics if type_name != messages.TWIST else []), key=len, default=None)

    names = {topic: name for name, kind in messages.SENSOR_TYPES.items() if (topic := topic_for(name, kind))}
    if {"oars", "imu"} & set(names.values()):
        collector = Collector(path)
        for record in bag.records(names):
            collector.add(names[record.topic], record.data)
        if topic := topic_for(messages.RIG.topic, messages.RIG.type_name):
            collector.rig = bag.decoded(messages.RIG, topic)[-1]
        recording = collector.recording()
        seats = [oar.seat for oar in recording.oars]
        if collector.rig and not collector.rig.sculling and len(set(seats)) < len(seats):
            raise InputError(path, "a seat has two oars, but the bag's rig is not for sculling")
        return recording
    if topic := topic_for(ERGOMETER.topic, ERGOMETER.type_name):
        recording = from_readings(path, bag.decoded(ERGOMETER, topic))
        return replace(recording, device=f"bag of {recording.device}")
    if topic := topic_for(STROKES.topic, STROKES.type_name):
        log = table_of(bag.decoded(STROKES, topic))
        totals = {
            "strokes": log["stroke"].max() - log["stroke"].min() + 1,
            "duration_s": log["time_s"].max() - log["time_s"].min(),
            "distance_m": log.reindex(columns=["distance_m"])["distance_m"].max(),
        }
        return Recording(path, "bag", len(log), log=log, totals=totals)
    raise InputError(path, "the bag holds no oars, imu, ergometer or strokes")
