"""The ergometer's topic."""

from sport_core.ergometers.reading import ErgometerReading
from sport_core.messages import Codec

ERGOMETER = Codec(ErgometerReading, "sport_msgs/msg/ErgometerReading", "ergometer")
