"""The temporal model: both arms over time, with swaps repaired, bones kept and blur bridged."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from armtrack_ros import body
from sport_core.camera import Floats

SWAP_COST = 0.08
"""In statures of movement: what it costs, for a picture, to overrule the network's left and right."""
LAGS, CLOSE_STATURES = 5, 0.25
STIFF_S, SUPPLE_S = 0.04, 0.006
BRISK_STATURES_S = 1.6
OUTLIER_STATURES = 0.04
LONGEST_GAP_S = 0.2
FLOW_WEIGHT = 0.5


def curvature(times_s: Floats) -> sparse.csr_matrix:
    """The second derivative at each inner time, weighted so that its squares sum to an integral."""
    before, after = np.diff(times_s)[:-1], np.diff(times_s)[1:]
    scale = np.sqrt(2 / (before + after))
    diagonals = [scale / before, -scale / before - scale / after, scale / after]
    return sparse.diags(diagonals, [0, 1, 2], (len(times_s) - 2, len(times_s)), "csr")


def smoothed(times_s: Floats, values: Floats, weights: Floats, memory_s: Floats | float) -> Floats:
    """A smoothing spline through columns of values. Changes faster than `memory_s` are noise."""
    bending = sparse.diags(np.broadcast_to(memory_s, times_s.shape)[1:-1] ** 2) @ curvature(times_s)
    trust = (weights + 1e-6) * np.gradient(times_s)
    system = sparse.diags(trust) + bending.T @ bending
    return np.asarray(spsolve(system.tocsc(), trust[:, None] * values)).reshape(values.shape)


def _crossing_costs(looks: Floats, lag: int) -> Floats:
    """How much further the joints moved since `lag` looks ago, if left and right have changed places."""
    before, after = looks[:-lag], looks[lag:]
    both = np.array([after, after[:, ::-1]])
    weights, moves = both[..., 2] * before[..., 2] + 1e-9, np.linalg.norm((both - before)[..., :2], axis=-1)
    # Means, not sums: pairing seen joints with unseen ones must save nothing.
    same, crossed = np.average(moves, (2, 3), weights) * weights.sum(axis=(2, 3)).mean(axis=0)
    # Over a longer time, arms that circle fast really do change places; only a close match says anything.
    closeness = np.exp(-(lag > 1) * (np.minimum(same, crossed) / CLOSE_STATURES) ** 2)
    return np.pad(closeness * (crossed - same) / lag, (len(looks) - len(after), 0))


def unswapped(arms: Floats, by_flow: Floats, votes: Floats) -> Floats:
    """`arms` is (time, side, joint, x y confidence), in statures. The cheapest labelling, by Viterbi.

    A state's bits say which of the latest looks are swapped, so one confused look cannot break the chain.
    """
    looks = np.flatnonzero(~by_flow.astype(bool) & arms[..., 2].any(axis=(1, 2)))
    if not len(looks):
        return arms
    crossing = np.column_stack([_crossing_costs(arms[looks], lag) for lag in range(1, LAGS + 1)])
    bits = np.arange(2 << LAGS)[:, None] >> np.arange(LAGS + 1) & 1
    steps = crossing @ (bits[:, 1:] ^ bits[:, :1]).T + SWAP_COST * votes[looks, None] * bits[:, 0]
    costs, oldest = np.zeros(1 << LAGS), []
    for step in steps:
        ways = (np.repeat(costs, 2) + step).reshape(2, -1)
        oldest.append(ways.argmin(axis=0))
        costs = ways.min(axis=0)
    state, swapped = int(costs.argmin()), []
    for bit in reversed(oldest):
        swapped.append(state & 1)
        state = (bit[state] << LAGS | state) >> 1
    last_look = np.maximum(np.searchsorted(looks, np.arange(len(arms)), "right") - 1, 0)
    return np.where(np.array(swapped[::-1])[last_look, None, None, None], arms[:, ::-1], arms)


def _robust(times_s: Floats, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A path that is stiff where it is slow and ignores outliers, and each value's agreement with it."""
    agreement, memory_s = np.ones(len(times_s)), np.full(len(times_s), STIFF_S * 0.6)
    for _ in range(4):
        path = smoothed(times_s, values, weights * agreement, memory_s)
        haste = np.linalg.norm(np.gradient(path, times_s, axis=0), axis=1) / BRISK_STATURES_S
        memory_s = np.maximum(STIFF_S / np.sqrt(1 + haste**2), SUPPLE_S)
        miss = np.linalg.norm(values - path, axis=1) / OUTLIER_STATURES
        agreement = 1 / (1 + miss**2 / (1 + haste**2))
    return path, agreement


def _bridged(times_s: Floats, confidence: Floats) -> Floats:
    """Across a short gap, half the confidence of its ends. Elsewhere an unseen joint has none."""
    seen = confidence > body.SEEN
    if not seen.any():
        return np.zeros_like(confidence)
    ends_s = np.concatenate([[-np.inf], times_s[seen], [np.inf]])
    short = np.diff(ends_s)[np.searchsorted(times_s[seen], times_s)] <= LONGEST_GAP_S
    return np.where(seen, confidence, short * np.interp(times_s, times_s[seen], confidence[seen]) / 2)


def _arm(times_s: Floats, joints: Floats, trust: Floats) -> Floats:
    confidence = joints[..., 2]
    weights = trust[:, None] * np.where(confidence > body.SEEN, confidence, 0) ** 2
    place, agreement = _robust(times_s, joints[:, 0, :2], weights[:, 0])
    result = np.zeros_like(joints)
    for joint, longest in enumerate((0, body.UPPER_ARM, body.FOREARM)):
        if joint:
            bone, both = joints[:, joint, :2] - joints[:, joint - 1, :2], weights[:, : joint + 1].min(axis=1)
            path, agreement = _robust(times_s, bone, both)
            # A smoothed vector cuts the corner of an arc, so the length is smoothed by itself.
            length = smoothed(times_s, np.linalg.norm(bone, axis=1)[:, None], both * agreement, STIFF_S)
            reach = np.linalg.norm(path, axis=1, keepdims=True) + 1e-9
            place = place + path * np.minimum(np.clip(length, 0, 1.35 * longest) / reach, 1.5)
        known = _bridged(times_s, confidence[:, : joint + 1].min(axis=1))
        result[:, joint] = np.column_stack([place, known * (1 + agreement) / 2])
    return result


def arms_over_time(times_s: Floats, keypoints: Floats, by_flow: Floats, stature_px: float) -> Floats:
    """(time, side, joint, x y confidence). An unseen joint has a place, but no confidence."""
    scale = np.array([stature_px, stature_px, 1])
    # Without a face the network often takes a chest for a back, and then left for right.
    arms = unswapped(keypoints[:, body.ARMS] / scale, by_flow, 0.3 + keypoints[:, body.HEAD[0], 2])
    if len(times_s) < 3:
        arms[..., 2] *= arms[..., 2] > body.SEEN
        return np.asarray(arms * scale)
    trust = np.where(by_flow, FLOW_WEIGHT, 1.0)
    both = [_arm(times_s, arms[:, side], trust / trust.mean()) for side in (0, 1)]
    return np.asarray(np.stack(both, axis=1) * scale)
