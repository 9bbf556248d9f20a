import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from benchmarks.boards import chessboard, photos, plain_calibration

from drafting_ros.calibration.marks import calibrate_mount
from drafting_ros.calibration.photos import calibrate_lens
from drafting_ros.observations import CYCLIST, Track, Tracks
from drafting_ros.pipeline import Setup
from drafting_ros.ranging.ranger import Ranger
from drafting_ros.settings import METHODS, BoardSettings, Mount, RangingSettings
from drafting_ros.simulation.renderer import Renderer
from drafting_ros.simulation.scenario import Scenario
from helpers import write_video
from sport_core.boxes import Box
from sport_core.camera import Camera, load_camera
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings

PLAIN = Camera(640, 480, 500, 500, 322, 236, "plumb_bob", (-0.15, 0.03, 0, 0, 0))
FISHEYE = Camera(640, 480, 260, 260, 322, 236, "equidistant", (0.02, 0, 0, 0))


def folder_of(pictures, folder):
    folder.mkdir()
    for number, picture in enumerate(pictures):
        cv2.imwrite(str(folder / f"{number}.png"), picture)
    return folder


def test_real_photos_are_all_used_and_fit_no_worse_than_opencvs_plain_way(real_data, sportsense, tmp_path):
    folder = real_data / "drafting/chessboard"
    summary = json.loads(
        sportsense("drafting", "calibrate", folder, "--board", "9x6", "--out", tmp_path, "--json").stdout
    )
    plain_views, plain_px, matrix = plain_calibration(folder.glob("*.jpg"), (1280, 720))
    assert summary["views"] == 20 > plain_views
    assert summary["reprojection_px"] <= plain_px
    camera = load_camera(tmp_path / "camera.yaml")
    assert camera.size == (1280, 720)
    assert camera.fy_px == pytest.approx(matrix[1, 1], rel=2 * camera.focal_sigma)


@pytest.mark.parametrize(("camera", "size"), [(PLAIN, "8x6"), (FISHEYE, "5x7")])
def test_a_charuco_board_gives_the_true_lens_of_either_kind(camera, size, tmp_path):
    design = cv2.aruco.CharucoBoard((8, 6), 1, 0.75, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50))
    source = folder_of(photos(camera, design.generateImage((960, 720)), 14), tmp_path / "photos")
    (source / "broken.jpg").write_bytes(b"not a photo")
    summary = calibrate_lens(source, tmp_path / "out", BoardSettings(board=size))
    found, pixels = load_camera(tmp_path / "out/camera.yaml"), [(160, 120), (480, 360)]
    assert (summary["lens"], summary["skipped"] > 0) == (camera.model, True)
    assert np.diff(found.rays(pixels), axis=0) == pytest.approx(
        np.diff(camera.rays(pixels), axis=0), rel=0.015
    )


def test_a_video_of_a_board_in_the_middle_alone_names_what_it_missed(tmp_path):
    pictures = [
        cv2.cvtColor(p, cv2.COLOR_GRAY2BGR)
        for p in photos(PLAIN, np.pad(chessboard(), 200, constant_values=255), 7, spread=0.03)
    ]
    video = write_video(tmp_path / "board.mp4", pictures, times_ms=range(0, 3500, 500))
    notes = " ".join(calibrate_lens(video, tmp_path / "out", BoardSettings())["notes"])
    assert "top left" in notes
    assert "middle centre" not in notes


def test_views_that_cannot_fix_a_lens_are_refused(tmp_path):
    flat = folder_of(
        photos(replace(PLAIN, distortion=(0,) * 5), chessboard(), 6, 0.01, 0.1), tmp_path / "flat"
    )
    with pytest.raises(InputError, match="do not fix the focal length"):
        calibrate_lens(flat, tmp_path / "out", BoardSettings())
    with pytest.raises(InputError, match="is in 0 different views"):
        calibrate_lens(
            folder_of([np.zeros((99, 99), np.uint8)], tmp_path / "dark"), tmp_path / "out", BoardSettings()
        )
    assert not (tmp_path / "out").exists()


def test_marks_give_the_height_the_tilt_and_the_scale_of_a_misjudged_lens(tmp_path):
    still = {"seed": 61, "speed_m_s": 0, "vibration_deg": 0, "distortion": [0] * 4, "duration_s": 1}
    still |= {"camera_height_m": 0.78, "tilt_deg": 4.5, "width_px": 960, "height_px": 540}
    marks_m = [7, 3, 10, 4.5]
    renderers = [Renderer(Scenario(actors=[{"path": [(0, m + 1.4, 0.2)]}], **still)) for m in marks_m]
    body = renderers[0].bodies(0, with_leader=False)[0]
    ranging = RangingSettings(rider_height_m=(body[:, [2, 5]] + body[:, 6:8]).max())
    source = folder_of((renderer.render(0)[0].picture.bgr for renderer in renderers), tmp_path / "marks")
    summary = calibrate_mount(
        source, tmp_path / "out", marks_m, FootageSettings(hfov_deg=88), Setup(ranging=ranging)
    )
    mount, camera = Mount(mount=tmp_path / "out/mount.yaml"), load_camera(tmp_path / "out/camera.yaml")
    assert abs(mount.camera_height_m - 0.78) < min(2 * summary["camera_height_sigma_m"], 0.04)
    assert mount.tilt_deg == pytest.approx(4.5, abs=0.4)
    assert camera.fy_px == pytest.approx(renderers[0].camera.fy_px, rel=min(2 * camera.focal_sigma, 0.04))
    assert mount.assumed == ["offset_m"]


@pytest.mark.parametrize("method", METHODS)
def test_a_calibrations_uncertainty_widens_every_methods_sigma(method, tmp_path):
    track = Track(1, CYCLIST, Box(300, 190, 340, 290), 320, 190, 230, 290, 1, 1, False)

    def gap(camera=PLAIN, **file):
        (tmp_path / "mount.yaml").write_text(json.dumps({"camera_height_m": 0.9, "tilt_deg": 0, **file}))
        ranger = Ranger(camera, Mount(mount=tmp_path / "mount.yaml"), RangingSettings(method=method))
        return ranger.update(Tracks(0, 0, "", None, (track,))).gaps[0]

    usual, doubtful = gap(), gap(replace(PLAIN, focal_sigma=0.09))
    assert (doubtful.sigma_m**2 - usual.sigma_m**2) ** 0.5 == pytest.approx(0.09 * usual.range_m, rel=0.1)
    modelled = gap(errors={method: {"scale": 1.1, "shared_factor": 2, "own_factor": 2}})
    assert modelled.range_m == pytest.approx(1.1 * usual.range_m)
    assert modelled.sigma_m == pytest.approx(2 * usual.sigma_m, rel=0.05)
    if method in ("paper", "wheel"):
        assert gap(camera_height_sigma_m=0.1).sigma_m > usual.sigma_m
