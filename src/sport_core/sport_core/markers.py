"""What RViz draws: markers and transforms, as the bytes of their messages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sport_core.clock import to_ns
from sport_core.messages import header, make, serialised, vector

MARKERS = "visualization_msgs/msg/MarkerArray"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
CUBE, SPHERE, LINE_STRIP, LINE_LIST, SPHERE_LIST, TEXT = 1, 2, 4, 5, 7, 9
_ADD, _DELETE_ALL = 0, 3
UPRIGHT = (0.0, 0.0, 0.0, 1.0)
SPACE_WIDTH = 0.3  # of the text's height


@dataclass(frozen=True)
class Shape:
    """A line is `size_m[0]` wide, and text `size_m[2]` high. `group` is a namespace that RViz can hide."""

    group: str
    kind: int
    rgba: Sequence[float]
    size_m: Sequence[float]
    place_m: Sequence[float] = (0, 0, 0)
    points_m: Sequence[Sequence[float]] = ()
    text: str = ""


@dataclass(frozen=True)
class Transform:
    parent: str
    child: str
    place_m: Sequence[float] = (0, 0, 0)
    turn_xyzw: Sequence[float] = UPRIGHT


def encode_markers(shapes: Iterable[Shape], frame_id: str, lifetime_s: float = 2.0) -> bytes:
    """These shapes in place of all before. They also fade if no more come, unless `lifetime_s` is 0.

    A zero stamp takes the newest transforms, so the viewer's clock need not be the recording's.
    """
    seconds, nanoseconds = divmod(to_ns(lifetime_s), to_ns(1))
    no_bytes = np.empty(0, np.uint8)
    common = {
        "header": header(0, frame_id),
        "lifetime": make("builtin_interfaces/msg/Duration", sec=seconds, nanosec=nanoseconds),
        "frame_locked": True,
        "colors": [],
        "texture_resource": "",
        "texture": make("sensor_msgs/msg/CompressedImage", header=header(0, ""), format="", data=no_bytes),
        "uv_coordinates": [],
        "mesh_resource": "",
        "mesh_file": make("visualization_msgs/msg/MeshFile", filename="", data=no_bytes),
        "mesh_use_embedded_materials": False,
    }

    def marker(number: int, shape: Shape, action: int) -> Any:
        return make(
            "visualization_msgs/msg/Marker",
            ns=shape.group,
            id=number,
            type=shape.kind,
            action=action,
            pose=make(
                "geometry_msgs/msg/Pose", position=vector(shape.place_m, "Point"), orientation=_turn(UPRIGHT)
            ),
            scale=vector(_scale_m(shape)),
            color=make("std_msgs/msg/ColorRGBA", **dict(zip("rgba", map(float, shape.rgba), strict=True))),
            points=[vector(point, "Point") for point in shape.points_m],
            text=shape.text,
            **common,
        )

    wipe = marker(0, Shape("", CUBE, (0, 0, 0, 0), (1, 1, 1)), _DELETE_ALL)
    drawn = [marker(number, shape, _ADD) for number, shape in enumerate(shapes, 1)]
    return serialised(make(MARKERS, markers=[wipe, *drawn]))


def _scale_m(shape: Shape) -> Sequence[float]:
    """RViz2 takes a text's x for the width of a space, and without one draws it a metre wide."""
    height_m = shape.size_m[2]
    return (SPACE_WIDTH * height_m, 0, height_m) if shape.kind == TEXT else shape.size_m


def encode_transforms(transforms: Iterable[Transform], stamp_ns: int = 0) -> bytes:
    stamped = [
        make(
            "geometry_msgs/msg/TransformStamped",
            header=header(stamp_ns, each.parent),
            child_frame_id=each.child,
            transform=make(
                "geometry_msgs/msg/Transform",
                translation=vector(each.place_m),
                rotation=_turn(each.turn_xyzw),
            ),
        )
        for each in transforms
    ]
    return serialised(make(TRANSFORMS, transforms=stamped))


def _turn(xyzw: Sequence[float]) -> Any:
    return vector(xyzw, "Quaternion")
