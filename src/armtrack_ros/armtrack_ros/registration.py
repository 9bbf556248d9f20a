"""Lays one clip's picture on another's, by SIFT features of their backgrounds."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sport_core.camera import Camera, Floats
from sport_core.pictures import Pixels

FEATURES, DISTINCT, FEWEST_MATCHES, TOLERANCE_PX = 3000, 0.75, 15, 2.0
ONLY_TURNED_SHARE = 0.75
"""A homography that explains this share of the matches that epipolar geometry does shows no parallax."""
PHONE_FIELD_DEG = 68


@dataclass(frozen=True)
class View:
    """A picture at the release, and where the athlete is in it."""

    bgr: Pixels
    shoulder_px: Floats
    stature_px: float
    forward: int


@dataclass(frozen=True)
class Registration:
    kind: str
    """homography, essential, or none where the clips share no background."""
    matrix: Floats
    """From this clip's pixels to the reference's."""
    matches: int = 0
    turn_deg: float = math.nan


def mapped(matrix: Floats, points_px: Floats) -> Floats:
    whole = points_px @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(whole[..., :2] / whole[..., 2:])


def _matches(view: View, reference: View) -> tuple[Floats, Floats]:
    places, descriptors = [], []
    for each in (view, reference):
        ground = np.full(each.bgr.shape[:2], 255, np.uint8)
        corners = each.shoulder_px + each.stature_px * np.array([(-0.55, -0.5), (0.45, 0.9)]) * (
            each.forward,
            1,
        )
        one, other = corners.astype(int).tolist()
        cv2.rectangle(ground, one, other, 0, -1)
        found, described = cv2.SIFT.create(FEATURES, contrastThreshold=0.02).detectAndCompute(
            each.bgr, ground
        )
        if len(found) < FEWEST_MATCHES:
            return np.empty((0, 2)), np.empty((0, 2))
        places.append(np.array([feature.pt for feature in found]) + 0.5)
        descriptors.append(described)
    pairs = cv2.BFMatcher().knnMatch(descriptors[0], descriptors[1], 2)
    kept = [best for best, second in pairs if best.distance < DISTINCT * second.distance]
    return places[0][[m.queryIdx for m in kept]], places[1][[m.trainIdx for m in kept]]


def _onto_athlete(turned: Floats, view: View, reference: View, flip: int = 1) -> Floats:
    """Depths are unknown, so what is left after the turn is settled by the athlete's place and size."""
    shoulder, below = mapped(turned, view.shoulder_px + np.array([(0, 0), (0, view.stature_px)]))
    scales = np.array([flip, 1]) * reference.stature_px / np.linalg.norm(below - shoulder)
    placed = np.diag([*scales, 1])
    placed[:2, 2] = reference.shoulder_px - scales * shoulder
    return np.asarray(placed @ turned)


def _lens(view: View) -> Floats:
    height, width = view.bgr.shape[:2]
    focal_px = Camera.from_hfov(max(width, height), min(width, height), PHONE_FIELD_DEG).matrix[0, 0]
    return np.array([[focal_px, 0, width / 2], [0, focal_px, height / 2], [0, 0, 1]])


def register_points(ours: Floats, theirs: Floats, view: View, reference: View) -> Registration:
    unshared = Registration(
        "none", _onto_athlete(np.eye(3), view, reference, view.forward * reference.forward)
    )
    if len(ours) < FEWEST_MATCHES:
        return unshared
    homography, flat = cv2.findHomography(ours, theirs, cv2.USAC_MAGSAC, TOLERANCE_PX)
    _, epipolar = cv2.findFundamentalMat(ours, theirs, cv2.FM_RANSAC, TOLERANCE_PX / 2)
    on_plane, on_lines = (0 if fits is None else int(fits.sum()) for fits in (flat, epipolar))
    if homography is not None and on_plane >= max(FEWEST_MATCHES, ONLY_TURNED_SHARE * on_lines):
        return Registration("homography", np.asarray(homography, float), on_plane)
    if on_lines < max(2 * FEWEST_MATCHES, len(ours) / 2):
        return unshared
    lenses, kept = (_lens(view), _lens(reference)), epipolar.ravel() > 0
    rays = [
        mapped(np.asarray(np.linalg.inv(lens), float), points[kept])
        for lens, points in zip(lenses, (ours, theirs), strict=True)
    ]
    essential, _ = cv2.findFundamentalMat(rays[0], rays[1], cv2.FM_8POINT)
    if essential is None:
        return unshared
    turn = np.asarray(cv2.recoverPose(essential, rays[0], rays[1], np.eye(3))[1], float)
    matrix = _onto_athlete(lenses[1] @ turn @ np.linalg.inv(lenses[0]), view, reference)
    return Registration("essential", matrix, on_lines, math.degrees(np.linalg.norm(cv2.Rodrigues(turn)[0])))


def register(view: View, reference: View) -> Registration:
    return register_points(*_matches(view, reference), view, reference)
