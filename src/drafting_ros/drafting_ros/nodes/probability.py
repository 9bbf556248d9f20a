"""gaps in; verdicts, and once the rule, out."""

import time

from drafting_ros.messages import GAPS, RULE, VERDICTS
from drafting_ros.observations import Gaps
from drafting_ros.rules import load_rule
from drafting_ros.settings import VerdictSettings
from drafting_ros.verdict import Judge
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import Current


class ProbabilityNode(SportNode):
    NAME = "probability"

    def configure(self) -> None:
        settings = self.settings(VerdictSettings)
        rule = load_rule(settings.rule)
        self.outlet(RULE)(rule)
        self._judge = Current(lambda: Judge(rule, settings.sample_period_s))
        self._publish = self.outlet(VERDICTS)
        self.inlet(GAPS, self._answer)

    def _answer(self, gaps: Gaps) -> None:
        begun = time.monotonic()
        verdicts = self._judge.at(gaps.stamp_ns).update(gaps)
        self._publish(verdicts)
        self.health.done(begun)
        for call in verdicts.calls:
            self.get_logger().warning(
                f"rider {call.rider} is called, with probability {call.probability:.2f}"
            )


def main() -> None:
    run(ProbabilityNode)
