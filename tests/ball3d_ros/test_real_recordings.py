import numpy as np
import pytest
from benchmarks import ball3d_recordings as recordings

from ball3d_ros.landmarks import Landmarks
from ball3d_ros.pipeline import reconstruct
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.table import BALL_RADIUS_M, LENGTH_M, WIDTH_M

pytestmark = pytest.mark.usefixtures("real_data")


def test_the_drone_follows_its_rtk_track():
    found = reconstruct(recordings.drone("drone1"), ReconstructionSettings(motion="free"))
    assert len(found.times_s) > 3000
    assert recordings.rtk_errors_m("drone1", found.times_s, found.points_m).mean() < 0.16


def test_three_free_running_cameras_are_synchronised_from_raw_detections_and_their_table_is_found():
    shifts_s = np.array([0, 4.321, -2.5])
    views = recordings.three_cameras("n3_p3", shifts_s)
    found = reconstruct(views)
    assert [station.clock.offset_at_zero_s for station in found.calibration.rig] == pytest.approx(
        -shifts_s, abs=1e-3
    )
    assert found.errors_px().mean() < 1.31
    assert found.calibration.scale_from == "table"


def test_two_uncalibrated_phones_put_the_bounces_on_the_table():
    views, corners = recordings.two_phones()
    found = reconstruct([view.only(view.times_s < 25) for view in views], landmarks=Landmarks(corners))
    places_m = np.array([(bounce.x_m, bounce.y_m, bounce.z_m - BALL_RADIUS_M) for bounce in found.bounces])
    assert len(places_m) > 25
    assert (np.abs(places_m) < (WIDTH_M / 2, LENGTH_M / 2, 0.03)).all()
