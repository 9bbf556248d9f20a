"""Damaged files give a result or an InputError: never another exception, a crash or a hang.

THOROUGH=100 tries a hundred times as many.
"""

import os
import random
import struct
import warnings
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path

import dpkt
import numpy as np
import pytest
from benchmarks.video_files import Photos, Video
from benchmarks.videos import moving_colours
from mcap.writer import CompressionType

import binary_files as make
from drafting_ros.evidence.journal import Context, Docket, Journal
from drafting_ros.lidar.scans import Scan, decode_cloud, encode_cloud, read_scans
from drafting_ros.messages import PROVENANCE, VERDICTS
from drafting_ros.recorded import report_recorded
from drafting_ros.rules import Rule
from helpers import texture
from pedal_ros.inputs.mocap_files import read_capture
from pedal_ros.inputs.power_meter import read_power
from pedal_ros.inputs.recordings import read_recording
from pedal_ros.messages import MARKERS
from rowing_ros.files.bag import read_bag
from rowing_ros.files.fit import read_rowing_fit
from rowing_ros.messages import RIG
from sport_core import bag_files, gpmf, h264, messages
from sport_core.bags import Bag, BagWriter
from sport_core.camera import Camera
from sport_core.ergometers.layouts import LAYOUTS
from sport_core.ergometers.messages import ERGOMETER
from sport_core.ergometers.packets import PacketDecoder
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import BgrPicture, Frame
from sport_core.sensors import Fix, ImuSample

THOROUGH = int(os.environ.get("THOROUGH", "1"))
BAGS = Path(__file__).parents[1] / "bags"
EXTREMES = [b"\0", b"\1", b"\x7f", b"\x80", b"\xff", bytes(4), b"\xff" * 2, b"\xff" * 4, b"\xff" * 8]
EXTREMES += [struct.pack(order + "i", n) for order in "<>" for n in (2**31 - 1, -(2**31), 2**16)]
EXTREMES += [struct.pack(kind, x) for kind in ("<f", "<d") for x in (np.nan, np.inf, 1e30, 1e-30, -1)]
CAMERA = Camera(320, 240, 300, 300, 160, 120)


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 4])):
        # Headers are short and full of sizes, and padding is long and harmless.
        places = [chance.randrange(len(data) + 1) for _ in range(8)]
        at = min(places) if chance.random() < 0.2 else next((p for p in places if any(data[p : p + 4])), 0)
        length = chance.choice([1, 4, 30, 600])
        match chance.randrange(10):
            case 0:
                data[at:] = bytes(length * chance.randrange(2))
            case 1:
                data[at : at + length] = data[at : at + length] * chance.choice([0, 2])
            case 2:
                data[at : at + length] = chance.randbytes(len(data[at : at + length]))
            case 3 | 4 | 5 if at < len(data):
                data[at] ^= 1 << chance.randrange(8)
            case _:
                data[at : at + len(extreme)] = (extreme := chance.choice(EXTREMES))
    return bytes(data)


def in_place(path, read):
    """A file's bytes, and a reader for others in their stead."""

    def read_bytes(data):
        path.write_bytes(data)
        return read(path)

    return [(path.read_bytes(), read_bytes)]


def look_at(frames):
    for frame in frames:
        picture = frame.picture
        assert picture.bgr.shape == (*picture.gray.shape, 3) == (*picture.size[::-1], 3)


def watch(path):
    look_at(Footage(path, FootageSettings()))


def videos(folder):
    ways = [Video("a.mp4", muxer={"movflags": "faststart"}, turn_deg=90), Video("a.mkv", sound_s=0)]
    ways += [Video("a.ts", first_field=0), Video("a.avi", "mjpeg", "yuvj422p"), Video("a.h264")]
    return [case for way in ways for case in in_place(way.save(moving_colours(count=4), folder).path, watch)]


def images(folder):
    for suffix in (".jpg", ".png", ".tif", ".webp", ".bmp"):
        (folder / suffix[1:]).mkdir()
        photos = Photos(suffix, 6).save(moving_colours((24, 16), 1), folder / suffix[1:]).path
        yield from in_place(photos / f"img 7{suffix}", watch)


def gopro(_):
    def read(data):
        payloads = [gpmf.Payload.parse(start_s, 1, data) for start_s in (0, 1)]
        assert all(np.isfinite(r[1:]).all() and 0 <= r.stamp_ns + 1e9 < 5e9 for r in gpmf.readings(payloads))
        gpmf.start_time(payloads)

    stamp = make.item(b"STMP", b"J", 8, bytes(8))
    sensors = [
        stamp + each
        for each in (*make.imu(b"ZXY", (980, 0, 0), (1, 2, 3)), make.item(b"SHUT", b"f", 4, bytes(4)))
    ]
    gps5 = make.item(b"GPSF", b"L", 4, b"\0\0\0\3") + make.item(b"GPSU", b"U", 16, b"191118234515.000")
    gps5 += make.item(b"GPS5", b"l", 20, struct.pack(">5l", 50, 4, 0, 0, 0))
    return [(make.payload(*sensors, gps), read) for gps in (gps5, make.gps9())]


def h264_messages(_):
    encoder = h264.Encoder((64, 48), 10**6, "ultrafast")
    sound = [
        data for n in range(4) for data in encoder.encode(Frame(n * 10**8, BgrPicture(texture(64, 48, n))))
    ]

    def read(place, data):
        decoder = h264.Decoder(messages.COMPRESSED_IMAGE, "bag")
        for each in (*sound[:place], data, *sound[place + 1 :]):
            look_at(decoder.decode(each))

    return [(sound[place], partial(read, place)) for place in (0, 1)]


def bags(folder):
    datas = make.image_messages()
    for name in ("zstd", "lz4"):
        file = make.foreign_mcap(folder / f"{name}.mcap", datas, compression=CompressionType[name.upper()])
        yield from in_place(file, watch)
    yield from in_place(make.foreign_mcap(folder / "plain.mcap", datas, use_chunking=False), watch)
    yield from in_place(make.image_bag(folder / "sqlite", datas, "sqlite3") / "sqlite_0.db3", watch)
    yield from in_place(
        make.packed_bag(folder / "a", datas, "file") / "metadata.yaml", lambda p: watch(p.parent)
    )


def torn_mcap(folder):
    def salvage(path):
        (bag / bag_files.METADATA).unlink(missing_ok=True)
        kept = [record.data for record in Bag(bag).records(["/image"])]
        assert all(data in datas for data in kept)
        bag_files.finish(bag)
        assert [record.data for record in Bag(bag).records(["/image"])] == kept

    bag = make.image_bag(folder / "bag", datas := make.image_messages())
    (file := bag / "bag_0.mcap").write_bytes(file.read_bytes()[:-1])
    return in_place(file, salvage)


def standard_messages(_):
    for type_name in (messages.IMAGE, messages.COMPRESSED_IMAGE):
        decode = h264.Decoder(type_name, "bag").decode
        yield make.image_messages(1, type_name)[0], lambda data, decode=decode: look_at(decode(data))
    yield messages.encode_camera(CAMERA, 1), partial(messages.decode_camera, source="bag")
    for type_name, data in map(messages.encode_reading, [Fix(1, 50, 4), ImuSample(1, (0, 0, 1), (0, 9, 0))]):
        yield data, partial(messages.decode_reading, type_name=type_name, source="bag")
    yield encode_cloud(Scan(1, np.ones((3, 3)), np.zeros(3))), partial(decode_cloud, source="bag")


def own_messages(_):
    modules = [
        f"{suite}_ros.messages"
        for suite in ("drafting", "rowing", "pedal", "ball3d", "armtrack", "tournament")
    ]
    values = [value for name in modules for value in vars(import_module(name)).values()]
    codecs = {codec.type_name: codec for codec in values if isinstance(codec, messages.Codec)}
    for bag in (Bag(path.parent) for path in sorted(BAGS.glob("*/metadata.yaml"))):
        for topic in bag.topics_of(*codecs):
            yield (
                max((record.data for record in bag.records([topic])), key=len),
                codecs[bag.types[topic]].decode,
            )


def journals(folder):
    records = Bag(BAGS / "drafting").records(["/verdicts"])
    called = next(each for record in records if (each := VERDICTS.decode(record.data)).calls)
    context = Context.of("ride", Rule(name="a", zone_length_m=10, allowed_s=5), CAMERA, {})
    jpeg = BgrPicture(texture(16, 16)).compressed()[1]
    journal = Journal(folder / "call.journal")
    journal.begin(Docket(context=context, call=called.calls[0], zero_ns=0), jpeg, [(called, jpeg)] * 2)

    def read(_):
        pictures = [journal.docket()[1], *(jpeg for _, jpeg in journal.entries())]
        assert all(isinstance(each, bytes | None) for each in pictures)

    return in_place(journal.path, read)


def ergometer_packets(_):
    def read(code, data):
        decoder = PacketDecoder()
        for stamp_ns, each in enumerate([sound, data, data]):
            decoder.decode(code, each, stamp_ns)

    sound = b"\x22\0" + bytes(range(1, 19))
    return [(sound, partial(read, code)) for code in (*LAYOUTS, "003d")]


def fit(folder):
    def read(reader, records):  # with a true checksum, so that the damage gets as far as our code
        (path := folder / "a.fit").write_bytes(make.fit_file(records))
        reader(path)

    return [(make.fit_records(), partial(read, reader)) for reader in (read_power, read_rowing_fit)]


def c3d(folder):
    return in_place(make.c3d_file(folder / "a.c3d", np.ones((5, 3, 3)), analogs=2), read_capture)


def pcap(folder):
    (path := folder / "a.pcap").write_bytes(make.pcap_file(2))
    return in_place(path, lambda path: list(read_scans(path)))


TRIES = {videos: 6, images: 15, gopro: 100, h264_messages: 30, bags: 10, torn_mcap: 10, standard_messages: 60}
TRIES |= {own_messages: 30, journals: 60, ergometer_packets: 30, fit: 20, c3d: 300, pcap: 10}


@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
@pytest.mark.parametrize("samples", TRIES, ids=lambda samples: samples.__name__)
def test_damage_gives_a_result_or_a_clear_refusal(samples, tmp_path):
    cases = list(samples(tmp_path))
    assert cases
    for number, (sound, read) in enumerate(cases):
        read(sound)
        for attempt in range(TRIES[samples] * THOROUGH):
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("error", RuntimeWarning)  # it would be printed beside the one line
                    warnings.filterwarnings("ignore", "Image size")  # as sport_core.pictures does
                    read(damaged(sound, random.Random(f"{number} {attempt}")))
            except InputError:
                continue
            except Exception as error:
                raise AssertionError(f"sample {number}, attempt {attempt}") from error


def test_a_capture_reads_alike_as_pcapng_and_when_it_was_killed(tmp_path):
    (tmp_path / "a.pcap").write_bytes(data := make.pcap_file())
    (tmp_path / "killed.PCAP").write_bytes(data + data[24:30])
    with (tmp_path / "a.pcapng").open("wb") as file:
        dpkt.pcapng.Writer(file, snaplen=65535).writepkts(dpkt.pcap.Reader(BytesIO(data)))
    for path in tmp_path.iterdir():
        (scan,) = read_scans(path)
        assert np.linalg.norm(scan.points_m, axis=1) == pytest.approx(np.full(6 * 384, 5), abs=0.01)


def test_a_fit_file_of_too_many_messages_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "a.fit").write_bytes(make.fit_file(make.fit_records()))
    assert len(read_power(path)[0].time_s) == 20
    monkeypatch.setattr("sport_core.fit.MOST_MESSAGES", 20)
    with pytest.raises(InputError, match="more than 20 messages"):
        read_power(path)


def altered_bag(name, codec, fields, path):
    """A shipped bag, with the first message of one kind changed."""
    bag, changed = Bag(BAGS / name), False
    with closing(BagWriter(path)) as writer:
        for record in bag.records([topic for topic, kind in bag.types.items() if "Image" not in kind]):
            if bag.types[record.topic] == codec.type_name and not changed:
                message = messages.deserialised(record.data, codec.type_name, name)
                record, changed = record._replace(data=messages.serialised(replace(message, **fields))), True
            writer.write(record, bag.types[record.topic])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "fields", "read", "cause"),
    [
        ("pedal", MARKERS, {"header": messages.header(2 * 10**18)}, read_recording, "the limit is 12"),
        ("pedal", ERGOMETER, {"header": messages.header(2 * 10**18)}, read_recording, "the limit is 48"),
        ("rowing", RIG, {"sculling": False}, read_bag, "two oars"),
        (
            "drafting",
            PROVENANCE,
            {"json": "{"},
            lambda bag: report_recorded(bag, bag / "out"),
            "damaged message",
        ),
    ],
)
def test_a_sound_message_that_cannot_be_true_is_named(name, codec, fields, read, cause, tmp_path):
    with pytest.raises(InputError, match=f"bag: .*{cause}"):
        read(altered_bag(name, codec, fields, tmp_path / "bag"))
