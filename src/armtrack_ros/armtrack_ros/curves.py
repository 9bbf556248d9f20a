"""An arm's angles and speeds at each frame. A mirror changes none of them."""

import numpy as np

from armtrack_ros import body
from armtrack_ros.pipeline import Clip
from sport_core.camera import Floats


def _continuous(angles_deg: Floats) -> Floats:
    seen, result = np.isfinite(angles_deg), angles_deg.copy()
    result[seen] = np.unwrap(angles_deg[seen], period=360)
    return result


def curves(clip: Clip) -> dict[str, Floats]:
    """`upper_arm_deg` grows in the direction of the throw, from 0 straight up at the first release."""
    arms_px = clip.arms_px() - np.array([pose.drift_px for pose in clip.poses])[:, None]
    flexion_deg = abs(body.bend_deg(arms_px))
    upper_deg = _continuous(np.degrees(body.heading_rad(arms_px[:, 1] - arms_px[:, 0])))
    if clip.actions:
        first = clip.actions[0]
        upper_deg = first.forward * (upper_deg - 360 * np.round(upper_deg[clip.frame_of(first)] / 360))

    def rate(values: Floats) -> Floats:
        return np.asarray(np.gradient(values, clip.times_s, axis=0) if len(values) > 1 else values * np.nan)

    return {
        "elbow_flexion_deg": flexion_deg,
        "upper_arm_deg": upper_deg,
        "elbow_speed_deg_s": rate(flexion_deg),
        "arm_speed_deg_s": rate(upper_deg),
        "wrist_speed_px_s": np.linalg.norm(rate(arms_px[:, 2]), axis=1),
    }
