"""What a fitter reads from the torque curve of a turn."""

from dataclasses import dataclass, fields

import numpy as np

from sport_core.camera import Floats

CURVE_POINTS = 60
CURVE_DEG = np.arange(CURVE_POINTS) * 360 / CURVE_POINTS
OTHER_SIDE = {"left": "right", "right": "left"}


@dataclass(frozen=True)
class Revolution:
    """The message file describes the fields."""

    stamp_ns: int
    revolution: int
    side: str
    fault: str
    duration_s: float
    cadence_rpm: float | None
    power_w: float | None = None
    mean_torque_nm: float | None = None
    right_peak_nm: float | None = None
    right_peak_deg: float | None = None
    left_peak_nm: float | None = None
    left_peak_deg: float | None = None
    right_dead_spot_nm: float | None = None
    right_dead_spot_deg: float | None = None
    left_dead_spot_nm: float | None = None
    left_dead_spot_deg: float | None = None
    asymmetry_percent: float | None = None
    peak_asymmetry_percent: float | None = None
    smoothness_percent: float | None = None
    torque_nm: tuple[float, ...] = ()
    sigma_nm: tuple[float, ...] = ()

    def in_words(self) -> str:
        forms = {
            "cadence_rpm": "{:.0f} rpm",
            "power_w": "{:.0f} W",
            "asymmetry_percent": "asymmetry {:+.0f}%",
        }
        known = [
            form.format(value) for name, form in forms.items() if (value := getattr(self, name)) is not None
        ]
        return f"revolution {self.revolution}: " + ", ".join(
            known + [f"no torque: {self.fault}"] * bool(self.fault)
        )


FEATURES = [field.name for field in fields(Revolution)][7:-2]


def features(curves_nm: Floats, side: str) -> dict[str, Floats]:
    """Of each row of torque at `CURVE_DEG`. Without a `side`, only what does not tell the legs apart."""
    mean_nm = curves_nm.mean(axis=1)
    highest_nm = np.maximum(_summit(curves_nm, 0)[0], _summit(curves_nm, -CURVE_POINTS // 2)[0])
    found = {"mean_torque_nm": mean_nm, "smoothness_percent": 100 * mean_nm / highest_nm}
    if not side:
        return found
    half, work = CURVE_POINTS // 2, {}
    for leg, own_nm in ((side, curves_nm), (OTHER_SIDE[side], np.roll(curves_nm, half, axis=1))):
        found[f"{leg}_peak_nm"], found[f"{leg}_peak_deg"] = _summit(own_nm, 0)
        depth_nm, found[f"{leg}_dead_spot_deg"] = _summit(-own_nm, -half // 2)
        found[f"{leg}_dead_spot_nm"] = -depth_nm
        work[leg] = own_nm[:, 1:half].sum(axis=1) + (own_nm[:, 0] + own_nm[:, half]) / 2
    found["asymmetry_percent"] = _asymmetry(work["right"], work["left"])
    found["peak_asymmetry_percent"] = _asymmetry(found["right_peak_nm"], found["left_peak_nm"])
    return found


def _asymmetry(right: Floats, left: Floats) -> Floats:
    return 200 * (right - left) / (right + left)


def _summit(curves_nm: Floats, first: int) -> tuple[Floats, Floats]:
    """The height and angle of the highest point in the half turn from `first`, by a parabola."""
    top = first + curves_nm[:, np.arange(first, first + CURVE_POINTS // 2)].argmax(axis=1)
    before, at, after = (curves_nm[np.arange(len(top)), top + step] for step in (-1, 0, 1))
    shift = np.clip((after - before) / np.maximum(2 * (2 * at - before - after), 1e-9), -0.5, 0.5)
    return at + (after - before) * shift / 4, (top + shift) * 360 / CURVE_POINTS
