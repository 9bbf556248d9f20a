"""Where a peak lies between samples."""


def peak_shift(before: float, at: float, after: float) -> float:
    """From the middle one of three samples to the top of the parabola through them."""
    bend = before - 2 * at + after
    return 0.5 * (before - after) / bend if bend < 0 else 0.0
