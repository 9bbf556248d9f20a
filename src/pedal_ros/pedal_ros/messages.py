"""The topics of the pedal graph, and the messages on them."""

from pedal_ros.revolutions import Revolution
from pedal_ros.tracks import Markers
from sport_core.messages import Codec

MARKERS = Codec(Markers, "sport_msgs/msg/PedalMarkers", "markers")
REVOLUTIONS = Codec(Revolution, "sport_msgs/msg/PedalRevolution", "revolutions")
