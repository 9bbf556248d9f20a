from contextlib import closing

import numpy as np
import pytest
import yaml

from helpers import EPOCH_NS, bag_of, texture
from sport_core import messages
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
