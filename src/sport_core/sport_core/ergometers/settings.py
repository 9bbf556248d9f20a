"""The ergometer node's parameters."""

from pydantic import Field

from sport_core.settings import Settings


class ErgometerSettings(Settings):
    device: str = Field(
        description="ble://NAME or ble://ADDRESS; for a Cyclus2, tcp://HOST or a serial device"
    )
    baud: int = Field(4800, ge=300, le=921_600, description="of the serial port")
    brake_force_n: float | None = Field(
        None,
        ge=0,
        le=1500,
        description="pedal force for a Cyclus2 to hold; if absent, the brake is left alone",
    )
