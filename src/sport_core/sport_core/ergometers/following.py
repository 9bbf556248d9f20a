"""From an address to its readings."""

from sport_core.ergometers.bluetooth import BLE, BluetoothErgometer
from sport_core.ergometers.cyclus2 import Cyclus2
from sport_core.ergometers.reading import Listener
from sport_core.ergometers.settings import ErgometerSettings
from sport_core.errors import InputError


def follow(settings: ErgometerSettings, listener: Listener) -> None:
    """Blocks until the listener stops, and reconnects after every loss."""
    if not settings.device.lower().startswith(BLE):
        Cyclus2(settings, listener).follow()
    elif settings.brake_force_n is None:
        BluetoothErgometer(settings.device, listener).follow()
    else:
        raise InputError(settings.device, "only a Cyclus2 takes a brake force; set this one at the trainer")
