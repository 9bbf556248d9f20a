"""Small, sound files of each binary format, built from the formats' descriptions."""

import struct
from contextlib import closing

import ezc3d
import numpy as np
import yaml
import zstandard
from fitdecode.utils import compute_crc
from mcap.writer import Writer

from helpers import EPOCH_NS, texture
from sport_core import messages
from sport_core.bags import BagWriter, Record
from sport_core.pictures import BgrPicture, Frame


def item(key, letter, size, data):
    """Of GPMF."""
    return struct.pack(">4scBH", key, letter, size, len(data) // size) + data + b"\0" * (-len(data) % 4)


def payload(*streams):
    return item(b"DEVC", b"\0", 1, b"".join(item(b"STRM", b"\0", 1, stream) for stream in streams))


def imu(order, force, turn):
    return [
        item(b"ORIN", b"c", 3, order)
        + item(b"SCAL", b"s", 2, b"\0\x64")
        + item(key, b"s", 6, struct.pack(">3h", *v) * 4)
        for key, v in ((b"ACCL", force), (b"GYRO", turn))
    ]


def gps9():
    scales = struct.pack(">9l", 10**7, 10**7, 1000, 1000, 100, 1, 1000, 100, 1)
    rows = [struct.pack(">7l2H", 505_000_000, 40_000_000, 0, 0, 0, 366, 60_000, 150, lock) for lock in (3, 0)]
    return (
        item(b"TYPE", b"c", 1, b"lllllllSS")
        + item(b"SCAL", b"l", 4, scales)
        + item(b"GPS9", b"?", 32, b"".join(rows))
    )


def fit_records():
    """A session of rowing, and 20 s of time, cadence, distance, power, balance and stroke count."""
    fields = bytes([253, 4, 0x86, 4, 1, 2, 5, 4, 0x86, 7, 2, 0x84, 30, 1, 2, 19, 4, 0x86])
    data = struct.pack("<BBBHB", 0x40, 0, 0, 20, 6) + fields
    data += b"".join(struct.pack("<BIBIHBI", 0, 10**9 + s, 30, 400 * s, 200, 178, s // 2) for s in range(20))
    data += struct.pack("<BBBHB", 0x41, 0, 0, 18, 3) + bytes([5, 1, 0, 7, 4, 0x86, 18, 1, 2])
    return data + struct.pack("<BBIB", 1, 15, 20_000, 30)


def fit_file(records):
    data = struct.pack("<BBHI4s", 12, 16, 2100, len(records), b".FIT") + records
    return data + struct.pack("<H", compute_crc(data))


def c3d_file(path, points, analogs=0):
    """`points` are by time, marker and axis, in mm."""
    c3d = ezc3d.c3d()
    for key, value in {
        "RATE": [100],
        "LABELS": [f"m{n}" for n in range(points.shape[1])],
        "UNITS": ["mm"],
    }.items():
        c3d["parameters"]["POINT"][key]["value"] = value
    c3d["data"]["points"] = np.concatenate([points.T, np.ones((1, *points.T.shape[1:]))])
    if analogs:
        c3d["parameters"]["ANALOG"]["RATE"]["value"] = [200]
        c3d["parameters"]["ANALOG"]["LABELS"]["value"] = [f"a{n}" for n in range(analogs)]
        c3d["data"]["analogs"] = np.ones((1, analogs, 2 * len(points)))
    c3d.write(str(path))
    return path


def pcap_file(packets=6):
    """A VLP-16 that sees a wall 5 m away all round."""
    data = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)
    for number in range(packets):
        blocks = (
            struct.pack("<HH", 0xEEFF, 40 * (12 * number + n)) + b"\xc4\x09\x64" * 32 for n in range(12)
        )
        udp = (
            struct.pack(">4H", 2368, 2368, 1214, 0)
            + b"".join(blocks)
            + struct.pack("<IBB", 1327 * number, 0x37, 0x22)
        )
        frame = bytes(12) + b"\x08\0" + struct.pack(">BBHIBBH8x", 0x45, 0, 1234, 0, 64, 17, 0) + udp
        data += struct.pack("<4I", 1_750_000_000, 1327 * number, len(frame), len(frame)) + frame
    return data


def image_messages(count=3, type_name=messages.IMAGE):
    frames = (Frame(EPOCH_NS + n * 10**8, BgrPicture(texture(16, 16, n))) for n in range(count))
    return [messages.encode_frame(frame, type_name) for frame in frames]


def image_bag(path, datas, storage="mcap", type_name=messages.IMAGE):
    with closing(BagWriter(path, storage)) as bag:
        for number, data in enumerate(datas):
            bag.write(Record("/image", number + 1, data), type_name)
            bag.flush() if storage == "mcap" else None
    return path


def foreign_mcap(path, datas, type_name=messages.IMAGE, definition=b"", **options):
    with path.open("wb") as file:
        writer = Writer(file, **options)
        writer.start("ros2")
        channel = writer.register_channel(
            "/image", "cdr", writer.register_schema(type_name, "ros2msg", definition)
        )
        for number, data in enumerate(datas):
            writer.add_message(channel, number, data, number)
        writer.finish()
    return path


def change_metadata(bag, **changes):
    document = yaml.safe_load((bag / "metadata.yaml").read_text())
    document["rosbag2_bagfile_information"] |= changes
    (bag / "metadata.yaml").write_text(yaml.safe_dump(document))
    return bag


def packed_bag(path, datas, mode, storage="mcap"):
    """As rosbag2's --compression-mode leaves it."""
    bag = image_bag(path, map(zstandard.compress, datas) if mode == "message" else datas, storage)
    (file,) = bag.glob("*_0.*")
    if mode == "file":
        file.write_bytes(zstandard.compress(file.read_bytes()))
        file = file.rename(f"{file}.zstd")
    return change_metadata(
        bag, compression_format="zstd", compression_mode=mode.upper(), relative_file_paths=[file.name]
    )
