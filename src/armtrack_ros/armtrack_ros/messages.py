"""The topics of the arm graph, and the messages on them."""

from armtrack_ros.actions import ArmAction
from armtrack_ros.poses import ArmPose
from sport_core.messages import Codec

POSES = Codec(ArmPose, "sport_msgs/msg/ArmPose", "arm_pose")
ACTIONS = Codec(ArmAction, "sport_msgs/msg/ArmAction", "actions")
POSES_DEPTH = 2000
"""Poses leave a second's worth at a time."""
