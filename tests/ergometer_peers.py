"""Stand-ins for the devices: a Cyclus2 on loopback or a pty, and BlueZ on a D-Bus of its own."""

import asyncio
import os
import select
import socket
import threading
import time
from contextlib import contextmanager, suppress


def until(condition, patience_s=30):
    deadline = time.monotonic() + patience_s
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.01)


class FakeCyclus2:
    """Follows the maker's specification, and sends a data line before every reply once it streams."""

    def __init__(self, serial=False, refused=()):
        self.commands, self.state, self.refused = [], {"slave": "0", "ctrl": "0", "data": "0"}, refused
        self.hang_up, self._over, self._streams = (
            threading.Event(),
            threading.Event(),
            "10" if serial else "6",
        )
        if serial:
            self._pty = os.openpty()
            self.address = os.ttyname(self._pty[1])
        else:
            self._server = socket.create_server(("127.0.0.1", 0))
            self.address = f"tcp://127.0.0.1:{self._server.getsockname()[1]}"
        self._thread = threading.Thread(target=self._serve_pty if serial else self._serve_tcp)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        self._thread.join()

    def _serve_pty(self):
        self._talk(self._pty[0])
        for descriptor in self._pty:
            os.close(descriptor)

    def _serve_tcp(self):
        with self._server:
            while not self._over.is_set():
                if select.select([self._server], [], [], 0.02)[0]:
                    with self._server.accept()[0] as connection, suppress(OSError):
                        self._talk(connection.fileno())
                    self.hang_up.clear()

    def _talk(self, descriptor):
        heard = b""
        while not (self._over.is_set() or self.hang_up.is_set()):
            if select.select([descriptor], [], [], 0.02)[0]:
                if not (data := os.read(descriptor, 1000)):
                    return
                heard += data
            if self.state["data"] == self._streams:
                force_n = self.state.get("load", "4,0").split(",")[1]
                os.write(descriptor, f"data:6,250,20.5,3.1,500,90,0,36,8.13,{force_n},".encode())
                os.write(descriptor, b"199,0,0\r")
            *lines, heard = heard.split(b"\r\n")
            for line in lines:
                os.write(descriptor, self._answer(line.decode()).encode() + b"\r")

    def _answer(self, command):
        self.commands.append(command)
        if command.endswith("?"):
            return f"{command[:-1]}:{self.state[command[:-1]]}"
        name, value = command.split("=")
        if command in self.refused or (name in ("load", "ctrl") and self.state["slave"] == "0"):
            return "error:not now"
        self.state[name] = value
        return "OK"


class FakeBluez:
    """One adapter, and one device that sends `packets` (UUID, bytes) once its last UUID is listened to."""

    ADAPTER = "/org/bluez/hci0"
    DEVICE = ADAPTER + "/dev_02_00_00_00_00_01"

    def __init__(self, name, uuids, packets):
        self.name, self.packets, self.listened = name, packets, []
        self._paths = {uuid: f"{self.DEVICE}/service0010/char{17 + n:04x}" for n, uuid in enumerate(uuids)}
        self._loop = asyncio.new_event_loop()

    @contextmanager
    def on(self, bus_address):
        from dbus_fast.aio import MessageBus

        async def join():
            self._bus = await MessageBus(bus_address).connect()
            self._bus.add_message_handler(self._called)
            await self._bus.request_name("org.bluez")

        self._loop.run_until_complete(join())
        thread = threading.Thread(target=self._loop.run_forever)
        thread.start()
        try:
            yield self
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            thread.join()
            self._bus.disconnect()
            self._loop.close()

    def drop(self):
        self._loop.call_soon_threadsafe(self._connection, False)

    def _connection(self, up):
        self._changed(self.DEVICE, "Device1", Connected=("b", up), ServicesResolved=("b", up))

    def _changed(self, path, interface, **values):
        from dbus_fast import Message

        body = [f"org.bluez.{interface}", self._variants(values), []]
        properties = "org.freedesktop.DBus.Properties"
        self._bus.send(Message.new_signal(path, properties, "PropertiesChanged", "sa{sv}as", body))

    @staticmethod
    def _variants(values):
        from dbus_fast import Variant

        return {name: Variant(*value) for name, value in values.items()}

    def _objects(self):
        def described(interface, **values):
            return {f"org.bluez.{interface}": self._variants(values)}

        service, off = f"{self.DEVICE}/service0010", ("b", False)
        device = {"Address": ("s", "02:00:00:00:00:01"), "Name": ("s", self.name), "Alias": ("s", self.name)}
        device |= {"Adapter": ("o", self.ADAPTER), "Connected": off, "ServicesResolved": off, "Paired": off}
        return {
            self.ADAPTER: described("Adapter1", Powered=("b", True), Roles=("as", ["central"])),
            self.DEVICE: described("Device1", **device),
            service: described(
                "GattService1", UUID=("s", next(iter(self._paths))), Device=("o", self.DEVICE)
            ),
            **{
                path: described(
                    "GattCharacteristic1", UUID=("s", uuid), Service=("o", service), Flags=("as", ["notify"])
                )
                for uuid, path in self._paths.items()
            },
        }

    def _called(self, call):
        from dbus_fast import Message, MessageType

        if call.message_type != MessageType.METHOD_CALL:
            return None
        if call.member == "GetManagedObjects":
            return Message.new_method_return(call, "a{oa{sa{sv}}}", [self._objects()])
        if call.member == "StartDiscovery":
            self._loop.call_later(0.05, lambda: self._changed(self.DEVICE, "Device1", RSSI=("n", -50)))
        elif call.member in ("Connect", "Disconnect"):
            self._connection(call.member == "Connect")
        elif call.member == "StartNotify":
            self.listened.append(next(uuid for uuid, path in self._paths.items() if path == call.path))
            for uuid, payload in self.packets * (self.listened[-1] == list(self._paths)[-1]):
                self._changed(self._paths[uuid], "GattCharacteristic1", Value=("ay", payload))
        return Message.new_method_return(call)
