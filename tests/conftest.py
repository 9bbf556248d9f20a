import os
import sys
from pathlib import Path

import pytest

from sport_core.models.export import silence_libraries

SHARED = Path(__file__).parents[2] / "shared" / "data"

silence_libraries()


@pytest.fixture(scope="session")
def real_data():
    if not (SHARED / "drafting").is_dir():
        pytest.skip("the real recordings are not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def detr():
    from sport_core.models.objects import ObjectDetector

    return ObjectDetector("detr")


@pytest.fixture(scope="session")
def yolo_weights():
    from benchmarks.weights import yolo_weights

    return yolo_weights()


@pytest.fixture(scope="session")
def short_ride():
    """Six seconds: one rider sits at 7 m, which the rule `short_rule` calls, and one holds 13 m."""
    from drafting_ros.simulation.film import cached
    from drafting_ros.simulation.scenario import Scenario

    actors = [{"path": [(0, 7, 0.5)]}, {"path": [(0, 13, -1.2)]}]
    return cached(Scenario(seed=77, duration_s=6, rate_hz=15, width_px=960, height_px=540, actors=actors))


@pytest.fixture(scope="session")
def rig_ride():
    """A follower surges and drops back, beside a LiDAR that was started early."""
    from drafting_ros.simulation.film import cached
    from drafting_ros.simulation.scenario import Scenario

    actors = [{"path": [(0, 12, 0.2), (4, 6, 0), (7, 10, -0.3), (9, 8, 0), (13, 15, 0.3)]}]
    picture = {"rate_hz": 10, "width_px": 960, "height_px": 540}
    return cached(Scenario(seed=78, duration_s=13, actors=actors, lidar={"late_s": -3.37}, **picture))


@pytest.fixture
def short_rule(tmp_path):
    path = tmp_path / "short.yaml"
    path.write_text("zone_length_m: 10\nallowed_s: 3\n")
    return path


@pytest.fixture
def sportsense():
    """Runs the installed command with nothing sourced."""
    import subprocess

    kept = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "AMENT_PREFIX_PATH")}

    def run(*words, **environment):
        command = [Path(sys.executable).with_name("sportsense"), *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, env=kept | environment, check=False)

    return run
