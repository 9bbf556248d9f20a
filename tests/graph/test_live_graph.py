import array
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import islice

import pytest

from drafting_ros import messages as topics
from drafting_ros.observations import Detection, Detections
from sport_core import messages
from sport_core.boxes import Box
from sport_core.ros.launching import launched
from sport_core.video import VideoFile

WARN, ERROR, STALE = b"\x01", b"\x02", b"\x03"


@contextmanager
def running(path, **parameters):
    words = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    with subprocess.Popen([path, "--ros-args", *words]) as process:
        try:
            yield
        finally:
            process.terminate()
    assert process.returncode == 0


def test_our_bytes_are_rclpys():
    from rclpy.serialization import deserialize_message, serialize_message
    from sport_msgs.msg import RiderDetections

    value = Detections(
        1_500_000_001, 7, True, (Box(0, 0, 9, 9),), (Detection(Box(1, 2, 3, 4), None, 0.5, 0, 1.5),)
    )
    message = deserialize_message(topics.DETECTIONS.encode(value), RiderDetections)
    assert (message.header.stamp.nanosec, message.detections[0].person[0].top_px) == (500_000_001, 2)
    assert topics.DETECTIONS.decode(serialize_message(message)) == value


def test_another_drivers_best_effort_images_are_judged_and_its_silence_is_named(
    watch, diagnostics, short_ride, tmp_path
):
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import CameraInfo, Image
    from sport_msgs.msg import DraftingState, DraftingVerdicts

    verdicts, lamps = [], []
    watch.create_subscription(DraftingVerdicts, "verdicts", verdicts.append, 100)
    watch.create_subscription(DraftingState, "state", lamps.append, 100)

    def says(level, text):
        return lambda: any(s[:2] == ("/detector", level) and text in s[2] for s in diagnostics)

    with launched("bike.launch.xml", {"driver": False, "composed": True}, tmp_path / "logs"):
        watch.until(says(STALE, "waiting for /image_raw"))
        images = watch.create_publisher(Image, "image_raw", qos_profile_sensor_data)
        infos = watch.create_publisher(CameraInfo, "camera_info", qos_profile_sensor_data)
        watch.until(lambda: min(images.get_subscription_count(), infos.get_subscription_count()) >= 3)
        frames, camera = islice(VideoFile(short_ride.video), 50), short_ride.scenario.camera()

        sent_at = []

        def send():
            # A busy machine would drop most frames; one that is lost holds up the next for a second.
            if len(sent_at) > len(verdicts) + 4 and time.monotonic() - sent_at[-1] < 1:
                return
            if frame := next(frames, None):
                sent_at.append(time.monotonic())
                rgb = array.array("B", frame.picture.bgr[..., ::-1].tobytes())
                image = Image(width=960, height=540, step=2880, encoding="rgb8", data=rgb)
                image.header.stamp.sec, image.header.stamp.nanosec = divmod(frame.stamp_ns + 10**9, 10**9)
                infos.publish(messages.encode_camera(camera, 0))
                images.publish(image)

        watch.create_timer(1 / 15, send)
        watch.until(lambda: len(verdicts) > 30)
        assert min(v.gap.distance_m for v in verdicts[-1].verdicts) == pytest.approx(7, abs=1)
        diagnostics.clear()
        watch.until(says(STALE, "waiting for /image_raw"))
        watch.until(lambda: lamps[-1].state == "unknown")
        assert min(lamp.left_s for lamp in lamps if lamp.state == "in_zone") < 24
        images.publish(Image())
        watch.until(says(ERROR, "the picture is 0x0"))


def test_overload_drops_frames_and_counts_them(watch, diagnostics, short_ride, yolo_weights, tmp_path):
    """The graph ends four seconds after the video, and a busy machine needs longer for DETR's first frame."""
    from sport_msgs.msg import DraftingVerdicts

    frames = []
    watch.create_subscription(DraftingVerdicts, "verdicts", lambda message: frames.append(message.frame), 100)
    parameters = f"max_latency_s: 0.05, wait_for: 'detector,tracker,{watch.get_name()}'"
    (tmp_path / "p.yaml").write_text(f"/**: {{ros__parameters: {{{parameters}}}}}")
    arguments = {
        "source": short_ride.video,
        "camera": short_ride.camera_file,
        "params_file": tmp_path / "p.yaml",
    }
    with launched(
        "bike.launch.xml", arguments | {"composed": True, "model": yolo_weights, "rate": 0}, tmp_path / "logs"
    ):
        watch.until(
            lambda: (
                89 in frames and any(name == "/detector" and level == WARN for name, level, *_ in diagnostics)
            )
        )

        def counted():
            return sum(
                max(int(s[3]["dropped_frames"]) for s in diagnostics if s[0] == name)
                for name in ("/detector", "/tracker")
            )

        watch.until(lambda: counted() == 90 - len(frames))
    assert len(frames) < 90


@pytest.mark.skipif(not shutil.which("gst-launch-1.0"), reason="GStreamer is not installed")
def test_a_camera_that_drops_out_is_reopened(watch, diagnostics, executable):
    from sensor_msgs.msg import CameraInfo, CompressedImage

    images, infos = [], []
    watch.create_subscription(CompressedImage, "image_raw/compressed", images.append, 50)
    watch.create_subscription(CameraInfo, "camera_info", infos.append, 50)
    source = "videotestsrc is-live=true num-buffers=8 ! video/x-raw,width=320,height=240"
    with running(executable("sport_core", "camera"), source=source, hfov_deg=90):
        watch.until(lambda: len(images) > 20 and any("reopening" in status[2] for status in diagnostics))
    stamps = [(image.header.stamp.sec, image.header.stamp.nanosec) for image in images]
    assert stamps == sorted(set(stamps))
    assert (infos[-1].width, infos[-1].k[0]) == pytest.approx((320, 160))


@pytest.mark.parametrize(
    ("bag", "topic", "type_name", "count"),
    [
        ("sqlite3_imu", "/imu", "sensor_msgs/msg/Imu", 1565),
        ("mcap_talker", "/topic", "std_msgs/msg/String", 10),
    ],
)
def test_the_player_plays_a_bag_written_by_rosbag2(
    bag, topic, type_name, count, watch, executable, real_data
):
    from sport_core.ros.topics import message_class, quality

    heard = []
    watch.create_subscription(message_class(type_name), topic, heard.append, quality(2000))
    bag = real_data / "drafting/rosbag2" / bag
    with running(executable("sport_core", "player"), bag=bag, rate=20, wait_for=watch.get_name()):
        watch.until(lambda: len(heard) == count)
    assert heard[-1] != heard[0]
