from dataclasses import replace

import numpy as np
import pytest

from ball3d_ros.calibration_file import load_calibration, save_calibration
from ball3d_ros.landmarks import Landmarks
from ball3d_ros.pipeline import reconstruct
from ball3d_ros.rig import Clock
from ball3d_ros.settings import ReconstructionSettings
from ball3d_ros.simulation.film import NEXT_TABLE_M
from ball3d_ros.simulation.phones import set_up, sighted
from ball3d_ros.simulation.play import Rally, ball_at, play
from ball3d_ros.simulation.scoring import score
from ball3d_ros.table import CORNERS_M
from ball3d_ros.views import phone_camera
from sport_core.errors import InputError

RALLIES, PHONES = play(11, 16, pause_s=1.0), set_up(11)
STROKES = [stroke for rally in RALLIES for stroke in rally.strokes]


def seen(rallies=RALLIES, phones=PHONES):
    return [sighted(rallies, phone, number) for number, phone in enumerate(phones)]


def changed(phone, **station):
    return replace(phone, station=replace(phone.station, **station))


def scored(found, rallies=RALLIES, aligned=True):
    return score(found.times_s, found.points_m, rallies, 60, aligned)


@pytest.fixture(scope="module")
def at_table():
    orders = [2, 0, 3, 1], [3, 2, 1, 0]
    corners = {n: PHONES[n].station.project(CORNERS_M)[orders[n]] for n in (0, 1)}
    return reconstruct(seen(), landmarks=Landmarks(corners))


def test_rallies_are_placed_on_the_table_to_millimetres(at_table):
    assert at_table.calibration.rig[1].clock.offset_at_zero_s == pytest.approx(
        PHONES[1].station.clock.offset_s, abs=1e-4
    )
    error_m, coverage, false_share = scored(at_table, aligned=False)
    assert error_m < 0.0016
    assert coverage >= 0.98
    assert false_share < 0.01


def test_each_shot_is_the_stroke_that_was_played(at_table):
    assert [len(rally) for rally in at_table.rallies] == [len(rally.strokes) for rally in RALLIES]
    surprises = []
    for shot, stroke in zip((shot for rally in at_table.rallies for shot in rally), STROKES, strict=True):
        assert (shot.hitter, shot.serve) == ("AB"[stroke.position_m[1] > 0], stroke.serve)
        assert shot.speed_m_s == pytest.approx(np.linalg.norm(stroke.velocity_m_s), abs=0.3)
        assert (shot.bounce_x_m, shot.bounce_y_m) == pytest.approx(stroke.bounce_m[:2], abs=0.01)
        assert shot.time_s + shot.bounce_after_s == pytest.approx(stroke.bounce_s, abs=0.002)
        assert shot.net_clearance_m == pytest.approx(stroke.net_clearance_m, abs=0.006)
        if not stroke.serve:
            assert (shot.impact_x_m, shot.impact_y_m, shot.impact_z_m) == pytest.approx(
                stroke.position_m, abs=0.01
            )
            axis = np.cross((0, 0, 1), stroke.velocity_m_s)
            topspin_rev_s = axis @ stroke.spin_rad_s / np.linalg.norm(axis) / (2 * np.pi)
            surprises.append((shot.topspin_rev_s - topspin_rev_s) / shot.topspin_sigma_rev_s)
            assert shot.topspin_sigma_rev_s < 2 + 0.25 * abs(topspin_rev_s)
    assert np.sqrt(np.mean(np.square(surprises))) < 1.5


def test_a_saved_calibration_serves_a_short_later_recording(at_table, tmp_path):
    save_calibration(at_table.calibration, tmp_path / "calibration.json")
    rallies, phones = play(12, 3), [PHONES[0], changed(PHONES[1], clock=Clock(-21.37))]
    found = reconstruct(seen(rallies, phones), earlier=load_calibration(tmp_path / "calibration.json", 2))
    assert found.calibration.rig[1].clock.offset_at_zero_s == pytest.approx(-21.37, abs=3e-4)
    assert scored(found, rallies, aligned=False).median_error_m < 0.002
    with pytest.raises(InputError, match="has a camera moved"):
        reconstruct(seen(rallies, set_up(13)), earlier=at_table.calibration)


def test_drift_rolling_shutter_and_an_unknown_lens_are_found_with_three_cameras():
    rallies, phones = RALLIES[:3], set_up(14, 3)
    phones[1] = changed(phones[1], readout_s=0.015, clock=Clock(-3.0, 1e-3))
    phones[2] = changed(phones[2], camera=replace(phones[2].station.camera, fx_px=1750.0, fy_px=1750.0))
    views = seen(rallies, phones)
    views[2] = replace(views[2], camera=phone_camera((1920, 1080)))
    found = reconstruct(views)
    _, second, third = found.calibration.rig
    assert second.clock.drift == pytest.approx(1e-3, abs=5e-5)
    assert second.readout_s == pytest.approx(0.015, abs=0.002)
    assert third.camera.fx_px == pytest.approx(1750, rel=0.02)
    assert scored(found, rallies).median_error_m < 0.0016
    true_baseline_m = np.linalg.norm(phones[2].station.position_m - phones[1].station.position_m)
    assert np.linalg.norm(third.position_m - second.position_m) == pytest.approx(true_baseline_m, rel=0.04)


def test_occlusions_are_bridged_long_gaps_are_not_and_the_next_table_is_ignored():
    neighbours = [Rally(rally.times_s, rally.points_m + NEXT_TABLE_M) for rally in play(15, 16, pause_s=0.5)]
    longest = max(RALLIES, key=lambda rally: len(rally.strokes)).strokes
    bounce_s, blind_s = longest[1].bounce_s, longest[3].time_s
    views = []
    for view, other, phone in zip(seen(), seen(neighbours), PHONES, strict=True):
        times_s = phone.station.clock.common_s(view.times_s)
        view = view.only((np.abs(times_s - bounce_s) > 0.06) & (np.abs(times_s - blind_s) > 0.35))
        times_s, pixels = np.append(view.times_s, other.times_s), np.vstack([view.pixels, other.pixels])
        views.append(replace(view, times_s=np.sort(times_s), pixels=pixels[np.argsort(times_s)]))
    found = reconstruct(views)
    assert min(abs(bounce.time_s - bounce_s) for bounce in found.bounces) < 0.002
    assert np.abs(found.times_s - blind_s).min() > 0.3
    assert scored(found).false_share < 0.005


def test_a_dropped_frame_loses_nothing_after_it():
    first, second = seen()
    late = PHONES[1].station.clock.common_s(second.times_s) > RALLIES[2].times_s[0] - 0.3
    found = reconstruct([first, replace(second, times_s=second.times_s - 0.02 * late)])
    assert found.calibration.rig[1].clock.worst_slip_s > 0.005
    assert scored(found).coverage > 0.9


def test_views_that_cannot_give_a_flight_are_refused_with_the_reason():
    rallies = RALLIES[:2]
    first, _ = seen(rallies)
    with pytest.raises(InputError, match="shares no motion"):
        reconstruct([first, sighted(play(16, 8), PHONES[1], 1)])
    with pytest.raises(InputError, match="cannot fix the geometry"):
        reconstruct([first, sighted(rallies, changed(PHONES[0], clock=Clock(-1.234)), 1)])
    with pytest.raises(InputError, match="too little"):
        reconstruct([first, first.only(slice(5))])


def test_the_papers_method_works_and_the_default_beats_it(at_table):
    found = reconstruct(seen(), ReconstructionSettings(method="paper"))
    assert found.calibration.rig[1].clock.offset_s == pytest.approx(
        PHONES[1].station.clock.offset_s, abs=5e-4
    )
    assert 2 * scored(at_table).median_error_m < scored(found).median_error_m < 0.008
    assert 0.75 < scored(found).coverage < scored(at_table).coverage


@pytest.mark.parametrize("given", ["length", "positions"])
def test_free_motion_takes_its_scale_from_what_is_known(given):
    times_s = np.arange(0, 12, 0.002)
    waved = [
        Rally(
            times_s,
            np.sin(times_s[:, None] * (1.3, 0.8, 2.1) + np.sin(0.37 * times_s[:, None])) * (0.6, 1.2, 0.4),
        )
    ]
    phones = set_up(17, 2 if given == "length" else 3, lead_s=2)
    ends = {n: phone.station.project(CORNERS_M[1:3])[:: 1 - 2 * n] for n, phone in enumerate(phones[:2])}
    places_m = np.array([phone.station.position_m for phone in phones])
    landmarks = Landmarks(ends, 2.74) if given == "length" else Landmarks(positions_m=places_m)
    found = reconstruct(seen(waved, phones), ReconstructionSettings(motion="free"), landmarks)
    truth_m = ball_at(waved, found.times_s)
    assert np.nanstd(truth_m, axis=0) @ np.nanstd(truth_m, axis=0) == pytest.approx(
        found.points_m.var(axis=0).sum(), rel=0.01
    )
    assert scored(found, waved, aligned=given == "length").median_error_m < 0.003
