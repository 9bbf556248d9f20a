"""A ride's figures, and what the reader should know about them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pedal_ros.arrays import runs
from pedal_ros.faults import Fault
from pedal_ros.harmonic import UNKNOWN_FLEX_MM_KN
from pedal_ros.pipeline import Setup
from pedal_ros.revolutions import CURVE_DEG, FEATURES, Revolution, features
from pedal_ros.ride import Ride
from sport_core.results import Summary

FORMAT_VERSION = 1
DOUBTFUL_ASYMMETRY_PERCENT, DOUBTFUL_CURVE = 2.5, 0.15
CAUSES = {
    Fault.NOT_SEEN: "the crank was not seen",
    Fault.COASTING: "the rider was coasting",
    Fault.GEAR_SHIFT: "the gear was changed (if it was not, give --fixed-gear)",
    Fault.CONSTANT_POWER: "the trainer regulated to constant power; set it to a fixed resistance",
    Fault.BRAKE_UNKNOWN: "the brake's log does not cover that time",
    Fault.BRAKE_CHANGING: "the brake was changing",
    Fault.IRREGULAR: "the crank's speed leapt",
    Fault.TOO_SHORT: "steady pedalling lasted under three turns",
    Fault.TOO_FEW_FRAMES: "a turn has fewer than seven frames",
    Fault.GEOMETRY: "the geometry cannot be told from the torque: the markers' path is too far from a circle",
}


def rounded(value: float | None, digits: int = 4) -> float | None:
    return round(float(value), digits) if value is not None and np.isfinite(value) else None


def summarise(ride: Ride, revolutions: Sequence[Revolution], setup: Setup) -> Summary:
    steps_s, steps_rad = np.diff(ride.time_s), np.diff(ride.angle_rad)
    pedalling = ~np.isin(ride.faults, [Fault.NOT_SEEN, Fault.COASTING])
    pedalling = pedalling[1:] & pedalling[:-1]
    cadence_rpm = (
        np.degrees(steps_rad[pedalling].sum()) / 6 / steps_s[pedalling].sum() if pedalling.any() else None
    )
    measured = [revolution for revolution in revolutions if revolution.power_w is not None]
    powers_w, durations_s = [r.power_w for r in measured], [r.duration_s for r in measured]
    summary = {
        "method": setup.method.method,
        "side": ride.side or None,
        "duration_s": rounded(np.ptp(ride.time_s)),
        "cadence_rpm": rounded(cadence_rpm),
        "revolutions": len(revolutions),
        "revolutions_with_torque": len(measured),
        "power_w": rounded(np.average(np.array(powers_w, float), weights=durations_s)) if measured else None,
        **_of_mean_curve(ride),
        "inertia_kg_m2": rounded(setup.bike.inertia_kg_m2),
        "geometry": {name: rounded(value, 9) for name, value in ride.motion.found.items()},
        "without_torque": _without_torque(ride),
    }
    return summary | {"notes": list(_notes(summary, ride, setup))}


def _of_mean_curve(ride: Ride) -> Summary:
    if (mean := ride.mean_curve()) is None:
        return {**dict.fromkeys(FEATURES), "sigmas": {}, "flex_sigmas": {}, "curve": None}
    curve_nm, errors_nm, flex_nm = mean
    found = features(np.vstack([curve_nm, curve_nm + flex_nm, curve_nm + errors_nm]), ride.side)
    flex = {name: abs(values[1] - values[0]) for name, values in found.items() if flex_nm.any()}
    sigmas = {
        name: np.hypot(np.sqrt(np.mean((values[2:] - values[0]) ** 2)), flex.get(name, 0))
        for name, values in found.items()
        if len(errors_nm) and name != "mean_torque_nm"  # which is the brake's, whose error is unknown
    }
    sigma_nm = np.sqrt((errors_nm**2).mean(axis=0) + flex_nm**2).tolist() if len(errors_nm) else []
    return {
        **{name: rounded(found[name][0]) if name in found else None for name in FEATURES},
        "sigmas": {name: rounded(value) for name, value in sigmas.items()},
        "flex_sigmas": {name: rounded(value) for name, value in flex.items()},
        "curve": {
            "crank_angle_deg": CURVE_DEG.tolist(),
            "torque_nm": list(map(rounded, curve_nm)),
            "sigma_nm": list(map(rounded, sigma_nm)),
        },
    }


def _without_torque(ride: Ride) -> list[dict[str, Any]]:
    spans = [(run, fault) for fault in CAUSES for run in runs(ride.faults == fault)]
    ends_s = np.append(ride.time_s, ride.time_s[-1])
    return [
        {"start_s": rounded(ends_s[run.start]), "end_s": rounded(ends_s[run.stop]), "cause": fault.word}
        for run, fault in sorted(spans, key=lambda span: span[0].start)
    ]


def _notes(summary: Summary, ride: Ride, setup: Setup) -> Iterator[str]:
    for fault, cause in CAUSES.items():
        if lost_s := sum(
            s["end_s"] - s["start_s"] for s in summary["without_torque"] if s["cause"] == fault.word
        ):
            yield f"No torque for {lost_s:.1f} s: {cause}."
    if not summary["curve"]:
        return
    if not ride.side:
        yield (
            "The legs cannot be told apart, and the torque is taken to peak at 90°: "
            "that needs an accelerometer at least 2 cm from the axle."
        )
    elif not setup.method.side:
        yield f"Assumed: the measured crank is the {ride.side} one. If not, give --side."
    flex_percent = summary["flex_sigmas"].get("asymmetry_percent", 0)
    own_percent = np.sqrt(max(summary["sigmas"].get("asymmetry_percent", 0) ** 2 - flex_percent**2, 0))

    if own_percent > DOUBTFUL_ASYMMETRY_PERCENT:
        yield (
            f"The geometry cannot be told from the torque to better than ±{2 * own_percent:.0f} points of "
            "asymmetry. Record for longer, with markers far apart on the pedal itself and a close camera."
        )
    elif max(summary["curve"]["sigma_nm"], default=0) > DOUBTFUL_CURVE * summary["mean_torque_nm"]:
        yield "The curve's finer shape is uncertain; mind the band."
    if flex_percent:
        yield (
            f"A crank's flex cannot be told from the torque: {UNKNOWN_FLEX_MM_KN:g} mm/kN would read as "
            f"{flex_percent:.1f} points of asymmetry against the measured leg. The band allows for it; "
            "give --crank-flex-mm-kn to remove it."
        )
