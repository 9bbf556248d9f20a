"""From a network's loose boxes to riders on their machines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from drafting_ros.observations import Detection
from sport_core.boxes import Box
from sport_core.errors import InputError
from sport_core.models.objects import Found

LEAST_VEHICLE_SCORE = 0.15  # head-on a bicycle is thin; the track decides what weak scores mean
NAMES = {
    "person": {"person", "pedestrian", "people"},
    "bicycle": {"bicycle", "bike"},
    "motorbike": {"motorcycle", "motorbike"},
}


@dataclass(frozen=True)
class Vocabulary:
    """Which of a model's classes mean what."""

    person: frozenset[int]
    bicycle: frozenset[int]
    motorbike: frozenset[int]

    @classmethod
    def of(cls, classes: Mapping[int, str], model: str) -> "Vocabulary":
        person, bicycle, motorbike = (
            frozenset(label for label, name in classes.items() if name.lower() in names)
            for names in NAMES.values()
        )
        if len(classes) == 1 and not person and not motorbike:
            bicycle = frozenset(classes)  # the paper's kind, whatever its class is named
        if not person and not bicycle:
            raise InputError(model, "has no class named person or bicycle, and is not a one-class model")
        return cls(person, bicycle, motorbike)

    @property
    def labels(self) -> list[int]:
        return sorted(self.person | self.bicycle | self.motorbike)


def distinct(found: Sequence[Found]) -> list[Found]:
    """Drop each box that repeats, or is a part of, a better one."""
    kept: list[Found] = []
    for item in found:
        if item.box.area and not any(
            item.box.iou(k.box) > 0.6 or item.box.share_inside(k.box) > 0.85 for k in kept
        ):
            kept.append(item)
    return kept


def seat_fit(person: Box, vehicle: Box) -> float:
    """Towards 1 where the person sits on the vehicle; 0 where they cannot."""
    height_px = vehicle.height_px
    aside = abs(person.x_px - vehicle.x_px) / (0.4 * max(person.width_px, vehicle.width_px))
    feet = (vehicle.bottom_px - person.bottom_px) / height_px
    stature = (vehicle.bottom_px - person.top_px) / height_px
    # No whole rider is as wide as tall, and no bicycle much longer than its rider is tall.
    misshapen = max(person.width_px / 0.95, vehicle.width_px / 1.6) > stature * height_px
    if misshapen or aside >= 1 or not -0.12 < feet < 0.85 or not 1.12 < stature < 3.2:
        return 0.0
    return (1 - aside**2) / (1 + ((stature - 1.65) / 0.6) ** 2)


def pair(found: Sequence[Found], words: Vocabulary, least_score: float, sigma_px: float) -> list[Detection]:
    """`found` is best first. A vehicle with nobody on it is left out."""
    if not words.person:
        bicycles = distinct([f for f in found if f.label in words.bicycle and f.score >= least_score])
        return [Detection(None, f.box, f.score, 0.0, sigma_px) for f in bicycles]
    persons = distinct([f for f in found if f.label in words.person and f.score >= least_score])
    seats: list[list[tuple[float, Found]]] = [[] for _ in persons]
    for vehicle in found:
        if vehicle.label not in words.person and vehicle.box.area and persons:
            fit, index = max((seat_fit(p.box, vehicle.box), index) for index, p in enumerate(persons))
            if fit:
                seats[index].append((fit * vehicle.score, vehicle))
    return [
        Detection(
            person.box,
            max(seat, key=lambda option: option[0])[1].box if seat else None,
            max((v.score for _, v in seat if v.label in words.bicycle), default=0.0),
            max((v.score for _, v in seat if v.label in words.motorbike), default=0.0),
            sigma_px,
        )
        for person, seat in zip(persons, seats, strict=True)
    ]


def merge(detections: Sequence[Detection]) -> tuple[Detection, ...]:
    """One detection for each rider whom several crops of a frame saw: the fullest, then the finest."""
    kept: list[Detection] = []
    for item in sorted(detections, key=lambda d: (d.coarse, d.vehicle is None, d.sigma_px)):
        if not any((item.person or item.box).iou(k.person or k.box) > 0.35 for k in kept):
            kept.append(item)
    return tuple(
        replace(item, vehicle=None, bicycle_score=0.0, motorbike_score=0.0)
        if any(_takes_the_vehicle(other, item) for other in kept)
        else item
        for item in kept
    )


def _takes_the_vehicle(rival: Detection, item: Detection) -> bool:
    """A crop that shows one wheel puts it under whoever stands behind that wheel."""
    if not (item.person and item.vehicle and rival.vehicle) or rival.vehicle.area <= item.vehicle.area:
        return False
    same_place = abs(rival.vehicle.bottom_px - item.vehicle.bottom_px) < 0.25 * item.vehicle.height_px
    return same_place and item.vehicle.share_inside(rival.vehicle) > 0.6
