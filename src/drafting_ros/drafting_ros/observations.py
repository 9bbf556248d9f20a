"""What the stages hand to each other. sport_msgs describes each field."""

from dataclasses import dataclass

from sport_core.boxes import Box
from sport_core.clock import to_s

CYCLIST = "cyclist"
PERSON = "person"
"""Found by a model that knows no bicycles: measured, and never called."""
UNCONFIRMED = "unconfirmed"
"""Followed in case a bicycle shows: somebody on foot, on a motorbike, or not yet seen well."""

CLEAR, EXEMPT, UNKNOWN, NEAR, IN_ZONE, CALLED = "clear", "exempt", "unknown", "near", "in_zone", "called"
GRAVITY = (CLEAR, EXEMPT, UNKNOWN, NEAR, IN_ZONE, CALLED)
BEHIND, SIDE, AHEAD = "behind", "side", "ahead"
"""The ways into and out of the zone, beside `UNKNOWN`."""
NO_BOX = Box(0, 0, 0, 0)
"""Of a rider whom no camera saw."""


@dataclass(frozen=True, slots=True)
class Detection:
    """A person, a person on a two-wheeler, or the bicycle that a one-class model boxes."""

    person: Box | None
    vehicle: Box | None
    bicycle_score: float
    motorbike_score: float
    sigma_px: float
    coarse: bool = False
    """Seen too small to be measured, or to be believed on its own."""

    @property
    def box(self) -> Box:
        first = self.person or self.vehicle
        assert first is not None
        return first | (self.vehicle or first)


@dataclass(frozen=True, slots=True)
class Detections:
    stamp_ns: int
    frame: int
    knows_bicycles: bool
    regions: tuple[Box, ...]
    detections: tuple[Detection, ...]


@dataclass(frozen=True, slots=True)
class Track:
    """A landmark is a row of the picture, or None where it is out of view or unknown."""

    rider: int
    kind: str
    box: Box
    x_px: float
    head_px: float | None
    bars_px: float | None
    ground_px: float | None
    head_sigma_px: float
    ground_sigma_px: float
    cut: bool
    tyre_x_px: float | None = None
    wheel_px: float | None = None


@dataclass(frozen=True, slots=True)
class Waypoint:
    """Where the leader's tyres were, from the camera and in the axes that `Heading` levels."""

    back_m: float
    right_m: float
    up_m: float
    sigma_deg: float


@dataclass(frozen=True, slots=True)
class Heading:
    """How the camera is turned against the road, and the line that it has come along."""

    tilt_deg: float
    yaw_deg: float
    sigma_deg: float
    roll_deg: float = 0.0
    roll_sigma_deg: float = 2.0
    shake_deg: float = 0.25
    path: tuple[Waypoint, ...] = ()


@dataclass(frozen=True, slots=True)
class Leader:
    """The bike that carries the camera."""

    speed_m_s: float | None = None
    latitude_deg: float | None = None
    longitude_deg: float | None = None


@dataclass(frozen=True, slots=True)
class Tracks:
    stamp_ns: int
    frame: int
    fault: str
    heading: Heading | None
    tracks: tuple[Track, ...]
    leader: Leader = Leader()


@dataclass(frozen=True, slots=True)
class Gap:
    rider: int
    kind: str
    box: Box
    range_m: float
    lateral_m: float
    distance_m: float
    sigma_m: float
    lateral_sigma_m: float
    shared_sigma_m: float = 0.0


@dataclass(frozen=True, slots=True)
class Gaps:
    stamp_ns: int
    frame: int
    fault: str
    gaps: tuple[Gap, ...]
    leader: Leader = Leader()


@dataclass(frozen=True, slots=True)
class Stay:
    """An unbroken time in the zone. `left` is empty while it lasts."""

    rider: int
    start_ns: int
    end_ns: int
    entered: str
    left: str = ""


@dataclass(frozen=True, slots=True)
class Verdict:
    gap: Gap
    probability: float
    state: str
    stay: Stay | None = None
    left_s: float | None = None

    @property
    def in_zone_s(self) -> float:
        return to_s(self.stay.end_ns - self.stay.start_ns) if self.stay else 0.0

    @property
    def called(self) -> bool:
        return self.state == CALLED


@dataclass(frozen=True, slots=True)
class Call:
    rider: int
    start_ns: int
    decided_ns: int
    probability: float
    offence: str
    entered: str
    speed_m_s: float | None
    caveat: str


@dataclass(frozen=True, slots=True)
class Lamp:
    """The gravest state of any cyclist behind this bike."""

    stamp_ns: int
    state: str
    rider: int = 0
    distance_m: float | None = None
    left_s: float | None = None


@dataclass(frozen=True, slots=True)
class Verdicts:
    stamp_ns: int
    frame: int
    fault: str
    verdicts: tuple[Verdict, ...]
    calls: tuple[Call, ...]
    ended: tuple[Stay, ...] = ()
    exemption: str = ""
    missing: bool = False

    @property
    def lamp(self) -> Lamp:
        if self.fault or self.exemption:
            return Lamp(self.stamp_ns, UNKNOWN if self.fault else EXEMPT)
        cyclists = [verdict for verdict in self.verdicts if verdict.gap.kind != UNCONFIRMED]
        if self.missing and all(verdict.state == CLEAR for verdict in cyclists):
            return Lamp(self.stamp_ns, UNKNOWN)
        if not cyclists:
            return Lamp(self.stamp_ns, CLEAR)
        worst = max(cyclists, key=lambda v: (GRAVITY.index(v.state), v.in_zone_s, -v.gap.distance_m))
        return Lamp(self.stamp_ns, worst.state, worst.gap.rider, worst.gap.distance_m, worst.left_s)
