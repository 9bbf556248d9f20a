import resource

import pytest

from sport_core import messages
from sport_core.bags import Bag


@pytest.mark.parametrize(("storage", "after_s"), [("mcap", 3.1), ("sqlite3", 2.7)])
def test_a_killed_recorder_leaves_a_bag_with_all_but_its_last_two_seconds(storage, after_s, tmp_path):
    from benchmarks.recorder import seconds_lost

    assert seconds_lost(tmp_path / "bags", storage, after_s) < 2


def test_a_refused_write_stops_the_recording_and_the_node_says_so(watch, diagnostics, tmp_path):
    from benchmarks.recorder import start_recorder
    from sensor_msgs.msg import CompressedImage

    publisher = watch.create_publisher(CompressedImage, "pictures", 10)
    watch.create_timer(0.05, lambda: publisher.publish(messages.encode_compressed(1, "", bytes(20_000))))
    with start_recorder(tmp_path) as recorder:
        try:
            watch.until(lambda: any(file.stat().st_size > 50_000 for file in tmp_path.glob("*/*.mcap")))
            resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (500_000, 500_000))
            watch.until(lambda: any("recording has stopped" in status[2] for status in diagnostics))
        finally:
            recorder.terminate()
    assert recorder.returncode == 0
    assert Bag(next(tmp_path.iterdir())).counts["/pictures"] > 1
