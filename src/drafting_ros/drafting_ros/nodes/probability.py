"""gaps in; verdicts, the lamp's state, and once the rule, out."""

import time

from drafting_ros.messages import GAPS, PROVENANCE, RULE, STATE, VERDICTS
from drafting_ros.observations import UNKNOWN, Gaps, Lamp
from drafting_ros.provenance import Provenance, of_verdict
from drafting_ros.rules import load_rule
from drafting_ros.settings import MethodSettings, VerdictSettings
from drafting_ros.verdict.case import Terms
from drafting_ros.verdict.judge import Judge
from sport_core.clock import to_ns
from sport_core.messages import KEEP_TOPIC, KEEP_TYPE
from sport_core.ros.node import SportNode, run
from sport_core.ros.stage import Current
from sport_core.ros.topics import every, message_class

SILENCE_S = 1.5
LAMP_PERIOD_NS = to_ns(0.19)


class ProbabilityNode(SportNode):
    NAME, LOSS = "probability", "nobody is judged"

    def configure(self) -> None:
        settings = self.settings(VerdictSettings)
        rule = load_rule(settings.rule)
        self.outlet(RULE)(rule)
        paper_period_s = settings.paper_period_s(self.settings(MethodSettings).method)
        self.outlet(PROVENANCE)(Provenance.of(of_verdict(paper_period_s)))
        self._judge = Current(self, GAPS.topic, lambda: Judge(Terms(rule, paper_period_s)))
        self._publish, self._show = self.outlet(VERDICTS), self.outlet(STATE, depth=1)
        self._keep = self.publisher(KEEP_TOPIC, KEEP_TYPE, latched=False)
        self._shown = Lamp(0, UNKNOWN)
        every(self, SILENCE_S / 2, self._admit_silence)
        self.inlet(GAPS, self._answer)

    def _answer(self, gaps: Gaps) -> None:
        begun = time.monotonic()
        verdicts = self._judge.at(gaps.stamp_ns).update(gaps)
        self._publish(verdicts)
        lamp = verdicts.lamp
        if lamp.state != self._shown.state or not 0 <= lamp.stamp_ns - self._shown.stamp_ns < LAMP_PERIOD_NS:
            self._shown = lamp
            self._show(lamp)
        self.health.done(begun)
        for call in verdicts.calls:
            self._keep.publish(message_class(KEEP_TYPE)())
            self.get_logger().warning(
                f"rider {call.rider} is called ({call.offence}), with probability {call.probability:.2f}"
            )

    def _admit_silence(self) -> None:
        """A lamp must not go on showing clear once the camera has stopped."""
        if self.health.silent_s() > SILENCE_S:
            self._shown = Lamp(self.get_clock().now().nanoseconds, UNKNOWN)
            self._show(self._shown)


def main() -> None:
    run(ProbabilityNode)
