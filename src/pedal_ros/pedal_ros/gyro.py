"""From an IMU on the crank to the crank's angle. The gyroscope gives the speed, and gravity the top."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from pedal_ros.tracks import TURN, GyroTrack, Motion, NoCrankError, Points
from sport_core.camera import Floats
from sport_core.sensors import GRAVITY_M_S2

FASTEST_RAD_S = 30.0
NEAREST_TO_AXLE_M = 0.015
GRAVITY_TURNS = 4.0
CLIPPED_SHARE = 0.2


def motion_of_gyro(track: GyroTrack) -> Motion:
    known = np.isfinite(track.turn_rad_s).all(axis=1)
    time_s, turn_rad_s, force_m_s2 = track.time_s[known], track.turn_rad_s[known], track.force_m_s2[known]
    if len(time_s) < 20:
        raise NoCrankError(f"the gyroscope has only {len(time_s)} samples")
    axis = np.linalg.eigh(turn_rad_s.T @ turn_rad_s)[1][:, -1]
    axis *= np.sign((turn_rad_s @ axis).sum())
    rate_rad_s = turn_rad_s @ axis
    angle_rad = np.append(0, np.cumsum((rate_rad_s[1:] + rate_rad_s[:-1]) / 2 * np.diff(time_s)))
    _check(turn_rad_s[:, np.argmax(np.abs(axis))], rate_rad_s, angle_rad)
    across = np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))])
    plane = (across + 1j * np.cross(axis, across)) / np.linalg.norm(across)
    for _ in range(2):  # gravity also shows the gyroscope's error of scale
        from_top_rad, radius_m = _by_gravity(
            np.asarray(force_m_s2 @ plane, np.complex128), rate_rad_s, angle_rad
        )
        scale = 1 if from_top_rad is None else np.polyfit(angle_rad, from_top_rad, 1)[0]
        rate_rad_s, angle_rad = rate_rad_s * scale, angle_rad * scale
    return Motion(
        time_s,
        _by_peaks(rate_rad_s, angle_rad) if from_top_rad is None else from_top_rad,
        np.zeros((len(time_s), 0)),
        rate_rad_s,
        top_is_known=from_top_rad is not None,
        found={"sensor_radius_m": radius_m},
    )


def _check(main_axis_rad_s: Floats, rate_rad_s: Floats, angle_rad: Floats) -> None:
    if angle_rad[-1] < TURN:
        raise NoCrankError("the crank does not make a whole turn")
    if np.quantile(rate_rad_s, 0.9) > FASTEST_RAD_S:
        raise NoCrankError("the crank would turn at over 280 rpm; are the gyroscope's values in degrees?")
    limit_rad_s = np.abs(main_axis_rad_s).max()
    if (np.abs(main_axis_rad_s) == limit_rad_s).mean() > CLIPPED_SHARE:
        raise NoCrankError(f"the gyroscope is stuck at {np.degrees(limit_rad_s):.0f} deg/s; widen its range")


def _by_gravity(force: Points, rate_rad_s: Floats, angle_rad: Floats) -> tuple[Floats | None, float | None]:
    """The angle from the top, and the sensor's distance from the axle, to which the steady force points."""
    if not np.isfinite(force).all():
        return None, None
    rate2 = rate_rad_s**2
    inward_m, spin = force @ rate2 / (rate2 @ rate2), np.exp(1j * angle_rad)
    for _ in range(2):
        up = _lasting((force - inward_m * rate2) * spin, angle_rad, GRAVITY_TURNS)
        inward_m = (force - up / spin) @ rate2 / (rate2 @ rate2)
    if abs(inward_m) < NEAREST_TO_AXLE_M or np.median(np.abs(up)) < 0.5 * GRAVITY_M_S2:
        return None, float(abs(inward_m))
    return angle_rad - np.unwrap(np.angle(-up / inward_m)), float(abs(inward_m))


def _by_peaks(rate_rad_s: Floats, angle_rad: Floats) -> Floats:
    """Takes the torque to peak with the cranks level, so that the speed peaks 45 degrees later."""
    rate = rate_rad_s.astype(np.complex128)
    ripple = rate - _lasting(rate, angle_rad, 1)
    swing = _lasting(ripple * np.exp(2j * angle_rad), angle_rad, 2 * GRAVITY_TURNS)
    return np.asarray(angle_rad - np.unwrap(np.angle(swing)) / 2 + 0.75 * np.pi)


def _lasting(values: Points, angle_rad: Floats, turns: float) -> Points:
    """A running mean over that many turns, thrice."""
    size, both = int(turns * TURN * len(values) / angle_rad[-1]) | 1, np.stack([values, np.ones_like(values)])
    for _ in range(3):
        both = uniform_filter1d(both, size, mode="constant")
    return np.asarray(both[0] / both[1])
