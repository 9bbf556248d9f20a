import socket
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import pytest

from rowing_ros.files.recognise import read_recording
from rowing_ros.outing import analyse
from rowing_ros.simulation import CAMP, row
from rowing_ros.stroke_messages import STROKES, table_of
from sport_core.bags import Bag
from sport_core.ros.launching import launched

BAG = Path(__file__).parents[2] / "bags/rowing"
RMC = "$GPRMC,123519,A,4807.038,N,01131.000,E,022.4,084.4,230394,003.1,W*6A"


def test_a_replay_gives_the_strokes_of_analyze_and_records_every_sample(tmp_path):
    from sport_core.ros.listening import listen

    arguments = {"file": BAG, "rate": 0, "record": True, "output_bag": tmp_path / "again"}
    with launched("rowing_replay.launch.xml", arguments, tmp_path / "logs") as graph:
        listen(STROKES, lambda _: None, graph)
    again, offline = Bag(tmp_path / "again"), analyse("", read_recording(BAG)).strokes
    live = table_of([STROKES.decode(record.data) for record in again.records(["/strokes"])])
    same = ["stroke", "seat", "time_s", "catch_deg", "finish_slip_deg", "work_j"]
    pd.testing.assert_frame_equal(live[same], offline[same], check_dtype=False)
    assert again.counts["/oars"] == Bag(BAG).counts["/oars"]


@contextmanager
def device(lines, period_s):
    """A peer on loopback that hangs up on its first caller, and then sends `lines` round and round."""
    stopping = threading.Event()

    def serve(server):
        with suppress(OSError):
            server.accept()[0].close()
            with server.accept()[0] as link:
                begun, sent = time.monotonic(), 0
                while not stopping.wait(begun + sent * period_s - time.monotonic()):
                    link.sendall(f"{lines(sent)}\r\n".encode())
                    sent += 1

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=[server], daemon=True).start()
        try:
            yield f"tcp://127.0.0.1:{server.getsockname()[1]}"
        finally:
            stopping.set()


def test_sensors_that_drop_their_links_still_give_strokes(watch, tmp_path):
    from sport_core.ros.topics import subscribe

    recording = row(CAMP[:1], 60, seed=2, rate_spm=44).recording
    oar, accel = recording.oars[0], recording.motion.accel_m_s2
    strokes = []
    subscribe(watch, STROKES, strokes.append)
    with (
        device(lambda n: f"{20 * n},{oar.angle_deg[n + 140]},{oar.force_n[n + 140]}", 0.02) as oarlock,
        device(lambda n: " ".join(map(str, [20 * n, *accel[n + 140]])), 0.02) as imu,
        device(lambda _: RMC.replace("022.4,084.4", "008.4,084.4").replace("*6A", "*62"), 0.2) as gps,
    ):
        arguments = {"oarlock": oarlock, "imu": imu, "gps": gps}
        arguments["oarlock_fields"] = "time_s:ms,seat1_port_angle_deg,seat1_port_force_n"
        arguments["imu_fields"] = "time_s:ms,accel_x_m_s2,accel_y_m_s2,accel_z_m_s2"
        with launched("rowing.launch.xml", arguments, tmp_path / "logs"):

            def whole():
                wanted = {"catch_deg", "check_m_s2", "speed_m_s"}
                return [s for s in strokes if wanted <= {feature.name for feature in s.features}]

            watch.until(whole)
    stroke = table_of(whole()).iloc[0]
    assert stroke["catch_deg"] == pytest.approx(-66, abs=4)
    assert stroke["speed_m_s"] == pytest.approx(8.4 * 1852 / 3600, abs=0.01)
