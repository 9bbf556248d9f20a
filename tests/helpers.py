"""Small inputs that several tests make."""

import csv
from contextlib import closing
from fractions import Fraction

import av
import cv2
import numpy as np

from drafting_ros.simulation.instruments import readings
from drafting_ros.simulation.renderer import Renderer
from sport_core import messages
from sport_core.bags import BagWriter, Record
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.sensors import Fix, ImuSample

EPOCH_NS = 1_750_000_000_123_456_789


def texture(width=320, height=240, seed=0, grain=8):
    coarse = np.random.default_rng(seed).integers(
        0, 256, (height // grain + 1, width // grain + 1, 3), np.uint8
    )
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def write_video(
    path, pictures, times_ms=None, codec="libx264", pix_fmt="yuv420p", rotation=0, options=None, tags=None
):
    with av.open(str(path), "w", options=options or {}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, 25)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.pix_fmt = pix_fmt
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.time_base, frame.pts = Fraction(1, 1000), times_ms[index] if times_ms else 40 * index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def recorded(reading):
    """As a driver would publish it: an IMU has x along the lens and z up."""
    stamp_ns = EPOCH_NS + reading.stamp_ns
    reading = reading._replace(stamp_ns=stamp_ns)
    if isinstance(reading, Fix):
        return Record("/gnss/fix", stamp_ns, messages.encode_reading(reading)[1]), messages.FIX
    along_the_lens = ((ahead, -right, -down) for right, down, ahead in reading[1:])
    imu = messages.deserialised(
        messages.encode_reading(ImuSample(stamp_ns, *along_the_lens))[1], messages.IMU, ""
    )
    imu.header.frame_id = "camera_link"
    return Record("/rear/imu/data", stamp_ns, messages.serialised(imu)), messages.IMU


def bag_of(film, path, type_name=messages.COMPRESSED_IMAGE, storage="mcap", sensors=False):
    """The film as a camera driver in a namespace would have recorded it, with a late, rare CameraInfo."""
    footage = Footage(film.video, FootageSettings(camera=film.camera_file))
    topic = "/rear/image_raw" + ("/compressed" if type_name == messages.COMPRESSED_IMAGE else "")
    waiting = list(readings(Renderer(film.scenario))) if sensors else []
    with closing(BagWriter(path, storage)) as bag:
        for index, frame in enumerate(footage):
            stamp_ns = EPOCH_NS + frame.stamp_ns
            while waiting and waiting[0].stamp_ns < frame.stamp_ns + 20_000_000:
                bag.write(*recorded(waiting.pop(0)))
            image = messages.encode_frame(type(frame)(stamp_ns, frame.picture), type_name)
            bag.write(Record(topic, stamp_ns + 5_000_000, image), type_name)
            if index % 15 == 14:
                info = messages.encode_camera(footage.camera, stamp_ns)
                bag.write(Record("/rear/camera_info", stamp_ns + 6_000_000, info), messages.CAMERA_INFO)
    return path


def rows_of(path):
    with path.open(newline="") as file:
        return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(file)]
