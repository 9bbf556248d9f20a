"""What one camera saw, on its own clock."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sport_core.camera import Camera, Floats, Indices
from sport_core.pictures import Pixels

Mask = NDArray[np.bool_]

PHONE_FOV_DEG = 68.0
SAME_FRAME_S = 2e-4


@dataclass(frozen=True)
class View:
    """Candidates in order of time. A frame may have any number, and most may be false."""

    name: str
    camera: Camera
    times_s: Floats
    pixels: Floats
    still: Pixels | None = None
    """The scene in grey, without what moves."""

    @cached_property
    def frames(self) -> Indices:
        """For each candidate, a count of the earlier frames that have any."""
        return np.cumsum(np.diff(self.times_s, prepend=self.times_s[:1]) > SAME_FRAME_S)

    @cached_property
    def period_s(self) -> float:
        steps_s = np.diff(self.times_s)
        steps_s = steps_s[steps_s > SAME_FRAME_S]
        if not len(steps_s):
            return 1 / 30
        return float(steps_s[steps_s < 1.5 * np.percentile(steps_s, 25)].mean())

    @property
    def grain_px(self) -> float:
        """What a pixel of full HD covers in this picture: the unit of tolerances before noise is known."""
        return max(max(self.camera.size) / 1920, 0.6)

    def only(self, kept: Mask | Indices | slice) -> "View":
        return replace(self, times_s=self.times_s[kept], pixels=self.pixels[kept])


def phone_camera(size: tuple[int, int]) -> Camera:
    """A first guess at a camera that was never calibrated, upright or not."""
    focal_px = Camera.from_hfov(max(size), min(size), PHONE_FOV_DEG).fx_px
    return replace(Camera.from_hfov(*size, PHONE_FOV_DEG), fx_px=focal_px, fy_px=focal_px)
