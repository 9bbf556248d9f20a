from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from pedal_rides import BRAKE_NM, STIFF, asymmetry_of, ridden, scene_of, score_db
from pedal_ros.crank import find_orbit
from pedal_ros.ellipse import Ellipse
from pedal_ros.paper import corrected_path, differentiated
from pedal_ros.pipeline import Setup
from pedal_ros.posterior import ANCHOR, Posterior, Problem
from pedal_ros.reference import Reference, offset_of, snr_db
from pedal_ros.revolutions import CURVE_DEG, features
from pedal_ros.settings import MethodSettings, PaperSettings
from pedal_ros.simulation.rider import PAPERS_BIKE
from pedal_ros.simulation.sensors import Rig
from pedal_ros.summary import summarise
from pedal_ros.tracks import NoCrankError


def covered(scene, ride):
    return np.mean(np.abs(scene.truth(ride.time_s).torque_nm - ride.torque_nm) < 2 * ride.sigma_nm)


@pytest.mark.parametrize("cadence_rpm", [60, 80, 100])
def test_marker_tracks_reach_25_db_and_beat_the_paper(cadence_rpm):
    scene = scene_of(seed=cadence_rpm, cadence_rpm=cadence_rpm, duration_s=60)
    track = scene.markers()
    ride = ridden(scene, track=track)
    setups = (
        Setup(PAPERS_BIKE, MethodSettings(method="paper"), PaperSettings(window=w)) for w in (31, 61, 121)
    )
    paper_db = max(score_db(scene, ride.time_s, ridden(scene, setup, track).torque_nm) for setup in setups)
    constant_db = score_db(scene, ride.time_s, np.full(len(ride.time_s), BRAKE_NM))
    assert np.isfinite(ride.torque_nm).all()
    assert score_db(scene, ride.time_s, ride.torque_nm) > max(25, paper_db + 6)
    assert paper_db > constant_db
    assert covered(scene, ride) > 0.9
    assert np.median(ride.sigma_nm) < 1.5
    assert np.abs(np.angle(np.exp(1j * (ride.angle_rad - scene.truth(ride.time_s).angle_rad)))).max() < 0.03


@pytest.mark.parametrize(
    ("planted", "off_axis_deg", "side"),
    [(0, 0, "right"), (0, 20, "left"), (0, 40, "right"), (10, 6, "right"), (10, 25, "left")],
)
def test_asymmetry_is_the_riders_and_not_the_cameras(planted, off_axis_deg, side):
    scene = scene_of(Rig(off_axis_deg=off_axis_deg, side=side), asymmetry_percent=planted, duration_s=45)
    ride = ridden(scene)
    assert ride.side == side
    assert asymmetry_of(ride) == pytest.approx(planted if side == "right" else -planted, abs=2)


def test_a_close_camera_far_off_axis_is_fitted_to_the_end():
    scene = scene_of(
        Rig(noise_px=0.01, off_axis_deg=50, distance_m=1), seed=1, duration_s=12, stroke_spread=0
    )
    assert asymmetry_of(ridden(scene)) == pytest.approx(0, abs=0.5)


def test_the_named_side_wins_over_the_direction_of_turning():
    scene = scene_of(asymmetry_percent=10, duration_s=45)
    assert asymmetry_of(ridden(scene, replace(STIFF, method=MethodSettings(side="left")))) < -8


def test_a_rolling_shutter_is_found_and_a_calibrated_lens_removed():
    scene = scene_of(Rig(row_time_s=2e-5, lens_k1=-0.2))
    ride = ridden(scene, track=replace(scene.markers(), camera=scene.rig.camera))
    assert ride.motion.found["row_time_s"] == pytest.approx(2e-5, rel=0.2)
    assert score_db(scene, ride.time_s, ride.torque_nm) > 25


def test_flex_is_removed_where_it_is_given_and_is_in_the_band_where_not():
    scene = scene_of(Rig(flex_mm_kn=4))
    track = scene.markers()
    unknown = ridden(scene, Setup(PAPERS_BIKE), track)
    known = ridden(scene, Setup(PAPERS_BIKE.model_copy(update={"crank_flex_mm_kn": 4})), track)
    assert asymmetry_of(unknown) < -4
    assert abs(asymmetry_of(known)) < 2.5
    assert covered(scene, unknown) > 0.85
    assert "flex cannot be told" in summarise(unknown, unknown.revolutions(), Setup(PAPERS_BIKE))["notes"][-1]


def test_frame_markers_remove_sway_and_without_them_the_doubt_is_told():
    scene = scene_of(Rig(sway_m=0.002, frame_markers=3))
    track = scene.markers()
    steadied, swaying = (
        ridden(scene, track=track),
        ridden(scene, track=replace(track, frame=track.frame[:, :0])),
    )
    steadied_summary, swaying_summary = (summarise(r, r.revolutions(), STIFF) for r in (steadied, swaying))
    assert score_db(scene, track.time_s, steadied.torque_nm) > 21
    assert steadied_summary["geometry"]["sway_m"] == 0
    assert swaying_summary["geometry"]["sway_m"] == pytest.approx(0.0022, rel=0.2)
    assert "geometry cannot be told from the torque" in swaying_summary["notes"][-1]


def test_gaps_strays_swapped_markers_and_rounded_times_do_little_harm():
    scene, random = scene_of(), np.random.default_rng(0)
    track = scene.markers()
    pedal = np.where(random.random((900, 1)) < 0.5, track.pedal, track.pedal[:, ::-1])
    pedal[random.integers(900, size=20), 0] += random.normal(0, 40, 20)
    pedal[random.random(900) < 0.1] = pedal[400:409] = np.nan
    ride = ridden(scene, track=replace(track, pedal=pedal, time_s=track.time_s.round(3)))
    assert np.isfinite(ride.torque_nm).mean() > 0.99
    assert score_db(scene, track.time_s, ride.torque_nm) > 25


def test_a_long_ride_is_fitted_in_parts_without_a_seam(monkeypatch):
    monkeypatch.setattr("pedal_ros.pipeline.MOST_TURNS_A_FIT", 25)
    scene = scene_of(duration_s=45)
    ride = ridden(scene)
    assert all(revolution.power_w for revolution in ride.revolutions())
    assert score_db(scene, ride.time_s, ride.torque_nm) > 24


def test_a_gyroscope_finds_the_top_by_gravity_and_says_when_it_cannot():
    scene = scene_of(asymmetry_percent=10, duration_s=45)
    track = scene.gyro()
    ride, blind = (
        ridden(scene, track=t) for t in (track, replace(track, force_m_s2=track.force_m_s2 * np.nan))
    )
    assert score_db(scene, ride.time_s, ride.torque_nm) > 35
    assert asymmetry_of(ride) == pytest.approx(10, abs=1.5)
    assert np.abs(np.angle(np.exp(1j * (ride.angle_rad - scene.truth(ride.time_s).angle_rad)))).max() < 0.05
    assert score_db(scene, ride.time_s, blind.torque_nm) > 30
    assert blind.revolutions()[3].asymmetry_percent is None
    with pytest.raises(NoCrankError, match="stuck at 229 deg/s"):
        ridden(scene, track=replace(track, turn_rad_s=track.turn_rad_s.clip(-4, 4)))


def test_the_banded_posterior_is_that_of_dense_algebra():
    random = np.random.default_rng(1)
    local = sparse.csr_matrix(np.triu(np.tril(random.normal(size=(40, 12)), 2), -30))
    steady, measured, sigmas = random.normal(size=(40, 3)), random.normal(size=40), np.array([1, 2, 0.5])
    problem, design = Problem(local, steady, measured, np.zeros(15)), np.hstack([local.toarray(), steady])
    surprises = []
    for tightness in (2.0, 5.0):
        posterior = Posterior(
            problem, 0.3, (sparse.identity(12).tocsr() * tightness, 12 * np.log(tightness)), sigmas
        )
        prior = np.append(np.full(12, tightness**2 + ANCHOR), sigmas**-2.0)
        covariance = np.linalg.inv(design.T @ design / 0.09 + np.diag(prior))
        assert posterior.mean == pytest.approx(covariance @ design.T @ measured / 0.09)
        assert posterior.errors(4000).std(axis=1) == pytest.approx(covariance.diagonal() ** 0.5, rel=0.06)
        marginal = design / prior @ design.T + 0.09 * np.eye(40)
        exact = measured @ np.linalg.solve(marginal, measured) + np.linalg.slogdet(marginal)[1]
        surprises.append(posterior.surprise() - exact)
    assert surprises[0] == pytest.approx(surprises[1], abs=0.1)


def test_equation_1_gives_a_known_acceleration():
    time_s = np.arange(800) / 200
    rate_rad_s, gain_rad_s2 = differentiated(
        3 * np.exp(-1j * (time_s + 0.25 * time_s**2)), PaperSettings(window=11, degree=4)
    )
    assert np.isnan(gain_rad_s2[:5]).all()
    assert gain_rad_s2[5:-5] == pytest.approx(0.5, abs=1e-3)
    assert rate_rad_s[5:-5] == pytest.approx(1 + 0.5 * time_s[5:-5], abs=1e-3)


def test_both_of_the_papers_corrections_do_what_they_say():
    orbit = find_orbit(scene_of(Rig(offset_m=0.015, noise_px=0.02)).markers())
    plain, least, prescribed = (
        corrected_path(orbit, PaperSettings(correction=name))
        for name in ("none", "least-error", "eccentricity")
    )
    assert Ellipse.fitted(least).misses(least).std() < 0.25 * Ellipse.fitted(plain).misses(plain).std()
    assert Ellipse.fitted(prescribed).eccentricity == pytest.approx(0.25, abs=0.002)


def test_a_reference_is_aligned_to_the_right_stroke():
    scene = scene_of()
    ride, time_s = ridden(scene), np.arange(4, 27, 0.005)
    reference = Reference(time_s + 1234.567, scene.truth(time_s).torque_nm)
    assert offset_of(reference, ride.time_s, ride.torque_nm) == pytest.approx(1234.567, abs=0.003)
    assert snr_db(np.array([3.0, 4.0, 9.0]), np.array([3.3, 4.4, np.nan])) == pytest.approx(20)


def test_features_of_a_closed_form():
    angle_rad = np.radians(CURVE_DEG)
    curves_nm = np.array([25 - 15 * np.cos(2 * (angle_rad - np.radians(10))), 25 + 2 * np.sin(angle_rad)])
    found = features(curves_nm, "left")
    expected = {"peak_nm": 40, "peak_deg": 100, "dead_spot_nm": 10, "dead_spot_deg": 10}
    for name, value in expected.items():
        assert (found[f"left_{name}"][0], found[f"right_{name}"][0]) == pytest.approx(
            (value, value), abs=0.05
        )
    assert found["smoothness_percent"][0] == pytest.approx(62.5, abs=0.01)
    assert found["asymmetry_percent"] == pytest.approx([0, -100 * 8 / np.pi / 25], abs=0.02)
