"""The suite's own topics."""

from ball3d_ros.candidates import Candidates
from ball3d_ros.shots import Shot
from sport_core.messages import Codec

CANDIDATES = Codec(Candidates, "sport_msgs/msg/BallCandidates", "candidates")
SHOTS = Codec(Shot, "sport_msgs/msg/BallShot", "shots")
