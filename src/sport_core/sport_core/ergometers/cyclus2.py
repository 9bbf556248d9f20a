"""The Cyclus2 ergometer, over TCP or a serial port. The brake is touched only when a force is given."""

import math
import re
import time
from contextlib import suppress

from sport_core.ergometers.reading import ErgometerReading, Listener
from sport_core.ergometers.settings import ErgometerSettings
from sport_core.errors import InputError
from sport_core.links import TCP, LineLink, LinkError, keep_connected

PORT = 25_000
REPLY_S = 2.0
STREAM_OVER_TCP, STREAM_OVER_SERIAL = "data=6", "data=10"
RELEASE = ("ctrl=0", "data=0", "slave=0")


def decode_line(line: str, stamp_ns: int) -> ErgometerReading | None:
    """None for a line that is not data."""
    name, _, rest = line.partition(":")
    if name.strip().lower() != "data":
        return None
    try:
        values = [float(cell) for cell in rest.split(",")[1:13]]
    except ValueError:
        values = []
    if len(values) < 12 or not math.isfinite(sum(values)):
        raise InputError("cyclus2", f"a damaged line: {line[:80]!r}")
    ticks, distance_m, _, _, cadence_rpm, pulse_bpm, speed_km_h, development_m, force_n, power_w, _, _ = (
        values
    )
    return ErgometerReading(
        stamp_ns,
        "cyclus2",
        elapsed_s=ticks / 100,
        distance_m=distance_m,
        speed_m_s=speed_km_h / 3.6,
        power_w=power_w,
        heart_rate_bpm=pulse_bpm or None,
        cadence_rpm=cadence_rpm,
        pedal_force_n=force_n,
        development_m=development_m or None,
    )


class Cyclus2:
    def __init__(self, settings: ErgometerSettings, listener: Listener) -> None:
        self._settings, self._listener = settings, listener
        self._in_control = False

    def follow(self) -> None:
        """Blocks until the listener stops, and releases the brake however it ends."""
        try:
            keep_connected(self._session, self._listener.stopping, self._listener.on_problem)
        finally:
            if self._in_control:  # the link was down at the end
                try:
                    with self._connected() as link:
                        self._release(link)
                except LinkError as error:
                    cause = f"THE BRAKE MAY STILL BE ON; stop it at the ergometer ({error.cause})"
                    raise InputError(error.subject, cause) from None

    def _connected(self) -> LineLink:
        return LineLink(self._settings.device, self._settings.baud, PORT)

    def _session(self) -> None:
        with self._connected() as link:
            try:
                self._start(link)
                while not self._listener.stopping.is_set():
                    self._receive(link)
            except LinkError:
                raise  # the ride goes on, at the same force, while the link is mended
            except BaseException:
                with suppress(LinkError):
                    self._release(link)
                raise
            self._release(link)

    def _start(self, link: LineLink) -> None:
        force_n = self._settings.brake_force_n
        commands = [STREAM_OVER_TCP if link.address.lower().startswith(TCP) else STREAM_OVER_SERIAL]
        if force_n is not None:
            running = re.match(r"ctrl\s*:\s*[1-9]", self._ask(link, "ctrl?")) is not None
            resumed, self._in_control = running and self._in_control, True
            ending = ["ctrl=0"] * (running and not resumed)  # a ride may not change its kind of load
            commands = ["slave=1", *ending, f"load=4,{force_n:g}", *commands, *["ctrl=1"] * (not resumed)]
        for command in commands:
            if (reply := self._ask(link, command)) != "ok":
                raise InputError(link.address, f"{command} was refused: {reply[:80]}")

    def _release(self, link: LineLink) -> None:
        """A refusal stops nothing here: ``ctrl=0`` is refused where the ride never started."""
        for command in RELEASE if self._in_control else ["data=0"]:
            self._ask(link, command)
        self._in_control = False

    def _ask(self, link: LineLink, command: str) -> str:
        link.send(command)
        deadline = time.monotonic() + REPLY_S
        while time.monotonic() < deadline:
            if (reply := self._receive(link).lower()).startswith(("ok", "error", "ctrl")):
                return reply
        raise LinkError(link.address, f"no reply to {command}")

    def _receive(self, link: LineLink) -> str:
        """The next line, if any. Data is handed on, since it may come between a command and its reply."""
        line = link.receive() or ""
        try:
            if reading := decode_line(line, self._listener.now_ns()):
                self._listener.on_reading(reading)
        except InputError as error:
            self._listener.on_problem(error)
        return line
