"""Poses, clocks, lenses and the table's frame, from the views themselves."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ball3d_ros.adjustment import Adjuster, Estimate
from ball3d_ros.arrays import evenly, norm
from ball3d_ros.corners import find_corners
from ball3d_ros.landmarks import (
    WORST_FOUND_SHARE,
    WORST_MARK_SHARE,
    Landmarks,
    Scale,
    check_marks,
    surveyed,
    table_frame,
)
from ball3d_ros.levelling import rebounds, rough_frame, surface_frame, upright_frame
from ball3d_ros.matching import match
from ball3d_ros.motion import Flight, Smooth
from ball3d_ros.pairing import FEWEST_MATCHES
from ball3d_ros.registration import register, synchronise
from ball3d_ros.reprojection import OFFSET, TURN, Marks
from ball3d_ros.rig import Rig
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.slips import with_slips
from ball3d_ros.tracing import trace
from ball3d_ros.tracklets import Tracklets
from ball3d_ros.views import View
from sport_core.camera import Floats
from sport_core.errors import InputError

EXCERPT_S, EXCERPTS = 10.0, {"ballistic": 12, "free": 60}
WORST_TURN_DEG, TRUSTED_ARCS, MOST_SLACK = 1.0, 8, 10.0


@dataclass(frozen=True)
class Calibration:
    rig: Rig
    motion: Flight | Smooth | None
    scale_from: Scale
    at_table: bool
    """Whether the frame is the table's, so that shots can be told."""
    offset_sigmas_s: tuple[float, ...] = ()


def calibrate(
    tracklets: list[Tracklets], settings: ReconstructionSettings, landmarks: Landmarks
) -> Calibration:
    rig = register(tracklets, settings.max_offset_s)
    excerpts = _excerpts(tracklets, rig, EXCERPTS[settings.motion])
    views, motion = [each.view for each in tracklets], None
    if settings.motion == "ballistic":
        rig, motion = levelled(excerpts, rig), Flight()
    estimate = _traced(excerpts, rig, motion, settings)
    adjuster = Adjuster(estimate)
    estimate = _settled(adjuster, estimate, first_rounds=6)
    for again in range(len(rig) + 1):
        estimate = _on_surface(estimate)
        slipped = with_slips(tracklets, estimate.rig)
        if again and not slipped:
            break
        estimate = _traced(excerpts, slipped or estimate.rig, estimate.model, settings)
        adjuster = Adjuster(estimate)
        estimate = _settled(adjuster, estimate)
    calibration = _checked(adjuster, estimate, "gravity" if motion else "none")
    if landmarks.corners:
        return _on_table(estimate, landmarks.corners, landmarks.source, WORST_MARK_SHARE)
    if calibration.at_table and not landmarks.marks and (corners := find_corners(views, estimate.rig)):
        with suppress(InputError):  # then what looked like a table is none
            return _on_table(estimate, corners, "the table", WORST_FOUND_SHARE)
    change, scale_from = surveyed(landmarks, estimate.rig, calibration.at_table)
    estimate = estimate.moved(change)
    return replace(
        calibration, rig=estimate.rig, motion=estimate.model, scale_from=scale_from or calibration.scale_from
    )


def recalibrate(
    tracklets: list[Tracklets], settings: ReconstructionSettings, earlier: Calibration
) -> Calibration:
    """The earlier cameras and frame, with this recording's clocks."""
    for each, station in zip(tracklets, earlier.rig, strict=True):
        if each.view.camera.calibrated or each.view.still is not None:  # else its size was a guess
            station.camera.fitted_to(each.view.camera.size, each.view.name)
    tracklets = [
        Tracklets(replace(t.view, camera=s.camera)) for t, s in zip(tracklets, earlier.rig, strict=True)
    ]
    rig = synchronise(tracklets, earlier.rig, settings.max_offset_s)
    motion = earlier.motion if settings.motion == "ballistic" else None
    if settings.motion == "ballistic" and not isinstance(motion, Flight):
        raise InputError("the calibration", "was made in free motion, and does not know which way is up")
    lenient = [replace(station, noise_px=3 * station.noise_px + 1) for station in rig]
    estimate = _traced(_excerpts(tracklets, rig, EXCERPTS[settings.motion]), lenient, motion, settings)
    adjuster = Adjuster(estimate, scope="clocks")
    estimate = _settled(adjuster, estimate, first_rounds=3)
    found = _checked(adjuster, estimate, earlier.scale_from)
    return replace(found, rig=with_slips(tracklets, found.rig) or found.rig, at_table=earlier.at_table)


def levelled(tracklets: list[Tracklets], rig: Rig) -> Rig:
    frame = rough_frame(match(tracklets, rig), rig)
    if frame is None:
        raise InputError(
            names_of(tracklets), "what these views share does not fall like a ball; try --motion free"
        )
    return [station.moved(frame) for station in rig]


def names_of(tracklets: list[Tracklets]) -> str:
    return ", ".join(each.view.name for each in tracklets)


def _excerpts(tracklets: list[Tracklets], rig: Rig, most: int) -> list[Tracklets]:
    """Busy stretches from all over a long recording. More would only cost time."""
    moving = [station.clock.common_s(each.starts_s) for each, station in zip(tracklets, rig, strict=True)]
    stretches, counts = np.unique(np.concatenate(moving) // EXCERPT_S, return_counts=True)
    if len(stretches) <= most:
        return tracklets
    busy = stretches[np.sort(np.argsort(-counts, kind="stable")[: max(most, len(counts) // 2)])]
    chosen = busy[evenly(len(busy), most)]
    views: list[View] = [each.view for each in tracklets]
    return [
        Tracklets(view.only(np.isin(station.clock.common_s(view.times_s) // EXCERPT_S, chosen)))
        for view, station in zip(views, rig, strict=True)
    ]


def _traced(
    tracklets: list[Tracklets], rig: Rig, motion: Flight | Smooth | None, settings: ReconstructionSettings
) -> Estimate:
    if estimate := trace(tracklets, rig, motion, settings):
        return estimate
    raise InputError(names_of(tracklets), "no two of these views follow the same flight")


def _settled(adjuster: Adjuster, estimate: Estimate, first_rounds: int = 0) -> Estimate:
    flight = estimate.motion if isinstance(estimate.motion, Flight) else None
    # The air's small errors repeat in every flight, and would bend the rig.
    # Known lenses need its help only while the flights are few.
    doubted = flight and all(view.camera.calibrated for view in estimate.sightings)
    if flight and doubted:
        slack = float(np.clip(len(estimate.path.arcs) / TRUSTED_ARCS, 1, MOST_SLACK))
        estimate = replace(estimate, motion=replace(flight, slack=slack))
    if first_rounds:
        estimate = adjuster.adjust(estimate, first_rounds).with_noise()
    estimate = adjuster.adjust(adjuster.choose(adjuster.adjust(estimate, 4).with_noise()), 8)
    if flight and doubted:
        estimate = Adjuster(estimate, scope="air").adjust(replace(estimate, motion=flight), 4)
    return estimate.with_noise()


def _checked(adjuster: Adjuster, estimate: Estimate, scale_from: Scale) -> Calibration:
    sigmas = adjuster.sigmas(estimate)[1]
    for view, own in zip(estimate.sightings, sigmas, strict=True):
        if len(view.times_s) < FEWEST_MATCHES:
            raise InputError(view.name, "shares too little motion with the other views")
        turn_deg, offset_s = np.degrees(norm(own[TURN])), own[OFFSET[0]]
        if turn_deg > WORST_TURN_DEG * (1 if view.camera.calibrated else 5) or offset_s > view.period_s:
            doubt = f"its aim is uncertain by {turn_deg:.1f} degrees and its clock by {1e3 * offset_s:.1f} ms"
            raise InputError(
                view.name, f"cannot fix the geometry: {doubt}; record longer and more varied motion"
            )
    at_table = isinstance(estimate.motion, Flight) and len(rebounds(estimate.path)[0]) > 0
    return Calibration(
        estimate.rig, estimate.model, scale_from, at_table, tuple(sigmas[:, OFFSET[0]].tolist())
    )


def _on_surface(estimate: Estimate) -> Estimate:
    if not isinstance(estimate.motion, Flight):
        return estimate
    estimate = estimate.moved(upright_frame(estimate.motion.gravity_m_s2))
    return estimate.moved(surface_frame(estimate.path, estimate.rig[0].position_m))


def _on_table(estimate: Estimate, corners: dict[int, Floats], source: str, worst_share: float) -> Calibration:
    change, marks = table_frame(corners, estimate.rig, source)
    estimate = estimate.moved(change)
    held: dict[int, Marks] = (
        marks if len(marks) > 1 else {}
    )  # one view's corners leave the distance to it open
    adjuster = Adjuster(estimate, held)
    estimate = _settled(adjuster, estimate, first_rounds=12)
    check_marks(held, estimate.rig, source, worst_share)
    return replace(_checked(adjuster, estimate, "table"), at_table=isinstance(estimate.motion, Flight))
