import signal
import subprocess
from pathlib import Path

import pytest

from ergometer_peers import FakeCyclus2, until
from pedal_rides import scene_of
from pedal_ros.messages import MARKERS, REVOLUTIONS
from pedal_ros.simulation.film import LEDS, film
from pedal_ros.simulation.sensors import Rig
from sport_core.bags import Bag
from sport_core.ros.launching import launched

BAG = Path(__file__).parents[2] / "bags/pedal"
BIKE = {"flywheel_inertia_kg_m2": 0.6576, "gear": "50/13", "crank_length_m": 0.176}


def test_a_replay_tells_the_revolutions_that_were_recorded(watch, tmp_path):
    from sport_core.ros.topics import subscribe

    heard, recorded = [], [REVOLUTIONS.decode(record.data) for record in Bag(BAG).records(["/revolutions"])]
    subscribe(watch, REVOLUTIONS, heard.append)
    with launched(
        "pedal_replay.launch.xml",
        {"bag": BAG, "pictures": False, "exit_at_end": False, **BIKE},
        tmp_path / "logs",
    ):
        watch.until(lambda: len(heard) >= 12)
    assert [r.power_w for r in heard[5:12]] == pytest.approx([r.power_w for r in recorded[5:12]], rel=0.02)
    assert heard[11].right_peak_nm > heard[11].left_peak_nm


def test_a_filmed_ride_on_a_cyclus2_is_recorded_and_its_brake_released(watch, tmp_path):
    from sport_core.ros.topics import subscribe

    film(scene_of(Rig(size_px=(640, 360), distance_m=0.8), duration_s=8), LEDS, tmp_path / "ride.mp4")
    heard = []
    subscribe(watch, REVOLUTIONS, heard.append)
    with FakeCyclus2() as cyclus2:
        arguments = {"source": tmp_path / "ride.mp4", "lockstep": True, "rate": 0, "brake_torque_nm": 26.4}
        arguments |= {"ergometer": cyclus2.address, "brake_force_n": 150, **BIKE}
        with launched(
            "pedal.launch.xml",
            arguments | {"record": True, "output_bag": tmp_path / "bag"},
            tmp_path / "logs",
        ):
            watch.until(lambda: cyclus2.state["ctrl"] == "1" and sum(bool(r.torque_nm) for r in heard) >= 2)
        until(lambda: cyclus2.state["slave"] == "0")
    assert (cyclus2.state["load"], cyclus2.state["ctrl"]) == ("4,150", "0")
    assert heard[-1].power_w == pytest.approx(221, rel=0.15)
    assert Bag(tmp_path / "bag").types["/markers"] == MARKERS.type_name


def test_closing_the_terminal_releases_the_brake(executable):
    with FakeCyclus2() as cyclus2:
        parameters = ["--ros-args", "-p", f"device:={cyclus2.address}", "-p", "brake_force_n:=100"]
        with subprocess.Popen([executable("sport_core", "ergometer"), *parameters]) as node:
            try:
                until(lambda: cyclus2.state["ctrl"] == "1", 60)
            finally:
                node.send_signal(signal.SIGHUP)
    assert (node.returncode, cyclus2.commands[-3:]) == (0, ["ctrl=0", "data=0", "slave=0"])
