"""Scans from PointCloud2 messages, and from a Velodyne's packets in a bag or a pcap file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from sport_core import messages
from sport_core.bags import Bag
from sport_core.camera import Floats
from sport_core.clock import NS_PER_S, to_ns, to_s
from sport_core.errors import InputError

CLOUD = "sensor_msgs/msg/PointCloud2"
FRAME = "velodyne"
FIELD_TYPES = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"), 1))
TIME_FIELDS = {"time": 1.0, "t": 1e-9, "time_stamp": 1e-9, "timestamp": 1.0}  # by the driver, and their units
MOST_POINTS, MOST_PACKETS = 2_000_000, 5_000  # of one turn
PACKET_BYTES = 1206
UDP_LENGTH = (8 + PACKET_BYTES).to_bytes(2, "big")


@dataclass(frozen=True)
class Scan:
    """A turn takes a tenth of a second, so each point has its own time after the stamp."""

    stamp_ns: int
    points_m: Floats
    times_s: Floats
    frame_id: str = FRAME


def decode_cloud(data: bytes, source: object) -> Scan:
    cloud, stamp_ns = messages.deserialised(data, CLOUD, source), messages.stamp_of(data)
    if cloud.width * cloud.height > MOST_POINTS:
        raise InputError(source, f"a cloud has more than {MOST_POINTS} points")
    fields = {f.name: f for f in cloud.fields if f.datatype in FIELD_TYPES}
    if not {"x", "y", "z"} <= fields.keys():
        raise InputError(source, "a cloud lacks the fields x, y and z")

    def column(name: str) -> Floats:
        kind = "<>"[cloud.is_bigendian] + FIELD_TYPES[fields[name].datatype]
        shape, steps = (cloud.height, cloud.width), (cloud.row_step, cloud.point_step)
        with np.errstate(invalid="ignore"):  # some drivers mark a missing return with a signalling NaN
            return np.ndarray(shape, kind, cloud.data, fields[name].offset, steps).ravel().astype(float)

    if not cloud.width * cloud.height:
        return Scan(stamp_ns, np.empty((0, 3)), np.empty(0), cloud.header.frame_id)
    try:
        points_m = np.column_stack([column(name) for name in "xyz"])
        timed = (column(name) * unit_s for name, unit_s in TIME_FIELDS.items() if name in fields)
        times_s = next(timed, np.zeros(len(points_m)))
    except (TypeError, ValueError):
        raise InputError(source, "a cloud is shorter than its size says") from None
    times_s = np.where(np.abs(times_s) < 1, times_s, times_s - to_s(stamp_ns))  # some count from the epoch
    return Scan(stamp_ns, points_m, np.where(np.abs(times_s) < 1, times_s, 0), cloud.header.frame_id)


def encode_cloud(scan: Scan) -> bytes:
    rows = np.column_stack([scan.points_m, scan.times_s]).astype("<f4", order="C")
    fields = [
        messages.make("sensor_msgs/msg/PointField", name=name, offset=4 * index, datatype=7, count=1)
        for index, name in enumerate(("x", "y", "z", "time"))
    ]
    layout = {
        "height": 1,
        "width": len(rows),
        "point_step": 16,
        "row_step": rows.nbytes,
        "is_bigendian": False,
    }
    header, data = messages.header(scan.stamp_ns, scan.frame_id), rows.view(np.uint8).ravel()
    return messages.serialised(
        messages.make(CLOUD, header=header, fields=fields, data=data, is_dense=True, **layout)
    )


def read_scans(path: Path, topic: str | None = None) -> Iterator[Scan]:
    if path.suffix.lower() in (".pcap", ".pcapng"):
        yield from _from_pcap(path)
        return
    bag = Bag(path)
    topics = bag.topics_of(CLOUD, messages.VELODYNE_SCAN)
    choices = (
        [t for t in topics if t.lstrip("/") == topic.lstrip("/")] if topic else bag.topics_of(CLOUD) or topics
    )
    if len(choices) != 1:
        cause = "several LiDAR topics" if choices else f"no scans on {topic}" if topic else "no LiDAR topic"
        raise InputError(path, f"{cause}; PointCloud2 and VelodyneScan topics: {', '.join(topics) or 'none'}")
    if bag.types[choices[0]] == CLOUD:
        yield from (decode_cloud(record.data, path) for record in bag.records(choices))
        return
    velodyne = _decoder(path)
    decoder = velodyne.ScanDecoder(velodyne.Config())
    for record in bag.records(choices):
        packets = messages.deserialised(record.data, messages.VELODYNE_SCAN, path).packets
        _check_turn(len(packets), path)
        stamped = (velodyne.VelodynePacket(p.stamp.sec + p.stamp.nanosec / NS_PER_S, p.data) for p in packets)
        try:
            yield from [_scan_of(*decoder.decode(velodyne.PacketVector(list(stamped))))] if packets else []
        except (RuntimeError, ValueError) as error:
            raise InputError(path, f"its packets cannot be decoded: {error}") from None


def _check_turn(packets: int, path: Path) -> None:
    if packets > MOST_PACKETS:
        raise InputError(path, f"a turn of the LiDAR has more than {MOST_PACKETS:,} packets")


def _from_pcap(path: Path) -> Iterator[Scan]:
    velodyne, waiting = _decoder(path), 0
    with path.open("rb") as file:
        try:
            config = velodyne.Config()
            with suppress(
                Exception
            ):  # an HDL-64E alone sends its calibration; else the packets name the model
                config.model, config.calibration = velodyne.hdl64e.detect_hdl64e(file)
            decoder = velodyne.StreamDecoder(config)
            for stamp_s, packet in _packets(file):
                _check_turn(waiting := waiting + 1, path)
                if turn := decoder.decode(stamp_s, packet):
                    waiting = 0
                    yield _scan_of(*turn)
            if turn := decoder.finish():
                yield _scan_of(*turn)
        except InputError:
            raise
        except Exception as error:  # the capture's reader and the decoder have errors of their own
            cause = str(error) or "it is damaged"
            raise InputError(path, f"not a readable capture of a Velodyne: {cause}") from None


def _packets(file: BinaryIO) -> Iterator[tuple[float, bytes]]:
    """From pcap or pcapng, whatever the link's headers. A capture that was killed ends inside a packet."""
    import dpkt  # type: ignore[import-untyped]

    file.seek(0)
    capture = dpkt.pcap.UniversalReader(file)
    with suppress(dpkt.NeedData):
        for stamp_s, frame in capture:
            if frame[-PACKET_BYTES - 4 : -PACKET_BYTES - 2] == UDP_LENGTH:
                yield float(stamp_s), frame[-PACKET_BYTES:]


def _scan_of(stamp: Any, rows: Any) -> Scan:
    return Scan(to_ns(stamp.host), rows[:, :3].astype(float), rows[:, 4].astype(float))


def _decoder(path: Path) -> Any:
    try:
        import velodyne_decoder
    except ModuleNotFoundError:
        raise InputError(path, 'a Velodyne\'s packets need a decoder: run pip install ".[lidar]"') from None
    return velodyne_decoder
