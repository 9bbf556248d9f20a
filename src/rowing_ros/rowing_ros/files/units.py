"""The units that devices write, by the ending of the name that they are read into."""

import math

import numpy as np

from rowing_ros.recording import KGF_N, Floats

FACTORS: dict[str, dict[str, float]] = {
    "_m_s2": {"m/s2": 1, "g": KGF_N, "mg": KGF_N / 1000},
    "_rad_s": {"rad/s": 1, "deg/s": math.pi / 180},
    "_m_s": {"m/s": 1, "km/h": 1 / 3.6, "kph": 1 / 3.6, "mph": 0.44704, "knots": 1852 / 3600},
    "_deg": {"deg": 1, "degrees": 1, "rad": 180 / math.pi},
    "_m": {
        "m": 1,
        "meters": 1,
        "cm": 0.01,
        "km": 1000,
        "kilometers": 1000,
        "miles": 1609.344,
        "feet": 0.3048,
    },
    "_s": {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9},
    "_n": {
        "n": 1,
        "newtons": 1,
        "kgf": KGF_N,
        "kg": KGF_N,
        "kilograms": KGF_N,
        "lbf": 4.448222,
        "pounds": 4.448222,
    },
}
PACES_M = {"s/500m": 500.0, "s/m": 1.0}


def converted(values: Floats, unit: str, name: str) -> Floats:
    """`unit` may be a plain factor, such as -1. Raises ValueError for one that does not fit `name`."""
    unit = unit.strip("()[] ").lower()
    factors = next((factors for suffix, factors in FACTORS.items() if name.endswith(suffix)), {})
    if unit in PACES_M and name.endswith("_m_s"):
        return PACES_M[unit] / np.where(values > 0, values, np.nan)
    try:
        return values * (factors.get(unit) or float(unit or 1))
    except ValueError:
        raise ValueError(
            f"'{unit}' is no unit for {name}; use a factor or {', '.join(factors) or '1'}"
        ) from None
