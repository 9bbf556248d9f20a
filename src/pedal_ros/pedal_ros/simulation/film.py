"""Films a simulated ride: LEDs in a dim room, or stickers by day, blurred by the exposure."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from pedal_ros.simulation.sensors import Scene
from pedal_ros.tracks import Points
from sport_core.camera import Floats
from sport_core.clock import to_ns
from sport_core.pictures import BgrPicture, Frame, Pixels
from sport_core.video import VideoWriter

INSTANTS = 24
GRAIN_FRAMES = 7


@dataclass(frozen=True)
class Look:
    colours: tuple[tuple[int, int, int], ...]
    """BGR of the two on the pedal; the frame's markers are like the first."""
    radius_m: float
    glows: bool
    light: float
    exposure_s: float


LEDS = Look(((30, 40, 255),) * 2, 0.003, glows=True, light=0.25, exposure_s=1 / 60)
STICKERS = Look(((60, 220, 40), (200, 40, 230)), 0.009, glows=False, light=0.9, exposure_s=1 / 250)


def frames(scene: Scene, look: Look) -> Iterator[Frame]:
    """Each is stamped at the end of its exposure."""
    camera, times_s = scene.rig.camera, scene.times_s()
    random = np.random.default_rng([scene.truth.rider.seed, 2])
    px_per_m = camera.fx_px / scene.rig.distance_m
    room = _room(camera.size, look.light, random)
    grain = random.integers(0, 5, (camera.height_px + GRAIN_FRAMES, camera.width_px, 3), np.uint8)
    instants_s = times_s[:, None] - look.exposure_s * (np.arange(INSTANTS) + 0.5) / INSTANTS
    paths = scene.pixels(instants_s.ravel()).reshape(len(times_s), INSTANTS, -1)
    axle = paths[:, :, :2].mean()
    for time_s, path in zip(times_s, paths, strict=True):
        picture = room.copy()
        ends = path[INSTANTS // 2, :2]
        knee = ends.mean() + (axle - ends.mean()) * 0.6 - 0.5j * px_per_m
        limbs = [
            (axle, ends.mean(), 0.03, (70, 70, 70)),
            (knee, ends.mean() - 0.09j * px_per_m, 0.08, (120, 150, 200)),
        ]
        for start, end, width_m, colour in [*limbs, (ends[0], ends[1], 0.03, (40, 170, 180))]:
            points = [(round(16 * p.real), round(16 * p.imag)) for p in (start, end)]
            shade = [look.light * part for part in colour]
            cv2.line(picture, points[0], points[1], shade, round(width_m * px_per_m), cv2.LINE_AA, 4)
        for number, streak in enumerate(path.T):
            _draw(
                picture,
                streak,
                np.array(look.colours[number == 1], float),
                look.radius_m * px_per_m,
                look.glows,
            )
        noisy = cv2.add(picture, grain[random.integers(GRAIN_FRAMES) :][: camera.height_px])
        yield Frame(to_ns(time_s), BgrPicture(np.asarray(noisy)))


def film(scene: Scene, look: Look, path: Path) -> None:
    writer = VideoWriter(path, scene.rig.rate_hz)
    for frame in frames(scene, look):
        writer.write(frame.stamp_ns, frame.picture.bgr)
    writer.close()


def _room(size: tuple[int, int], light: float, random: np.random.Generator) -> Pixels:
    """Mottled, with a white lamp and a red standby light."""
    mottle = random.uniform(60, 200, (18, 32, 1)) + random.normal(0, 10, (18, 32, 3))
    room: Pixels = np.asarray(
        cv2.resize((light * mottle).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    )
    for colour in ((255, 255, 255), (30, 30, 255)):
        cv2.circle(
            room,
            (int(random.uniform(0.05, 0.2) * size[0]), int(random.uniform(0.1, 0.9) * size[1])),
            4,
            colour,
            -1,
        )
    return room


def _draw(picture: Pixels, streak: Points, colour: Floats, radius_px: float, glows: bool) -> None:
    reach = int(3 * radius_px + 3)
    left, top = (max(int(part.min()) - reach, 0) for part in (streak.real, streak.imag))
    patch = picture[
        top : max(int(streak.imag.max()) + reach, 0), left : max(int(streak.real.max()) + reach, 0)
    ]
    rows, columns = np.ogrid[top : top + patch.shape[0], left : left + patch.shape[1]]
    distance_px = np.abs((columns + 1j * rows)[..., None] - streak)
    if glows:
        patch[:] = np.minimum(
            patch + 5 * np.exp(-0.5 * (distance_px / radius_px) ** 2).mean(-1)[..., None] * colour, 255
        )
    else:
        cover = np.clip((radius_px - distance_px) / 1.5 + 0.5, 0, 1).mean(axis=-1)[..., None]
        patch[:] = np.round(patch * (1 - cover) + colour * cover)
