"""Fits a swinging arm to its outline, which places it far better than the network can.

Lengths here are in statures. All pictures of the swing are solved together, so that the shoulder is
still known while the head hides the upper arm.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from armtrack_ros import body
from armtrack_ros.foreground import Singles, sampled
from armtrack_ros.skeleton import curvature
from sport_core.camera import Floats

STATIONS = np.linspace(0.1, 0.95, 10)
ACROSS = np.linspace(-0.07, 0.07, 57)
WIDEST = np.array([0.085, 0.07])
HAND = 0.09
"""From the wrist to the end of a hand that holds a ball."""
SIGMAS = {"middle": 0.004, "network": 0.035, "tip": 0.015, "proportion": 0.012}
SHOULDER_MEMORY_S, BONE_MEMORY_S = 0.03, 0.08
FEWEST_STATIONS = 5


def _square(vectors: Floats) -> Floats:
    return np.asarray(vectors[..., ::-1] * (-1, 1))


def _snapped(mask: Singles, arm: Floats, stature_px: float) -> tuple[float, Floats]:
    """How well the best arm near this one lies along a ridge of the foreground, and that arm."""
    reach_px = 0.55 * stature_px
    left, top = np.maximum(arm[0] * stature_px - reach_px, 0).astype(int)
    near = mask[top : top + round(2 * reach_px), left : left + round(2 * reach_px)]
    if not near.size:
        return 0, arm
    thin, thick = (cv2.blur(near, (round(side * stature_px) // 2 * 2 + 1,) * 2) for side in (0.03, 0.12))
    ridge = np.asarray(thin - thick, np.float32)
    bones = np.diff(arm, axis=0)
    turns, slides = np.radians(np.arange(-40, 41, 4)), np.linspace(-0.04, 0.04, 5)
    lengths = np.maximum(np.linalg.norm(bones, axis=1), (0.85 * body.UPPER_ARM, 0.85 * body.FOREARM))
    upper, fore = lengths[:, None, None] * body.pointing(body.heading_rad(bones)[:, None] + turns)
    shoulders = arm[0] + slides[:, None] * _square(bones[0]) / lengths[0]
    elbows = shoulders[:, None] + upper
    along_upper = shoulders[:, None, None] + upper[:, None] * STATIONS[4:, None]
    along_fore = elbows[:, :, None, None] + fore[:, None] * 1.3 * STATIONS[:, None]
    on_upper, on_fore = (
        sampled(ridge, points * stature_px - (left, top)).mean(axis=-1)
        for points in (along_upper, along_fore)
    )
    strain = (slides[:, None, None] / 0.04) ** 2 + (turns[:, None] / 0.5) ** 2 + (turns / 0.5) ** 2
    score = 0.7 * on_upper[..., None] + on_fore - 0.04 * strain
    slide, first, second = np.unravel_index(score.argmax(), score.shape)
    if on_fore[slide, first, second] < 0.15:
        return 0, arm
    elbow = elbows[slide, first]
    return float(score.max()), np.array([shoulders[slide], elbow, elbow + fore[second]])


def _first_guess(masks: Sequence[Singles], network: Floats, stature_px: float) -> Floats:
    """Where the network has lost the arm, as it does in blur, it is sought from the pictures next to it."""
    fits = [_snapped(mask, arm, stature_px) for mask, arm in zip(masks, network, strict=True)]
    good = 0.75 * np.percentile([score for score, _ in fits], 75)
    for step in (1, -1):
        for index in range(len(fits))[::step][1:]:
            score, beside = fits[index - step]
            if fits[index][0] < good and fits[index][0] < score:
                again = _snapped(masks[index], beside - beside[0] + network[index, 0], stature_px)
                fits[index] = again if again[0] > fits[index][0] + 0.1 else fits[index]
    return np.array([arm for _, arm in fits])


def _sections(mask: Singles, arm: Floats, stature_px: float) -> tuple[Floats, Floats, float]:
    """By bone and station, the limb's middle and its width (NaN where it is not clear); and the hand."""
    bones = np.diff(arm, axis=0)
    axes = bones / (np.linalg.norm(bones, axis=1, keepdims=True) + 1e-9)
    centres, normals = arm[:2, None] + bones[:, None] * STATIONS[:, None], _square(axes)[:, None]
    profiles = sampled(mask, (centres[:, :, None] + normals[:, :, None] * ACROSS[:, None]) * stature_px)
    solid = profiles > 0.5
    runs = np.cumsum(~solid, axis=-1)
    seed = np.where(solid, abs(ACROSS), 1).argmin(axis=-1)[..., None]
    limb = solid & (runs == np.take_along_axis(runs, seed, axis=-1))
    cover = profiles * (limb | np.roll(limb, 1, axis=-1) | np.roll(limb, -1, axis=-1))
    widths = cover.sum(axis=-1) * (ACROSS[1] - ACROSS[0])
    offsets = (cover * ACROSS).sum(axis=-1) / (cover.sum(axis=-1) + 1e-9)
    clear = ~limb[..., 0] & ~limb[..., -1] & (widths > 0.015) & (widths < WIDEST[:, None])
    onward = np.linspace(-0.05, 0.2, 76)
    strip = arm[2] + axes[1] * onward[:, None, None] + normals[1] * np.linspace(-0.025, 0.025, 7)[:, None]
    ended = np.flatnonzero(sampled(mask, strip * stature_px).max(axis=-1) < 0.5)
    hand = float(onward[ended[0]]) if len(ended) and ended[0] else np.nan
    return centres + normals * offsets[..., None], np.where(clear, widths, np.nan), hand


def _rows(weights: Floats, directions: Floats) -> sparse.csr_matrix:
    """For each picture and row: a direction times a weighted sum of that picture's three joints."""
    blocks = (weights[..., None] * directions[..., None, :]).reshape(len(directions), -1, 6)
    return sparse.bsr_matrix((blocks, np.arange(len(blocks)), np.arange(len(blocks) + 1))).tocsr()


def _solved(
    times_s: Floats, network: Floats, arms: Floats, middles: Floats, trust: Floats, hands: Floats
) -> Floats:
    count, bones = len(arms), np.diff(arms, axis=1)
    axes = bones / (np.linalg.norm(bones, axis=2, keepdims=True) + 1e-9)
    normals = np.broadcast_to(_square(axes)[:, :, None], middles.shape)
    shares = np.array([[np.roll([1 - along, along, 0], bone) for along in STATIONS] for bone in (0, 1)])
    upper, fore = (_rows(np.roll([-1.0, 1, 0], bone), axes[:, bone]) for bone in (0, 1))
    # The network's errors last for a while, so more pictures a second do not make it more right.
    dwell = np.sqrt(np.minimum(30 * np.gradient(times_s), 1))
    bending = curvature(times_s) * np.sqrt(30) / SIGMAS["proportion"]
    tips = (axes[:, 1] * arms[:, 2]).sum(axis=1) + np.nan_to_num(hands) - HAND
    # The network falls short on a raised arm, so it has little say in one whose end is seen.
    heeded = np.where(np.isfinite(hands)[:, None], np.repeat([1, 0.3, 0.3], 2), 1)
    terms = [
        (_rows(shares, normals), (normals * middles).sum(axis=-1), trust / SIGMAS["middle"]),
        (sparse.eye(6 * count), network, dwell[:, None] * heeded / SIGMAS["network"]),
        (_rows(np.array([0, 0, 1.0]), axes[:, 1]), tips, np.isfinite(hands) * dwell / SIGMAS["tip"]),
        (upper - fore * (body.UPPER_ARM / body.FOREARM), 0, dwell / SIGMAS["proportion"]),
        (sparse.kron(bending, np.eye(2, 6)), 0, SHOULDER_MEMORY_S**2),
        (bending @ upper, 0, BONE_MEMORY_S**2),
        (bending @ fore, 0, BONE_MEMORY_S**2),
    ]
    weights, targets = (
        np.concatenate([np.broadcast_to(np.asarray(term[part]).ravel(), term[0].shape[0]) for term in terms])
        for part in (2, 1)
    )
    matrix = sparse.diags(weights) @ sparse.vstack([term[0] for term in terms])
    return np.asarray(spsolve((matrix.T @ matrix).tocsc(), matrix.T @ (weights * targets))).reshape(-1, 3, 2)


def fit_outline(
    times_s: Floats, masks: Sequence[Singles], network_px: Floats, stature_px: float
) -> tuple[Floats, Floats]:
    """The joints (picture, joint, x y), and in which pictures the outline was clear."""
    network = network_px / stature_px
    arms = _first_guess(masks, network, stature_px)
    astray = np.linalg.norm(arms - network, axis=-1, keepdims=True) > 2 * SIGMAS["network"]
    network = np.where(astray, arms, network)
    for tolerance in (0.02, 0.012, 0.006, 0.004):
        found = [_sections(mask, arm, stature_px) for mask, arm in zip(masks, arms, strict=True)]
        middles, widths, hands = map(np.array, zip(*found, strict=True))
        # A limb is as wide in every picture: where it seems wider, it touches something else.
        usual = np.nanmedian(np.where(np.isnan(widths).all(axis=0), 0, widths), axis=0)
        centres = arms[:, :2, None] + np.diff(arms, axis=1)[:, :, None] * STATIONS[:, None]
        doubt = (np.linalg.norm(middles - centres, axis=-1) / tolerance) ** 2 + (
            (widths - usual) / 0.006
        ) ** 2
        trust = np.nan_to_num(1 / (1 + doubt))
        clear = (trust[:, 1] > 0.3).sum(axis=1) >= FEWEST_STATIONS
        hands = np.where(clear & (abs(hands - HAND) < 4 * tolerance + 0.025), hands, np.nan)
        arms = _solved(times_s, network, arms, middles, trust, hands)
    return arms * stature_px, clear
