import shutil
import socket
import struct
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from ergometer_peers import FakeBluez, FakeCyclus2, until
from sport_core import links
from sport_core.ergometers import bluetooth
from sport_core.ergometers.following import follow
from sport_core.ergometers.layouts import uuid_of
from sport_core.ergometers.reading import Listener
from sport_core.ergometers.settings import ErgometerSettings
from sport_core.errors import InputError

RELEASED = {"slave": "0", "ctrl": "0", "data": "0"}


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(links, "RETRY_AFTER_S", 0.02)


@contextmanager
def following(device, **settings):
    """The readings and the problems so far. Leaving the block stops the link and raises what it raised."""
    readings, problems, stopping = [], [], threading.Event()
    listener = Listener(readings.append, problems.append, time.time_ns, stopping)
    with ThreadPoolExecutor(1) as pool:
        link = pool.submit(follow, ErgometerSettings(device=device, **settings), listener)
        try:
            yield readings, problems
        finally:
            stopping.set()
        link.result()


@pytest.mark.parametrize(("serial", "stream"), [(False, "data=6"), (True, "data=10")])
def test_without_a_force_the_brake_is_left_alone(serial, stream):
    with FakeCyclus2(serial) as peer, following(peer.address) as (readings, problems):
        until(lambda: len(readings) > 2)
    assert (peer.commands, problems) == ([stream, "data=0"], [])
    assert (readings[0].cadence_rpm, readings[0].speed_m_s, readings[0].elapsed_s) == (90, 10, 2.5)


def test_a_force_is_held_through_a_lost_link_and_released_at_the_end():
    with FakeCyclus2() as peer, following(peer.address, brake_force_n=120) as (readings, problems):
        until(lambda: peer.state["ctrl"] == "1" and len(readings) > 3)
        peer.hang_up.set()
        until(lambda: peer.commands.count("data=6") == 2)
    start = ["ctrl?", "slave=1", "load=4,120", "data=6"]
    assert peer.commands == [*start, "ctrl=1", *start, "ctrl=0", "data=0", "slave=0"]
    assert (len(problems), readings[-1].pedal_force_n) == (1, 120)


def test_the_brake_is_released_even_if_the_link_is_down_at_the_end(monkeypatch):
    monkeypatch.setattr(links, "RETRY_AFTER_S", 60)
    with FakeCyclus2() as peer, following(peer.address, brake_force_n=120) as (_, problems):
        until(lambda: peer.state["ctrl"] == "1")
        peer.hang_up.set()
        until(lambda: problems)
    assert peer.state.items() > RELEASED.items()


def test_a_brake_that_cannot_be_reached_is_reported():
    def ride():
        peer = FakeCyclus2()
        with following(peer.address, brake_force_n=120) as (_, problems):
            with peer:
                until(lambda: peer.state["ctrl"] == "1")
            until(lambda: problems)

    with pytest.raises(InputError, match="BRAKE MAY STILL BE ON"):
        ride()


def test_a_refused_force_ends_the_link_and_hands_the_ergometer_back():
    with FakeCyclus2(refused=["load=4,120"]) as peer:
        listener = Listener(print, print, time.time_ns, threading.Event())
        with pytest.raises(InputError, match="load=4,120 was refused: error:not now"):
            follow(ErgometerSettings(device=peer.address, brake_force_n=120), listener)
    assert peer.state == RELEASED


def test_lines_are_joined_across_reads_and_silence_reconnects(monkeypatch):
    monkeypatch.setattr(links, "SILENT_AFTER_S", 0.5)
    lines, losses, stopping = [], [], threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as pool:
        server.settimeout(30)
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        pool.submit(links.follow_lines, address, lines.append, stopping, losses.append)
        try:
            with server.accept()[0] as first:
                first.sendall(b"one\r\n\ntw")
                until(lambda: lines)
                first.sendall(b"o\rcut")
                with server.accept()[0] as second:
                    second.sendall(b"three\n")
                    until(lambda: len(lines) == 3)
        finally:
            stopping.set()
    assert lines == ["one", "two", "three"]
    assert "no line for" in str(losses[0])


@pytest.mark.parametrize("device", ["tcp://", "tcp://127.0.0.1:port", "cyclus2", "ble://"])
def test_a_malformed_address_is_refused_at_once(device):
    with pytest.raises(InputError, match=f"^{device}: "):
        follow(
            ErgometerSettings(device=device), Listener(print, pytest.fail, time.time_ns, threading.Event())
        )


@pytest.fixture
def private_bus(tmp_path_factory, monkeypatch):
    """bleak's own Linux backend talks to this bus in place of the system's."""
    if not shutil.which("dbus-daemon"):
        pytest.skip("dbus-daemon is not installed")
    listen = f"--address=unix:dir={tmp_path_factory.mktemp('bus')}"
    command = ["dbus-daemon", "--session", "--nofork", "--print-address", listen]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        address = daemon.stdout.readline().strip()
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", address)
        yield address
        daemon.terminate()


def test_bluetooth_takes_the_richest_protocol_and_reconnects(private_bus):
    rower, stroke = uuid_of("2ad1"), uuid_of("0036")
    packets = [(stroke, b"\0"), (stroke, struct.pack("<3xHHH6x", 191, 900, 10))]
    peer = FakeBluez("PM5 430", [rower, stroke], packets)
    with peer.on(private_bus), following("ble://pm5 430") as (readings, problems):
        until(lambda: readings)
        peer.drop()
        until(lambda: len(readings) == 2)
    assert peer.listened == [stroke, stroke]
    assert [(r.device, r.power_w, r.strokes) for r in readings] == [("pm5", 191, 10)] * 2
    assert [problem.cause[:14] for problem in problems] == [
        "a packet on 00",
        "the connection",
        "a packet on 00",
    ]


def test_another_device_in_range_is_named_and_left_alone(private_bus, monkeypatch):
    monkeypatch.setattr(bluetooth, "SEARCH_S", 0.3)
    peer = FakeBluez("Trainer 12", [uuid_of("2ad2")], [])
    with peer.on(private_bus), following("ble://Trainer 1") as (_, problems):
        until(lambda: any("heard: Trainer 12" in str(problem) for problem in problems))
    assert peer.listened == []
