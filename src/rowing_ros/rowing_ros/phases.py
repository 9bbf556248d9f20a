"""Pieces, starts and turns."""

import numpy as np
import pandas as pd

from rowing_ros.recording import Flags, Floats

START_STROKES = 3
TURN_DEG = 12.0
COURSE_STROKES = 3


def phases(after_rest: Flags, turning: Flags, began_at_rest: bool) -> dict[str, np.ndarray]:
    """A piece runs from rest to rest. A recording that begins under way has no start."""
    piece = np.cumsum(after_rest)
    early = pd.Series(piece).groupby(piece).cumcount().to_numpy() < START_STROKES
    starting = early & (began_at_rest | (piece > 1))
    return {"piece": piece, "phase": np.where(turning, "turn", np.where(starting, "start", "steady"))}


def course_turns(place_m: Floats) -> Flags:
    """From the place of each stroke. Several strokes are taken together, as one fix is metres off."""
    places = pd.DataFrame(place_m)
    come, go = (places.diff(sign * COURSE_STROKES).to_numpy() @ [sign, sign * 1j] for sign in (1, -1))
    moved = np.minimum(np.abs(come), np.abs(go)) > 3.0
    return np.asarray(
        moved & (np.abs(np.angle(go * come.conj(), deg=True)) > (COURSE_STROKES + 1) * TURN_DEG)
    )
