"""arm_pose in, actions out: one message for each delivery or serve."""

import time

from armtrack_ros.actions import ActionMeter
from armtrack_ros.messages import ACTIONS, POSES, POSES_DEPTH
from armtrack_ros.settings import AthleteSettings
from armtrack_ros.summary import action_in_words
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import Current
from sport_core.ros.topics import Inlet


class ActionsNode(SportNode):
    NAME = "actions"

    def configure(self) -> None:
        height_m = self.settings(AthleteSettings).height_m
        self._meter = Current(self, POSES.topic, lambda: ActionMeter(height_m))
        self._publish = self.outlet(ACTIONS)
        Inlet(self, [POSES.topic], self._answer, [POSES.type_name], POSES_DEPTH)
        self.health.waiting_for = self.resolve_topic_name(POSES.topic)

    def _answer(self, data: bytes, _: str) -> None:
        """Quick enough for the executor's own thread."""
        begun, pose = time.monotonic(), POSES.decode(data)
        if action := self._meter.at(pose.stamp_ns).update(pose):
            self._publish(action)
            self.get_logger().info(action_in_words(vars(action)))
        self.health.done(begun)


def main() -> None:
    run(ActionsNode)
