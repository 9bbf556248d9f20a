"""What RViz shows: the zone on the road, and each rider with their distance and their time left.

``base_link`` is on the road under the leader's front edge, with x ahead and y to the left.
"""

from collections.abc import Iterable, Iterator

from scipy.spatial.transform import Rotation

from drafting_ros.annotation import COLOURS, OTHER
from drafting_ros.axes import road_axes
from drafting_ros.observations import CLEAR, UNCONFIRMED, Gap, Verdict, Verdicts
from drafting_ros.rules import Rule
from drafting_ros.settings import Mount
from sport_core.markers import CUBE, LINE_LIST, SPHERE, TEXT, Shape, Transform
from sport_core.messages import OPTICAL_FRAME

BASE_FRAME, CAMERA_FRAME = "base_link", "camera_link"
BICYCLE_M, TEXT_M = (1.68, 0.12, 0.7), 0.42
WHITE, LEADER = (1.0, 1.0, 1.0), (0.25, 0.5, 0.85)

Rgb = tuple[float, ...]


def colour_of(state: str) -> Rgb:
    return tuple(level / 255 for level in reversed(COLOURS.get(state, OTHER)))


def camera_transforms(mount: Mount) -> list[Transform]:
    backward = Rotation.from_euler("ZY", [180, mount.tilt_deg], degrees=True)
    to_link = road_axes(0, 0, 0) * [[1], [-1], [1]]
    return [
        Transform(BASE_FRAME, CAMERA_FRAME, (-mount.offset_m, 0, mount.camera_height_m), backward.as_quat()),
        Transform(CAMERA_FRAME, OPTICAL_FRAME, turn_xyzw=Rotation.from_matrix(to_link).as_quat()),
    ]


def _cyclist(group: str, x_m: float, y_m: float, rgb: Rgb, alpha: float = 1) -> Iterator[Shape]:
    yield Shape(group, CUBE, (*rgb, alpha), BICYCLE_M, (x_m - BICYCLE_M[0] / 2, y_m, BICYCLE_M[2] / 2))
    yield Shape(group, SPHERE, (*rgb, alpha), (0.9, 0.45, 0.8), (x_m - 0.85, y_m, 1.1))


def _follower(gap: Gap, rgb: Rgb, remark: str = "", alpha: float = 1) -> Iterator[Shape]:
    x_m, y_m, reach_m = -gap.distance_m, gap.lateral_m, 2 * gap.sigma_m
    yield from _cyclist("riders", x_m, y_m, rgb, alpha)
    corners = [
        (-reach_m, 0),
        (reach_m, 0),
        *((end, side) for end in (-reach_m, reach_m) for side in (-0.4, 0.4)),
    ]
    bar_m = [(x_m + along_m, y_m + across_m, 0.04) for along_m, across_m in corners]
    yield Shape("intervals", LINE_LIST, (*WHITE, 1), (0.05, 0, 0), points_m=bar_m)
    text = f"#{gap.rider}\n{gap.distance_m:.1f}+/-{reach_m:.1f}m\n{remark}".strip()
    yield _label("labels", text, (x_m - 0.85, y_m, 2.4))


def _label(group: str, text: str, place_m: tuple[float, float, float]) -> Shape:
    # Humble's RViz draws a space a metre wide.
    return Shape(group, TEXT, (*WHITE, 1), (0, 0, TEXT_M), place_m, text=text.replace(" ", "\n"))


def _countdown(verdict: Verdict) -> str:
    return "CALLED" if verdict.called else "" if verdict.left_s is None else f"{verdict.left_s:.0f}s"


def verdict_shapes(verdicts: Verdicts, rule: Rule) -> Iterator[Shape]:
    zone_m = rule.zone_length_m, rule.zone_width_m, 0.01
    yield Shape("zone", CUBE, (*colour_of(verdicts.lamp.state), 0.35), zone_m, (-zone_m[0] / 2, 0, 0))
    status = verdicts.fault or (verdicts.exemption and f"exempt: {verdicts.exemption}")
    yield _label("zone", f"{rule.name}\n{status}".strip(), (-0.85, 0, 2.4))
    yield from _cyclist("leader", 0, 0, LEADER)
    for verdict in verdicts.verdicts:
        if verdict.gap.kind != UNCONFIRMED:
            yield from _follower(verdict.gap, colour_of(verdict.state), _countdown(verdict))


def lidar_shapes(gaps: Iterable[Gap]) -> Iterator[Shape]:
    """Faint, so that the cloud shows through."""
    yield from _cyclist("leader", 0, 0, LEADER, 0.3)
    for gap in gaps:
        yield from _follower(gap, colour_of(CLEAR), alpha=0.3)
