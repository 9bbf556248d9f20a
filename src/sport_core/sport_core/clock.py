"""Stamps are integer nanoseconds, so that schedules and joins agree on every clock."""

from fractions import Fraction

NS_PER_S = 1_000_000_000


def to_ns(seconds: float | Fraction) -> int:
    return round(seconds * NS_PER_S)


def to_s(nanoseconds: int) -> float:
    return nanoseconds / NS_PER_S
