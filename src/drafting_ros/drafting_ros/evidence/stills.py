"""Keeps the picture of each rider in the zone by which they are best recognised."""

import cv2

from drafting_ros.observations import Verdicts
from sport_core.boxes import Box
from sport_core.clock import to_ns
from sport_core.pictures import BgrPicture, Picture

INTERVAL_NS = to_ns(0.5)
FORGET_NS = to_ns(30.0)
STILL_PX = (420, 640)
JUDGED_PX = (84, 128)


class Stills:
    def __init__(self) -> None:
        self._best: dict[int, tuple[float, bytes]] = {}
        self._looked_ns: dict[int, int] = {}

    def best(self, rider: int) -> bytes | None:
        return self._best[rider][1] if rider in self._best else None

    def consider(self, picture: Picture, verdicts: Verdicts) -> None:
        """Large, sharp, whole and unhidden is best."""
        now_ns = verdicts.stamp_ns
        for rider in [rider for rider, then_ns in self._looked_ns.items() if now_ns - then_ns > FORGET_NS]:
            del self._looked_ns[rider]
            self._best.pop(rider, None)
        for verdict in verdicts.verdicts:
            rider, box = verdict.gap.rider, verdict.gap.box
            if not verdict.stay or now_ns - self._looked_ns.get(rider, now_ns - INTERVAL_NS) < INTERVAL_NS:
                continue
            self._looked_ns[rider] = now_ns
            tall_px = 1.15 * box.height_px
            wanted = Box.around(box.x_px, box.y_px, tall_px * STILL_PX[0] / STILL_PX[1], tall_px)
            region = Box(*(wanted & picture.box).rounded())
            if min(region.width_px, region.height_px) < 8:
                continue
            nearer = [v.gap.box for v in verdicts.verdicts if v.gap.distance_m < verdict.gap.distance_m]
            shown = wanted.share_inside(picture.box) * max(1 - sum(map(box.share_inside, nearer)), 0.01)
            edges = cv2.Laplacian(picture.crop(region, JUDGED_PX), cv2.CV_32F)
            merit = shown**4 * min(tall_px, STILL_PX[1]) * float(edges.std())
            if rider not in self._best or merit > 1.03 * self._best[rider][0]:
                scale = max(STILL_PX[1] / region.height_px, 1)
                size = round(region.width_px * scale), round(region.height_px * scale)
                self._best[rider] = merit, BgrPicture(picture.crop(region, size)).compressed()[1]
