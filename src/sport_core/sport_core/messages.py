"""Dataclasses to and from the bytes of ROS messages, without ROS.

The bytes are the same in a bag and on a topic, so this is the only conversion there is.
"""

import math
import struct
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args, get_type_hints

import cv2
import numpy as np
from rosbags.image import ImageError, image_to_cvimage
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from sport_core.camera import Camera
from sport_core.clock import NS_PER_S
from sport_core.errors import InputError
from sport_core.pictures import BgrPicture, EncodedPicture, Frame, check_size
from sport_core.sensors import Fix, ImuSample, Reading, Vector

T = TypeVar("T")

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
IMU = "sensor_msgs/msg/Imu"
FIX = "sensor_msgs/msg/NavSatFix"
SENSOR_TYPES = {"imu": IMU, "fix": FIX}
VELODYNE_SCAN = "velodyne_msgs/msg/VelodyneScan"
NUMBER = "std_msgs/msg/Float64"
FOCAL_SIGMA = "/focal_sigma"
"""Below camera_info, which has no field for it."""
KEEP_TOPIC, KEEP_TYPE = "keep_recording", "std_msgs/msg/Empty"
OPTICAL_FRAME = "camera_optical_frame"
_CASTS: dict[str, Callable[[Any], object]] = {
    "bool": bool,
    "string": str,
    "float64": lambda value: math.nan if value is None else float(value),
}


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    types = get_types_from_msg("std_msgs/Header header\nVelodynePacket[] packets", VELODYNE_SCAN)
    types |= get_types_from_msg(
        "builtin_interfaces/Time stamp\nuint8[1206] data", "velodyne_msgs/msg/VelodynePacket"
    )
    for path in Path(__file__).with_name("msg").glob("*.msg"):
        types |= get_types_from_msg(path.read_text(encoding="utf-8"), f"sport_msgs/msg/{path.stem}")
    store.register(types)
    return store


def make(type_name: str, **fields: Any) -> Any:
    return typestore().types[type_name](**fields)


def serialised(message: Any) -> bytes:
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def deserialised(data: bytes, type_name: str, source: object) -> Any:
    try:
        return typestore().deserialize_cdr(data, type_name)
    except (SerdeError, struct.error, ValueError, IndexError, AssertionError):
        raise InputError(source, f"a damaged {type_name} message") from None


def header(stamp_ns: int, frame_id: str = OPTICAL_FRAME) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, NS_PER_S)
    stamp = make("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    return make("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)


def vector(values: Iterable[float], kind: str = "Vector3") -> Any:
    """A Vector3, Point or Quaternion of geometry_msgs."""
    return make(f"geometry_msgs/msg/{kind}", **dict(zip("xyzw", map(float, values), strict=False)))


def stamp_of(data: bytes, source: object = "a message") -> int:
    """The stamp of a message that begins with a header, without reading the rest."""
    if len(data) < 12:
        raise InputError(source, "a message is too short to have a stamp")
    seconds, nanoseconds = struct.unpack_from("<iI" if data[1] else ">iI", data, 4)
    return int(seconds * NS_PER_S + nanoseconds)


class Codec(Generic[T]):
    """Joins a class to a topic whose message has fields of the same names.

    ``stamp_ns`` is the header, None is NaN or an empty sequence, and a tuple is a sequence.
    """

    def __init__(self, kind: type[T], type_name: str, topic: str) -> None:
        self.kind, self.type_name, self.topic = kind, type_name, topic

    def encode(self, value: T) -> bytes:
        return serialised(_to_message(value, self.type_name))

    def decode(self, data: bytes, source: object = None) -> T:
        message = deserialised(data, self.type_name, source or self.topic)
        try:
            value: T = _from_message(message, self.kind, stamp_of(data) if hasattr(message, "header") else 0)
        except ValueError:  # the class checks its fields
            raise InputError(
                source or self.topic, f"a {self.type_name} message with impossible values"
            ) from None
        return value


def _to_message(value: Any, type_name: str) -> Any:
    definition: Any = typestore().fielddefs[type_name][1]
    fields = {}
    for name, (node, detail) in definition:
        item: Any = header(value.stamp_ns) if name == "header" else getattr(value, name)
        if node == Nodetype.BASE:
            item = _CASTS.get(detail[0], int)(item)
        elif node == Nodetype.SEQUENCE:
            items = item if isinstance(item, tuple) else () if item is None else (item,)
            inner_node, inner = detail[0]
            if inner_node == Nodetype.NAME:
                item = [_to_message(each, inner) for each in items]
            else:
                item = list(items) if inner[0] == "string" else np.array(items, inner[0])
        elif name != "header":
            item = _to_message(item, detail)
        fields[name] = item
    return make(type_name, **fields)


@cache
def _hints(kind: type) -> dict[str, tuple[Any, bool]]:
    """Each field's innermost class, and whether the field may be None."""
    return {
        name: ((get_args(hint) or (hint,))[0], type(None) in get_args(hint))
        for name, hint in get_type_hints(kind).items()
    }


def _from_message(message: Any, kind: Any, stamp_ns: int = 0) -> Any:
    fields: dict[str, object] = {}
    for name, (node, _) in typestore().fielddefs[message.__msgtype__][1]:
        if name == "header":
            fields["stamp_ns"] = stamp_ns
            continue
        item, (inner, optional) = getattr(message, name), _hints(kind)[name]
        if isinstance(item, np.ndarray):
            fields[name] = tuple(item.tolist())
        elif node == Nodetype.SEQUENCE:
            items = tuple(each if isinstance(each, str) else _from_message(each, inner) for each in item)
            fields[name] = next(iter(items), None) if optional else items
        elif node == Nodetype.NAME:
            fields[name] = _from_message(item, inner)
        else:
            fields[name] = None if optional and math.isnan(item) else item
    return kind(**fields)


def encode_frame(frame: Frame, type_name: str, frame_id: str = OPTICAL_FRAME) -> bytes:
    if type_name == COMPRESSED_IMAGE:
        return encode_compressed(frame.stamp_ns, *frame.picture.compressed(), frame_id)
    width, height = frame.picture.size
    fields = {"width": width, "height": height, "step": 3 * width, "encoding": "bgr8", "is_bigendian": 0}
    return _with_pixels(
        IMAGE, frame.picture.bgr.ravel().data, header=header(frame.stamp_ns, frame_id), **fields
    )


def encode_compressed(stamp_ns: int, form: str, payload: bytes, frame_id: str = OPTICAL_FRAME) -> bytes:
    return _with_pixels(COMPRESSED_IMAGE, payload, header=header(stamp_ns, frame_id), format=form)


def _with_pixels(type_name: str, payload: bytes | memoryview, **fields: object) -> bytes:
    # The pixels are the last field. Appending them copies six megabytes once, not three times.
    without_length = serialised(make(type_name, data=np.empty(0, np.uint8), **fields))[:-4]
    return b"".join([without_length, struct.pack("=I", len(payload)), payload])


def decode_frame(data: bytes, type_name: str, source: object) -> Frame:
    image = deserialised(data, type_name, source)
    if type_name == COMPRESSED_IMAGE:
        return Frame(stamp_of(data), EncodedPicture(image.data.tobytes(), source))
    check_size((image.width, image.height), source)
    try:
        pixels: Any = image_to_cvimage(_without_row_padding(_as_laid_out(image)), "bgr8")
    except (ImageError, TypeError, ValueError, cv2.error) as error:
        raise InputError(source, f"cannot read a '{image.encoding}' image: {error}") from None
    return Frame(stamp_of(data), BgrPicture(pixels))


def _as_laid_out(image: Any) -> Any:
    """rosbags-image takes the height of NV12 to count its chroma rows too, and 8UC1 to have no colours."""
    if image.encoding in ("nv12", "nv21") and len(image.data) > image.step * image.height:
        return replace(image, height=image.height * 3 // 2)
    return replace(image, encoding="mono8") if image.encoding == "8UC1" else image


def _without_row_padding(image: Any) -> Any:
    """rosbags-image does not look at ``step``."""
    row_bytes = image_to_cvimage(replace(image, height=1)).nbytes
    if image.step <= row_bytes:
        return image
    return replace(image, data=image.data.reshape(image.height, image.step)[:, :row_bytes].ravel())


def encode_camera(camera: Camera, stamp_ns: int, frame_id: str = OPTICAL_FRAME) -> bytes:
    model, distortion = camera.ros_distortion()
    whole = make(
        "sensor_msgs/msg/RegionOfInterest", x_offset=0, y_offset=0, height=0, width=0, do_rectify=False
    )
    info = make(
        CAMERA_INFO,
        header=header(stamp_ns, frame_id),
        width=camera.width_px,
        height=camera.height_px,
        distortion_model=model,
        d=np.array(distortion, np.float64),
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.array(camera.projection()),
        binning_x=0,
        binning_y=0,
        roi=whole,
    )
    return serialised(info)


def decode_camera(data: bytes, source: object) -> Camera:
    info = deserialised(data, CAMERA_INFO, source)
    return Camera.from_ros(
        (info.width, info.height), info.k.tolist(), info.distortion_model, info.d.tolist(), source
    )


def encode_reading(reading: Reading) -> tuple[str, bytes]:
    """The type's name and the message. An IMU's has no orientation."""
    fields: dict[str, Any] = {"header": header(reading.stamp_ns)}
    unknown = np.zeros(9)
    if isinstance(reading, Fix):
        fields |= {"latitude": reading.latitude_deg, "longitude": reading.longitude_deg, "altitude": math.nan}
        fields |= {"position_covariance": unknown, "position_covariance_type": 0}
        status = make("sensor_msgs/msg/NavSatStatus", status=0, service=1)
        return FIX, serialised(make(FIX, status=status, **fields))
    fields |= {"orientation": vector((0, 0, 0, 1), "Quaternion"), "orientation_covariance": -np.eye(1, 9)[0]}
    for name, values in (
        ("angular_velocity", reading.turn_rad_s),
        ("linear_acceleration", reading.force_m_s2),
    ):
        fields |= {name: vector(values), f"{name}_covariance": unknown}
    return IMU, serialised(make(IMU, **fields))


def decode_reading(data: bytes, type_name: str, source: object) -> Reading | None:
    """None where the sensor says that it does not know.

    An IMU's axes are the camera's: optical where its frame's name says so, else x along the lens and z up.
    """
    message = deserialised(data, type_name, source)
    if type_name == FIX:
        valid = message.status.status >= 0 and abs(message.latitude) <= 90 and abs(message.longitude) <= 360
        return Fix(stamp_of(data), message.latitude, message.longitude) if valid else None

    def optical(v: Any) -> Vector:
        return (v.x, v.y, v.z) if "optical" in message.header.frame_id else (-v.y, -v.z, v.x)

    turn, force = optical(message.angular_velocity), optical(message.linear_acceleration)
    absent = -1 in (message.angular_velocity_covariance[0], message.linear_acceleration_covariance[0])
    return None if absent or not math.isfinite(sum(turn + force)) else ImuSample(stamp_of(data), turn, force)
