import shutil
from contextlib import closing

import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.rosbag2 import Reader

from helpers import EPOCH_NS, texture
from sport_core import messages
from sport_core.bags import Bag, BagWriter, Record
from sport_core.errors import InputError
from sport_core.h264 import Encoder
from sport_core.node_settings import RecorderSettings
from sport_core.pictures import BgrPicture, Frame
from sport_core.recording import Recording
from sport_core.retention import finish_bags

TEXT = "std_msgs/msg/String"


def note(number, topic="/notes", size=1000):
    return Record(
        topic, number * 10**9, messages.serialised(messages.make(TEXT, data=f"{number:{size}}"))
    ), TEXT


def numbers(path, topic="/notes"):
    return [int(messages.deserialised(r.data, TEXT, "").data) for r in Bag(path).records([topic])]


def test_a_file_torn_anywhere_opens_with_all_that_was_flushed(tmp_path):
    writer, flushed = BagWriter(tmp_path / "whole"), {0: 0}
    for number in range(12):
        writer.write(*note(number))
        writer.flush()
        flushed[writer.file.stat().st_size] = number + 1
    writer.close()
    data, random = writer.file.read_bytes(), np.random.default_rng(0)
    for attempt, length in enumerate([1, 8, 30, len(data) - 1, *random.integers(1, len(data), 30)]):
        (bag := tmp_path / f"torn{attempt}").mkdir()
        torn = data[:length] + bytes(4096 * (attempt % 2))  # a journalling file system may leave zeros
        (bag / "torn_0.mcap").write_bytes(torn)
        kept = numbers(bag)
        assert kept == list(range(len(kept)))
        assert len(kept) >= max(count for size, count in flushed.items() if size <= length)
        assert (bag / "torn_0.mcap").read_bytes() == torn
        assert finish_bags([bag]) == [bag]
        with Reader(bag) as reader, (bag / "torn_0.mcap").open("rb") as file:
            assert len(list(reader.messages())) == len(list(make_reader(file).iter_messages())) == len(kept)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_the_budget_takes_the_oldest_files_and_never_those_of_a_call(storage, tmp_path):
    settings = RecorderSettings(
        record_topics="",
        bag_folder=tmp_path,
        storage=storage,
        split_mb=0.1,
        budget_gb=0.001,
        keep_before_s=3,
        reserve_gb=0,
    )
    (tmp_path / "evidence").mkdir()
    (tmp_path / "evidence/clip.mp4").write_bytes(bytes(2_000_000))
    with closing(BagWriter(tmp_path / "ride-of-the-user")) as other:
        other.write(*note(0))
    for _ in range(2):
        with closing(Recording(settings, "ride", ["/rule"])) as recording:
            recording.write(*note(0, "/rule", 10))
            for second in range(1, 41):
                recording.write(*note(second, size=50_000))
                if second == 10 and recording.path.name == "ride":
                    recording.keep(second * 10**9)
                recording.flush(second * 10**9)
                recording.make_room()
    assert set(range(7, 16)) <= set(numbers(tmp_path / "ride")) <= set(range(5, 19))
    assert numbers(tmp_path / "ride-2")[-4:] == [37, 38, 39, 40]
    assert set(numbers(tmp_path / "ride-2", "/rule")) == {0}
    assert sum(file.stat().st_size for file in tmp_path.glob("ride*/ride*")) < 1_050_000
    assert numbers(tmp_path / "ride-of-the-user") == [0]
    assert (tmp_path / "evidence/clip.mp4").exists()
    for bag in ("ride", "ride-2"):
        with Reader(tmp_path / bag) as reader:
            assert reader.message_count == len(list(reader.messages()))


def test_a_bag_in_use_is_left_alone_and_a_full_disk_ends_a_whole_bag(tmp_path):
    room_gb = shutil.disk_usage(tmp_path).total / 1e9
    settings = RecorderSettings(record_topics="", bag_folder=tmp_path, reserve_gb=room_gb)
    with closing(Recording(settings, "ride")) as recording:
        recording.write(*note(1))
        with pytest.raises(InputError, match="the disk is full"):
            recording.flush(10**9)
        assert finish_bags([recording.path]) == []
    assert numbers(recording.path) == [1]


def filmed(path, pictures, rate_hz, bits_per_s):
    encoder = Encoder(BgrPicture(pictures[0]).size, bits_per_s, "ultrafast")
    with closing(BagWriter(path)) as bag:
        for index, picture in enumerate(pictures):
            for data in encoder.encode(Frame(EPOCH_NS + index * 10**9 // rate_hz, BgrPicture(picture))):
                bag.write(Record("/image_raw/h264", index, data), messages.COMPRESSED_IMAGE)
    return Bag(path)


@pytest.mark.parametrize("rate_hz", [15, 60])
def test_video_keeps_to_its_rate_on_pure_noise_at_any_frame_rate(rate_hz, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (8 * rate_hz, 120, 160, 3), np.uint8)
    bag = filmed(tmp_path / "bag", noise, rate_hz, 1_000_000)
    assert 5e6 < 8 * sum(len(record.data) for record in bag.records(["/image_raw/h264"])) < 9.5e6


def test_video_gives_back_its_stamps_and_pictures_from_the_next_keyframe(tmp_path):
    pictures = [np.roll(texture(grain=16), 2 * index, axis=1) for index in range(31)]
    bag = filmed(tmp_path / "bag", pictures, 10, 4_000_000)
    for wanted, first in ((lambda _: True, 0), (lambda stamp_ns: stamp_ns > EPOCH_NS + 10**8, 10)):
        frames = list(bag.frames(bag.image_topic(None), wanted))
        assert [(frame.stamp_ns - EPOCH_NS) // 10**8 for frame in frames][: 30 - first] == list(
            range(first, 30)
        )
        assert np.abs(frames[5].picture.bgr.astype(int) - pictures[first + 5]).mean() < 8
