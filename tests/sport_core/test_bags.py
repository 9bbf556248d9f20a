import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import cv2
import numpy as np
import pytest
import yaml
from mcap.writer import CompressionType

from binary_files import change_metadata, foreign_mcap, image_bag, image_messages, packed_bag
from helpers import EPOCH_NS, bag_of, texture
from sport_core import bag_reading, messages
from sport_core.bags import Bag, BagWriter, Record
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import BgrPicture, Frame


@pytest.mark.parametrize(
    ("storage", "type_name"), [("mcap", messages.IMAGE), ("sqlite3", messages.COMPRESSED_IMAGE)]
)
def test_a_bag_gives_back_its_frames_and_calibration(storage, type_name, short_ride, tmp_path):
    path = bag_of(short_ride, tmp_path / "bag", type_name, storage)
    assert yaml.safe_load((path / "metadata.yaml").read_text())["rosbag2_bagfile_information"]["version"] == 8
    footage = Footage(path, FootageSettings())
    assert footage.camera == short_ride.scenario.camera()
    for stored, filmed in zip(footage, Footage(short_ride.video, FootageSettings(hfov_deg=80)), strict=True):
        assert stored.stamp_ns == EPOCH_NS + filmed.stamp_ns
        assert np.abs(stored.picture.bgr.astype(int) - filmed.picture.bgr).mean() < 2


def test_bags_written_by_rosbag2_are_read(real_data):
    imu = Bag(real_data / "drafting/rosbag2/sqlite3_imu")
    assert sum(1 for _ in imu.records(["/imu"])) == 1565
    talker = Bag(real_data / "drafting/rosbag2/mcap_talker")
    (topic,) = talker.topics_of("std_msgs/msg/String")
    assert "Hello" in messages.deserialised(next(talker.records([topic])).data, talker.types[topic], "").data
    with pytest.raises(InputError, match="no Image or CompressedImage"):
        Footage(talker.path, FootageSettings(hfov_deg=80))


def test_padded_rgb_rows_are_read():
    bgr = texture(30, 20)
    rows = np.pad(bgr[..., ::-1].reshape(20, 90), ((0, 0), (0, 6)))
    fields = {
        "height": 20,
        "width": 30,
        "step": 96,
        "encoding": "rgb8",
        "is_bigendian": 0,
        "data": rows.ravel(),
    }
    data = messages.serialised(messages.make(messages.IMAGE, header=messages.header(5), **fields))
    assert np.array_equal(messages.decode_frame(data, messages.IMAGE, "").picture.bgr, bgr)


def test_nv12_keeps_its_height():
    bgr = texture(32, 24, grain=32)
    luma, *chroma = np.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420).ravel(), [32 * 24, 40 * 24])
    fields = {"height": 24, "width": 32, "step": 32, "encoding": "nv12", "is_bigendian": 0}
    pixels = np.append(luma, np.column_stack(chroma))
    data = messages.serialised(
        messages.make(messages.IMAGE, header=messages.header(5), data=pixels, **fields)
    )
    assert cv2.absdiff(messages.decode_frame(data, messages.IMAGE, "").picture.bgr, bgr).mean() < 5


def write_images(path, topics, stamps_s):
    with closing(BagWriter(path)) as bag:
        for index, stamp_s in enumerate(stamps_s):
            for topic in topics:
                data = messages.encode_frame(
                    Frame(round(stamp_s * 1e9), BgrPicture(texture())), messages.IMAGE
                )
                bag.write(Record(topic, index + 1, data), messages.IMAGE)
    return path


def test_two_cameras_are_never_guessed_between(tmp_path):
    path = write_images(tmp_path / "bag", ["/front/image", "/rear/image"], [1, 2])
    with pytest.raises(InputError, match=r"several image topics.*/front/image, /rear/image"):
        Footage(path, FootageSettings(hfov_deg=80))
    assert len(list(Footage(path, FootageSettings(hfov_deg=80, topic="rear/image")))) == 2


def test_a_stray_frame_is_skipped_and_a_new_clock_refused(tmp_path):
    stray = Footage(
        write_images(tmp_path / "a", ["/image"], [5, 5.2, 5.2, 5.1, 5.3]), FootageSettings(hfov_deg=80)
    )
    assert [frame.stamp_ns for frame in stray] == [5_000_000_000, 5_200_000_000, 5_300_000_000]
    with pytest.raises(InputError, match=r"time jumps back 4.0 s"):
        list(Footage(write_images(tmp_path / "b", ["/image"], [5, 1]), FootageSettings(hfov_deg=80)))


def test_a_truncated_bag_is_refused_and_an_existing_one_kept(tmp_path):
    path = write_images(tmp_path / "bag", ["/image"], [1, 2])
    with pytest.raises(InputError, match="never overwritten"):
        BagWriter(path)
    file = next(path.glob("*.mcap"))
    file.write_bytes(file.read_bytes()[:1000])
    with pytest.raises(InputError, match="not a readable bag"):
        Bag(path)


def stored(path):
    return [record.data for record in Bag(path).records(["/image"])]


def test_stamps_that_stand_still_or_count_frames_are_refused(tmp_path):
    for name, step_ns, cause in (("a", 0, "stand still"), ("b", 1, "20,000 frames a second")):
        datas = [
            messages.encode_frame(Frame(n * step_ns, BgrPicture(texture(16, 16))), messages.IMAGE)
            for n in range(110)
        ]
        with pytest.raises(InputError, match=cause):
            list(Footage(foreign_mcap(tmp_path / f"{name}.mcap", datas), FootageSettings()))


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("mode", ["none", "file", "message"])
def test_a_compressed_bag_opens_under_any_name(mode, storage, tmp_path):
    assert stored(packed_bag(tmp_path / "vélo #1? 100%25", datas := image_messages(), mode, storage)) == datas


def test_an_unfinished_bag_opens_whole_after_a_mac_and_a_clock_set_back(tmp_path):
    writer, datas = BagWriter(tmp_path / "bag"), image_messages()
    for received_ns, data in zip((5, 6, 2), datas, strict=True):
        writer.write(Record("/image", received_ns, data), messages.IMAGE)
    writer.flush()
    (tmp_path / "bag/._bag_0.mcap").write_bytes(b"resource fork")
    assert stored(tmp_path / "bag") == datas
    writer.close()


def test_what_a_killed_recorder_left_in_sqlites_log_is_read(tmp_path):
    bag = image_bag(tmp_path / "bag", datas := image_messages(), "sqlite3")
    with closing(sqlite3.connect(bag / "bag_0.db3")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages VALUES (NULL, 1, 9, ?)", datas[:1])
        database.commit()
        shutil.copytree(bag, tmp_path / "killed", ignore=shutil.ignore_patterns("*.yaml"))
    assert stored(tmp_path / "killed") == datas + datas[:1]


@pytest.mark.parametrize(
    "write",
    [
        lambda path, datas: foreign_mcap(path.with_suffix(".mcap"), datas, compression=CompressionType.ZSTD),
        lambda path, datas: foreign_mcap(path.with_suffix(".mcap"), datas, compression=CompressionType.LZ4),
        lambda path, datas: packed_bag(path, datas, "message"),
        lambda path, datas: image_bag(path, datas, "mcap"),
        lambda path, datas: image_bag(path, datas, "sqlite3"),
    ],
)
def test_a_message_past_the_limit_is_refused_before_it_is_unpacked(write, tmp_path, monkeypatch):
    path = write(tmp_path / "bag", [bytes(3_000_000)])
    monkeypatch.setattr(bag_reading, "MOST_RECORD_BYTES", 1_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="larger than 1 MB"):
            stored(path)
        assert tracemalloc.get_traced_memory()[1] < 2_900_000
    finally:
        tracemalloc.stop()


def test_metadata_names_no_file_outside_its_folder(tmp_path):
    private = image_bag(tmp_path / "private", image_messages()) / "private_0.mcap"
    bag = image_bag(tmp_path / "bag", image_messages(1))
    for name in (str(private), "../private/private_0.mcap", ".."):
        with pytest.raises(InputError, match="is missing"):
            Bag(change_metadata(bag, relative_file_paths=[name]))


def test_a_bags_own_definitions_never_become_code(tmp_path):
    definition = f"string A='+str(open({str(tmp_path / 'ran')!r}, 'w'))+'\nuint8 b".encode()
    known = dict(messages.typestore().types)
    for type_name in ("theirs/msg/Image", messages.IMAGE):
        bag = Bag(foreign_mcap(tmp_path / "a.mcap", image_messages(), type_name, definition))
    assert len(list(bag.frames("/image"))) == 3
    assert (messages.typestore().types, (tmp_path / "ran").exists()) == (known, False)
    assert Bag(foreign_mcap(tmp_path / "b.mcap", image_messages(), "venv/__main__/A")).types == {}
