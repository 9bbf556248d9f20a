"""What the stages hand to each other. sport_msgs describes each field."""

from dataclasses import dataclass

from sport_core.boxes import Box

CYCLIST = "cyclist"
PERSON = "person"
"""Found by a model that knows no bicycles: measured, and never called."""
UNCONFIRMED = "unconfirmed"
"""Followed in case a bicycle shows: somebody on foot, on a motorbike, or not yet seen well."""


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
    height_sigma: float
    cut: bool


@dataclass(frozen=True, slots=True)
class Heading:
    """How the camera is turned against the direction of travel."""

    tilt_deg: float
    yaw_deg: float
    sigma_deg: float


@dataclass(frozen=True, slots=True)
class Tracks:
    stamp_ns: int
    frame: int
    fault: str
    heading: Heading | None
    tracks: tuple[Track, ...]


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


@dataclass(frozen=True, slots=True)
class Gaps:
    stamp_ns: int
    frame: int
    fault: str
    gaps: tuple[Gap, ...]


@dataclass(frozen=True, slots=True)
class Verdict:
    gap: Gap
    probability: float
    in_zone_s: float
    called: bool


@dataclass(frozen=True, slots=True)
class Call:
    rider: int
    start_ns: int
    decided_ns: int
    probability: float


@dataclass(frozen=True, slots=True)
class Verdicts:
    stamp_ns: int
    frame: int
    fault: str
    verdicts: tuple[Verdict, ...]
    calls: tuple[Call, ...]
