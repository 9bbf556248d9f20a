from pathlib import Path

from armtrack_ros.analysis import track_file
from armtrack_ros.messages import ACTIONS, POSES
from armtrack_ros.pipeline import Method
from armtrack_ros.settings import TrackerSettings
from sport_core.bags import Bag
from sport_core.footage_settings import FootageSettings
from sport_core.ros.launching import launched

BAG = Path(__file__).parents[2] / "bags/armtrack"


def test_a_replay_records_what_analyze_finds_and_shows_it(watch, yolo_weights, tmp_path):
    from sensor_msgs.msg import Image
    from visualization_msgs.msg import MarkerArray

    clip = track_file(BAG, FootageSettings(), Method.load(TrackerSettings(model=str(yolo_weights))), 1.8)
    markers, images = [], []
    watch.create_subscription(MarkerArray, "/markers", markers.append, 100)
    watch.create_subscription(Image, "/annotated", images.append, 10)
    arguments = {
        "bag": BAG,
        "model": yolo_weights,
        "height_m": 1.8,
        "record": True,
        "output_bag": tmp_path / "out",
    }
    with launched("armtrack_replay.launch.xml", arguments, tmp_path / "logs"):
        watch.until((tmp_path / "out/metadata.yaml").exists)

    recorded = Bag(tmp_path / "out")
    assert len(clip.actions) == 1
    for codec, expected in ((POSES, clip.poses), (ACTIONS, clip.actions)):
        assert [record.data for record in recorded.records([f"/{codec.topic}"])] == list(
            map(codec.encode, expected)
        )
    assert any(
        marker.ns == "arms" and len(marker.points) == 3 for array in markers for marker in array.markers
    )
    assert images
