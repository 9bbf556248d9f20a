import pytest

from armtrack_ros.pipeline import Method
from armtrack_ros.settings import TrackerSettings
from armtrack_ros.simulation.athlete import Action
from armtrack_ros.simulation.film import Film


@pytest.fixture(scope="session")
def default_method(yolo_weights):
    return Method.load(TrackerSettings(model=str(yolo_weights)))


@pytest.fixture(scope="session")
def delivery():
    return Film(seed=9, action=Action(0.35, 25), duration_s=0.6, rate_hz=60)
