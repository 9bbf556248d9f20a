from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from ball3d_ros.calibration_file import load_calibration
from ball3d_ros.candidates import CandidateFinder
from ball3d_ros.demo import DURATION_S, SEED
from ball3d_ros.messages import CANDIDATES, SHOTS
from ball3d_ros.simulation.film import film
from ball3d_ros.simulation.phones import set_up
from ball3d_ros.simulation.play import play
from sport_core.bags import Bag
from sport_core.camera import save_camera
from sport_core.errors import InputError
from sport_core.pictures import BgrPicture, Frame
from sport_core.ros.launching import launched
from sport_core.video import VideoFile, VideoWriter

BAG = Path(__file__).parents[2] / "bags/ball3d"


def test_a_replay_calibrates_itself_and_publishes_shots_path_markers_and_frames(watch, tmp_path):
    from nav_msgs.msg import Path as PathMessage
    from tf2_msgs.msg import TFMessage
    from visualization_msgs.msg import MarkerArray

    from sport_core.ros.topics import Inlet, quality

    shots, paths, markers, frames = [], [], [], []
    watch.create_subscription(PathMessage, "/hall/path", paths.append, quality())
    watch.create_subscription(MarkerArray, "/hall/markers", markers.append, 10)
    watch.create_subscription(TFMessage, "/tf_static", frames.append, quality())
    Inlet(watch, ["/hall/shots"], lambda data, _: shots.append(SHOTS.decode(data)))
    strokes = [stroke for rally in play(SEED, DURATION_S, pause_s=1.0) for stroke in rally.strokes]
    arguments = {"bag": BAG, "rate": 10, "namespace": "/hall", "exit_at_end": False}
    with launched(
        "ball3d_replay.launch.xml", arguments | {"save_calibration": tmp_path / "rig.json"}, tmp_path / "logs"
    ):
        watch.until(lambda: len(shots) >= len(strokes) and paths and markers and frames)
    assert [shot.time_s - 1e9 for shot in shots] == pytest.approx(
        [stroke.time_s for stroke in strokes], abs=0.06
    )
    assert [shot.serve for shot in shots] == [stroke.serve for stroke in strokes]
    assert paths[-1].header.frame_id == "table"
    assert 0 < np.median([pose.pose.position.z for pose in paths[-1].poses]) < 0.4
    assert {"ball", "table", "cameras"} <= {marker.ns for marker in markers[-1].markers}
    saved = load_calibration(tmp_path / "rig.json", 2)
    for number, (transform, station) in enumerate(zip(frames[-1].transforms, saved.rig, strict=True), 1):
        assert transform.child_frame_id == f"cam{number}_optical_frame"
        assert transform.transform.translation.z == pytest.approx(station.position_m[2])


def test_the_live_graph_records_the_candidates_that_the_command_would_find(watch, diagnostics, tmp_path):
    phone, video = set_up(41, 1, (640, 360))[0], tmp_path / "phone.mp4"
    with closing(VideoWriter(video, 60)) as writer:
        for frame in islice(film(play(41, 3), phone, 1), 10, 46):
            writer.write(frame.stamp_ns, frame.picture.bgr)
    save_camera(phone.station.camera, tmp_path / "phone.yaml")
    as_published = (Frame(frame.stamp_ns, BgrPicture(frame.picture.bgr)) for frame in VideoFile(video))
    expected = [answer.candidates for answer in map(CandidateFinder().update, as_published) if answer]
    assert sum(map(len, expected)) > 15
    arguments = {"lockstep": True, "rate": 0, "record": True, "output_bag": tmp_path / "bag"}
    for number in (1, 2):
        arguments |= {f"source{number}": video, f"camera{number}": tmp_path / "phone.yaml"}

    def frames_of(node):
        return max((int(values["frames"]) for name, _, _, values in diagnostics if name == node), default=0)

    def on_disk():
        with suppress(InputError):
            return sum(
                count for topic, count in Bag(tmp_path / "bag").counts.items() if "candidates" in topic
            )

    with launched("ball3d.launch.xml", arguments, tmp_path / "logs"):
        watch.until(
            lambda: frames_of("/reconstructor") == 2 * len(expected) and on_disk() == 2 * len(expected)
        )
    bag = Bag(tmp_path / "bag")
    for number in (1, 2):
        assert [
            CANDIDATES.decode(r.data).candidates for r in bag.records([f"/cam{number}/candidates"])
        ] == expected
        assert bag.camera(f"/cam{number}/candidates") == phone.station.camera
