import math
from dataclasses import replace

import numpy as np
import pytest

from sport_core.camera import Camera, load_camera, save_camera
from sport_core.errors import InputError

PINHOLE = Camera(1280, 720, 800, 810, 650, 350)
BARREL = replace(PINHOLE, distortion=(-0.25, 0.07, 0.001, -0.002, 0.0))
FISHEYE = replace(PINHOLE, model="equidistant", distortion=(0.05, -0.01, 0.0, 0.0))
RAYS = np.random.default_rng(0).uniform(-1, 1, (50, 2)) * (0.8, 0.45)


def test_plumb_bob_follows_browns_formula():
    x, y = RAYS.T
    k1, k2, p1, p2, _ = BARREL.distortion
    r2 = x * x + y * y
    radial = 1 + k1 * r2 + k2 * r2**2
    bent_x = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)
    bent_y = y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y
    pixels = np.column_stack([650 + 800 * bent_x, 350 + 810 * bent_y])
    assert BARREL.pixels(RAYS) == pytest.approx(pixels)
    assert BARREL.rays(pixels) == pytest.approx(RAYS, abs=1e-6)


def test_fisheye_follows_the_equidistant_formula():
    radii = np.hypot(*RAYS.T)
    angles = np.arctan(radii)
    bent = RAYS * (angles * (1 + 0.05 * angles**2 - 0.01 * angles**4) / radii)[:, None]
    pixels = bent * (800, 810) + (650, 350)
    assert FISHEYE.pixels(RAYS) == pytest.approx(pixels)
    assert FISHEYE.rays(pixels) == pytest.approx(RAYS, abs=1e-6)


def test_a_ray_far_outside_the_view_does_not_fold_back_into_it():
    camera = replace(PINHOLE, distortion=(-0.1, 0, 0, 0, 0))
    assert camera.pixels([(3.2, 0)])[0, 0] > camera.width_px


def test_a_field_of_view_reaches_the_pictures_edge():
    assert Camera.from_hfov(1000, 500, 60).rays([(999.5, 249.5)])[0] == pytest.approx(
        [math.tan(math.pi / 6), 0]
    )


@pytest.mark.parametrize("camera", [BARREL, FISHEYE, Camera.from_hfov(640, 480, 70)])
def test_a_saved_camera_loads_unchanged(camera, tmp_path):
    save_camera(camera, tmp_path / "camera.yaml")
    assert load_camera(tmp_path / "camera.yaml") == camera


def test_a_file_as_windows_saves_it_loads(tmp_path):
    path = tmp_path / "camera.yaml"
    save_camera(BARREL, path)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert load_camera(path) == BARREL


def test_another_size_is_taken_only_when_asked_and_of_the_same_shape():
    with pytest.raises(InputError, match=r"1280x720 .* 640x360.*rescale"):
        BARREL.fitted_to((640, 360), "c.yaml")
    with pytest.raises(InputError, match=r"640x480$"):
        BARREL.fitted_to((640, 480), "c.yaml", rescale=True)
    half = BARREL.fitted_to((640, 360), "c.yaml", rescale=True)
    assert half.pixels(RAYS) + 0.5 == pytest.approx((BARREL.pixels(RAYS) + 0.5) / 2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("plumb_bob", "banana", "unknown distortion model"),
        ("800.0", "0.0", "not calibrated"),
        ("800.0", ".nan", "finite"),
        ("image_width", "width", "image_width"),
        ("camera_name:", "]", "not valid YAML"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(old, new, cause, tmp_path):
    path = tmp_path / "camera.yaml"
    save_camera(BARREL, path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"camera.yaml: .*{cause}"):
        load_camera(path)
