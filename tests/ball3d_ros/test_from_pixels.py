import cv2
import numpy as np
import pytest

from ball3d_ros.candidates import watch
from ball3d_ros.pipeline import reconstruct
from ball3d_ros.simulation.film import film
from ball3d_ros.simulation.phones import set_up
from ball3d_ros.simulation.play import play
from ball3d_ros.simulation.scoring import score
from ball3d_ros.views import phone_camera
from sport_core.clock import to_ns
from sport_core.pictures import BgrPicture, Frame


def test_filmed_rallies_with_players_and_a_second_table_give_the_flight_and_the_table():
    rallies, phones = play(21, 6, pause_s=0.8), set_up(21, 2, (960, 540), lead_s=0.5)
    views = [watch("", p.station.camera, film(rallies, p, 6, 0, play(22, 6))) for p in phones]
    found = reconstruct(views)
    assert found.calibration.scale_from == "table"
    error_m, coverage, false_share = score(found.times_s, found.points_m, rallies, 60)
    assert error_m < 0.0032
    assert coverage > 0.9
    assert false_share < 0.01
    assert score(found.times_s, found.points_m, rallies, 60, aligned=False).median_error_m < 0.01


@pytest.mark.parametrize(("dimming", "blur_px"), [(1.0, 0), (0.3, 25)])
def test_a_blurred_or_dim_ball_is_placed_to_a_fraction_of_a_pixel_and_a_limb_is_not_taken(dimming, blur_px):
    random = np.random.default_rng(0)
    wall = cv2.resize(random.uniform(40, 120, (9, 16)), (1280, 720))
    centres = np.array([200.3, 300.7]) + np.arange(12)[:, None] * (41.37, 7.21)
    rows, columns = np.mgrid[-20:21, -30:31]

    def frame(number):
        picture, (x, y) = wall.copy(), centres[number]
        shifts = np.linspace(-0.5, 0.5, 25) * blur_px
        cover = np.mean(
            [np.clip(6.5 - np.hypot(columns - x % 1 - s, rows - y % 1), 0, 1) for s in shifts], axis=0
        )
        patch = picture[int(y) - 20 : int(y) + 21, int(x) - 30 : int(x) + 31]
        patch += cover * (240 - patch)
        cv2.line(picture, (900 + 12 * number, 200), (950 + 12 * number, 600), (200,), 60)
        gray = (dimming * picture + random.standard_normal(picture.shape, np.float32)).astype(np.uint8)
        return Frame(to_ns(number / 60), BgrPicture(cv2.merge([gray] * 3)))

    view = watch("", phone_camera((1280, 720)), map(frame, range(12)))
    assert view.times_s == pytest.approx(np.arange(3, 9) / 60)
    assert view.pixels == pytest.approx(centres[3:9], abs=0.3)
