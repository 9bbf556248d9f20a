"""COCO's keypoints by name, and the proportions of an average adult."""

import math

import numpy as np

from sport_core.camera import Floats

SIDES = ("left", "right")
JOINTS = ("shoulder", "elbow", "wrist")
HEAD = [0, 1, 2, 3, 4]
SHOULDERS, HIPS, KNEES, ANKLES = [5, 6], [11, 12], [13, 14], [15, 16]
ARMS = np.array([[5, 7, 9], [6, 8, 10]])
"""Shoulder, elbow and wrist, for each of `SIDES`."""
SEEN = 0.3

# In statures, after Drillis and Contini.
UPPER_ARM, FOREARM, TRUNK, THIGH, SHANK, ANKLE_HEIGHT = 0.172, 0.152, 0.288, 0.245, 0.246, 0.039
HEAD_HEIGHT = 1 / 7.5


def stature_px(keypoints: Floats) -> float:
    """The height when upright, whatever the posture; NaN if the trunk is not seen."""
    length_px = share = 0.0
    for upper, lower, part in ((SHOULDERS, HIPS, TRUNK), (HIPS, KNEES, THIGH), (KNEES, ANKLES, SHANK)):
        if not keypoints[upper + lower, 2].min() > SEEN:
            break
        length_px += float(np.linalg.norm(keypoints[upper, :2] - keypoints[lower, :2], axis=1).mean())
        share += part
    return length_px / share if share else math.nan


def heading_rad(vectors: Floats) -> Floats:
    """From straight up in the picture, clockwise."""
    return np.asarray(np.arctan2(vectors[..., 0], -vectors[..., 1]))


def pointing(heading: Floats) -> Floats:
    return np.stack([np.sin(heading), -np.cos(heading)], axis=-1)


def wrapped(angle_rad: Floats) -> Floats:
    return (angle_rad + math.pi) % math.tau - math.pi


def bend_deg(arms: Floats) -> Floats:
    """How far the forearm is turned clockwise from the upper arm. The last two axes are joint and x, y."""
    headings = heading_rad(np.diff(arms, axis=-2))
    return np.asarray(np.degrees(wrapped(headings[..., 1] - headings[..., 0])))
