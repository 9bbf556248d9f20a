"""The link to a Bluetooth ergometer or power meter, through bleak. It only listens."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from sport_core.ergometers.layouts import BIKE, FORCE_CURVE, LAYOUTS, POWER, ROWER, uuid_of
from sport_core.ergometers.packets import PacketDecoder
from sport_core.ergometers.reading import Listener
from sport_core.errors import InputError
from sport_core.links import POLL_S, LinkError, device_library, keep_connected

BLE = "ble://"
SEARCH_S = 10.0
SILENT_AFTER_S = 30.0
PM5 = [code for code, layout in LAYOUTS.items() if layout.device == "pm5"] + [FORCE_CURVE]


def chosen(offered: Collection[str]) -> list[str]:
    """The richest protocol that the device speaks. Many speak two, which would say everything twice."""
    for protocol in (PM5, [ROWER], [BIKE], [POWER]):
        if uuids := [uuid for uuid in map(uuid_of, protocol) if uuid in offered]:
            return uuids
    return []


class BluetoothErgometer:
    def __init__(self, address: str, listener: Listener) -> None:
        self._address, self._listener = address, listener
        self._wanted = address[len(BLE) :].strip().lower()
        if not self._wanted:
            raise InputError(address, "expected ble://NAME or ble://ADDRESS")
        self._bleak: Any = device_library("bleak", address)

    def follow(self) -> None:
        """Blocks until the listener stops."""
        loop = asyncio.new_event_loop()  # one for all sessions: bleak keeps a D-Bus connection for each loop
        try:
            keep_connected(
                lambda: loop.run_until_complete(self._until_stopped()),
                self._listener.stopping,
                self._listener.on_problem,
            )
        finally:
            for task in asyncio.all_tasks(loop):
                task.cancel()
            loop.run_until_complete(asyncio.sleep(0))
            loop.close()

    async def _until_stopped(self) -> None:
        session = asyncio.ensure_future(self._session())
        while not session.done() and not self._listener.stopping.is_set():
            await asyncio.wait([session], timeout=POLL_S)
        session.cancel()
        try:
            with suppress(asyncio.CancelledError):
                await session
        except (self._bleak.exc.BleakError, OSError, EOFError, asyncio.TimeoutError) as error:
            raise LinkError(self._address, f"Bluetooth: {str(error) or 'no answer'}") from None

    async def _find(self) -> Any:
        names = set()

        def is_wanted(device: Any, advertisement: Any) -> bool:
            name = advertisement.local_name or device.name or ""
            names.add(name)
            return self._wanted in (name.lower(), device.address.lower())

        if device := await self._bleak.BleakScanner.find_device_by_filter(is_wanted, SEARCH_S):
            return device
        raise LinkError(self._address, f"not in range; heard: {', '.join(sorted(names - {''})) or 'nothing'}")

    async def _session(self) -> None:
        decoder, heard_at = PacketDecoder(), 0.0

        def notified(characteristic: Any, payload: bytearray) -> None:
            nonlocal heard_at
            heard_at = time.monotonic()
            try:
                if reading := decoder.decode(characteristic.uuid, bytes(payload), self._listener.now_ns()):
                    self._listener.on_reading(reading)
            except InputError as error:
                self._listener.on_problem(error)

        async with self._bleak.BleakClient(await self._find()) as client:
            uuids = chosen({each.uuid for each in client.services.characteristics.values()})
            if not uuids:
                raise InputError(self._address, "speaks neither FTMS, Cycling Power nor Concept2's protocol")
            heard_at = time.monotonic()
            for uuid in uuids:
                await client.start_notify(uuid, notified)
            while client.is_connected and time.monotonic() - heard_at < SILENT_AFTER_S:
                await asyncio.sleep(POLL_S)
        raise LinkError(self._address, "the connection was lost")
