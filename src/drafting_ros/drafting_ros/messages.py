"""The topics of the drafting graph, and the messages on them."""

from drafting_ros.observations import Detections, Gaps, Lamp, Tracks, Verdicts
from drafting_ros.provenance import Provenance
from drafting_ros.rules import Rule
from sport_core.messages import Codec

DETECTIONS = Codec(Detections, "sport_msgs/msg/RiderDetections", "detections")
TRACKS = Codec(Tracks, "sport_msgs/msg/RiderTracks", "tracks")
GAPS = Codec(Gaps, "sport_msgs/msg/RiderGaps", "gaps")
LIDAR_GAPS = Codec(Gaps, GAPS.type_name, "lidar/gaps")
VERDICTS = Codec(Verdicts, "sport_msgs/msg/DraftingVerdicts", "verdicts")
STATE = Codec(Lamp, "sport_msgs/msg/DraftingState", "state")
PROVENANCE = Codec(Provenance, "sport_msgs/msg/Provenance", "provenance")
RULE = Codec(Rule, "sport_msgs/msg/DraftingRule", "rule")
