"""Whole rides through DETR. `make bench ARGS=accuracy` runs more of them, at 30 fps."""

import numpy as np
import pytest

from drafting_ros.evaluation.trials import hold_trial
from drafting_ros.simulation.renderer import Renderer
from drafting_ros.simulation.scenario import Scenario


@pytest.mark.parametrize(("name", "seed"), [("tucked", 501), ("bystanders", 503)])
def test_a_trial(name, seed, tmp_path):
    outcome = hold_trial(name, seed, tmp_path, rate_hz=15)
    assert (outcome.right_calls, outcome.wrong_calls, outcome.identity_faults) == (outcome.offences, 0, 0)
    if name == "tucked":
        assert outcome.score.recall >= 0.95
        assert outcome.score.mean_error_m <= 0.23


def test_the_renderer_draws_the_tyre_where_geometry_puts_it():
    still = {
        "vibration_deg": 0,
        "tilt_deg": 0,
        "tilt_drift_deg": 0,
        "distortion": [0, 0, 0, 0],
        "hfov_deg": 90,
    }
    actors = [{"kind": "parked_bicycle", "path": [(0, 6.4, 0)]}]
    frame, (truth,) = Renderer(Scenario(actors=actors, blur_px=0, **still)).render(0)
    expected_px = 360 + 640 * 0.9 / 5.336
    assert truth.box.bottom_px == pytest.approx(expected_px, abs=1)
    darkest = frame.picture.gray[:, 637:643].min(axis=1)
    assert 400 + np.flatnonzero(darkest[400:] < 40).max() == pytest.approx(expected_px, abs=2)
