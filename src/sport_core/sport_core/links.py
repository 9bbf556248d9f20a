"""Links to devices, which come back by themselves: lines of text over TCP or a serial port."""

import os
import re
import select
import socket
import time
from collections import deque
from collections.abc import Callable
from importlib import import_module
from threading import Event
from types import ModuleType
from urllib.parse import urlsplit

from sport_core.errors import InputError

TCP = "tcp://"
CONNECT_S = 1.0
POLL_S = 0.1
RETRY_AFTER_S = 0.5
SILENT_AFTER_S = 5.0
LONGEST_LINE_BYTES = 4096


class LinkError(InputError):
    """The device is away, and may come back."""


def device_library(name: str, address: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(address, "needs the extra 'devices': pip install 'sportsense[devices]'") from None


def keep_connected(
    session: Callable[[], None], stopping: Event, on_loss: Callable[[LinkError], None]
) -> None:
    """Runs `session` again after each loss, until `stopping`."""
    while not stopping.is_set():
        try:
            session()
        except LinkError as error:
            on_loss(error)
            stopping.wait(RETRY_AFTER_S)


class LineLink:
    """One connection to ``tcp://HOST:PORT`` or to a serial device. Lines end in CR, LF or both."""

    def __init__(self, address: str, baud: int, default_port: int | None = None) -> None:
        self.address = address
        self._lines: deque[bytes] = deque()
        self._begun = b""
        try:
            if address.lower().startswith(TCP):
                self._port = socket.create_connection(_host_and_port(address, default_port), CONNECT_S)
            elif "://" in address or not address.startswith("/"):
                raise InputError(address, "expected tcp://HOST:PORT or a serial device such as /dev/ttyUSB0")
            else:
                self._port = device_library("serial", address).Serial(address, baud, exclusive=True)
        except OSError as error:
            raise LinkError(address, error) from None
        self._heard_at = time.monotonic()

    def __enter__(self) -> "LineLink":
        return self

    def __exit__(self, *_: object) -> None:
        self._port.close()

    def send(self, line: str) -> None:
        try:
            os.write(self._port.fileno(), line.encode() + b"\r\n")
        except OSError as error:
            raise LinkError(self.address, error) from None

    def receive(self, timeout_s: float = POLL_S) -> str | None:
        """The next line that is not empty. A pulled cable shows only as silence, so that is a loss too."""
        deadline = time.monotonic() + timeout_s
        while not self._lines:
            left_s = deadline - time.monotonic()
            if left_s < 0 or not select.select([self._port], [], [], left_s)[0]:
                if time.monotonic() - self._heard_at > SILENT_AFTER_S:
                    raise LinkError(self.address, f"no line for {SILENT_AFTER_S:.0f} s")
                return None
            self._read()
        self._heard_at = time.monotonic()
        return self._lines.popleft().decode(errors="replace").strip()

    def _read(self) -> None:
        try:
            data = os.read(self._port.fileno(), LONGEST_LINE_BYTES)
        except OSError as error:
            raise LinkError(self.address, error) from None
        if not data:
            raise LinkError(self.address, "the connection was closed")
        *whole, self._begun = re.split(rb"[\r\n]", self._begun + data)
        self._lines.extend(line for line in whole if line.strip())
        if len(self._begun) > LONGEST_LINE_BYTES:
            raise LinkError(self.address, "it does not send lines of text; is the baud rate right?")


def _host_and_port(address: str, default_port: int | None) -> tuple[str, int]:
    try:
        parts = urlsplit(address)
        if parts.hostname and (port := parts.port or default_port):
            return parts.hostname, port
    except ValueError as error:
        raise InputError(address, error) from None
    raise InputError(address, "expected tcp://HOST:PORT")


def follow_lines(
    address: str,
    on_line: Callable[[str], None],
    stopping: Event,
    on_loss: Callable[[LinkError], None],
    baud: int = 115_200,
) -> None:
    """Hands over each line of a device that only talks, until `stopping`."""

    def session() -> None:
        with LineLink(address, baud) as link:
            while not stopping.is_set():
                if line := link.receive():
                    on_line(line)

    keep_connected(session, stopping, on_loss)
