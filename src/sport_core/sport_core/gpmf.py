"""The IMU and GPS in a GoPro's metadata track (GPMF), on the video's clock."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta, timezone
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from sport_core.camera import Floats
from sport_core.clock import to_ns
from sport_core.sensors import Fix, ImuSample, Reading

NUMBERS = {
    "b": "i1",
    "B": "u1",
    "s": "i2",
    "S": "u2",
    "l": "i4",
    "L": "u4",
    "j": "i8",
    "J": "u8",
    "f": "f4",
    "d": "f8",
}
# A GoPro's X is to the left, Y to the back and Z up. In ORIN, lower case is the opposite way.
OPTICAL = {"X": (-1, 0, 0), "Y": (0, 0, -1), "Z": (0, -1, 0)}
FIRST_ORDER = "ZXY"  # of the cameras that state none
WORST_DILUTION = 10.0
GPS9_EPOCH = datetime(2000, 1, 1, tzinfo=timezone.utc)
UPSIDE_DOWN_M_S2 = 5.0

Item = tuple[str, int, bytes]
"""A value's type letter, the size of one sample, and the samples."""


class Stream:
    def __init__(self, items: Mapping[str, Item]) -> None:
        self.items = items

    def text(self, key: str, default: str = "") -> str:
        return self.items[key][2].decode("latin-1").rstrip("\0") if key in self.items else default

    def number(self, key: str, default: float = np.nan) -> float:
        return float(self._raw(key)[0, 0]) if key in self.items else default

    def samples(self, key: str) -> Floats:
        """A row for each, in the stream's units."""
        return self._raw(key) / (self._raw("SCAL").ravel() if "SCAL" in self.items else 1)

    def _raw(self, key: str) -> Floats:
        letter, size, data = self.items[key]
        if letter != "?":
            kind = np.dtype(">" + NUMBERS[letter])
            return np.frombuffer(data, kind).reshape(-1, size // kind.itemsize).astype(float)
        fields = np.frombuffer(data, ",".join(">" + NUMBERS[each] for each in self.text("TYPE")))
        return np.column_stack([fields[name] for name in fields.dtype.names or ()]).astype(float)


class Payload(NamedTuple):
    """About a second of the camera's streams, by the key of their samples."""

    start_s: float
    duration_s: float
    streams: dict[str, Stream]

    @classmethod
    def parse(cls, start_s: float, duration_s: float, data: bytes) -> "Payload":
        camera = next((item[2] for key, item in _items(data) if key == "DEVC"), b"")
        streams = [Stream(dict(_items(item[2]))) for key, item in _items(camera) if key == "STRM"]
        return cls(start_s, duration_s, {list(s.items)[-1]: s for s in streams if s.items})


def _items(data: bytes) -> Iterator[tuple[str, Item]]:
    at = 0
    while at + 8 <= len(data):
        key, letter, size, count = struct.unpack_from(">4scBH", data, at)
        at += 8
        if at + size * count <= len(data):
            yield key.decode("latin-1"), (letter.decode("latin-1"), size, data[at : at + size * count])
        at += -(-size * count // 4) * 4


def readings(payloads: Iterable[Payload]) -> Iterator[Reading]:
    """In the order of time within each sensor. A damaged payload gives none."""
    origin_s = None
    for payload, following in pairwise(chain(payloads, [None])):
        assert payload is not None
        try:
            with np.errstate(all="ignore"):
                if origin_s is None:  # the shutter's stream has a sample for each frame
                    origin_s = _stamp_s(payload, "SHUT") - payload.start_s
                clock = _Clock(payload, following, origin_s)
                found = [*_imu(payload, clock), *_fixes(payload, clock)]
        except (LookupError, ValueError, TypeError, ZeroDivisionError, OverflowError):
            continue
        yield from sorted(found, key=lambda reading: reading.stamp_ns)


def _stamp_s(payload: Payload | None, key: str) -> float:
    return payload.streams[key].number("STMP") / 1e6 if payload and key in payload.streams else np.nan


class _Clock(NamedTuple):
    payload: Payload
    following: Payload | None
    origin_s: float

    def times_s(self, key: str, count: int) -> Floats:
        """By the sensor's own stamps where it has them, else evenly over the payload."""
        start_s, end_s = (_stamp_s(each, key) - self.origin_s for each in (self.payload, self.following))
        if not abs(start_s - self.payload.start_s) < 1:
            start_s, end_s = self.payload.start_s, np.nan
        if not 0 < end_s - start_s < 2 * self.payload.duration_s:
            end_s = self.payload.start_s + self.payload.duration_s
        return np.linspace(start_s, end_s, count, endpoint=False)


def _imu(payload: Payload, clock: _Clock) -> list[Reading]:
    if not {"ACCL", "GYRO"} <= payload.streams.keys():
        return []
    force, turn = (_optical(payload.streams[key], key) for key in ("ACCL", "GYRO"))
    if not (len(force) and len(turn)):
        return []
    times_s, force_s = clock.times_s("GYRO", len(turn)), clock.times_s("ACCL", len(force))
    force = np.column_stack([np.interp(times_s, force_s, axis) for axis in force.T])
    if force[:, 1].mean() > UPSIDE_DOWN_M_S2:  # hung under the saddle: the picture is turned, the IMU is not
        force, turn = force * (-1, -1, 1), turn * (-1, -1, 1)
    sound = np.isfinite(force + turn).all(axis=1)
    rows = zip(times_s[sound].tolist(), turn[sound].tolist(), force[sound].tolist(), strict=True)
    return [ImuSample(to_ns(time_s), tuple(rate), tuple(push)) for time_s, rate, push in rows]


def _optical(stream: Stream, key: str) -> Floats:
    order = stream.text("ORIN", FIRST_ORDER)
    return stream.samples(key) @ [np.multiply(OPTICAL[a.upper()], 1 if a.isupper() else -1) for a in order]


def _gps(payload: Payload) -> tuple[str, Floats, Any]:
    """The stream's key, its rows, and which of them are sound."""
    if stream := payload.streams.get("GPS9"):
        key, rows = "GPS9", stream.samples("GPS9")
        dilution, lock = rows[:, 7], rows[:, 8]
    elif stream := payload.streams.get("GPS5"):
        key, rows = "GPS5", stream.samples("GPS5")
        dilution, lock = (np.full(len(rows), stream.number(name, 0)) for name in ("GPSP", "GPSF"))
        dilution = dilution / 100
    else:
        return "", np.empty((0, 2)), np.empty(0, bool)
    return (
        key,
        rows,
        (lock >= 2) & (dilution <= WORST_DILUTION) & (np.abs(rows[:, :2]) <= (90, 180)).all(axis=1),
    )


def _fixes(payload: Payload, clock: _Clock) -> list[Reading]:
    key, rows, sound = _gps(payload)
    timed = np.column_stack([clock.times_s(key, len(rows)), rows[:, :2]])[sound]
    return [Fix(to_ns(time_s), north_deg, east_deg) for time_s, north_deg, east_deg in timed.tolist()]


def start_time(payloads: Iterable[Payload]) -> datetime | None:
    """Of the video's first frame, by the first sound GPS fix."""
    for payload in payloads:
        try:
            with np.errstate(all="ignore"):
                key, rows, sound = _gps(payload)
            if sound[:1].any():
                if key == "GPS9":
                    utc = GPS9_EPOCH + timedelta(days=rows[0, 5], seconds=rows[0, 6])
                else:
                    utc = datetime.strptime(payload.streams[key].text("GPSU") + "Z", "%y%m%d%H%M%S.%f%z")
                return utc - timedelta(seconds=payload.start_s)
        except (LookupError, ValueError, TypeError, ZeroDivisionError, OverflowError):
            continue
    return None
