from dataclasses import replace

import numpy as np
import pytest

from ball3d_ros.least_squares import GAUSSIAN, Normal, Term, spline_through
from ball3d_ros.motion import Flight
from ball3d_ros.paper.extraction import constant_acceleration
from ball3d_ros.reprojection import STATION_SIZE, sighting_term, stepped
from ball3d_ros.rig import Clock
from ball3d_ros.simulation.phones import set_up, sighted
from ball3d_ros.simulation.play import play
from ball3d_ros.spline import Spans
from ball3d_ros.tracklets import Tracklets
from ball3d_ros.views import View


def cubic(times_s):
    return np.column_stack([0.3 * times_s**3, 4 * times_s - 1, 0.2 + 2 * times_s - 4.9 * times_s**2])


PATH = spline_through(Spans.apart(np.array([0.0]), np.array([0.5])), 0.07, cubic)


def test_a_spline_holds_a_cubic_and_its_derivatives():
    times_s = np.linspace(-0.05, 0.55, 9)
    assert PATH.at(times_s) == pytest.approx(cubic(times_s), abs=1e-6)
    assert PATH.at(times_s, 2) == pytest.approx(np.outer(times_s, (1.8, 0, 0)) - (0, 0, 9.8), abs=1e-3)


def test_the_papers_equations_7_and_8_give_back_a_parabola():
    times_s, acceleration = np.array([0.1, 0.13, 0.2]), np.array([1.0, -2, -9])
    found = constant_acceleration(
        times_s, np.outer(times_s, (3, 4, 5)) + np.outer(times_s**2 / 2, acceleration)
    )
    assert np.array(found) == pytest.approx(np.array([(3, 4, 5) + 0.1 * acceleration, acceleration]))


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_a_stations_jacobian_is_its_finite_difference(model):
    station = set_up(1)[0].station
    camera = replace(station.camera, model=model, distortion=(-0.1, 0.02, 0.001, 0.0))
    station = replace(station, camera=camera, readout_s=0.01, clock=Clock(0.01, 1e-3, 0.2))
    view = View("", camera, np.linspace(0.05, 0.45, 7), np.full((7, 2), 300.0))
    term = sighting_term(view, station, PATH, 0)
    for parameter, nudge in enumerate(1e-7 * np.eye(STATION_SIZE)):
        moved = sighting_term(view, stepped(station, nudge), PATH).residuals
        assert (moved - term.residuals) / 1e-7 == pytest.approx(
            term.by_shared[:, :, parameter], rel=1e-3, abs=0.01
        )


def test_the_flights_jacobian_is_its_finite_difference():
    random = np.random.default_rng(0)
    path = replace(PATH, slots=PATH.slots + random.normal(0, 1e-4, PATH.slots.shape))
    path.slots[-1] = 0.3, -0.2, 0.4
    nudge, grid = random.normal(0, 1e-8, path.slots.shape), path.grid((0.3,))
    nudge[-1] = 0
    term = Flight().unexplained(path, *grid)[0]
    change = (
        Flight().unexplained(replace(path, slots=path.slots + nudge), *grid)[0].residuals - term.residuals
    )
    assert change == pytest.approx(
        np.einsum("nrki,nki->nr", term.by_slots, nudge[term.slots]), rel=1e-3, abs=1e-10
    )


def test_the_banded_schur_step_is_the_dense_one():
    random = np.random.default_rng(1)
    slots = random.integers(0, 7, 200)[:, None] + np.arange(4)
    term = Term(
        random.normal(size=(200, 2)),
        slots,
        random.normal(size=(200, 2, 4, 3)),
        GAUSSIAN,
        random.normal(size=(200, 2, 5)),
    )
    dense = np.zeros((200, 2, 10, 3))
    for row in range(200):
        dense[row][:, slots[row]] = term.by_slots[row]
    expected = np.linalg.lstsq(
        np.hstack([dense.reshape(400, 30), term.by_shared.reshape(400, 5)]),
        -term.residuals.ravel(),
        rcond=None,
    )[0]
    normal = Normal([term], 10, 5)
    shared = -np.linalg.solve(*normal.reduced)
    assert np.append(normal.step(shared), shared) == pytest.approx(expected, abs=1e-4)


def test_tracklets_follow_the_ball_between_frames_and_leave_out_clutter():
    rallies, phone = play(2, 6), set_up(2)[0]
    times_s = np.linspace(*rallies[0].times_s[[0, -1]], 300, endpoint=False)
    found = Tracklets(sighted(rallies, phone, 0, noise_px=0.2, false=0.9)).at(times_s)
    errors_px = np.linalg.norm(
        found.pixels - phone.station.project(phone.ball_m(rallies, times_s))[found.asked], axis=1
    )
    assert len(found.asked) > 250
    assert np.percentile(errors_px, 90) < 0.7
